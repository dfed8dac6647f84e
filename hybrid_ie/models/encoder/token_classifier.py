"""The torch implementation of `TokenEncoder`: a transformer with a linear output layer."""

from typing import Any, Self

import safetensors.torch
import torch

from hybrid_ie.arrays import FloatArray, IntArray
from hybrid_ie.models.encoder.config import get_position_limit
from hybrid_ie.models.encoder.devices import (
    CPU,
    has_native_bfloat16,
    move_to_device,
    use_all_threads,
)
from hybrid_ie.models.encoder.pretrained import create_transformer
from hybrid_ie.models.encoder.windows import WindowBatch

ACCELERATOR_BATCH_SIZE = 16


class TokenClassifier(torch.nn.Module):
    """A trainable `TokenEncoder`. Call `initialize_head` before running a new one.

    Attributes:
        body: The transformer, without any task-specific layer.
        head: The linear layer from the last hidden state to the logits.
        device: The device that holds the weights. It is the CPU until `set_device` is called.

    The names `body` and `head` are the prefixes of the weights' keys in model files.
    """

    def __init__(self, body: Any) -> None:
        super().__init__()
        self.body = body
        self.device = CPU
        self._use_bfloat16 = has_native_bfloat16(self.device)

    @classmethod
    def from_safetensors(cls, config_json: str, data: bytes) -> Self:
        """Rebuild a classifier from the results of `serialize_config` and `serialize_weights`."""
        weights = safetensors.torch.load(data)
        classifier = cls(create_transformer(config_json))
        classifier.initialize_head(weights["head.bias"].numpy())
        classifier.load_state_dict(weights)
        return classifier

    def set_device(self, device_name: str | None) -> None:
        """Move the weights to the device that `move_to_device` selects for `device_name`."""
        self.device = move_to_device(self, device_name)
        self._use_bfloat16 = has_native_bfloat16(self.device)

    def serialize_config(self) -> str:
        """Return the transformer's configuration as JSON."""
        return str(self.body.config.to_json_string())

    def serialize_weights(self) -> bytes:
        """Return all weights as a safetensors file, in float16 to halve its size."""
        return safetensors.torch.save(
            {name: tensor.to("cpu", torch.half) for name, tensor in self.state_dict().items()}
        )

    def initialize_head(self, biases: FloatArray) -> None:
        """Create a head that outputs `biases`, of shape (output_count,), for every input."""
        self.head = torch.nn.Linear(self.body.config.hidden_size, len(biases))
        self.head.load_state_dict(
            {"weight": torch.zeros_like(self.head.weight), "bias": torch.tensor(biases)}
        )
        # Dropout stays off in training too: a CPU is a fifth faster without it, and a resumed
        # run gives the same weights.
        self.to(self.device).eval()

    @property
    def batch_size(self) -> int:
        """See `TokenEncoder`. On a CPU, batching gains nothing and its padding costs time."""
        return 1 if self.device.type == "cpu" else ACCELERATOR_BATCH_SIZE

    @property
    def output_count(self) -> int:
        """See `TokenEncoder`."""
        return self.head.out_features

    @property
    def pad_token_id(self) -> int:
        """See `TokenEncoder`."""
        return self.body.config.pad_token_id or 0

    @property
    def position_limit(self) -> int | None:
        """See `TokenEncoder`."""
        return get_position_limit(self.body.config)

    def predict_logits(self, input_ids: IntArray, attention_mask: IntArray) -> FloatArray:
        """See `TokenEncoder.predict_logits`."""
        with use_all_threads(), torch.inference_mode():
            hidden_states = self._compute_hidden_states(input_ids, attention_mask)
            logits: FloatArray = self.head(hidden_states.float()).cpu().numpy()
        return logits

    def forward(self, batch: WindowBatch) -> torch.Tensor:
        """Return differentiable logits of shape (word_count, output_count), for training."""
        hidden_states = self._compute_hidden_states(batch.input_ids, batch.attention_mask)
        word_states = hidden_states.flatten(0, 1)[torch.from_numpy(batch.word_indices)]
        logits: torch.Tensor = self.head(word_states.float())
        return logits

    def _compute_hidden_states(self, input_ids: IntArray, attention_mask: IntArray) -> torch.Tensor:
        """Return the last layer's output, of shape (sequence_count, length, hidden_size)."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._use_bfloat16):
            hidden_states: torch.Tensor = self.body(
                input_ids=torch.tensor(input_ids, device=self.device),
                attention_mask=torch.tensor(attention_mask, device=self.device),
            ).last_hidden_state
        return hidden_states
