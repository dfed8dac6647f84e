"""Test the download of spaCy pipelines against a mock conda channel on the loopback interface."""

import asyncio
import hashlib
import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
import time
import zipfile
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import ROOT_DIRECTORY

from hybrid_ie import InputError
from hybrid_ie.nlp import download, resources
from hybrid_ie.progress import no_progress

PIPELINE_NAME = "en_mock"
ARCHIVE_STEM = f"spacy-model-{PIPELINE_NAME}-{download.PIPELINE_VERSION}-0"
INDEX_PATH = "/channel/noarch/repodata.json"
ARCHIVE_PATH = f"/channel/noarch/{ARCHIVE_STEM}.conda"
WEIGHTS = random.Random(0).randbytes(2_500_000)

STALL_TIMEOUT_SECONDS = 1
SLOW_CHUNK_COUNT = 20
TEST_TIMEOUT_SECONDS = 60


def build_tarball(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:zst") as tarball:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tarball.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def build_conda_archive():
    directory = f"site-packages/{PIPELINE_NAME}/{PIPELINE_NAME}-{download.PIPELINE_VERSION}"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        archive.writestr(f"info-{ARCHIVE_STEM}.tar.zst", build_tarball({"info/index.json": b"{}"}))
        archive.writestr(
            f"pkg-{ARCHIVE_STEM}.tar.zst", build_tarball({f"{directory}/weights": WEIGHTS})
        )
    return buffer.getvalue()


def build_channel_index(sha256):
    record = {
        "name": f"spacy-model-{PIPELINE_NAME}",
        "version": download.PIPELINE_VERSION,
        "build": "0",
        "build_number": 0,
        "subdir": "noarch",
        "sha256": sha256,
    }
    index = {"info": {"subdir": "noarch"}, "packages.conda": {f"{ARCHIVE_STEM}.conda": record}}
    return json.dumps(index).encode() + b" " * len(WEIGHTS)  # Padded to a realistic size.


class MockChannel(ThreadingHTTPServer):
    """A conda channel with one package.

    Attributes:
        faults: The faults of the next GET requests for each path, in order. See ChannelHandler.
        is_stalled: Set when a response has stalled.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ChannelHandler)
        archive = build_conda_archive()
        sha256 = hashlib.sha256(archive).hexdigest()
        self.url = f"http://127.0.0.1:{self.server_port}/channel"
        self.package = download.PipelinePackage(PIPELINE_NAME, sha256, size_megabytes=2)
        self.files = {INDEX_PATH: build_channel_index(sha256), ARCHIVE_PATH: archive}
        self.faults = {INDEX_PATH: [], ARCHIVE_PATH: []}
        self.is_stalled = threading.Event()
        self.is_closing = threading.Event()


class ChannelHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(
            HTTPStatus.OK if self.path in self.server.files else HTTPStatus.NOT_FOUND
        )
        self.end_headers()

    def do_GET(self):
        if self.path not in self.server.files:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body, faults = self.server.files[self.path], self.server.faults[self.path]
        match faults.pop(0) if faults else None:
            case None:
                self.send_body(body, len(body))
            case "stall_before_headers":
                self.stall_response()
            case "stall_in_body":
                self.send_body(body[: len(body) // 2], len(body))
                self.stall_response()
            case "truncate":
                self.send_body(body[: len(body) // 2], len(body))
            case "corrupt":
                self.send_body(body[::-1], len(body))
            case "unavailable":
                self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
            case "slow":
                self.send_body_slowly(body)

    def send_body(self, body, content_length):
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Length", str(content_length))
        self.end_headers()
        self.wfile.write(body)

    def send_body_slowly(self, body):
        """Send `body` at a steady rate, over several times the stall timeout."""
        self.send_body(b"", len(body))
        chunk_size = len(body) // SLOW_CHUNK_COUNT
        for offset in range(0, len(body), chunk_size):
            time.sleep(3 * STALL_TIMEOUT_SECONDS / SLOW_CHUNK_COUNT)
            self.wfile.write(body[offset : offset + chunk_size])

    def stall_response(self):
        self.server.is_stalled.set()
        self.server.is_closing.wait(2 * TEST_TIMEOUT_SECONDS)


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """A running MockChannel, from which pipelines are downloaded into `tmp_path`."""
    with MockChannel() as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(download, "CHANNEL", server.url)
        monkeypatch.setattr(download, "STALL_TIMEOUT_SECONDS", STALL_TIMEOUT_SECONDS)
        monkeypatch.setattr(download, "RETRY_DELAY_SECONDS", 0)
        monkeypatch.setattr(resources, "get_cache_directory", lambda: tmp_path)
        yield server
        server.is_closing.set()
        server.shutdown()


def prepare_pipeline(channel, progress=no_progress):
    return resources.prepare_resource("pipeline", channel.package, shutil.copytree, progress)


def assert_pipeline_is_installed(directory):
    assert (directory / "weights").read_bytes() == WEIGHTS
    assert list(directory.parent.iterdir()) == [directory]


def test_pipeline_is_downloaded_once_with_progress(channel):
    reported_steps = []

    def record_progress(steps, task, total=None):
        for step in steps:
            reported_steps.append(step)
            yield step

    assert_pipeline_is_installed(prepare_pipeline(channel, record_progress))
    assert reported_steps == [0, 1]
    channel.files.clear()
    assert_pipeline_is_installed(prepare_pipeline(channel))


def test_download_works_inside_a_running_event_loop(channel):
    async def prepare_in_event_loop():
        return prepare_pipeline(channel)

    assert_pipeline_is_installed(asyncio.run(prepare_in_event_loop()))


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        (INDEX_PATH, "stall_before_headers"),
        (INDEX_PATH, "stall_in_body"),
        (ARCHIVE_PATH, "stall_before_headers"),
        (ARCHIVE_PATH, "stall_in_body"),
        (ARCHIVE_PATH, "truncate"),
        (ARCHIVE_PATH, "corrupt"),
        (ARCHIVE_PATH, "unavailable"),
    ],
)
def test_failed_attempt_is_retried(channel, path, fault):
    channel.faults[path].append(fault)
    start_time = time.monotonic()
    assert_pipeline_is_installed(prepare_pipeline(channel))
    assert time.monotonic() - start_time < TEST_TIMEOUT_SECONDS
    assert not channel.faults[path]


@pytest.mark.parametrize("path", [INDEX_PATH, ARCHIVE_PATH])
def test_slow_transfer_does_not_time_out(channel, path, monkeypatch):
    monkeypatch.setattr(download, "MAX_ATTEMPTS", 1)
    channel.faults[path].append("slow")
    assert_pipeline_is_installed(prepare_pipeline(channel))


@pytest.mark.parametrize(
    ("fault", "expected_reason"),
    [("stall_in_body", "no data was received"), ("corrupt", "SHA-256"), ("unavailable", "503")],
)
def test_persistent_failure_is_reported_with_the_offline_alternative(
    channel, tmp_path, fault, expected_reason
):
    channel.faults[ARCHIVE_PATH] += [fault] * download.MAX_ATTEMPTS
    with pytest.raises(InputError, match=rf"{expected_reason}.*HYBRID_IE_PIPELINES"):
        prepare_pipeline(channel)
    assert not channel.faults[ARCHIVE_PATH]
    assert not list(tmp_path.iterdir())


DOWNLOAD_SCRIPT = """
import pathlib, shutil, signal, sys
from hybrid_ie.nlp import download, resources
from hybrid_ie.progress import no_progress

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits SIG_IGN.
download.CHANNEL, name, sha256, cache_directory = sys.argv[1:]
resources.get_cache_directory = lambda: pathlib.Path(cache_directory)
package = download.PipelinePackage(name, sha256, size_megabytes=2)
resources.prepare_resource("pipeline", package, shutil.copytree, no_progress)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize("path", [INDEX_PATH, ARCHIVE_PATH])
def test_ctrl_c_stops_a_stalled_download_and_removes_its_files(channel, tmp_path, path):
    channel.faults[path].append("stall_in_body")
    arguments = [channel.url, PIPELINE_NAME, channel.package.sha256, tmp_path]
    command = [sys.executable, "-c", DOWNLOAD_SCRIPT, *arguments]
    with subprocess.Popen(
        command, cwd=ROOT_DIRECTORY, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert channel.is_stalled.wait(TEST_TIMEOUT_SECONDS)
            assert list(tmp_path.iterdir())
            process.send_signal(signal.SIGINT)
            _, stderr = process.communicate(timeout=TEST_TIMEOUT_SECONDS / 4)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT, stderr
    assert stderr.endswith("KeyboardInterrupt\n")
    assert not list(tmp_path.iterdir())


def test_file_created_during_cancellation_does_not_mask_ctrl_c(channel, tmp_path, monkeypatch):
    late_paths = []
    remove_directory = os.rmdir

    def interrupt_download(package, directory, progress):
        late_paths.append(directory / "pipeline.conda")
        raise KeyboardInterrupt

    def create_file_and_remove_directory(*arguments, **options):
        if late_paths:
            late_paths.pop().touch()
        remove_directory(*arguments, **options)

    monkeypatch.setattr(download, "_download_and_unpack", interrupt_download)
    monkeypatch.setattr(os, "rmdir", create_file_and_remove_directory)
    with pytest.raises(KeyboardInterrupt):
        prepare_pipeline(channel)
    assert not list(tmp_path.iterdir())
