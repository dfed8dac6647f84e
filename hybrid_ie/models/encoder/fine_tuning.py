"""The training loop that fine-tunes a token classifier on annotated windows."""

import math
from collections.abc import Sequence
from itertools import accumulate, batched, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from hybrid_ie.arrays import BoolArray, FloatArray, IntArray, logit
from hybrid_ie.models.encoder.checkpoint import Checkpoint
from hybrid_ie.models.encoder.devices import use_all_threads
from hybrid_ie.models.encoder.inference import predict_word_logits
from hybrid_ie.models.encoder.optimization import (
    LEARNING_RATE,
    create_optimizer,
    create_scheduler,
    freeze_lower_layers,
)
from hybrid_ie.models.encoder.targets import Targets
from hybrid_ie.models.encoder.token_classifier import TokenClassifier
from hybrid_ie.models.encoder.windows import Window, pad_windows
from hybrid_ie.progress import Progress

SUBWORD_BUDGET = 450_000
"""The subwords to train on over all epochs. It sets the epoch count, within the limits below."""
MIN_EPOCH_COUNT = 2
MAX_EPOCH_COUNT = 5
TARGET_STEP_COUNT = 400
"""A step takes more than one window only if the run would otherwise have this many steps."""
MAX_WINDOWS_PER_STEP = 4
MAX_GRAD_NORM = 30
POSITIVE_PSEUDOCOUNT = 0.1
"""Out of one pseudo-observation. It keeps the bias of an output with no positive label finite."""


class _StepPlan(NamedTuple):
    """The window indices of every optimizer step, and the first step that may use held-out ones."""

    steps: list[tuple[int, ...]]
    first_held_out_step: int


def fine_tune_classifier(
    classifier: TokenClassifier,
    windows: Sequence[Window],
    targets: Targets,
    is_held_out: BoolArray,
    seed: int,
    progress: Progress,
) -> FloatArray:
    """Train `classifier` in place, resuming from a checkpoint if an identical run left one.

    The held-out windows are first scored and then trained on last, so that a single encoder can
    be calibrated and still learn from every annotation.

    Args:
        classifier: A pretrained transformer. It gets a new head.
        windows: All windows, the held-out ones included.
        targets: One row for each word of `windows`, in order.
        is_held_out: Shape (window_count,).
        seed: The seed of the order of the windows.
        progress: Receives the progress of training and of scoring.

    Returns:
        The logits of the held-out words from before it trained on them, of shape
        (held_out_word_count, output_count).
    """
    classifier.initialize_head(_compute_prior_logits(targets))
    freeze_lower_layers(classifier.body)
    optimizer = create_optimizer(classifier)
    steps, first_held_out_step = _plan_steps(windows, is_held_out, seed)
    checkpoint = Checkpoint(classifier, optimizer, (windows, steps, LEARNING_RATE), targets)
    completed_step_count = checkpoint.restore_state()
    scheduler = create_scheduler(optimizer, len(steps), completed_step_count)

    target_rows = _list_target_rows(windows)
    held_out_windows = [windows[index] for index in np.flatnonzero(is_held_out).tolist()]
    remaining_steps = range(completed_step_count, len(steps))
    with use_all_threads():
        for step in progress(remaining_steps, "Fine-tuning the encoder", len(remaining_steps)):
            if step == first_held_out_step:
                checkpoint.held_out_logits = predict_word_logits(
                    classifier, progress(held_out_windows, "Scoring", len(held_out_windows))
                )
            for indices in batched(steps[step], classifier.batch_size, strict=False):
                rows = np.concatenate([target_rows[index] for index in indices])
                batch_targets = Targets(targets.labels[rows], targets.weights[rows])
                batch_windows = [windows[index] for index in indices]
                _accumulate_gradients(classifier, batch_windows, batch_targets)
            torch.nn.utils.clip_grad_norm_(classifier.parameters(), MAX_GRAD_NORM)
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()
            if step + 1 < len(steps):
                checkpoint.save_if_due(step + 1)
            else:
                checkpoint.save_final_state(len(steps))
    return checkpoint.held_out_logits


def _compute_prior_logits(targets: Targets) -> FloatArray:
    """Return the logit of each output's weighted, smoothed rate of positive labels."""
    labels, weights = targets
    return logit(((labels * weights).sum(0) + POSITIVE_PSEUDOCOUNT) / (weights.sum(0) + 1))


def _plan_steps(windows: Sequence[Window], is_held_out: BoolArray, seed: int) -> _StepPlan:
    """Return shuffled epochs of the training windows, then half as many of the held-out ones."""
    rng = np.random.default_rng(seed)
    training_indices, held_out_indices = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
    subword_count = sum(len(windows[index].input_ids) for index in training_indices.tolist())
    epoch_count = round(SUBWORD_BUDGET / max(subword_count, 1))
    epoch_count = min(max(epoch_count, MIN_EPOCH_COUNT), MAX_EPOCH_COUNT)
    windows_per_step = min(
        math.ceil((epoch_count * len(training_indices) + 1) / TARGET_STEP_COUNT),
        MAX_WINDOWS_PER_STEP,
    )
    main_order = np.concatenate([rng.permutation(training_indices) for _ in range(epoch_count)])
    # Some training windows are replayed, so that the run does not end on a single fold.
    replayed_indices = main_order[: len(held_out_indices) // 2 + 1]
    final_order = rng.permutation(
        [*held_out_indices.tolist() * (epoch_count // 2), *replayed_indices]
    )
    main_steps = list(batched(main_order.tolist(), windows_per_step, strict=False))
    final_steps = list(batched(final_order.tolist(), windows_per_step, strict=False))
    return _StepPlan(main_steps + final_steps, len(main_steps))


def _list_target_rows(windows: Sequence[Window]) -> list[IntArray]:
    """Return, for each window, the rows of its words in the targets."""
    boundaries = accumulate((len(window.word_starts) for window in windows), initial=0)
    return [np.arange(start, end) for start, end in pairwise(boundaries)]


def _accumulate_gradients(
    classifier: TokenClassifier, windows: Sequence[Window], targets: Targets
) -> None:
    """Add the gradients of the summed loss of one batch of `windows` to those of `classifier`."""
    logits = classifier(pad_windows(windows, classifier.pad_token_id))
    labels, weights = (torch.tensor(array, device=classifier.device) for array in targets)
    loss = binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
    torch.autograd.backward(loss)
