"""Jobs that run on a Dask cluster on the loopback interface."""

import os
import signal
import subprocess
import sys
import time
import warnings
from contextlib import ExitStack

import pytest
from archive_sample import ARCHIVE_DOCUMENTS, serialize_results
from conftest import ROOT_DIRECTORY, run_cli
from distributed import Client, LocalCluster

import hybrid_ie
from hybrid_ie import InputError, Scenario, Workers
from hybrid_ie.parallel import cluster as cluster_module
from hybrid_ie.version import VERSION

TIMEOUT_SECONDS = 120


def start_cluster(worker_count, **options):
    return LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        **options,
    )


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def start_process():
    """A function like `subprocess.Popen`, whose processes are killed after the test."""
    with ExitStack() as stack:

        def start_tracked_process(command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        yield start_tracked_process


def test_results_equal_serial_results_when_a_worker_dies(recall_patterns, recall_documents):
    extractor = hybrid_ie.load(patterns=recall_patterns)
    with start_cluster(2) as cluster, Client(cluster) as client:
        workers = Workers(scheduler=cluster.scheduler_address)
        worker_process_id = min(client.run(os.getpid).values())
        results = extractor.extract(ARCHIVE_DOCUMENTS, workers=workers)
        first_result = next(results)
        os.kill(worker_process_id, signal.SIGKILL)
        expected_results = extractor.extract(ARCHIVE_DOCUMENTS)
        assert serialize_results([first_result, *results]) == serialize_results(expected_results)

        scenario = Scenario.load("recalls")
        patterns = hybrid_ie.induce(recall_documents, scenario, workers=workers)
        assert patterns == hybrid_ie.induce(recall_documents, scenario)


def test_missing_dask_extra_gives_the_install_command(monkeypatch, builtin_extractor):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install '\.\[dask\]'"):
        list(builtin_extractor.extract("Rain.", workers=Workers(scheduler="unused")))


def test_large_job_is_sent_once_per_worker_including_a_replacement(monkeypatch):
    job = (b"a" * 12_000_000).count  # Larger than Dask's threshold for a warning.
    recipients, run_on_workers = [], Client.run

    def record_recipients(client, function, *arguments, **options):
        if any(isinstance(argument, bytes) for argument in arguments):
            recipients.extend(options["workers"])
        return run_on_workers(client, function, *arguments, **options)

    monkeypatch.setattr(Client, "run", record_recipients)
    with (
        start_cluster(1) as cluster,
        Client(cluster) as client,
        warnings.catch_warnings(record=True) as caught_warnings,
    ):
        warnings.simplefilter("always")
        outputs = Workers(scheduler=cluster.scheduler_address).map(job, [b"a", b"b"] * 15)
        first_output = next(outputs)
        (worker_process_id,) = client.run(os.getpid).values()
        os.kill(worker_process_id, signal.SIGKILL)
        assert [first_output, *outputs] == [(b"a", 12_000_000), (b"b", 0)] * 15
        job_counts = client.run(lambda dask_worker: len(dask_worker.hybrid_ie_jobs))
    assert not [warning for warning in caught_warnings if "large graph" in str(warning.message)]
    assert len(recipients) == len(set(recipients)) == 2
    assert list(job_counts.values()) == [0]


def test_exception_of_a_job_reaches_the_caller_unchanged():
    with start_cluster(1) as cluster, pytest.raises(FileNotFoundError, match="missing"):
        list(Workers(scheduler=cluster.scheduler_address).map(os.stat, ["missing"]))


def start_worker_with_version(start_process, scheduler_address, version, directory):
    """Start a worker in which hybrid_ie has another `version` or, for None, cannot be imported."""
    (package_directory := directory / "hybrid_ie").mkdir()
    (package_directory / "__init__.py").write_text("" if version else "raise ModuleNotFoundError")
    (package_directory / "version.py").write_text(f"VERSION = {version!r}")
    command = [sys.executable, "-m", "dask", "worker", scheduler_address, "--host", "127.0.0.1"]
    environment = {**os.environ, "PYTHONPATH": str(directory)}
    start_process(
        [
            *command,
            "--nthreads",
            "1",
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ],
        cwd=directory,
        env=environment,
    )


@pytest.mark.parametrize("joins_during_run", [False, True])
@pytest.mark.parametrize(
    ("version", "expected_message"), [("9.9", "has hybrid-ie 9.9"), (None, "has no hybrid-ie")]
)
def test_worker_with_another_version_is_refused(
    start_process, tmp_path, version, expected_message, joins_during_run
):
    with start_cluster(1) as cluster, Client(cluster) as client:
        outputs = Workers(scheduler=cluster.scheduler_address).map(time.sleep, [0.05] * 200)
        if joins_during_run:
            next(outputs)
        start_worker_with_version(start_process, cluster.scheduler_address, version, tmp_path)
        client.wait_for_workers(2, TIMEOUT_SECONDS)
        with pytest.raises(InputError, match=f"{expected_message}.*expected version {VERSION}"):
            list(outputs) if joins_during_run else next(outputs)


def test_cluster_without_workers_gives_a_warning_and_then_an_error(monkeypatch, caplog):
    monkeypatch.setattr(cluster_module, "NO_WORKER_TIMEOUT_SECONDS", 1)
    with start_cluster(0) as cluster, pytest.raises(TimeoutError, match=r"no workers.*dask worker"):
        list(Workers(scheduler=cluster.scheduler_address).map(abs, [-1]))
    assert caplog.text.count("has no workers") == 1


def test_run_waits_for_an_adaptive_cluster_to_start_a_worker():
    with start_cluster(0) as cluster:
        cluster.adapt(minimum=0, maximum=1)
        outputs = Workers(scheduler=cluster.scheduler_address).map(abs, [-1, -2])
        assert list(outputs) == [(-1, 1), (-2, 2)]


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGTERM])
def test_lost_scheduler_gives_status_2_and_the_run_resumes(
    start_process, tmp_path, recall_patterns, signal_number
):
    dask_command = [sys.executable, "-m", "dask"]
    dask_options = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        tmp_path / "scheduler.json",
    ]
    scheduler_process = start_process([*dask_command, "scheduler", *dask_options, "--port", "0"])
    start_process([*dask_command, "worker", *dask_options, "--nthreads", "1", "--no-nanny"])
    with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=TIMEOUT_SECONDS) as client:
        client.wait_for_workers(1, TIMEOUT_SECONDS)
        scheduler_address = client.scheduler.address

    arguments = ["extract", "-", "--patterns", recall_patterns, "-o", tmp_path / "out.jsonl"]
    command = [
        sys.executable,
        ROOT_DIRECTORY / "cli.py",
        *arguments,
        "--scheduler",
        scheduler_address,
    ]
    process = start_process(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    # Enough batches that the first is finished before the last is read.
    input_text = "".join(f'{{"text": "It rained for {index} days."}}\n' for index in range(9000))
    process.stdin.write(input_text)
    process.stdin.flush()
    journal_path = tmp_path / ".out.jsonl.resume"
    wait_until(lambda: journal_path.exists() and journal_path.stat().st_size > 50_000)
    scheduler_process.send_signal(signal_number)
    scheduler_process.wait()
    _, stderr = process.communicate(last_line := '{"text": "Rain fell."}\n', TIMEOUT_SECONDS)
    assert process.returncode == 2 and "Traceback" not in stderr, stderr
    assert "Lost the connection to the Dask scheduler" in stderr
    assert "Resuming after" in run_cli(*arguments, stdin=input_text + last_line).stderr
