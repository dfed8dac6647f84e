"""The interface of a stage."""

from abc import ABC, abstractmethod

from hybrid_ie.models.fitted import Fitted
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.preprocessor import Preprocessor


class Stage[Inputs, Outputs](Fitted, ABC):
    """One step of a cascade. Both methods return the same type, so one wiring serves both."""

    @abstractmethod
    def fit_predict(self, inputs: Inputs, training_set: TrainingSet, seed: int) -> Outputs:
        """Fit on `inputs`, which come from `training_set`, and return out-of-fold outputs."""

    @abstractmethod
    def predict(self, inputs: Inputs, preprocessor: Preprocessor) -> Outputs:
        """Return the outputs for the `inputs` of new documents."""
