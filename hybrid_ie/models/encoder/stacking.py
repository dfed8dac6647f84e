"""The two stages that combine an encoder's token logits with the scores of the cascade.

An encoder is too slow to cross-validate. In training, it scores only the validation fold, so the
calibrators are fitted on that fold and the other documents keep the cascade's scores.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, IntArray, broadcast_group_max, logit, sigmoid
from hybrid_ie.features.candidates import Candidate
from hybrid_ie.ml.calibration import PlattCalibrator, fit_calibrator
from hybrid_ie.models.archive import Safetensors
from hybrid_ie.models.encoder.stored_encoder import StoredEncoder
from hybrid_ie.models.encoder.targets import build_targets
from hybrid_ie.models.encoder.token_logits import TokenLogits
from hybrid_ie.models.encoder.windows import WindowBuilder
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.stages.attribute import AttributeLogits, label_event_types, label_spans
from hybrid_ie.models.stages.base import Stage
from hybrid_ie.models.stages.entity import ScoredPairs, label_pairs
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.preprocessor import Preprocessor
lazy from hybrid_ie.models.encoder.fine_tuning import fine_tune_classifier
lazy from hybrid_ie.models.encoder.pretrained import load_pretrained
lazy from hybrid_ie.models.encoder.token_classifier import TokenClassifier

MIN_LOGIT = -9.0
"""Logits are clipped here, because differences between near-certain negatives are noise."""
L2_PENALTY = 20
"""Strong, so that a small validation fold hardly moves the coefficients from the priors below."""
FILLER_PRIORS = {"cascade": 0.5, "head": 0.3, "entity_max_head": 0.2, "sentence": 0, "document": 0}
# Each pair is the coefficient of the cascade, then that of the encoder.
RELEVANCE_PRIORS = (0.6, 0.4)
SPAN_PRIORS = (0.7, 0.3)
EVENT_TYPE_PRIORS = (0.5, 0.5)


class EncoderInputs(NamedTuple):
    """The entity stage's output, and the torch device to run on, or None for the default."""

    pairs: ScoredPairs
    device_name: str | None


class EncodedPairs(NamedTuple):
    """The entity stage's output revised by the encoder, and the encoder's logits."""

    pairs: ScoredPairs
    token_logits: TokenLogits


class EncodedAttributes(NamedTuple):
    """The attribute stage's output, the encoder's logits, and the role of each of their columns."""

    attributes: AttributeLogits
    token_logits: TokenLogits
    roles: Sequence[str]


class EncoderStage(Stage[EncoderInputs, EncodedPairs]):
    """Runs the encoder on the candidates' sentences, and revises filler and passage scores.

    Args:
        pretrained_name: The Hugging Face name, or the directory, of the encoder to fine-tune.
    """

    encoder_: StoredEncoder = store_as("encoder")
    event_types_: list[str] = store_as("event_types")
    filler_features_: list[str] = store_as("filler_features")
    filler_calibrator_: PlattCalibrator = store_as("filler_calibrator")
    relevance_calibrator_: PlattCalibrator = store_as("relevance_calibrator")

    def __init__(self, pretrained_name: str = "") -> None:
        self.pretrained_name = pretrained_name

    def fit_predict(
        self, inputs: EncoderInputs, training_set: TrainingSet, seed: int
    ) -> EncodedPairs:
        pairs, device_name = inputs
        self.event_types_, self.filler_features_ = training_set.event_types, list(FILLER_PRIORS)
        token_logits, held_out = self._allocate_logits(pairs), training_set.validation_mask
        token_logits.set_logits(self._fit_encoder(token_logits, training_set, seed, device_name))

        is_held_out_pair = held_out[pairs.passage_indices]
        self.filler_calibrator_ = _fit_stacker(
            label_pairs(pairs.phrases, pairs.features, training_set)[:, None],
            self._select_columns(_build_filler_columns(pairs, token_logits)),
            is_held_out_pair,
            list(FILLER_PRIORS.values()),
        )
        passage_indices, columns = _build_relevance_columns(pairs, token_logits)
        self.relevance_calibrator_ = _fit_stacker(
            training_set.is_relevant[passage_indices, None],
            columns,
            held_out[passage_indices],
            RELEVANCE_PRIORS,
        )
        revised = self._revise_pairs(pairs, token_logits)
        merged = revised._replace(
            probabilities=np.where(is_held_out_pair, revised.probabilities, pairs.probabilities),
            passage_relevance=np.where(
                held_out, revised.passage_relevance, pairs.passage_relevance
            ),
        )
        return EncodedPairs(merged, token_logits)

    def predict(self, inputs: EncoderInputs, preprocessor: Preprocessor) -> EncodedPairs:
        pairs, device_name = inputs
        token_logits, runtime = self._allocate_logits(pairs), self.encoder_.get_runtime(device_name)
        token_logits.set_logits(
            runtime.predict_sentences(token_logits.sentences, token_logits.document_indices)
        )
        return EncodedPairs(self._revise_pairs(pairs, token_logits), token_logits)

    def _fit_encoder(
        self, layout: TokenLogits, training_set: TrainingSet, seed: int, device_name: str | None
    ) -> FloatArray:
        """Set `encoder_`. Return logits for `layout`, which are 0 outside the validation fold."""
        name, transformer, tokenizer = load_pretrained(self.pretrained_name)
        classifier = TokenClassifier(transformer)
        classifier.set_device(device_name)
        window_builder = WindowBuilder(tokenizer, classifier.position_limit)
        windows = window_builder.build_windows(layout.sentences, layout.document_indices)
        held_out = training_set.validation_mask
        word_logits = np.zeros_like(layout.matrix)
        word_logits[held_out[layout.document_index_by_word]] = fine_tune_classifier(
            classifier,
            windows,
            build_targets(training_set, layout),
            held_out[[window.document_index for window in windows]],
            seed,
            training_set.progress,
        )
        weights = Safetensors(classifier.serialize_weights())
        self.encoder_ = StoredEncoder(
            name, classifier.serialize_config(), tokenizer.to_str(), weights
        )
        return word_logits

    def _allocate_logits(self, pairs: ScoredPairs) -> TokenLogits:
        phrases = pairs.phrases
        role_count, type_count = len(phrases.sentences.roles), len(self.event_types_)
        return TokenLogits.from_candidates(
            phrases.candidates, phrases.passage_indices, role_count, type_count
        )

    def _select_columns(self, columns: Mapping[str, FloatArray]) -> list[FloatArray]:
        return [columns[name][:, None] for name in self.filler_features_]

    def _revise_pairs(self, pairs: ScoredPairs, token_logits: TokenLogits) -> ScoredPairs:
        filler_columns = _build_filler_columns(pairs, token_logits)
        probabilities = self.filler_calibrator_.predict_proba(*self._select_columns(filler_columns))
        passage_indices, columns = _build_relevance_columns(pairs, token_logits)
        relevance = pairs.passage_relevance.copy()
        relevance[passage_indices] = self.relevance_calibrator_.predict_proba(*columns)[:, 0]
        return pairs._replace(
            probabilities=probabilities[:, 0],
            passage_relevance=relevance,
            extra_evidence={"encoder": sigmoid(filler_columns["head"])},
        )


class EncoderAttributeStage(Stage[EncodedAttributes, AttributeLogits]):
    """Revises the span and event type logits of the attribute stage with the encoder's."""

    span_calibrator_: PlattCalibrator = store_as("span_calibrator")
    type_calibrator_: PlattCalibrator = store_as("event_type_calibrator")

    def fit_predict(
        self, inputs: EncodedAttributes, training_set: TrainingSet, seed: int
    ) -> AttributeLogits:
        attributes, fillers = inputs.attributes, inputs.attributes.fillers
        document_indices = [training_set.index_by_document[filler.document] for filler in fillers]
        held_out = training_set.validation_mask[document_indices]
        type_labels = label_event_types(fillers, training_set)
        is_held_out_gold = held_out & type_labels.any(axis=1)
        self.span_calibrator_ = _fit_stacker(
            label_spans(fillers, attributes.span_candidates, training_set),
            _build_span_columns(inputs),
            np.repeat(is_held_out_gold, attributes.span_counts),
            SPAN_PRIORS,
        )
        self.type_calibrator_ = _fit_stacker(
            type_labels, _build_type_columns(inputs), is_held_out_gold, EVENT_TYPE_PRIORS
        )
        revised = self.predict(inputs, training_set.preprocessor)
        is_held_out_span = np.repeat(held_out, attributes.span_counts)
        return attributes._replace(
            spans=np.where(is_held_out_span[:, None], revised.spans, attributes.spans),
            event_types=np.where(held_out[:, None], revised.event_types, attributes.event_types),
        )

    def predict(self, inputs: EncodedAttributes, preprocessor: Preprocessor) -> AttributeLogits:
        return inputs.attributes._replace(
            spans=self.span_calibrator_.decision_function(*_build_span_columns(inputs)),
            event_types=self.type_calibrator_.decision_function(*_build_type_columns(inputs)),
        )


def _fit_stacker(
    labels: BoolArray, columns: list[FloatArray], sample_mask: BoolArray, priors: Sequence[float]
) -> PlattCalibrator:
    return fit_calibrator(
        labels[sample_mask],
        *(column[sample_mask] for column in columns),
        prior_coefficients=priors,
        l2_penalty=L2_PENALTY,
    )


def _get_head_rows(candidates: Sequence[Candidate], token_logits: TokenLogits) -> IntArray:
    """Return the row in `token_logits` of each candidate's head token."""
    rows = [token_logits.get_row_index(phrase.sentence, phrase.head) for phrase, _ in candidates]
    return np.array(rows, int)


def _build_filler_columns(pairs: ScoredPairs, token_logits: TokenLogits) -> dict[str, FloatArray]:
    """Return logits of shape (pair_count,), by name."""
    features, head_rows = pairs.features, _get_head_rows(pairs.phrases.candidates, token_logits)
    head_logits = token_logits.heads[head_rows].clip(MIN_LOGIT)
    cells = features.candidate_indices, features.role_indices
    pair_rows = head_rows[features.candidate_indices]
    return {
        "cascade": logit(pairs.probabilities),
        "head": head_logits[cells],
        "entity_max_head": broadcast_group_max(features.entity_ids, head_logits, MIN_LOGIT)[cells],
        "sentence": token_logits.sentence[pair_rows, 1 + features.role_indices],
        "document": token_logits.document[pair_rows, 0],
    }


def _build_relevance_columns(
    pairs: ScoredPairs, token_logits: TokenLogits
) -> tuple[IntArray, list[FloatArray]]:
    """Return the passages that the encoder read a part of, and both relevance logits of each."""
    passage_indices, first_rows = np.unique(token_logits.document_index_by_word, return_index=True)
    cascade_logits = logit(pairs.passage_relevance[passage_indices, None])
    return passage_indices, [cascade_logits, token_logits.document[first_rows]]


def _build_span_columns(inputs: EncodedAttributes) -> list[FloatArray]:
    """Return the cascade's span logits, and the encoder's log softmax over each filler's spans."""
    attributes, token_logits, roles = inputs
    log_probabilities = [np.zeros(0)]
    for filler, spans in zip(attributes.fillers, attributes.span_candidates, strict=True):
        first_row = token_logits.get_row_index(filler.phrase.sentence, 0)
        start_rows, end_rows = first_row + np.array([(span.first, span.last) for span in spans]).T
        role_index = roles.index(filler.role)
        logits = (
            token_logits.span_starts[start_rows, role_index]
            + token_logits.span_ends[end_rows, role_index]
        )
        log_probabilities.append((logits - np.logaddexp.reduce(logits)).clip(MIN_LOGIT))
    return [attributes.spans, np.concatenate(log_probabilities)[:, None]]


def _build_type_columns(inputs: EncodedAttributes) -> list[FloatArray]:
    """Return the event type logits of the cascade, and those of the encoder at each head."""
    attributes, token_logits, _ = inputs
    head_rows = _get_head_rows([filler.candidate for filler in attributes.fillers], token_logits)
    return [attributes.event_types, token_logits.event_types[head_rows]]
