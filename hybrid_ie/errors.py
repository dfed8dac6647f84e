"""The exception for invalid user input, and helpers that build its messages."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum
from importlib import import_module
from typing import Any


class InputError(ValueError):
    """Invalid input or configuration that the user can correct.

    The message gives the location, what is wrong, and the remedy. The command line prints it
    without a traceback and exits with status 2.
    """


def format_suggestion(invalid_name: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the choice closest to `invalid_name`, ignoring case.

    If no choice is close, the sentence lists all of them.
    """
    choices_by_lowercase = {str(choice).lower(): str(choice) for choice in choices}
    if not choices_by_lowercase:
        return "There are none."
    if close_matches := get_close_matches(invalid_name.lower(), choices_by_lowercase, n=1):
        return f"Did you mean {choices_by_lowercase[close_matches[0]]!r}?"
    return f"Choose from: {', '.join(choices_by_lowercase.values())}."


def parse_choice[E: StrEnum](choices: type[E], value: E | str, parameter: str) -> E:
    """Return the member of the enumeration `choices` whose value is `value`.

    Args:
        choices: The enumeration of valid values.
        value: A member of `choices`, or its string value.
        parameter: The name under which the user passed `value`, for the error message.

    Raises:
        InputError: No member has that value. The message suggests a valid one.
    """
    try:
        return choices(value)
    except ValueError:
        suggestion = format_suggestion(str(value), choices)
        raise InputError(f"Invalid value {value!r} for {parameter}. {suggestion}") from None


def import_optional_dependency(module_name: str, *, extra: str, purpose: str) -> Any:
    """Import and return a module that one of the package's extras installs.

    Args:
        module_name: The module's absolute name.
        extra: The name of the extra that installs it.
        purpose: The feature that requires it, as the subject of the error message.

    Raises:
        InputError: The module is not installed. The message gives the installation command.
    """
    try:
        return import_module(module_name)
    except ImportError:
        raise InputError(
            f"{purpose} needs {module_name}, which is not installed. "
            f"From your copy of hybrid-ie, run: pip install '.[{extra}]'"
        ) from None
