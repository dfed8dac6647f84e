"""Rich text and tables in which input text is never interpreted as markup or escape sequences."""

import re
import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

REDIRECTED_OUTPUT_WIDTH = 200
"""The width of a table, in characters, when standard output is not a terminal."""

_RIGHT_ALIGN_PREFIX = ">"
_REPLACEMENT_CHARACTER = "\ufffd"
_UNSAFE_CHARACTER = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # control characters, except tab and line feed
    r"\u202a-\u202e\u2066-\u2069"  # bidirectional formatting
    r"\ud800-\udfff]"  # lone surrogates, which cannot be encoded
)


def sanitize_control_characters(text: str) -> str:
    """Return `text` with U+FFFD in place of each character that a terminal would act on."""
    return _UNSAFE_CHARACTER.sub(_REPLACEMENT_CHARACTER, text)


def make_cell(value: object, style: str = "") -> Text:
    """Return `str(value)` as sanitized text in a Rich `style`, with whitespace runs collapsed."""
    return Text(sanitize_control_characters(re.sub(r"\s+", " ", str(value))), style)


def make_console() -> Console:
    """Return a console for standard output, with markup, highlighting and emoji codes disabled."""
    width = None if sys.stdout.isatty() else REDIRECTED_OUTPUT_WIDTH
    return Console(width=width, markup=False, highlight=False, emoji=False)


def make_table(headings: Iterable[str], rows: Iterable[Iterable[object]], title: str = "") -> Table:
    """Return a table in the program's standard style.

    Args:
        headings: The column headings. The prefix ">" right-aligns a column, and is not displayed.
        rows: The values of each row. Those that are not already `Text` are sanitized.
        title: The line above the table, if any.
    """
    rich_table = Table(
        *map(_make_column, headings),
        title=make_cell(title, "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    for row in rows:
        rich_table.add_row(
            *(value if isinstance(value, Text) else make_cell(value) for value in row)
        )
    return rich_table


def _make_column(heading: str) -> Column:
    return Column(
        make_cell(heading.lstrip(_RIGHT_ALIGN_PREFIX)),
        justify="right" if heading.startswith(_RIGHT_ALIGN_PREFIX) else "left",
        overflow="fold",
    )
