"""The `train` command."""

from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hybrid_ie
from hybrid_ie.cli.messages import format_count, print_message, show_progress
from hybrid_ie.cli.options import (
    Background,
    ColumnAssignments,
    DeviceName,
    ScenarioName,
    Scheduler,
    WorkerCount,
    load_optional_scenario,
    read_option_documents,
    validate_not_data_file,
    validate_output_path,
)
from hybrid_ie.models.registry import DEFAULT_ENCODER, DEFAULT_SYSTEM, MAX_RANDOM_SEED, SYSTEMS
lazy from hybrid_ie.models.model import Model
lazy from hybrid_ie.reports.models import build_training_table, describe_unlearned_roles
lazy from hybrid_ie.reports.terminal import make_console

MAX_LISTED_ANNOTATIONS = 5
COUNT_LABELS = {
    "pseudo_labeled_documents": "Pseudo-labeled documents",
    "pseudo_labeled_documents_with_events": "Pseudo-labeled documents with events",
    "unlabeled_documents_excluded": "Documents excluded, with no label or confident pseudo-label",
}


def train(
    corpus: Annotated[
        list[Path], Argument(help="Documents with event annotations, relevance labels or neither.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    tune: Annotated[
        list[Path] | None, Option(help="Annotated documents on which to select the thresholds.")
    ] = None,
    background: Background = None,
    scenario: ScenarioName = None,
    patterns: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="A pattern file, used as features and to pseudo-label unannotated documents.",
        ),
    ] = None,
    teacher: Annotated[
        str | None, Option(metavar="FILE", help="A model that labels the unannotated documents.")
    ] = None,
    system: Annotated[
        str, Option(metavar="NAME", help=f"One of {', '.join(SYSTEMS)}.")
    ] = DEFAULT_SYSTEM,
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For --system encoder: a Hugging Face name or a directory.",
            show_default=DEFAULT_ENCODER,
        ),
    ] = None,
    seed: Annotated[
        int, Option(min=0, max=MAX_RANDOM_SEED, help="The seed of every random choice.")
    ] = 0,
    device: DeviceName = None,
    column_assignments: ColumnAssignments = None,
    worker_count: WorkerCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Train a model on annotations, or on pseudo-labels from patterns or a teacher."""
    validate_output_path(
        output, [*chain(corpus, tune or (), background or ()), scenario, patterns, teacher]
    )
    validate_not_data_file(output)
    loaded_scenario = load_optional_scenario(scenario)
    model = hybrid_ie.train(
        read_option_documents(corpus, column_assignments),
        loaded_scenario,
        tune=read_option_documents(tune, column_assignments),
        background=read_option_documents(background, column_assignments),
        patterns=hybrid_ie.PatternSet.load(patterns, loaded_scenario) if patterns else None,
        teacher=teacher,
        system=system,
        encoder=encoder,
        device=device,
        seed=seed,
        workers=hybrid_ie.Workers(worker_count, scheduler),
        progress=show_progress,
    )
    model.save(output)
    _print_report(model, output)


def _print_report(model: Model, output_path: Path) -> None:
    if unaligned := model.training.unaligned_annotations:
        print_message(f"{format_count(len(unaligned), 'annotation')} not found in the text:")
        for description in unaligned[:MAX_LISTED_ANNOTATIONS]:
            print_message(f"  {description}")
        if len(unaligned) > MAX_LISTED_ANNOTATIONS:
            print_message(f"  To list them all: hybrid-ie inspect {output_path} --format json")
    for name, count in model.training.counts.items():
        label = COUNT_LABELS.get(name, name.replace("_", " ").capitalize())
        print_message(f"{label}: {count:,}")
    if description := describe_unlearned_roles(model):
        print_message(description)
    print_message(f"Wrote the model to {output_path}.")
    if model.training.scores:
        make_console().print(build_training_table(model))
    else:
        print_message(
            "There are no held-out annotations to score it on. Compare the output of extract with "
            "the source documents, or pass annotated documents with --tune."
        )
