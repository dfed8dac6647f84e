"""The optimizer and the learning-rate schedule for fine-tuning."""

from itertools import takewhile
from typing import Any

import torch
from transformers import get_linear_schedule_with_warmup

from hybrid_ie.models.encoder.token_classifier import TokenClassifier

LEARNING_RATE = 7e-5
"""The peak rate of a transformer whose hidden size is REFERENCE_HIDDEN_SIZE."""
REFERENCE_HIDDEN_SIZE = 768
HIDDEN_SIZE_EXPONENT = 1.5
"""A narrower transformer needs a higher rate: by the ratio of the hidden sizes, to this power."""
HEAD_LEARNING_RATE = 5e-4
WARMUP_FRACTION = 0.1
FROZEN_LAYER_FRACTION = 1 / 3


class _AdamW(torch.optim.AdamW):
    """AdamW that does not access the accelerator unless its parameters are there."""

    def _accelerator_graph_capture_health_check(self) -> None:
        """Skip torch's check for graph capture, which is never used here.

        At every step it queries the accelerator that torch lists, even for parameters on the CPU,
        so it fails if that accelerator is unusable.
        """


def freeze_lower_layers(transformer: Any) -> None:
    """Exclude the embeddings and the lowest layers from training, saving a quarter of the time."""
    layer_count = transformer.config.num_hidden_layers
    # Architectures name their list of layers differently, so it is recognized by its length.
    layer_lists = (
        module
        for module in transformer.modules()
        if isinstance(module, torch.nn.ModuleList) and len(module) == layer_count
    )
    if layers := next(layer_lists, None):
        first_trainable = next(layers[int(layer_count * FROZEN_LAYER_FRACTION)].parameters())
        for parameter in takewhile(
            lambda parameter: parameter is not first_trainable, transformer.parameters()
        ):
            parameter.requires_grad_(False)
    transformer.get_input_embeddings().requires_grad_(False)


def create_optimizer(classifier: TokenClassifier) -> torch.optim.Optimizer:
    """Return AdamW for the trainable weights, with the peak rates of the body and of the head."""
    body = classifier.body
    size_ratio = REFERENCE_HIDDEN_SIZE / body.config.hidden_size
    parameter_groups = [
        {
            "params": [parameter for parameter in body.parameters() if parameter.requires_grad],
            "lr": LEARNING_RATE * size_ratio**HIDDEN_SIZE_EXPONENT,
        },
        {"params": list(classifier.head.parameters()), "lr": HEAD_LEARNING_RATE},
    ]
    return _AdamW(parameter_groups, fused=True)


def create_scheduler(
    optimizer: torch.optim.Optimizer, step_count: int, completed_step_count: int
) -> torch.optim.lr_scheduler.LRScheduler:
    """Return a schedule of linear warmup and linear decay, positioned at the next step.

    Args:
        optimizer: An optimizer whose rates are still the peak rates.
        step_count: The number of steps in the whole run.
        completed_step_count: The number of steps taken before an interruption, or 0.
    """
    # The library's first step has a rate of 0. Its schedule is extended by one step, so that the
    # first can be skipped, and is scaled in proportion, so that both slopes stay the same.
    extended_step_count = step_count + 1
    for group in optimizer.param_groups:
        group["initial_lr"] = group["lr"] * extended_step_count / step_count
    scheduler: torch.optim.lr_scheduler.LRScheduler = get_linear_schedule_with_warmup(  # type: ignore[no-untyped-call]
        optimizer,
        num_warmup_steps=WARMUP_FRACTION * extended_step_count,
        num_training_steps=extended_step_count,
        last_epoch=completed_step_count,
    )
    return scheduler
