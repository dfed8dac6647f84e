"""The `bootstrap` command."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hybrid_ie
from hybrid_ie.cli.messages import format_count, print_message, show_progress
from hybrid_ie.cli.options import (
    Background,
    ColumnAssignments,
    PatternOutput,
    Scheduler,
    WorkerCount,
    read_option_documents,
    validate_not_data_file,
    validate_output_path,
)
lazy from hybrid_ie.io.results import save_ranking

RELEVANCE_THRESHOLD = 0.5
"""The summary counts a document as relevant if its probability exceeds this."""

MIN_RELEVANT_DOCUMENTS = 10
"""With fewer relevant documents than this, the summary warns that there is too little data."""


def bootstrap(
    corpus: Annotated[list[Path], Argument(help="Documents, which need no labels.")],
    scenario: Annotated[
        str, Option(metavar="FILE", help="A scenario file, or the name of a shipped one.")
    ],
    output: PatternOutput,
    ranking: Annotated[
        Path | None, Option(help="A file to write each document's relevance to.")
    ] = None,
    rivals: Annotated[
        list[str] | None,
        Option(
            "--rival",
            metavar="FILE",
            help="A competing scenario whose patterns must not be learned. May be repeated.",
        ),
    ] = None,
    background: Background = None,
    algorithm: Annotated[
        Literal["default", "yangarber", "counter-training"],
        Option(
            case_sensitive=False,
            help="yangarber and counter-training are the algorithms published in 2000 and 2003.",
        ),
    ] = "default",
    rounds: Annotated[
        int | None, Option(min=1, help="The number of rounds. Default: stop automatically.")
    ] = None,
    html: Annotated[
        Path | None, Option(help="An HTML page of the patterns and rounds to write.")
    ] = None,
    column_assignments: ColumnAssignments = None,
    worker_count: WorkerCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn patterns from a scenario's example sentences, and rank the documents by relevance."""
    input_paths = [*corpus, *(background or ()), *(rivals or ()), scenario]
    output_paths = [output, ranking, html]
    for index, output_path in enumerate(output_paths):
        validate_output_path(output_path, input_paths, output_paths[index + 1 :])
    validate_not_data_file(output)
    result = hybrid_ie.bootstrap(
        read_option_documents(corpus, column_assignments),
        hybrid_ie.Scenario.load(scenario),
        rivals=[hybrid_ie.Scenario.load(rival) for rival in rivals or ()],
        background=read_option_documents(background, column_assignments),
        previous_patterns=hybrid_ie.PatternSet.load_if_exists(output),
        algorithm=algorithm,
        rounds=rounds,
        workers=hybrid_ie.Workers(worker_count, scheduler),
        progress=show_progress,
    )
    if ranking:
        save_ranking(result.relevance, ranking)
    if html:
        hybrid_ie.save_pattern_page(hybrid_ie.inspect(result.patterns), html)
    result.patterns.save(output)

    learning_rounds = result.rounds[1:]  # Round 0 holds the seed patterns.
    for round_number, learning_round in enumerate(learning_rounds, 1):
        for role, words in learning_round.new_words.items():
            print_message(f"Round {round_number} added to {role}: {', '.join(words)}.")
    print_message(
        f"Stopped after {format_count(len(learning_rounds), 'round')}, because {result.reason}."
    )
    _print_relevance_summary(result.relevance.values())
    print_message(f"Wrote {format_count(len(result.patterns), 'pattern')} to {output}.")


def _print_relevance_summary(probabilities: Collection[float]) -> None:
    relevant_count = sum(probability > RELEVANCE_THRESHOLD for probability in probabilities)
    print_message(
        f"{relevant_count:,} of {format_count(len(probabilities), 'document')} look relevant."
    )
    if relevant_count < MIN_RELEVANT_DOCUMENTS:
        print_message(
            f"Fewer than {MIN_RELEVANT_DOCUMENTS} relevant documents are too few to learn from. "
            "Add example sentences in the documents' wording, or add documents."
        )
