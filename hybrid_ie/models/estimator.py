"""The base class of every trainable system.

It follows scikit-learn's estimator contract without subclassing it, because extraction does not
import scikit-learn.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from inspect import signature
from itertools import compress
from typing import Any, ClassVar, Self

from hybrid_ie.arrays import limit_blas_threads
from hybrid_ie.events.clustering import EventClusterer, RuleClusterer
from hybrid_ie.models.fitted import Fitted, store_as
from hybrid_ie.models.importance import FeatureImportance
from hybrid_ie.models.protocols import MIN_CANDIDATE_CONFIDENCE, ArgumentScorer, ScoredPhrase
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.models.validation import (
    FixedThresholds,
    FoldPredictions,
    ThresholdPolicy,
    Validation,
    ValidationMethod,
)
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.preprocessor import Preprocessor, batch_documents
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.predictions import NO_ROLE, DocumentPrediction, Omission
from hybrid_ie.progress import Progress
from hybrid_ie.records import Document


class Estimator(Fitted, ArgumentScorer, ABC):
    """A subclass declares its learned attributes and implements three abstract methods.

    Args:
        seed: The seed of every random choice in `fit`.

    Attributes:
        threshold_policy: How training chooses the model's decision thresholds.
        supports_multiprocessing: Whether extraction may copy the estimator to local processes.
        local_hyperparameters: Those that describe this machine, and so are not stored in a file.
        preprocessor_: The preprocessor that it was fitted with, and must predict with.
        training_counts_: Counts for the training report, by name. They are not stored here.
    """

    threshold_policy: ClassVar[ThresholdPolicy] = FixedThresholds()
    supports_multiprocessing: ClassVar[bool] = True
    local_hyperparameters: ClassVar[tuple[str, ...]] = ()

    preprocessor_: Preprocessor = store_as("preprocessor")

    def __init__(self, *, seed: int = 0) -> None:
        self.seed = seed

    @abstractmethod
    def _fit(self, training_set: TrainingSet) -> None:
        """Set the learned attributes other than `preprocessor_`."""

    @abstractmethod
    def predict(
        self,
        documents: Sequence[ParsedDocument],
        *,
        min_confidence: float = MIN_CANDIDATE_CONFIDENCE,
    ) -> list[DocumentPrediction]:
        """See `ArgumentPredictor.predict`."""

    @abstractmethod
    def list_feature_importances(self, top_k: int) -> Iterator[FeatureImportance]:
        """Yield the `top_k` strongest features of each classifier and output."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments by name. `deep` is for scikit-learn, and unused."""
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def get_stored_params(self) -> dict[str, Any]:
        """Return the hyperparameters that a model file holds, by name."""
        hyperparameters = self.get_params().items()
        return {
            name: value for name, value in hyperparameters if name not in self.local_hyperparameters
        }

    def set_params(self, **hyperparameters: Any) -> Self:
        """Replace constructor arguments, and return self. Raise ValueError for an unknown name."""
        if unknown_names := sorted(hyperparameters.keys() - self.get_params().keys()):
            raise ValueError(f"{type(self).__name__} has no hyperparameter {unknown_names[0]!r}.")
        vars(self).update(hyperparameters)
        return self

    def fit(self, training_set: TrainingSet) -> Self:
        """See `ArgumentScorer.fit`."""
        with self._start_fitting(training_set):
            self._fit(training_set)
        return self

    def fit_and_validate(self, training_set: TrainingSet) -> Validation:
        """Fit on all of `training_set`, and return held-out predictions for its gold documents.

        By default they come from a second estimator that is fitted without one fold.
        """
        self.fit(training_set)
        held_out = training_set.validation_mask
        fold_estimator = type(self)(**self.get_params())
        fold_estimator.fit(training_set.select_documents(~held_out))
        documents = list(compress(training_set.documents, held_out & training_set.is_gold))
        fold = fold_estimator.predict_held_out(documents, training_set.progress)
        return Validation(ValidationMethod.HELD_OUT_FOLD, [fold])

    def predict_held_out(
        self, documents: Sequence[Document], progress: Progress
    ) -> FoldPredictions:
        """Return the predictions for annotated `documents` that it was not fitted on."""
        batches = [list(map(ParsedDocument, batch)) for batch in batch_documents(documents)]
        with limit_blas_threads():
            predictions = [
                prediction
                for batch in progress(batches, "Scoring", len(batches))
                for prediction in self.predict(batch)
            ]
        parsed_documents = [document for batch in batches for document in batch]
        return FoldPredictions(parsed_documents, predictions, self.event_clusterer)

    @property
    def event_clusterer(self) -> EventClusterer:
        """See `ArgumentScorer.event_clusterer`. By default, the scenario's rules."""
        return RuleClusterer()

    @property
    def encoder_name(self) -> str | None:
        """The name of the pretrained encoder that it was fine-tuned from, if it has one."""
        return None

    def validate_hyperparameters(self) -> None:
        """Raise InputError if `fit` could not use the hyperparameters, before any slow work."""

    def load_dependencies(self) -> None:
        """Load any optional library that `predict` needs, so that a failure comes early."""

    def explain_phrase(
        self, document: ParsedDocument, sentence: Sentence, head: int
    ) -> ScoredPhrase | Omission:
        """See `ArgumentPredictor.explain_phrase`."""
        ((relevance, arguments),) = self.predict([document], min_confidence=0)
        fillers = [
            argument
            for argument in arguments
            if argument.position == (sentence.index, head)
            and argument.role != NO_ROLE
            and not argument.is_subevent
        ]
        if not fillers:
            return self._explain_omission(document, sentence, head)
        best = max(fillers, key=lambda argument: argument.confidence)
        return ScoredPhrase(
            best, relevance, {**best.evidence.scores, "confidence": best.confidence}
        )

    def _explain_omission(
        self, document: ParsedDocument, sentence: Sentence, head: int
    ) -> Omission:
        """Return the reason why `predict` has no argument for the phrase, at any confidence."""
        return Omission("classifiers", "they did not predict it in any role", {})

    def _start_fitting(self, training_set: TrainingSet) -> AbstractContextManager[object]:
        """Discard all but the hyperparameters, and return a context that limits BLAS threads."""
        self.__dict__ = self.get_params()
        self.preprocessor_ = training_set.preprocessor
        self.training_counts_: dict[str, int] = {}
        # The limit applies only to libraries that are loaded, and this loads scikit-learn's.
        import_module("hybrid_ie.ml.fitting")
        return limit_blas_threads()
