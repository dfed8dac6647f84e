"""Extraction under failures: exceptions, signals, a full disk, a closed pipe, a concurrent run."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from archive_sample import ARCHIVE_JSONL
from conftest import ROOT_DIRECTORY, run_cli

import hybrid_ie

EXTRACT_COMMAND = [sys.executable, ROOT_DIRECTORY / "cli.py", "extract"]
MIN_JOURNAL_BYTES = 100_000
MAX_FILE_BYTES = 300_000


@pytest.fixture
def input_path(tmp_path):
    (path := tmp_path / "in.jsonl").write_text(ARCHIVE_JSONL)
    return path


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def options(recall_patterns, output_path):
    return ["--patterns", recall_patterns, "-o", output_path]


def test_exception_in_one_document_does_not_affect_the_others(recall_patterns, monkeypatch):
    extractor = hybrid_ie.load(patterns=recall_patterns)
    predict_documents = extractor.predict

    def fail_on_second_document(parsed_documents):
        if any(parsed_document.document.id == "2" for parsed_document in parsed_documents):
            raise ZeroDivisionError
        return predict_documents(parsed_documents)

    monkeypatch.setattr(extractor, "predict", fail_on_second_document)
    results = extractor.extract(["a", "b", "c"])
    assert [bool(result.error) for result in results] == [False, True, False]


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_interrupted_run_resumes_without_losing_or_repeating_a_result(
    tmp_path, recall_patterns, output_path, options, signal_number
):
    journal_path = tmp_path / ".out.jsonl.resume"
    command = [*EXTRACT_COMMAND, "-", *options]
    # A background job inherits SIG_IGN, under which Python installs no handler.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, text=True, preexec_fn=restore_sigint
    ) as process:
        process.stdin.write(ARCHIVE_JSONL[: len(ARCHIVE_JSONL) // 2])
        process.stdin.flush()
        while process.poll() is None and not (
            journal_path.exists() and journal_path.stat().st_size > MIN_JOURNAL_BYTES
        ):
            time.sleep(0.05)
        process.send_signal(signal_number)
        process.wait()
    assert not output_path.exists()

    run_extract = partial(run_cli, "extract", "-", *options, stdin=ARCHIVE_JSONL)
    changed_input = ARCHIVE_JSONL.replace("rained", "snowed")
    assert "other input" in run_extract(stdin=changed_input, status=2).stderr
    assert "other options" in run_extract("--threshold", 0.5, status=2).stderr
    assert "Resuming after" in run_extract().stderr
    uninterrupted_run = run_cli("extract", "-", "--patterns", recall_patterns, stdin=ARCHIVE_JSONL)
    assert output_path.read_text() == uninterrupted_run.stdout
    assert list(tmp_path.iterdir()) == [output_path]


def test_full_disk_preserves_the_output_and_the_run_resumes(input_path, output_path, options):
    output_path.write_text("earlier")
    limit_file_size = partial(
        resource.setrlimit, resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES)
    )
    environment = {**os.environ, "HYBRID_IE_CACHE_MB": "0"}
    arguments = ["extract", input_path, *options]
    failed_run = run_cli(*arguments, status=2, preexec_fn=limit_file_size, env=environment)
    assert "free space" in failed_run.stderr
    assert output_path.read_text() == "earlier"
    assert "Resuming after" in run_cli(*arguments).stderr


def test_run_resumes_after_an_unreadable_input_is_corrected(tmp_path, input_path, options):
    (second_input_path := tmp_path / "second.txt").write_text("")
    arguments = ["extract", input_path, second_input_path, *options]
    run_cli(*arguments, status=2)
    second_input_path.write_text("Rain fell.")
    assert "Resuming after" in run_cli(*arguments).stderr


def test_closed_pipe_ends_the_run_without_a_message(input_path, recall_patterns):
    command = [*EXTRACT_COMMAND, input_path, "--patterns", recall_patterns]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_concurrent_runs_share_the_parse_cache(tmp_path, recall_patterns):
    uncached_texts = (f"Firm {time.time_ns()} recalled {count} toys." for count in range(1200))
    input_path = tmp_path / "in.jsonl"
    input_path.write_text("".join(json.dumps({"text": text}) + "\n" for text in uncached_texts))
    command = [*EXTRACT_COMMAND, input_path, "--patterns", recall_patterns, "-o"]
    processes = [
        subprocess.Popen([*command, tmp_path / name], stderr=subprocess.PIPE) for name in "ab"
    ]
    for process in processes:
        _, stderr = process.communicate()
        assert b"cache" not in stderr and process.returncode == 0
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()
