"""Validation of the numeric options of `induce` and `bootstrap`."""

from numbers import Integral

from hybrid_ie.errors import InputError


def validate_limit(limit: object, parameter_name: str) -> None:
    """Raise `InputError`, naming the parameter, unless `limit` is None or a positive integer."""
    if limit is not None and not (isinstance(limit, Integral) and int(limit) >= 1):
        raise InputError(
            f"Invalid value {limit!r} for {parameter_name}. Pass an integer of at least 1, or None "
            "for the default."
        )
