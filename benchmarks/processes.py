"""Measure the time and memory of whole processes, isolated from the user's parse cache."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypedDict, Unpack

from benchmarks.corpora import JsonRecord
from hybrid_ie.nlp.cache import DEFAULT_SIZE_LIMIT_MEGABYTES, SIZE_LIMIT_VARIABLE
from hybrid_ie.nlp.lexicon import get_lexicon_directory
from hybrid_ie.nlp.parser import get_pipeline_directory

ENCODER_PYTHON = Path(__file__).parent.parent / ".venv-encoder/bin/python"
"""The interpreter of the environment that has torch."""
SCRIPT_DIRECTORY = Path(__file__).with_name("scripts")
BERT_NAME = "google-bert/bert-base-uncased"
CLI_CODE = "from hybrid_ie.cli.main import main; main()"
SINGLE_WORKER = ("--workers", "1")


class ResourceUsage(NamedTuple):
    """A command's wall-clock time, and the peak resident memory of its largest process."""

    seconds: float
    peak_megabytes: float


class RunOptions(TypedDict, total=False):
    """How to run a process.

    Attributes:
        repeat_count: The number of runs, of which the median is reported. The default is 1.
        python: The interpreter. The default is the current one.
        core_count: The number of cores that the process may use. The default is all of them.
        keep_cache: Whether the parses of earlier runs stay cached. By default they are deleted.
        cache_megabytes: The size limit of the parse cache. 0 disables the cache.
    """

    repeat_count: int
    python: Path
    core_count: int
    keep_cache: bool
    cache_megabytes: int


class Workspace:
    """A working directory for timed processes, with a parse cache of its own.

    Attributes:
        directory: The directory against which the processes resolve relative paths.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._cache_directory = directory / "cache/hybrid-ie"
        self._cache_directory.mkdir(parents=True)
        for resource_directory in (get_pipeline_directory(), get_lexicon_directory()):
            (self._cache_directory / resource_directory.name).symlink_to(resource_directory)

    def write_records(self, file_name: str, records: Iterable[JsonRecord]) -> Path:
        """Write `records` as JSON Lines to `file_name` in the directory, and return its path."""
        path = self.directory / file_name
        with path.open("w", encoding="utf-8") as stream:
            stream.writelines(f"{json.dumps(record)}\n" for record in records)
        return path

    def run_python(self, *arguments: str | Path, **options: Unpack[RunOptions]) -> ResourceUsage:
        """Run the interpreter with `arguments`, and return the usage of the median run by time."""
        command = [options.get("python", sys.executable), *arguments]
        repeat_count = options.get("repeat_count", 1)
        usages = [self._run_command(command, options) for _ in range(repeat_count)]
        return sorted(usages)[repeat_count // 2]

    def run_cli(self, *arguments: str | Path, **options: Unpack[RunOptions]) -> ResourceUsage:
        """Run `hybrid-ie` with `arguments`, and return its usage."""
        return self.run_python("-c", CLI_CODE, *arguments, **options)

    def time_spacy(self, corpus_path: Path, **options: Unpack[RunOptions]) -> float:
        """Return the seconds that a process with the whole spaCy pipeline takes on a corpus."""
        script_path = SCRIPT_DIRECTORY / "run_spacy.py"
        usage = self.run_python(script_path, get_pipeline_directory(), corpus_path, **options)
        return usage.seconds

    def _run_command(self, command: list[str | Path], options: RunOptions) -> ResourceUsage:
        if not options.get("keep_cache"):
            for cache_file in self._cache_directory.glob("*.sqlite*"):
                cache_file.unlink()
        environment = {
            # Without this, XDG_CACHE_HOME would also move the downloaded encoders.
            "HF_HOME": str(Path.home() / ".cache/huggingface"),
            **os.environ,
            "XDG_CACHE_HOME": str(self._cache_directory.parent),
            SIZE_LIMIT_VARIABLE: str(options.get("cache_megabytes", DEFAULT_SIZE_LIMIT_MEGABYTES)),
        }
        core_ids = sorted(os.sched_getaffinity(0))[: options.get("core_count")]
        output = subprocess.check_output(
            [sys.executable, SCRIPT_DIRECTORY / "time_process.py", *command],
            cwd=self.directory,
            env=environment,
            preexec_fn=lambda: os.sched_setaffinity(0, core_ids),
        )
        return ResourceUsage(*map(float, output.split()))


@contextmanager
def create_workspace() -> Iterator[Workspace]:
    """Yield a workspace in a temporary directory, which is deleted on exit."""
    with TemporaryDirectory() as directory:
        yield Workspace(Path(directory))


def time_bert(corpus_path: Path) -> float:
    """Return the estimated seconds of BERT-base's forward passes on a corpus, on one thread."""
    script_path = SCRIPT_DIRECTORY / "time_bert.py"
    return float(subprocess.check_output([ENCODER_PYTHON, script_path, BERT_NAME, corpus_path]))
