"""Writing a scenario's settings as TOML.

Pattern files store a fingerprint of this text. Any change to its layout or escaping would make
the scenario in every existing pattern file look edited.
"""

from collections.abc import Mapping
from typing import Any

lazy import tomlkit
lazy from tomlkit.items import Array, Table

_MULTILINE_SETTING = "examples"
_ARRAY_INDENT = "  "


def format_toml(settings: Mapping[str, Any]) -> str:
    """Return `settings` as a TOML document.

    Args:
        settings: Strings, sequences of strings, and sections. A section is a dict of tables,
            each of which is written under the header `[section.name]`.
    """
    document = tomlkit.document()
    sections = {name: value for name, value in settings.items() if isinstance(value, dict)}
    # In TOML, a top-level setting must precede the first table header.
    for name, value in settings.items():
        if name not in sections:
            document.add(name, value)
    for section_name, tables in sections.items():
        section = tomlkit.table(is_super_table=True)
        for name, table_settings in tables.items():
            section.add(name, _build_table(table_settings))
        document.add(section_name, section)
    return document.as_string().strip() + "\n"


def _build_table(settings: Mapping[str, Any]) -> Table:
    table = tomlkit.table()
    for name, value in settings.items():
        table.add(name, _build_multiline_array(value) if name == _MULTILINE_SETTING else value)
    return table


def _build_multiline_array(values: list[str]) -> Array:
    array = tomlkit.array()
    for value in values:
        array.add_line(value, indent=_ARRAY_INDENT)
    array.add_line(indent="")  # puts the closing bracket on a line of its own
    return array
