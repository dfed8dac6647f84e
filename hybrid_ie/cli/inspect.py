"""The `inspect` command."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hybrid_ie
from hybrid_ie.cli.messages import print_message, show_progress
from hybrid_ie.cli.options import ColumnAssignments, read_option_documents, validate_output_path
from hybrid_ie.errors import InputError
from hybrid_ie.paths import is_model_file
lazy from hybrid_ie.records import Document
lazy from hybrid_ie.reports.models import build_model_tables, serialize_model
lazy from hybrid_ie.reports.patterns import render_rule_reports, serialize_rule_report
lazy from hybrid_ie.reports.terminal import make_console

DEFAULT_TABLE_PATTERN_COUNT = 40
DEFAULT_FEATURE_COUNT = 10
DEFAULT_EXAMPLE_COUNT = 2

OutputFormat = Literal["table", "json"]


def inspect(
    file: Annotated[str, Argument(help="A pattern file or a model, or the name of a shipped one.")],
    corpus: Annotated[list[Path] | None, Option(help="Documents to take examples from.")] = None,
    role: Annotated[str | None, Option(help="Show only this role.")] = None,
    word: Annotated[
        str | None, Option(help="Show only patterns with this word, in any inflection.")
    ] = None,
    status: Annotated[
        str | None, Option(help="Show only patterns with this status: new, accepted or rejected.")
    ] = None,
    top: Annotated[
        int | None,
        Option(
            min=0,
            help="The number of patterns or features to show; 0 for all. Default: "
            f"{DEFAULT_TABLE_PATTERN_COUNT} patterns in a table and all otherwise, or "
            f"{DEFAULT_FEATURE_COUNT} features.",
        ),
    ] = None,
    examples: Annotated[
        int, Option(min=1, help="The number of example sentences per pattern.")
    ] = DEFAULT_EXAMPLE_COUNT,
    output_format: Annotated[
        OutputFormat, Option("--format", case_sensitive=False, help="The output format.")
    ] = "table",
    html: Annotated[
        Path | None, Option(help="An HTML page of the selected patterns to write.")
    ] = None,
    column_assignments: ColumnAssignments = None,
) -> None:
    """Show ranked patterns with their counts, fillers and examples, or a model's top features."""
    if is_model_file(file):
        if corpus or word or status or html:
            raise InputError(
                f"{file} is a model, but --corpus, --word, --status and --html apply only to "
                "pattern files. Omit them."
            )
        _print_model(file, role, top, output_format)
        return

    validate_output_path(html, [file, *(corpus or ())])
    patterns = hybrid_ie.PatternSet.load(file)
    documents: Iterable[Document] | None = (
        read_option_documents(corpus, column_assignments) if corpus else None
    )
    if html and documents is not None:
        documents = list(documents)  # The page needs a second pass, for the results.
    if top is None and output_format == "table" and not html:
        top = DEFAULT_TABLE_PATTERN_COUNT
    reports = hybrid_ie.inspect(
        patterns,
        documents,
        role=role,
        word=word,
        status=status,
        top=top,
        examples=examples,
        progress=show_progress,
    )
    if html:
        results = hybrid_ie.load(patterns=patterns).extract(documents) if documents else ()
        hybrid_ie.save_pattern_page(reports, html, results)
        print_message(f"Wrote {html}.")
    elif output_format == "json":
        print(json.dumps([serialize_rule_report(report) for report in reports], indent=1))
    elif reports:
        make_console().print(*render_rule_reports(reports))

    selected_count = len(hybrid_ie.inspect(patterns, role=role, word=word, status=status))
    if len(reports) < selected_count:
        print_message(
            f"Showing {len(reports):,} of {selected_count:,} patterns. --top 0 shows all."
        )
    elif not reports:
        print_message("No pattern matches the values of --role, --word and --status.")


def _print_model(file: str, role: str | None, top: int | None, output_format: OutputFormat) -> None:
    """Print a model's settings, its scores, and the `top` features of each layer (0 for all)."""
    if top is None:
        top = DEFAULT_FEATURE_COUNT
    model = hybrid_ie.Model.load(file)
    feature_importances = model.lessons(top or sys.maxsize, role)
    if output_format == "json":
        print(json.dumps(serialize_model(model, feature_importances), indent=1))
    else:
        make_console().print(*build_model_tables(model, feature_importances), sep="\n")
