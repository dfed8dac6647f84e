"""Creating an extractor from objects, paths or the names of shipped files."""

from copy import copy
from numbers import Real
from pathlib import Path

from hybrid_ie.errors import InputError, parse_choice
from hybrid_ie.events.subevents import Conditioning
from hybrid_ie.models.model import Model
from hybrid_ie.nlp.preprocessor import download_resources
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.pipeline import Extractor, ExtractorConfig
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.schema.scenario import Scenario

BUILTIN_MODEL_NAME = "terrorism"


def load(
    model: Model | str | Path | None = None,
    *,
    patterns: PatternSet | str | Path | None = None,
    scenario: Scenario | str | Path | None = None,
    threshold: float | None = None,
    conditioning: Conditioning | str = Conditioning.TWO_STAGE,
    device: str | None = None,
    progress: Progress = no_progress,
) -> Extractor:
    """Return an extractor. The first three arguments also take a path or a shipped name.

    Args:
        model: A trained model. With neither this nor `patterns`, the built-in terrorism model.
        patterns: Alone, they run as rules. With a `model`, the reviewed ones override it.
        scenario: Replaces the scenario of the rules, or is merged into that of the model.
        threshold: The minimum confidence of a filler in every role, from 0 to 1. By default a
            model uses its own thresholds, and rules have none.
        conditioning: How sub-events are tied to essential events: "two-stage", "hard" or "none".
        device: The torch device for the model's encoder, such as "cpu" or "cuda:1". By default,
            the accelerator if it works, and otherwise the CPU.
        progress: Receives the progress of the first download of spaCy's pipelines.

    Raises:
        InputError: If a file cannot be read, or an argument is invalid.
    """
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise InputError(f"threshold is {threshold!r}. It must be a number from 0 to 1.")
    conditioning = parse_choice(Conditioning, conditioning, "conditioning")
    for name, value, expected_type in (
        ("model", model, Model),
        ("patterns", patterns, PatternSet),
        ("scenario", scenario, Scenario),
    ):
        if not isinstance(value, expected_type | str | Path | None):
            raise InputError(
                f"{name} must be a {expected_type.__name__} or a path, not {value!r:.80}."
            )
    if isinstance(scenario, str | Path):
        scenario = Scenario.load(scenario)
    if isinstance(patterns, str | Path):
        patterns = PatternSet.load(patterns, scenario)
    if isinstance(model, str | Path) or (model is None and patterns is None):
        model = Model.load(model or BUILTIN_MODEL_NAME)
    if model and scenario and scenario.events.keys().isdisjoint(model.scenario.events):
        raise InputError(
            f"The model knows none of this scenario's event types, only "
            f"{', '.join(model.scenario.events)}. Learn patterns for the scenario with induce, "
            "and pass them as --patterns."
        )
    if device is not None:
        model = _copy_with_device(model, device)
    extractor = Extractor(ExtractorConfig(model, patterns, scenario, threshold, conditioning))
    download_resources(progress)
    return extractor


def _copy_with_device(model: Model | None, device: str) -> Model:
    """Return a shallow copy of `model` whose encoder runs on `device`."""
    if model is None or model.scorer.encoder_name is None:
        subject = f"A model of the {model.system} system" if model else "A pattern file"
        raise InputError(
            f"{subject} has no encoder to run on the device {device!r}. Omit --device, or give "
            "a --model that was trained with --system encoder."
        )
    # Unlike `dataclasses.replace`, this keeps the file's digest, which results and journals hold.
    model_copy = copy(model)
    object.__setattr__(model_copy, "scorer", copy(model.scorer).set_params(device=device))
    return model_copy
