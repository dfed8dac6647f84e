"""The encoder system: the default cascade, with a fine-tuned transformer stacked on it."""

from pathlib import Path

from hybrid_ie.models.cascade import CascadeModel, ScoredFillers
from hybrid_ie.models.encoder.stacking import (
    EncodedAttributes,
    EncoderAttributeStage,
    EncoderInputs,
    EncoderStage,
)
from hybrid_ie.models.encoder.stored_encoder import check_encoder_dependencies
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.modes import CascadeMode
from hybrid_ie.models.registry import DEFAULT_ENCODER
from hybrid_ie.models.stages.entity import ScoredPairs
from hybrid_ie.models.training_set import VALIDATION_FOLD, TrainingSet
from hybrid_ie.models.validation import Validation, ValidationMethod
lazy from hybrid_ie.models.encoder.devices import validate_device
lazy from hybrid_ie.models.encoder.pretrained import load_pretrained


class EncoderModel(CascadeModel):
    """A cascade with one more stage after its entity stage, and one after its attribute stage.

    Args:
        encoder: The Hugging Face name, or the directory, of the pretrained encoder.
        device: The torch device for `fit` and `predict`. By default, the accelerator if it works,
            and otherwise the CPU. It is pickled, but is not stored in a model file.
        seed: The seed of every random choice in `fit`.
    """

    # torch uses every core itself, and a forked process cannot use a GPU.
    supports_multiprocessing = False
    local_hyperparameters = ("encoder", "device")
    _stage_count = CascadeModel._stage_count + 2

    encoder_stage_: EncoderStage = store_as("encoder")
    encoder_attribute_stage_: EncoderAttributeStage = store_as("encoder_attributes")

    def __init__(
        self, *, encoder: str | Path = DEFAULT_ENCODER, device: str | None = None, seed: int = 0
    ) -> None:
        super().__init__(seed=seed)
        self.encoder = encoder
        self.device = device

    @property
    def encoder_name(self) -> str | None:
        return self.encoder_stage_.encoder_.name

    def validate_hyperparameters(self) -> None:
        check_encoder_dependencies()
        if self.device is not None:
            validate_device(self.device)
        load_pretrained(str(self.encoder))

    def load_dependencies(self) -> None:
        self.encoder_stage_.encoder_.get_runtime(self.device)

    def fit_and_validate(self, training_set: TrainingSet) -> Validation:
        """Fit every stage. Only the validation fold has held-out scores from the encoder."""
        folds = super().fit_and_validate(training_set).folds
        return Validation(ValidationMethod.HELD_OUT_FOLD, [folds[VALIDATION_FOLD]])

    def _create_stages(self) -> None:
        super()._create_stages()
        self.encoder_stage_ = EncoderStage(str(self.encoder))
        self.encoder_attribute_stage_ = EncoderAttributeStage()

    def _score_fillers(self, mode: CascadeMode, pairs: ScoredPairs) -> ScoredFillers:
        encoder_inputs = EncoderInputs(pairs, self.device)
        revised_pairs, token_logits = mode.run_stage(self.encoder_stage_, encoder_inputs)
        fillers = super()._score_fillers(mode, revised_pairs)
        inputs = EncodedAttributes(fillers.attributes, token_logits, pairs.phrases.sentences.roles)
        return fillers._replace(attributes=mode.run_stage(self.encoder_attribute_stage_, inputs))
