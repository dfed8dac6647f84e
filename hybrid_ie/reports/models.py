"""What a model has learned and how it scored, as terminal tables and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from rich.console import RenderableType

from hybrid_ie.ml.folds import FOLD_COUNT
from hybrid_ie.models.importance import FeatureImportance
from hybrid_ie.models.model import Model
from hybrid_ie.models.validation import ValidationMethod
from hybrid_ie.reports.scores import build_score_table, serialize_score
from hybrid_ie.reports.terminal import make_cell, make_table

VALIDATION_DESCRIPTIONS = {
    ValidationMethod.CROSS_VALIDATION: f"{FOLD_COUNT}-fold cross-validation",
    ValidationMethod.HELD_OUT_FOLD: f"one held-out fold of {FOLD_COUNT}",
    ValidationMethod.VALIDATION_SET: "the tuning documents",
}


def serialize_model(model: Model, importances: Sequence[FeatureImportance]) -> dict[str, Any]:
    """Return the JSON object that `inspect --format json` prints for `model`."""
    training = model.training
    return {
        "system": model.system,
        "encoder": model.scorer.encoder_name,
        "sha256": model.compute_digest(),
        "format": model.file_format,
        "parser": model.scorer.preprocessor_.parser_version,
        "scenario": msgspec.to_builtins(model.scenario),
        "thresholds": dict(model.thresholds.roles),
        "document_threshold": model.thresholds.document,
        "documents": training.document_count,
        "counts": training.counts,
        "unaligned_annotations": training.unaligned_annotations,
        "validation_method": training.validation_method,
        "scores": {name: serialize_score(score) for name, score in training.scores.items()},
        "layers": [
            importance._asdict() | {"features": dict(importance.features)}
            for importance in importances
        ],
    }


def build_model_tables(
    model: Model, importances: Sequence[FeatureImportance]
) -> Iterator[RenderableType]:
    """Yield a summary of `model`, a table of its strongest features, and its held-out scores."""
    event_types, document_count = ", ".join(model.scenario.events), model.training.document_count
    yield make_cell(
        f"The {model.system} system, trained on {document_count:,} documents: {event_types}"
    )
    if encoder_name := model.scorer.encoder_name:
        yield make_cell(f"Encoder: {encoder_name}")
    thresholds = (f"{role} {threshold:g}" for role, threshold in model.thresholds.roles.items())
    yield make_cell(f"Thresholds: {', '.join(thresholds)}")
    rows = (
        [layer, label, kind, ", ".join(name for name, _ in features)]
        for layer, label, kind, features in importances
        if features
    )
    yield make_table(["classifier", "predicts", "features", "strongest first"], rows)
    yield make_cell('Words may be shown as stems, such as "recal" for "recalled".')
    if description := describe_unlearned_roles(model):
        yield make_cell(description)
    if model.training.scores:
        yield build_training_table(model)
    else:
        yield make_cell("No scores: training had no held-out annotations.")


def describe_unlearned_roles(model: Model) -> str:
    """Return a sentence that lists the date, place and number roles with no classifier, or ""."""
    roles = [
        name
        for name, role in model.scenario.roles.items()
        if role.kind and name not in model.thresholds.roles
    ]
    return f"Filled by the scenario's rules, not learned: {', '.join(roles)}" if roles else ""


def build_training_table(model: Model) -> RenderableType:
    """Return the table of the held-out scores of `model`."""
    description = VALIDATION_DESCRIPTIONS[model.training.validation_method]
    return build_score_table(model.training.scores, f"Scores on {description}")
