"""Conversion of a table's rows to documents, whichever file format the rows came from."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import chain, islice
from typing import NamedTuple

from hybrid_ie.errors import InputError
from hybrid_ie.io.columns import DEFAULT_COLUMN_NAMES, RELEVANCE_BY_LABEL, Columns
from hybrid_ie.records import Document, InvalidDocument

logger = logging.getLogger(__name__)

MAX_HEADER_SEARCH_ROWS = 30
"""The number of leading non-empty rows that may hold the header, below titles and notes."""

_MAX_COLUMN_NAME_LENGTH = 200
_MAX_DISPLAYED_COLUMNS = 20
_MAX_DISPLAYED_NAME_LENGTH = 30
_MAX_DISPLAYED_LABEL_LENGTH = 40
_UNAMBIGUOUS_LABEL_COLUMNS = frozenset({"relevant", "isrelevant"})
_EXCEL_EPOCH = date(1899, 12, 30)
_EXCEL_SERIAL_DATE = re.compile(r"(?P<days>\d{5})(?:[.,]\d+)?")


class Row(NamedTuple):
    """The cells of one row, and its location for messages, such as "news.csv:12"."""

    location: str
    cells: Sequence[object]


class HeaderScore(NamedTuple):
    """How much a row resembles a header. Scores compare as tuples, and greater is better.

    Attributes:
        field_count: The number of document fields that it names, or 0 if "text" is not one.
        has_multiple_cells: Whether it has more than one non-empty cell, unlike a title.
    """

    field_count: int = 0
    has_multiple_cells: bool = False


class MissingTextColumnError(InputError):
    """No leading row of a table names a text column."""


def score_header(cells: Sequence[object], columns: Columns) -> HeaderScore:
    """Return how much `cells` resemble a header that has the names in `columns`."""
    if not _find_column_indices(cells, "text", columns):
        return HeaderScore()
    field_count = sum(
        1 for field_name in DEFAULT_COLUMN_NAMES if _find_column_indices(cells, field_name, columns)
    )
    return HeaderScore(field_count, sum(1 for cell in cells if _format_cell(cell)) > 1)


def parse_table(
    rows: Iterable[Row], source_name: str, columns: Columns, *, resize_rows: bool = False
) -> Iterator[Document | InvalidDocument]:
    """Find the header, and yield a document for each non-empty row below it.

    Args:
        rows: All the table's rows, including any titles above the header.
        source_name: The name of the table in messages.
        columns: The columns to read.
        resize_rows: Whether to pad or truncate each row to the header's width. That is safe in a
            format such as Excel, where a stray delimiter cannot shift cells to another column.

    Raises:
        MissingTextColumnError: No header names a text column.
        InputError: The header has several text columns, or lacks one that `columns` names.
    """
    nonempty_rows = (row for row in rows if any(_format_cell(cell).strip() for cell in row.cells))
    leading_rows = list(islice(nonempty_rows, MAX_HEADER_SEARCH_ROWS))
    if not leading_rows:
        return
    header_index = _find_header_index(leading_rows, source_name, columns)
    parser = _RowParser(leading_rows[header_index].cells, source_name, columns)
    width = parser.column_count
    for location, cells in chain(leading_rows[header_index + 1 :], nonempty_rows):
        if resize_rows:
            cells = [*cells, *[None] * width][:width]
        yield parser.parse_row(cells, location)


def _find_header_index(rows: Sequence[Row], source_name: str, columns: Columns) -> int:
    scores = [score_header(row.cells, columns) for row in rows]
    best_score = max(scores)
    if not best_score.field_count:
        widest_cells = max((row.cells for row in rows), key=lambda cells: sum(map(bool, cells)))
        expected_name = columns.names.get("text", "text, article or body")
        raise MissingTextColumnError(
            f"{source_name}: no column is named {expected_name}. Select the text column with "
            f"--column text=NAME. {_format_column_list(widest_cells)}"
        )
    first_index = next(index for index, score in enumerate(scores) if score.field_count)
    # Only a one-cell title, such as "Article", may be skipped for a better row. Otherwise a data
    # row whose cells happen to be column names could be taken for the header.
    if not scores[first_index].has_multiple_cells and best_score.field_count > 1:
        return scores.index(best_score)
    return first_index


class _RowParser:
    """Converts data rows to documents, using the column indices that a header gives."""

    def __init__(self, header: Sequence[object], source_name: str, columns: Columns) -> None:
        self.column_count = len(header)
        self._index_by_field = _map_fields_to_indices(header, source_name, columns)

        index_by_name = {_normalize_column_name(cell): index for index, cell in enumerate(header)}
        self._index_by_kept_column: dict[str, int] = {}
        for column_name in columns.keep:
            index = index_by_name.get(_normalize_column_name(column_name))
            if index is None:
                raise _make_missing_column_error(source_name, column_name, header)
            self._index_by_kept_column[column_name] = index

        # A column that is merely named "label" may hold topics, so its other values are no error.
        self._requires_valid_label = "label" in columns.names or any(
            name in index_by_name for name in _UNAMBIGUOUS_LABEL_COLUMNS
        )

    def parse_row(self, cells: Sequence[object], location: str) -> Document | InvalidDocument:
        """Return the row's document, or an InvalidDocument if its width or label is invalid."""
        values = [_format_cell(cell) for cell in cells]
        text_index = self._index_by_field["text"]
        has_extra_values = any(value.strip() for value in values[self.column_count :])
        if has_extra_values or len(values) <= text_index:
            return InvalidDocument(
                location,
                f"{location}: this row has {len(values)} cells, but the header has "
                f"{self.column_count}. Quote any cell that contains a delimiter or a line break.",
            )
        values += [""] * (self.column_count - len(values))
        fields = {name: values[index].strip() for name, index in self._index_by_field.items()}
        document_id = fields.get("id") or location
        label = fields.get("label", "").lower()
        if label and label not in RELEVANCE_BY_LABEL and self._requires_valid_label:
            return InvalidDocument(
                document_id,
                f"{location}: the label is {label[:_MAX_DISPLAYED_LABEL_LENGTH]!r}, expected yes "
                "or no. Correct it, or leave the cell empty.",
            )
        if not fields["text"]:
            logger.warning("%s: this row has no text.", location)
        return Document(
            document_id,
            values[text_index],
            relevant=RELEVANCE_BY_LABEL.get(label),
            source_location=location,
            date=_convert_serial_date(fields.get("date", "")) or None,
            kept={name: values[index] for name, index in self._index_by_kept_column.items()},
        )


def _map_fields_to_indices(
    header: Sequence[object], source_name: str, columns: Columns
) -> dict[str, int]:
    """Return the column index of each document field that `header` has."""
    index_by_field = {}
    for field_name in DEFAULT_COLUMN_NAMES:
        indices = _find_column_indices(header, field_name, columns)
        if field_name == "text" and len(indices) > 1:
            raise InputError(
                f"{source_name}: several columns could contain the text. Select one with --column "
                f"text=NAME. {_format_column_list([header[index] for index in indices])}"
            )
        if indices:
            index_by_field[field_name] = indices[0]
        elif field_name in columns.names:
            raise _make_missing_column_error(source_name, columns.names[field_name], header)
    return index_by_field


def _find_column_indices(cells: Sequence[object], field_name: str, columns: Columns) -> list[int]:
    """Return the indices of the cells that name the document field, in order of priority."""
    if field_name in columns.names:
        accepted_names = [_normalize_column_name(columns.names[field_name])]
    else:
        accepted_names = DEFAULT_COLUMN_NAMES[field_name]
    cell_names = [_normalize_column_name(cell) for cell in cells]
    return [
        index
        for accepted_name in accepted_names
        for index, cell_name in enumerate(cell_names)
        if cell_name == accepted_name
    ]


def _normalize_column_name(cell: object) -> str:
    """Return the cell in lowercase, with only its letters and digits."""
    return re.sub(r"[\W_]", "", _format_cell(cell)[:_MAX_COLUMN_NAME_LENGTH].lower())


def _format_cell(cell: object) -> str:
    """Return a typed cell as text: a date without its time, and 7.0 as "7"."""
    if isinstance(cell, date):
        return cell.isoformat().partition("T")[0]
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def _convert_serial_date(value: str) -> str:
    """Return an Excel serial date in ISO 8601, and any other value unchanged.

    A spreadsheet shows a date as its count of days when the cell has lost its date format.
    """
    if match := _EXCEL_SERIAL_DATE.fullmatch(value):
        return (_EXCEL_EPOCH + timedelta(days=int(match["days"]))).isoformat()
    return value


def _format_column_list(header: Sequence[object]) -> str:
    quoted_names = (
        repr(_format_cell(cell)[:_MAX_DISPLAYED_NAME_LENGTH])
        for cell in header[:_MAX_DISPLAYED_COLUMNS]
        if cell
    )
    return f"Columns: {', '.join(quoted_names)}."


def _make_missing_column_error(
    source_name: str, column_name: str, header: Sequence[object]
) -> InputError:
    return InputError(
        f"{source_name}: there is no column {column_name!r}. {_format_column_list(header)}"
    )
