"""The `induce` command."""

from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hybrid_ie
from hybrid_ie.cli.messages import format_count, print_message, show_progress
from hybrid_ie.cli.options import (
    Background,
    ColumnAssignments,
    PatternOutput,
    ScenarioName,
    Scheduler,
    WorkerCount,
    load_optional_scenario,
    read_option_documents,
    validate_not_data_file,
    validate_output_path,
)
from hybrid_ie.errors import InputError


def induce(
    output: PatternOutput,
    corpus: Annotated[
        list[Path] | None, Argument(help='Documents with a "relevant" field or annotations.')
    ] = None,
    relevant: Annotated[
        list[Path] | None, Option(help="Documents that report the event. May be repeated.")
    ] = None,
    irrelevant: Annotated[
        list[Path] | None, Option(help="Documents that do not report it. May be repeated.")
    ] = None,
    scenario: ScenarioName = None,
    background: Background = None,
    ranking: Annotated[
        Literal["events", "rlogf"],
        Option(case_sensitive=False, help="The score to rank by. rlogf is from Riloff (1996)."),
    ] = "events",
    top: Annotated[
        int | None,
        Option(min=1, help="The number of patterns to keep. Default: all with a role, else 500."),
    ] = None,
    column_assignments: ColumnAssignments = None,
    worker_count: WorkerCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn ranked patterns from relevant and irrelevant documents."""
    training_paths = [*(corpus or ()), *(relevant or ()), *(irrelevant or ())]
    if not training_paths:
        raise InputError(
            "There are no documents. Pass a labeled corpus, or relevant and irrelevant documents "
            "with --relevant and --irrelevant."
        )
    validate_output_path(output, [*training_paths, *(background or ()), scenario])
    validate_not_data_file(output)
    documents = chain(
        read_option_documents(corpus, column_assignments),
        read_option_documents(relevant, column_assignments, relevant=True),
        read_option_documents(irrelevant, column_assignments, relevant=False),
    )
    patterns = hybrid_ie.induce(
        documents,
        load_optional_scenario(scenario),
        background=read_option_documents(background, column_assignments),
        previous_patterns=hybrid_ie.PatternSet.load_if_exists(output),
        ranking=ranking,
        top=top,
        workers=hybrid_ie.Workers(worker_count, scheduler),
        progress=show_progress,
    )
    patterns.save(output)
    print_message(f"Wrote {format_count(len(patterns), 'pattern')} to {output}.")
