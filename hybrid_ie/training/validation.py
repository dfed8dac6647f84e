"""Fitting an estimator together with held-out predictions, and scoring those."""

from collections.abc import Sequence

from hybrid_ie.evaluation.records import Score
from hybrid_ie.evaluation.scores import evaluate
from hybrid_ie.events.builder import EventBuilder
from hybrid_ie.events.thresholds import DecisionThresholds
from hybrid_ie.models.estimator import Estimator
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.models.validation import Validation, ValidationMethod
from hybrid_ie.records import Document, Result


def fit_estimator(
    estimator: Estimator, training_set: TrainingSet, validation_documents: Sequence[Document]
) -> Validation:
    """Fit `estimator`, and return its predictions for `validation_documents`.

    If `validation_documents` is empty, the predictions come from cross-validation.
    """
    if not validation_documents:
        return estimator.fit_and_validate(training_set)
    fold = estimator.fit(training_set).predict_held_out(validation_documents, training_set.progress)
    return Validation(ValidationMethod.VALIDATION_SET, [fold])


def build_held_out_results(
    validation: Validation, thresholds: DecisionThresholds, training_set: TrainingSet
) -> list[Result]:
    """Return the events that an extractor with `thresholds` assembles for each document."""
    results = []
    for documents, predictions, clusterer in validation.folds:
        builder = EventBuilder(
            training_set.scenario,
            training_set.preprocessor,
            clusterer,
            document_threshold=thresholds.document,
            trained_roles=thresholds.roles,
        )
        results += builder.build_results(
            documents, list(map(thresholds.filter_arguments, predictions))
        )
    return results


def score_validation(
    validation: Validation, thresholds: DecisionThresholds, training_set: TrainingSet
) -> dict[str, Score]:
    """Return the held-out scores by measure; empty if no held-out document has an event."""
    if not any(document.events for document in validation.documents):
        return {}
    results = build_held_out_results(validation, thresholds, training_set)
    return evaluate(validation.documents, results, quiet=True)
