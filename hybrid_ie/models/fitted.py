"""Declaring which attributes of an estimator or a stage are learned, and their stored names."""

from functools import cached_property
from typing import Any, NamedTuple, get_type_hints


class NotFittedError(RuntimeError):
    """A learned attribute was read before `fit` was called."""


class _LearnedAttribute:
    """A non-data descriptor, so it is consulted only until the instance has its own value."""

    def __init__(self, stored_name: str) -> None:
        self.stored_name = stored_name

    def __get__(self, instance: object, owner: type) -> _LearnedAttribute:
        if instance is None:
            return self
        raise NotFittedError(f"This {owner.__name__} is not fitted. Call fit first.")


def store_as(stored_name: str) -> Any:
    """Declare a learned attribute, which model files hold under `stored_name`.

    The name is part of the file format, so attributes and classes can be renamed freely:

        classifier_: LinearModel = store_as("classifier")
    """
    return _LearnedAttribute(stored_name)


class StoredField(NamedTuple):
    """The Python name and the annotated type of a learned attribute."""

    attribute: str
    type: Any


class Fitted:
    """The base class of objects whose learned attributes are declared with `store_as`."""

    @classmethod
    def get_stored_fields(cls) -> dict[str, StoredField]:
        """Return the learned attributes, inherited ones included, by stored name."""
        return {
            declaration.stored_name: StoredField(attribute, annotation)
            for attribute, annotation in get_type_hints(cls).items()
            if isinstance(declaration := getattr(cls, attribute, None), _LearnedAttribute)
        }

    def __getstate__(self) -> dict[str, Any]:
        """Return the attributes without cached properties, which are recomputed on demand."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
