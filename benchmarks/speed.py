"""Measure the time and memory of whole commands, each beside a baseline from the same run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.corpora import Corpora, JsonRecord
from benchmarks.processes import (
    SINGLE_WORKER,
    ResourceUsage,
    Workspace,
    create_workspace,
    time_bert,
)
from benchmarks.tables import format_table

# A job is repeated if it is short enough for noise to matter. The median is reported.
REPEAT_COUNT = 3
STARTUP_REPEAT_COUNT = 5
SHORT_DOCUMENT_INDEX = 3
"""The index in `muc4` tune of the document on which start-up time is measured."""

API_IMPORTS = """import sys
from hybrid_ie import PatternSet, Scenario, read_documents, read_results
import hybrid_ie
"""
API_EXTRACT_CODE = f"{API_IMPORTS}list(hybrid_ie.load().extract(read_documents(sys.argv[1])))"

SMALL_ARCHIVE_SIZE = 10_000
LARGE_ARCHIVE_SIZE = 100_000
PROJECTED_MILLIONS_OF_DOCUMENTS = 100
PROJECTED_CORE_COUNT = 64
SECONDS_PER_HOUR = 3600
LETTER_BY_DIGIT = str.maketrans("0123456789", "bacedifogu")


class Timing(NamedTuple):
    """The resource usage of a job, and the time of the baseline with which it is compared."""

    job: str
    usage: ResourceUsage
    baseline_seconds: float
    baseline: str = "plain spaCy"


class SmallJob(NamedTuple):
    """A command's arguments, and the Python statement that does the same through the API."""

    command: str
    cli_arguments: str
    api_code: str


SMALL_JOBS = (
    SmallJob(
        "induce",
        "--relevant articles/relevant --irrelevant articles/irrelevant --scenario recalls -o induced.patterns",
        'hybrid_ie.induce([*read_documents("articles/relevant", relevant=True), *read_documents("articles/irrelevant", relevant=False)], Scenario.load("recalls"))',
    ),
    SmallJob(
        "bootstrap",
        "articles --scenario recalls -o bootstrapped.patterns",
        'hybrid_ie.bootstrap(read_documents("articles"), Scenario.load("recalls"))',
    ),
    SmallJob(
        "inspect",
        "induced.patterns --corpus articles",
        'hybrid_ie.inspect(PatternSet.load("induced.patterns"), read_documents("articles"))',
    ),
    SmallJob(
        "train",
        "articles --patterns induced.patterns -o trained.model",
        'hybrid_ie.train(read_documents("articles"), patterns=PatternSet.load("induced.patterns"))',
    ),
    SmallJob(
        "extract",
        "articles --model trained.model -o results.jsonl",
        'list(hybrid_ie.load("trained.model").extract(read_documents("articles")))',
    ),
    SmallJob(
        "evaluate",
        "results.jsonl results.jsonl",
        'results = list(read_results("results.jsonl")); hybrid_ie.evaluate(results, results)',
    ),
)
"""The jobs run in this order, since later ones read the output of earlier ones."""


def measure_command_speed(corpora: Corpora) -> str:
    """Return a table of each command's time and memory, and its speedup over a baseline."""
    with create_workspace() as workspace:
        timings = [
            *_time_general_news(workspace, corpora),
            *_time_event_rich_news(workspace, corpora),
            *_time_single_document(workspace, corpora),
            *_time_learning_commands(workspace, corpora),
            _time_help(workspace),
        ]
    rows = (
        [
            timing.job,
            f"{timing.usage.seconds:.2f}",
            f"{timing.usage.peak_megabytes:.0f}",
            timing.baseline,
            f"{timing.baseline_seconds:.2f}",
            f"{timing.baseline_seconds / timing.usage.seconds:.1f}",
        ]
        for timing in timings
    )
    headings = ["job", "seconds", "peak MB", "baseline", "baseline seconds", "speedup"]
    return format_table(headings, rows)


def _time_general_news(workspace: Workspace, corpora: Corpora) -> Iterator[Timing]:
    records = corpora.read_unseen_news()
    path = workspace.write_records("news.jsonl", records)
    spacy_seconds = workspace.time_spacy(path)
    usage = workspace.run_cli(
        "extract", path, *SINGLE_WORKER, "-o", "results.jsonl", repeat_count=REPEAT_COUNT
    )
    yield Timing(f"`extract`, {len(records)} `bbc` documents", usage, spacy_seconds)
    yield Timing("the same", usage, time_bert(path), "BERT-base, extrapolated")
    usage = workspace.run_python("-c", API_EXTRACT_CODE, path)
    yield Timing("the same through the API", usage, spacy_seconds)
    usage = workspace.run_cli("extract", path, *SINGLE_WORKER, "--patterns", "terrorism")
    yield Timing("the same with `--patterns terrorism`", usage, spacy_seconds)


def _time_event_rich_news(workspace: Workspace, corpora: Corpora) -> Iterator[Timing]:
    records = corpora.read_records("muc4", "tune") + corpora.read_records("muc4", "test")
    path = workspace.write_records("held-out.jsonl", records)
    spacy_seconds = workspace.time_spacy(path)
    usage = workspace.run_cli(
        "extract", path, *SINGLE_WORKER, "-o", "results.jsonl", repeat_count=REPEAT_COUNT
    )
    yield Timing(f"`extract`, {len(records)} `muc4` documents", usage, spacy_seconds)
    usage = workspace.run_cli("evaluate", path, "results.jsonl")
    yield Timing("`evaluate` on them", usage, spacy_seconds)


def _time_single_document(workspace: Workspace, corpora: Corpora) -> Iterator[Timing]:
    record = corpora.read_records("muc4", "tune")[SHORT_DOCUMENT_INDEX]
    path = workspace.write_records("single.jsonl", [record])
    spacy_seconds = workspace.time_spacy(path, repeat_count=STARTUP_REPEAT_COUNT)
    usage = workspace.run_cli("extract", path, repeat_count=STARTUP_REPEAT_COUNT)
    yield Timing("`extract`, one short document", usage, spacy_seconds)
    usage = workspace.run_python("-c", API_EXTRACT_CODE, path, repeat_count=STARTUP_REPEAT_COUNT)
    yield Timing("the same through the API", usage, spacy_seconds)


def _time_learning_commands(workspace: Workspace, corpora: Corpora) -> Iterator[Timing]:
    annotated_path, records = (
        corpora.get_path("muc4", "train"),
        corpora.read_records("muc4", "train"),
    )
    spacy_seconds = workspace.time_spacy(annotated_path)
    learning_options = (*SINGLE_WORKER, "--scenario", "terrorism")

    labeled_path = workspace.write_records(
        "labeled.jsonl", ({**record, "events": None} for record in records)
    )
    induce_arguments = ("induce", labeled_path, *learning_options, "-o", "induced.patterns")
    uncached_usage = workspace.run_cli(*induce_arguments)
    yield Timing(f"`induce`, {len(records):,} documents", uncached_usage, spacy_seconds)
    usage = workspace.run_cli(*induce_arguments, keep_cache=True)
    yield Timing("the same with cached parses", usage, uncached_usage.seconds, "its first run")
    usage = workspace.run_cli("inspect", "induced.patterns", "--corpus", annotated_path)
    yield Timing("`inspect --corpus` on them", usage, spacy_seconds)
    usage = workspace.run_cli("train", annotated_path, "-o", "trained.model")
    yield Timing(f"`train`, {len(records):,} documents", usage, spacy_seconds)

    archive = records + corpora.read_records("bbc", "train") + corpora.read_records("bbc", "tune")
    archive_path = workspace.write_records(
        "unlabeled.jsonl", ({"text": record["text"]} for record in archive)
    )
    usage = workspace.run_cli(
        "bootstrap", archive_path, *learning_options, "-o", "bootstrapped.patterns"
    )
    yield Timing(
        f"`bootstrap`, {len(archive):,} documents", usage, workspace.time_spacy(archive_path)
    )


def _time_help(workspace: Workspace) -> Timing:
    import_usage = workspace.run_python("-c", "import spacy", repeat_count=STARTUP_REPEAT_COUNT)
    usage = workspace.run_cli("--help", repeat_count=STARTUP_REPEAT_COUNT)
    return Timing("`--help`", usage, import_usage.seconds, "`import spacy`")


def measure_small_jobs(corpora: Corpora) -> str:
    """Return a table of each command's time on the sample that `init` writes, relative to spaCy.

    `corpora` is unused: every benchmark has the same signature.
    """
    with create_workspace() as workspace:
        workspace.run_cli("init", ".")
        records = [
            {"text": path.read_text(encoding="utf-8")}
            for path in workspace.directory.glob("articles/*/*")
        ]
        sample_path = workspace.write_records("sample.jsonl", records)
        spacy_seconds = workspace.time_spacy(sample_path, repeat_count=REPEAT_COUNT)
        rows = []
        for job in SMALL_JOBS:
            cli_usage = workspace.run_cli(job.command, *job.cli_arguments.split())
            api_usage = workspace.run_python("-c", API_IMPORTS + job.api_code)
            time_ratios = (usage.seconds / spacy_seconds for usage in (cli_usage, api_usage))
            rows.append([f"`{job.command}`", *(f"{ratio:.1f}" for ratio in time_ratios)])
    cli_heading = f"CLI time, as a multiple of plain spaCy's {spacy_seconds:.1f} s"
    return format_table([f"{len(records)} short documents", cli_heading, "API time"], rows)


def measure_scaling(corpora: Corpora) -> str:
    """Return a table of how `extract` scales with documents and workers, and a projection."""
    news_records = corpora.read_unseen_news()
    with create_workspace() as workspace:

        def run_extraction(document_count: int, worker_count: int) -> ResourceUsage:
            path = workspace.write_records(
                "archive.jsonl", _generate_archive(news_records, document_count)
            )
            options = ("--workers", str(worker_count), "-o", "results.jsonl")
            return workspace.run_cli("extract", path, *options, cache_megabytes=0)

        small_usage = run_extraction(SMALL_ARCHIVE_SIZE, worker_count=1)
        large_usage = run_extraction(LARGE_ARCHIVE_SIZE, worker_count=1)
        parallel_usage = run_extraction(LARGE_ARCHIVE_SIZE, worker_count=2)
    large_label = f"{LARGE_ARCHIVE_SIZE:,} documents"
    table = format_table(
        [
            "`extract`",
            "seconds",
            "peak MB per process",
            "time ratio to the row above",
            "memory ratio",
        ],
        [
            _format_scaling_row(f"{SMALL_ARCHIVE_SIZE:,} documents", small_usage, small_usage),
            _format_scaling_row(large_label, large_usage, small_usage),
            _format_scaling_row(f"{large_label}, two workers", parallel_usage, large_usage),
        ],
    )
    seconds_per_million = large_usage.seconds * 1_000_000 / LARGE_ARCHIVE_SIZE
    core_hours = PROJECTED_MILLIONS_OF_DOCUMENTS * seconds_per_million / SECONDS_PER_HOUR
    return (
        f"{table}\n\nAt that rate, {PROJECTED_MILLIONS_OF_DOCUMENTS} million such documents take "
        f"{core_hours:.0f} core-hours, or {core_hours / PROJECTED_CORE_COUNT:.1f} hours on "
        f"{PROJECTED_CORE_COUNT} cores if input is not the bottleneck."
    )


def _generate_archive(records: Sequence[JsonRecord], document_count: int) -> Iterator[JsonRecord]:
    """Repeat `records` with a unique name in each copy, so that the vocabulary keeps growing."""
    for index in range(document_count):
        name = str(index).translate(LETTER_BY_DIGIT).title()
        text = records[index % len(records)]["text"]
        text = text.replace(". ", f", said {name}ov. ").replace("Mr ", f"Mr {name} ")
        yield {"id": index, "text": text}


def _format_scaling_row(
    job: str, usage: ResourceUsage, reference_usage: ResourceUsage
) -> list[str]:
    return [
        job,
        f"{usage.seconds:.1f}",
        f"{usage.peak_megabytes:.0f}",
        f"{usage.seconds / reference_usage.seconds:.2f}",
        f"{usage.peak_megabytes / reference_usage.peak_megabytes:.2f}",
    ]
