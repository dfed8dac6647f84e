"""Parsing a transformer's config.json, and checking that it describes a usable text encoder.

The error messages are clauses, to which the caller adds the encoder's name and the remedy.
"""

import json
from typing import Any

import transformers
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES,
)

from hybrid_ie.errors import InputError

MIN_POSITION_LIMIT = 16
"""With fewer positions, a window cannot hold a short sentence beside its special tokens."""

_CAUSAL_ATTENTION_SETTINGS = ("is_decoder", "is_causal", "causal")
"""The settings with which an otherwise bidirectional architecture attends only to the left."""
_REQUIRED_SETTINGS = ("hidden_size", "num_hidden_layers")


def parse_config(config_json: str) -> Any:
    """Return the configuration, without the settings that name code or a local path.

    Raises:
        InputError: If transformers has no token classifier for its `model_type`.
    """
    settings = {
        name: value
        for name, value in json.loads(config_json).items()
        if not name.startswith(("_", "auto_map", "quantization")) and "implementation" not in name
    }
    model_type = settings.get("model_type")
    if model_type not in MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES:
        raise InputError(f"model_type {model_type!r} is not a text encoder that transformers knows")
    return transformers.AutoConfig.for_model(**settings)


def validate_architecture(config: Any) -> None:
    """Raise InputError unless `config` is of a bidirectional text encoder that can hold a window.

    Whether a word is a filler depends on the words after it too, which causal attention hides.
    This applies to pretrained encoders only: a stored model loads whatever it was trained from.
    """
    if config.is_encoder_decoder:
        raise InputError("it is an encoder-decoder model, not an encoder")
    position_limit = get_position_limit(config)
    if position_limit is not None and position_limit < MIN_POSITION_LIMIT:
        raise InputError(
            f"its max_position_embeddings is {position_limit}, and a window needs at least "
            f"{MIN_POSITION_LIMIT} positions"
        )
    # BERT and its relatives are in both mappings. Only a bidirectional model can fill in masks.
    model_type = config.model_type
    if model_type not in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        if model_type in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
            raise InputError(
                f"model_type {model_type!r} is a causal (decoder-only) language model, not a "
                "bidirectional encoder"
            )
        raise InputError(f"model_type {model_type!r} is not a masked language model such as BERT")
    for name in _CAUSAL_ATTENTION_SETTINGS:
        if getattr(config, name, False):
            raise InputError(f"it sets {name}, so its attention is causal, not bidirectional")
    for name in _REQUIRED_SETTINGS:
        if getattr(config, name, None) is None:
            raise InputError(f"its configuration has no {name}, so it is not a plain text encoder")


def get_position_limit(config: Any) -> int | None:
    """Return the number of positions that the transformer can embed, or None if it has no limit."""
    return getattr(config, "max_position_embeddings", None)
