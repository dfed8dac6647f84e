"""Jobs that run in local worker processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from archive_sample import ARCHIVE_DOCUMENTS, serialize_results

from hybrid_ie import Workers
from hybrid_ie.parallel import get_cpu_count, processes

START_METHODS = [
    method for method in ("fork", "spawn") if method in multiprocessing.get_all_start_methods()
]


@pytest.fixture(params=START_METHODS)
def start_method(request, monkeypatch):
    monkeypatch.setattr(processes, "get_start_method", lambda allow_none: request.param)
    return request.param


def test_parallel_results_equal_serial_results(builtin_extractor, start_method):
    results = builtin_extractor.extract(ARCHIVE_DOCUMENTS, workers=Workers(2))
    expected_results = builtin_extractor.extract(ARCHIVE_DOCUMENTS)
    assert serialize_results(results) == serialize_results(expected_results)


def test_killed_worker_is_reported_as_a_possible_lack_of_memory(start_method):
    # The first batch runs in this process, so its signal is one that is ignored by default.
    with pytest.raises(OSError, match="lack of memory"):
        list(Workers(2).map(signal.raise_signal, [signal.SIGCHLD, signal.SIGKILL]))


def test_short_job_with_the_default_count_starts_no_process():
    process_ids = Workers(None).map(lambda batch: os.getpid(), range(20))
    assert {process_id for _, process_id in process_ids} == {os.getpid()}


def test_cpu_count_respects_a_cgroup_quota(monkeypatch, tmp_path):
    (quota_path := tmp_path / "cpu.max").write_text("300000 100000\n")
    real_open, real_exists = open, os.path.exists

    def redirect_path(path):
        return quota_path if path == "/sys/fs/cgroup/cpu.max" else path

    def open_redirected(path, *arguments, **options):
        return real_open(redirect_path(path), *arguments, **options)

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process_id: set(range(64)), raising=False)
    monkeypatch.setattr("os.path.exists", lambda path: real_exists(redirect_path(path)))
    monkeypatch.setattr("builtins.open", open_redirected)
    assert get_cpu_count() == 3


@pytest.mark.parametrize(("platform", "expected_count"), [("win32", 61), ("linux", 100)])
def test_process_count_is_limited_only_on_windows(monkeypatch, platform, expected_count):
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(processes, "ProcessPoolExecutor", pool_class := Mock())
    list(Workers(100).map(abs, [1, 2]))
    assert pool_class.call_args.args[0] == expected_count


def test_single_batch_does_not_import_joblib():
    code = """
import sys, time, hybrid_ie
list(hybrid_ie.Workers(None).map(time.sleep, [2.1]))
print("joblib" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    "method", sorted({"forkserver", "spawn"}.intersection(multiprocessing.get_all_start_methods()))
)
def test_script_without_a_main_guard_gets_an_error_that_names_the_guard(tmp_path, method):
    # The job is larger than a pipe's buffer, as a model is.
    (script_path := tmp_path / "script.py").write_text(f"""
import multiprocessing, hybrid_ie
multiprocessing.set_start_method({method!r}, force=True)
list(hybrid_ie.Workers(2).map(("a" * 1_000_000).count, "abc"))
""")
    process = subprocess.run(
        [sys.executable, script_path], capture_output=True, text=True, timeout=120
    )
    error_line = next(line for line in process.stderr.splitlines() if "InputError:" in line)
    assert 'if __name__ == "__main__":' in error_line and "memory" not in process.stderr
