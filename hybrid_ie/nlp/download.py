"""Download spaCy's English pipelines from conda-forge, with a stall timeout and retries."""

import hashlib
import logging
import shutil
import threading
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
lazy import asyncio

lazy from rattler import Client, Gateway
lazy from rattler.package_streaming import download_to_path, extract

from hybrid_ie.errors import InputError
from hybrid_ie.progress import Progress

logger = logging.getLogger(__name__)

PIPELINE_VERSION = "3.8.0"
PIPELINE_DIRECTORY_VARIABLE = "HYBRID_IE_PIPELINES"
"""The environment variable that names a directory of pipelines, for use without a network."""
CHANNEL = "conda-forge"

STALL_TIMEOUT_SECONDS = 60
"""The time without new data after which an attempt fails. The total time is not limited."""
MAX_ATTEMPTS = 3
RETRY_DELAY_SECONDS = 2

_BYTES_PER_MEGABYTE = 1_000_000
_POLL_INTERVAL_SECONDS = 0.05


@dataclass(frozen=True)
class PipelinePackage:
    """The conda package of one spaCy pipeline at PIPELINE_VERSION.

    Attributes:
        name: The pipeline's Python package name.
        sha256: The expected hexadecimal digest of the package archive.
        size_megabytes: The approximate size of the archive, for progress reports.
    """

    name: str
    sha256: str
    size_megabytes: int

    @property
    def directory_name(self) -> str:
        """The name of the directory that `spacy.load` reads."""
        return f"{self.name}-{PIPELINE_VERSION}"


SMALL_PIPELINE = PipelinePackage(
    "en_core_web_sm", "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121", 13
)
LARGE_PIPELINE = PipelinePackage(
    "en_core_web_lg", "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5", 310
)


def download_pipeline(package: PipelinePackage, work_directory: Path, progress: Progress) -> Path:
    """Download, verify and unpack `package`, and return the directory that `spacy.load` reads.

    A failed or stalled attempt is restarted from the beginning. Ctrl-C cancels the transfer.

    Args:
        package: The pipeline to download.
        work_directory: A directory for the result and for intermediate files. The caller must
            delete it, whether or not the download succeeds.
        progress: The reporter of the number of megabytes downloaded.

    Raises:
        InputError: If MAX_ATTEMPTS attempts fail.
    """
    logger.info(
        "Downloading %s (%d MB) from %s into the cache.",
        package.name,
        package.size_megabytes,
        CHANNEL,
    )
    for attempt in range(1, MAX_ATTEMPTS + 1):
        attempt_directory = work_directory / f"attempt-{attempt}"
        attempt_directory.mkdir()
        try:
            return _download_and_unpack(package, attempt_directory, progress)
        except KeyboardInterrupt, SystemExit:
            # rattler's threads may still create a file just after the cancellation, which fails
            # one deletion. The caller's deletion of `work_directory` is then the second.
            shutil.rmtree(attempt_directory, ignore_errors=True)
            raise
        except Exception as error:  # rattler's exceptions have no narrower common base class.
            reason = str(error).partition("\n")[0]
        shutil.rmtree(attempt_directory, ignore_errors=True)
        if attempt < MAX_ATTEMPTS:
            logger.warning("Attempt %d of %d failed (%s). Retrying.", attempt, MAX_ATTEMPTS, reason)
            time.sleep(RETRY_DELAY_SECONDS)
    raise InputError(
        f"Could not download spaCy's {package.name} from {CHANNEL} in {MAX_ATTEMPTS} attempts "
        f"({reason}). Check the network connection and try again. To work offline, install "
        f"{package.name} {PIPELINE_VERSION}, or set {PIPELINE_DIRECTORY_VARIABLE} to a directory "
        f"that contains {package.directory_name}."
    )


def _download_and_unpack(package: PipelinePackage, directory: Path, progress: Progress) -> Path:
    """Make one attempt in the empty `directory`, and return the pipeline's directory."""
    archive_path = directory / "pipeline.conda"
    with _run_in_background(_download_archive(package, archive_path, directory / "index")) as task:
        megabyte_indices = _monitor_download(task, directory, archive_path)
        for _ in progress(megabyte_indices, "Megabytes downloaded", package.size_megabytes):
            pass
        task.result()
    with archive_path.open("rb") as archive:
        if hashlib.file_digest(archive, "sha256").hexdigest() != package.sha256:
            raise ValueError("the archive does not have the expected SHA-256 digest")
    unpacked_directory = directory / "unpacked"
    extract(archive_path, unpacked_directory)
    return unpacked_directory / "site-packages" / package.name / package.directory_name


async def _download_archive(
    package: PipelinePackage, archive_path: Path, index_directory: Path
) -> None:
    """Find the archive's URL in the channel's index, and stream the archive to `archive_path`."""
    match_spec = f"spacy-model-{package.name} =={PIPELINE_VERSION}"
    records_by_channel = await Gateway(cache_dir=index_directory).query(
        [CHANNEL], ["noarch"], [match_spec], recursive=False
    )
    url_by_digest = {(record.sha256 or b"").hex(): record.url for record in records_by_channel[0]}
    if package.sha256 not in url_by_digest:
        raise LookupError("the channel lists no archive with the expected SHA-256 digest")
    # A Client's `timeout` limits the whole request, and would abort a slow download.
    # `_monitor_download` detects stalls instead.
    await download_to_path(Client(), url_by_digest[package.sha256], archive_path)


@contextmanager
def _run_in_background(coroutine: Coroutine[object, object, None]) -> Iterator[asyncio.Task[None]]:
    """Run `coroutine` in another thread, and cancel it if it is unfinished when the context exits.

    The calling thread stays free to receive KeyboardInterrupt. It may also have a running event
    loop of its own, as in a notebook.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)
    # `asyncio.wait` leaves any exception in the task, for the calling thread to raise.
    thread = threading.Thread(
        target=loop.run_until_complete, args=[asyncio.wait([task])], daemon=True
    )
    thread.start()
    try:
        yield task
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()


def _monitor_download(
    task: asyncio.Task[None], directory: Path, archive_path: Path
) -> Iterator[int]:
    """Yield the index of each megabyte as it is written to `archive_path`, until `task` is done.

    Raises:
        TimeoutError: If the files in `directory`, which include the channel's index, have the same
            total size for STALL_TIMEOUT_SECONDS.
    """
    reported_megabytes = 0
    last_size, last_change_time = 0, time.monotonic()
    while not task.done():
        time.sleep(_POLL_INTERVAL_SECONDS)
        size = sum(map(_get_file_size, directory.rglob("*")))
        if size != last_size:
            last_size, last_change_time = size, time.monotonic()
        elif time.monotonic() - last_change_time > STALL_TIMEOUT_SECONDS:
            raise TimeoutError(f"no data was received for {STALL_TIMEOUT_SECONDS} seconds")
        downloaded_megabytes = _get_file_size(archive_path) // _BYTES_PER_MEGABYTE
        yield from range(reported_megabytes, downloaded_megabytes)
        reported_megabytes = downloaded_megabytes


def _get_file_size(path: Path) -> int:
    """Return the size in bytes, or 0 if the file is not yet created or has just been renamed."""
    try:
        return path.stat().st_size
    except OSError:
        return 0
