"""The systems that `train` offers and that model files name.

To add one, write an `Estimator` subclass in one file and add one line to SYSTEMS. Estimators are
named by import path, so that listing the systems imports none of them.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from hybrid_ie.errors import InputError, format_suggestion
lazy from hybrid_ie.models.estimator import Estimator

DEFAULT_SYSTEM = "default"
DEFAULT_ENCODER = "FacebookAI/roberta-base"
MAX_RANDOM_SEED = 2**31


class System(NamedTuple):
    """An estimator class, as "module:Class" below hybrid_ie.models, and its fixed arguments."""

    estimator_path: str
    hyperparameters: Mapping[str, Any] = {}


def _make_tier_variant(event_sentence_scope: str, role_sentence_scope: str) -> System:
    """Return a variant of TIER, from Table 3 of Huang & Riloff 2011.

    Each scope names the documents in which that sentence classifier applies: "all", "none", or
    those classified as "relevant" or as an event "narrative".
    """
    return System(
        "baselines.tier:TierModel",
        {"event_sentence_scope": event_sentence_scope, "role_sentence_scope": role_sentence_scope},
    )


SYSTEMS = {
    DEFAULT_SYSTEM: System("cascade:CascadeModel"),
    "encoder": System("encoder.estimator:EncoderModel"),
    "tier": _make_tier_variant("all", "narrative"),
    "eventsent+domdoc/rolesent": _make_tier_variant("all", "relevant"),
    "domdoc/eventsent+domdoc/rolesent": _make_tier_variant("relevant", "relevant"),
    "eventsent+rolesent": _make_tier_variant("all", "all"),
    "rolesent": _make_tier_variant("none", "all"),
    "eventsent": _make_tier_variant("all", "none"),
    "allsent": System("baselines.tier:AllSentencesModel"),
    "autoslog-ts": System("baselines.autoslog_ts:AutoSlogModel"),
    "semantic-affinity": System("baselines.semantic_affinity:SemanticAffinityModel"),
    "glacier": System("baselines.glacier:GlacierModel"),
    "ace": System("baselines.ace:TriggerArgumentModel"),
}


def create_estimator(system: str, **hyperparameters: Any) -> Estimator:
    """Return an unfitted estimator of `system`, with `hyperparameters` set.

    Raises:
        InputError: If the system is unknown, or lacks one of the hyperparameters.
    """
    if system not in SYSTEMS:
        raise InputError(f"There is no system {system!r}. {format_suggestion(system, SYSTEMS)}")
    estimator_path, fixed_hyperparameters = SYSTEMS[system]
    estimator: Estimator = resolve_name(f"hybrid_ie.models.{estimator_path}")(
        **fixed_hyperparameters
    )
    for name in hyperparameters.keys() - estimator.get_params().keys():
        systems = [other for other in SYSTEMS if name in create_estimator(other).get_params()]
        remedy = (
            f"Add --system {' or '.join(systems)}, or omit --{name}." if systems else "Omit it."
        )
        raise InputError(f"The {system} system has no option {name!r}. {remedy}")
    return estimator.set_params(**hyperparameters)
