"""The `extract` command."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import hybrid_ie
from hybrid_ie.cli.messages import format_count, print_message, show_progress
from hybrid_ie.cli.options import (
    ColumnAssignments,
    DeviceName,
    ModelName,
    PatternsName,
    ScenarioName,
    Scheduler,
    Threshold,
    WorkerCount,
    parse_columns,
    validate_output_path,
)
lazy from hybrid_ie.io.jsonl import write_results
lazy from hybrid_ie.io.sources import estimate_document_count
lazy from hybrid_ie.records import Result
lazy from hybrid_ie.reports.events import render_event_tables
lazy from hybrid_ie.reports.terminal import make_console

INVALID_DOCUMENT_EXIT_STATUS = 1
"""The status of a run that finished, but could not process every document."""

OutputFormat = Literal["table", "jsonl"]


def extract(
    inputs: Annotated[list[Path], Argument(help="Files or directories; - for standard input.")],
    model: ModelName = None,
    patterns: PatternsName = None,
    threshold: Threshold = None,
    conditioning: Annotated[
        Literal["two-stage", "hard", "none"],
        Option(case_sensitive=False, help="How sub-events depend on essential events."),
    ] = "two-stage",
    scenario: ScenarioName = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .jsonl, .csv, .xlsx or .html file to write.")
    ] = None,
    output_format: Annotated[
        OutputFormat | None,
        Option("--format", help="The format without -o. Default: table on a terminal, else jsonl."),
    ] = None,
    rows: Annotated[
        Literal["events", "fillers"],
        Option(case_sensitive=False, help="What each row of a .csv or .xlsx file represents."),
    ] = "events",
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="An input column to copy to the results. May be repeated."),
    ] = None,
    restart: Annotated[bool, Option("--restart", help="Do not resume an unfinished run.")] = False,
    device: DeviceName = None,
    column_assignments: ColumnAssignments = None,
    worker_count: WorkerCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Extract events from documents."""
    validate_output_path(output, [*inputs, model, patterns, scenario])
    documents = hybrid_ie.stream_documents(
        *inputs, columns=parse_columns(column_assignments, keep or ())
    )
    extractor = hybrid_ie.load(
        model,
        patterns=patterns,
        scenario=scenario,
        threshold=threshold,
        conditioning=conditioning,
        device=device,
        progress=show_progress,
    )
    worker_settings = hybrid_ie.Workers(worker_count, scheduler)
    monitor = _ResultMonitor(estimate_document_count(inputs))
    if output:
        extractor.extract_to(
            output,
            documents,
            rows=rows,
            restart=restart,
            workers=worker_settings,
            result_hook=monitor.track_results,
        )
    else:
        results = monitor.track_results(extractor.extract(documents, workers=worker_settings))
        _print_results(results, output_format or ("table" if sys.stdout.isatty() else "jsonl"))
    monitor.print_summary()
    if monitor.invalid_document_count:
        raise Exit(INVALID_DOCUMENT_EXIT_STATUS)


def _print_results(results: Iterable[Result], output_format: OutputFormat) -> None:
    if output_format == "jsonl":
        write_results(results, sys.stdout)
    else:
        for event_table in render_event_tables(results):
            make_console().print(event_table)


@dataclass
class _ResultMonitor:
    """Counts the results of a run, and reports its progress and errors on standard error."""

    estimated_document_count: int | None
    event_count: int = 0
    valid_document_count: int = 0
    invalid_document_count: int = 0

    def track_results(self, results: Iterable[Result]) -> Iterator[Result]:
        """Yield `results` unchanged, counting them and printing each error."""
        for result in show_progress(results, "Documents", self.estimated_document_count):
            self.event_count += len(result.events)
            if result.error:
                self.invalid_document_count += 1
                print_message(result.error)
            else:
                self.valid_document_count += 1
            yield result

    def print_summary(self) -> None:
        """Print the numbers of events, documents and invalid documents."""
        print_message(
            f"Found {format_count(self.event_count, 'event')} "
            f"in {format_count(self.valid_document_count, 'document')}."
        )
        if self.invalid_document_count:
            invalid_documents = format_count(self.invalid_document_count, "document")
            print_message(f"{invalid_documents} could not be processed, for the reasons above.")
