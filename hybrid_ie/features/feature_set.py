"""Versioned feature functions. A model file names the version that each classifier was fitted on.

A released version never changes. To change features, define the next version and fit
new models on that one; stored models keep calling the version that they name.
"""

from collections.abc import Callable
from typing import Any

from hybrid_ie.errors import InputError

_FEATURE_SETS: dict[str, FeatureSet[..., Any]] = {}


class FeatureSet[**Inputs, Features]:
    """A feature function with a stable id. Constructing it registers it.

    Attributes:
        id: The name and version, such as "phrase/1".
        extract: The feature function.
    """

    def __init__(self, name: str, version: int, extract: Callable[Inputs, Features]) -> None:
        self.id = f"{name}/{version}"
        self.extract = extract
        if _FEATURE_SETS.setdefault(self.id, self) is not self:
            raise ValueError(f"The feature set {self.id!r} is already defined.")

    def __reduce__(self) -> tuple[object, ...]:
        return get_feature_set, (self.id,)


def get_feature_set(feature_set_id: str) -> FeatureSet[..., Any]:
    """Return the registered feature set with this id, or raise InputError."""
    if feature_set_id not in _FEATURE_SETS:
        raise InputError(
            f"the model uses the feature set {feature_set_id!r}, which this version of hybrid-ie "
            "does not have. A newer version made it: upgrade to use it."
        )
    return _FEATURE_SETS[feature_set_id]
