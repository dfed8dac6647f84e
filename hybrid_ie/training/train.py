"""Training a named system."""

from collections.abc import Iterable
from itertools import compress
from numbers import Integral
from pathlib import Path

from hybrid_ie.errors import InputError
from hybrid_ie.induction.autoslog import label_as_background
from hybrid_ie.labeling.labeler import Labeler, apply_labeler, needs_annotation
from hybrid_ie.loading import load
from hybrid_ie.models.model import Model, TrainingReport
from hybrid_ie.models.overrides import select_reviewed_rules
from hybrid_ie.models.registry import DEFAULT_SYSTEM, MAX_RANDOM_SEED, create_estimator
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.preprocessor import Preprocessor, download_resources
from hybrid_ie.parallel import SERIAL, Workers
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Document
from hybrid_ie.schema.scenario import Scenario
from hybrid_ie.training.preparation import (
    check_enough_fillers,
    fill_empty_events,
    is_mostly_uppercase,
    lift_subevent_fillers,
    prepare_training_documents,
    prepare_validation_documents,
)
from hybrid_ie.training.thresholds import select_thresholds
from hybrid_ie.training.validation import fit_estimator, score_validation
lazy from hybrid_ie.labeling.pattern_labeler import PatternLabeler
lazy from hybrid_ie.labeling.teacher_labeler import TeacherLabeler


def train(
    documents: Iterable[Document],
    scenario: Scenario | None = None,
    *,
    tune: Iterable[Document] = (),
    background: Iterable[Document] = (),
    patterns: PatternSet | None = None,
    teacher: Model | str | Path | None = None,
    labeler: Labeler | None = None,
    system: str = DEFAULT_SYSTEM,
    encoder: str | Path | None = None,
    device: str | None = None,
    seed: int = 0,
    workers: Workers | int = SERIAL,
    progress: Progress = no_progress,
) -> Model:
    """Return a model trained on `documents`.

    Unannotated documents get pseudo-labels from `labeler` or `teacher`, or else from `patterns`,
    or else from patterns learned for `scenario`. With none of those, only their labels are used.

    Args:
        documents: Documents with annotations, with only a relevance label, or with neither.
        scenario: Adds role words, value roles and qualifiers to what the annotations show. By
            default, that of `patterns` or of `teacher`.
        tune: Annotated documents on which to select thresholds and report scores. By default,
            held-out training documents are used.
        background: General text that has none of the events.
        patterns: Features for the model. The accepted and rejected ones also override it.
        teacher: A model, a path or a shipped name, whose results become pseudo-labels.
        labeler: Any other source of pseudo-labels.
        system: The name of a system in the registry.
        encoder: For the encoder system, a Hugging Face name or a directory to start from.
        device: The torch device for the encoder of `system` or of `teacher`. See `load`.
        seed: The seed of every random choice.
        workers: The processes or the Dask cluster on which patterns and teachers run.
        progress: Receives the progress of each long step.

    Raises:
        InputError: If an argument is invalid, or there is too little to learn from.
    """
    if not (isinstance(seed, Integral) and 0 <= seed <= MAX_RANDOM_SEED):
        raise InputError(
            f"seed is {seed!r}. It must be a whole number from 0 to {MAX_RANDOM_SEED}."
        )
    workers = Workers.from_option(workers)
    if teacher and labeler:
        raise InputError("teacher and labeler are both given. Specify only one source of labels.")
    system, patterns = system.lower(), PatternSet(()) if patterns is None else patterns
    if teacher and not isinstance(teacher, Model):
        teacher = Model.load(teacher)
    teacher_device = device if isinstance(teacher, Model) and teacher.scorer.encoder_name else None
    options: dict[str, object] = {"encoder": encoder} if encoder else {}
    # A system without an encoder refuses the device, unless the teacher uses it.
    if device is not None and (
        teacher_device is None or "device" in create_estimator(system).get_params()
    ):
        options["device"] = device
    estimator = create_estimator(system, seed=seed, **options)
    estimator.validate_hyperparameters()
    user_documents = prepare_training_documents(documents)
    validation_documents = prepare_validation_documents(tune)
    corpus = [*user_documents, *label_as_background(background)]
    download_resources(progress)

    has_external_labeler = bool(teacher or labeler)
    scenario = scenario or patterns.scenario
    if teacher:
        teacher_extractor = load(teacher, device=teacher_device)
        labeler = TeacherLabeler(teacher_extractor, workers, progress)
        scenario = scenario or teacher_extractor.scenario
    elif not labeler and (scenario or patterns) and any(map(needs_annotation, corpus)):
        labeler = PatternLabeler(patterns, workers, progress)
    is_pseudo_labeled = [labeler is not None and needs_annotation(document) for document in corpus]
    if labeler:
        corpus = list(
            map(lift_subevent_fillers, apply_labeler(labeler, corpus, scenario or Scenario()))
        )
    check_enough_fillers(corpus, has_pseudo_labels=any(is_pseudo_labeled))

    has_label = [document.label is not None for document in corpus]
    training_set = TrainingSet(
        list(map(fill_empty_events, compress(corpus, has_label))),
        Preprocessor(ignore_case=is_mostly_uppercase(user_documents)),
        is_pseudo_labeled=list(compress(is_pseudo_labeled, has_label)),
        scenario=scenario,
        # Patterns that may have produced the labels would leak them as features.
        feature_patterns=PatternSet((), patterns.scenario) if any(is_pseudo_labeled) else patterns,
        progress=progress,
    )
    if not training_set.aligned_arguments:
        raise InputError("No annotated filler is in its text. Check that they quote the texts.")

    validation = fit_estimator(estimator, training_set, validation_documents)
    thresholds = select_thresholds(estimator.threshold_policy, validation, training_set)
    counts = _count_pseudo_labels(training_set) | estimator.training_counts_
    counts["unlabeled_documents_excluded"] = has_label.count(False)
    # An external labeler may have learned from the held-out annotations, and would leak them.
    may_leak_annotations = has_external_labeler and counts["pseudo_labeled_documents"] > 0
    can_report_scores = bool(validation_documents) or not may_leak_annotations
    report = TrainingReport(
        len(user_documents),
        list(training_set.describe_unaligned_annotations()),
        validation.method,
        score_validation(validation, thresholds, training_set) if can_report_scores else {},
        {name: count for name, count in counts.items() if count},
    )
    reviewed_patterns = select_reviewed_rules(patterns)
    return Model(system, estimator, training_set.scenario, reviewed_patterns, thresholds, report)


def _count_pseudo_labels(training_set: TrainingSet) -> dict[str, int]:
    is_labeled = training_set.is_pseudo_labeled & training_set.is_annotated
    return {
        "pseudo_labeled_documents": int(is_labeled.sum()),
        "pseudo_labeled_documents_with_events": int((is_labeled & training_set.is_relevant).sum()),
    }
