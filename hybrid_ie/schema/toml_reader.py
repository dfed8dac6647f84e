"""Reading TOML into msgspec structs, with errors that name the line of the invalid setting."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, get_args, get_origin, get_type_hints

import msgspec

from hybrid_ie.errors import InputError, format_suggestion

type SettingPath = Sequence[str]
"""The TOML keys and values that lead to a setting, outermost first."""


class SettingError(InputError):
    """An invalid setting, whose `path` lets `parse_toml` report its line."""

    def __init__(self, path: SettingPath, message: str) -> None:
        super().__init__(message)
        self.path = path


def parse_toml[StructT: msgspec.Struct](
    text: str, source_name: str, struct_type: type[StructT], validate: Callable[[StructT], None]
) -> StructT:
    """Return the struct that the TOML `text` describes. Field names are case-insensitive.

    Args:
        text: The TOML document, with any kind of line ending.
        source_name: The file name that starts each error message.
        struct_type: The type of the top-level table.
        validate: Raises SettingError if the struct has the right types but invalid values.

    Raises:
        InputError: If `text` is invalid. The message starts with "source_name:line:".
    """
    text = re.sub(r"\r\n?", "\n", text)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{source_name}:{error.lineno}: not valid TOML: {error}. "
            'Put strings in straight quotes and lists in brackets: words = ["a", "b"].'
        ) from None
    try:
        struct = _convert_table(table, struct_type, ())
        validate(struct)
    except SettingError as error:
        raise InputError(f"{source_name}:{_find_line_number(text, error.path)}: {error}") from None
    return struct


def validate_choices(
    path: SettingPath, values: Iterable[str], choices: Collection[str], description: str
) -> None:
    """Raise SettingError for the first of `values` that is not among `choices`.

    Args:
        path: The setting that holds `values`.
        values: The names to check.
        choices: The valid names, of which the message suggests the closest.
        description: What a valid name refers to, such as "role".
    """
    for value in values:
        if value not in choices:
            raise SettingError(
                [*path, value],
                f"there is no {description} {value!r}. {format_suggestion(value, choices)}",
            )


def _convert_table[StructT: msgspec.Struct](
    table: object, struct_type: type[StructT], path: SettingPath
) -> StructT:
    """Convert `table` one field at a time, since `msgspec.convert` omits dict keys from errors."""
    field_names = struct_type.__struct_fields__
    if not isinstance(table, dict):
        raise SettingError(
            path, f"{path[-1]} must be a table, such as {{ {field_names[0]} = [...] }}."
        )
    field_types = get_type_hints(struct_type)
    fields: dict[str, Any] = {}
    for toml_key, value in table.items():
        field_name = toml_key.lower()
        validate_choices(path, [field_name], field_names, "setting")
        fields[field_name] = _convert_field(value, field_types[field_name], [*path, field_name])
    return struct_type(**fields)


def _convert_field(value: object, field_type: Any, path: SettingPath) -> object:
    """Convert `value` to `field_type`. A field of type `dict` maps names to structs."""
    if get_origin(field_type) is dict and isinstance(value, dict):
        _, struct_type = get_args(field_type)
        return {
            name: _convert_table(table, struct_type, [*path, name]) for name, table in value.items()
        }
    try:
        return msgspec.convert(value, field_type)
    except msgspec.ValidationError as error:
        reason = str(error).partition(" - at")[0].replace("`", "")
        raise SettingError(
            path,
            f"invalid value for {path[-1]} ({reason}). "
            'Write a string as "...", and a list as ["...", "..."].',
        ) from None


def _find_line_number(text: str, path: SettingPath) -> int:
    """Return the 1-based line reached by searching `text` for each element of `path` in turn.

    This is a heuristic, because tomllib does not record where it read a value.
    """
    offset = len(text) - len(text.lstrip())
    # Comment lines become spaces, so that they cannot match and offsets stay the same.
    searchable_text = re.sub(r"(?m)^\s*#.*", lambda match: " " * len(match[0]), text).lower()
    for element in path:
        offset = max(offset, searchable_text.find(element.lower(), offset))
    return text.count("\n", 0, offset) + 1
