"""The settings that map a table's columns, or a JSON object's fields, to document fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hybrid_ie.errors import InputError, format_suggestion
from hybrid_ie.records import Result

DEFAULT_COLUMN_NAMES = {
    "text": "text article body content story fulltext articletext bodytext articlebody".split(),
    "id": "id docid documentid articleid storyid identifier".split(),
    "date": (
        "date published publicationdate publisheddate datepublished publishdate pubdate".split()
    ),
    "label": "relevant isrelevant relevance label".split(),
}
"""The normalized column names that are recognized for each document field, in order of priority.
Priority does not apply to "text": a table with several text columns is ambiguous."""

RELEVANCE_BY_LABEL = {
    **dict.fromkeys(["true", "yes", "y", "1", "relevant"], True),
    **dict.fromkeys(["false", "no", "n", "0", "irrelevant"], False),
}
"""The meaning of each lowercase value of the "label" field."""


@dataclass(frozen=True)
class Columns:
    """The column settings for reading tables and JSON Lines.

    Attributes:
        names: The column name for any of the document fields "text", "id", "date" and "label".
            It replaces that field's default names.
        keep: The names of other columns to copy to the results.

    Raises:
        InputError: A key of `names` is not a document field.
    """

    names: Mapping[str, str] = field(default_factory=dict)
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        for field_name in self.names:
            if field_name not in DEFAULT_COLUMN_NAMES:
                raise InputError(
                    f"Cannot map a column to {field_name!r}, which is not a document field. "
                    f"{format_suggestion(field_name, DEFAULT_COLUMN_NAMES)}"
                )


def get_kept_values(result: Result) -> Mapping[str, str]:
    """Return the kept columns to write: `result.kept` or, if that is empty, its document's."""
    return result.kept or (result.document.kept if result.document else {})
