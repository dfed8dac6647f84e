"""Saving the state of fine-tuning in the cache, so that an interrupted run can resume."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256

import msgspec
import numpy as np
import safetensors.torch
import torch

from hybrid_ie.arrays import FloatArray
from hybrid_ie.io.atomic import open_atomic
from hybrid_ie.paths import get_cache_directory

logger = logging.getLogger(__name__)

SAVE_INTERVAL_SECONDS = 90
MAX_AGE_SECONDS = 7 * 24 * 3600

# A file holds these two tensors, the trainable weights under their own names, and the optimizer's
# state under "parameter index/state name".
_STEP_COUNT_KEY = "done"
_HELD_OUT_LOGITS_KEY = "scores"


class Checkpoint:
    """The checkpoint file of one fine-tuning run. Creating it deletes those that have expired.

    The file is named by a hash of the initial weights, `plan` and `data`, so only an identical
    run finds it. The last finished checkpoint is kept too, because saving the model may yet fail.

    Args:
        network: The network, with its initial weights.
        optimizer: The optimizer of `network`.
        plan: JSON-serializable settings and inputs that determine the run.
        data: Arrays that determine the run.

    Attributes:
        held_out_logits: The logits of the held-out words, once the caller has set them. They are
            saved because they cannot be recomputed after the network has trained on those words.
    """

    def __init__(
        self,
        network: torch.nn.Module,
        optimizer: torch.optim.Optimizer,
        plan: object,
        data: Iterable[FloatArray],
    ) -> None:
        self._network, self._optimizer = network, optimizer
        self._last_save_time = time.monotonic()
        self.held_out_logits: FloatArray = np.zeros(0, np.float32)
        self._directory = get_cache_directory() / "checkpoints"
        self._directory.mkdir(exist_ok=True)
        self._partial_path = self._directory / f"{_hash_run(network, plan, data)}.safetensors"
        self._finished_path = self._partial_path.with_suffix(".finished")
        self._delete_expired_files()

    def restore_state(self) -> int:
        """Load any saved state, and return the number of completed steps, or 0 if there is none."""
        path = self._finished_path if self._finished_path.exists() else self._partial_path
        try:
            tensors = safetensors.torch.load_file(path)
        except FileNotFoundError, safetensors.SafetensorError:
            return 0
        optimizer_state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key in [key for key in tensors if "/" in key]:
            parameter_index, state_name = key.split("/")
            optimizer_state[int(parameter_index)][state_name] = tensors.pop(key).clone()
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": optimizer_state})
        completed_step_count = int(tensors.pop(_STEP_COUNT_KEY))
        self.held_out_logits = tensors.pop(_HELD_OUT_LOGITS_KEY).numpy().copy()
        self._network.load_state_dict(tensors, strict=False)  # frozen weights are not saved
        logger.warning("Resuming an earlier fine-tuning run after step %d.", completed_step_count)
        return completed_step_count

    def save_if_due(self, completed_step_count: int) -> None:
        """Save the full state, if SAVE_INTERVAL_SECONDS have passed since it was last saved."""
        if time.monotonic() - self._last_save_time < SAVE_INTERVAL_SECONDS:
            return
        tensors = self._collect_tensors(completed_step_count)
        for parameter_index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{parameter_index}/{name}": tensor for name, tensor in state.items()}
        with open_atomic(self._partial_path) as stream:
            stream.write(safetensors.torch.save(tensors))
        self._last_save_time = time.monotonic()

    def save_final_state(self, step_count: int) -> None:
        """Save the final weights, and delete the partial checkpoint and other finished ones."""
        with open_atomic(self._finished_path) as stream:
            stream.write(safetensors.torch.save(self._collect_tensors(step_count)))
        for path in [self._partial_path, *self._directory.glob("*.finished")]:
            if path != self._finished_path:
                path.unlink(missing_ok=True)

    def _collect_tensors(self, completed_step_count: int) -> dict[str, torch.Tensor]:
        """Return all that a checkpoint holds except the optimizer's state."""
        trainable_weights = {
            name: parameter
            for name, parameter in self._network.named_parameters()
            if parameter.requires_grad
        }
        return {
            _STEP_COUNT_KEY: torch.tensor(completed_step_count),
            _HELD_OUT_LOGITS_KEY: torch.tensor(self.held_out_logits),
            **trainable_weights,
        }

    def _delete_expired_files(self) -> None:
        for path in self._directory.iterdir():
            is_other_run = path.stem != self._partial_path.stem
            if is_other_run and time.time() - path.stat().st_mtime > MAX_AGE_SECONDS:
                path.unlink(missing_ok=True)


def _hash_run(network: torch.nn.Module, plan: object, data: Iterable[FloatArray]) -> str:
    digest = sha256(msgspec.json.encode(plan))
    weights = (parameter.detach().cpu().numpy() for parameter in network.parameters())
    for array in (*data, *weights):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
