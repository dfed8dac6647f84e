"""CSV and Excel writers that prevent text from being evaluated as a formula."""

import csv
import re
from collections.abc import Iterable
from typing import Any, BinaryIO, TextIO

lazy from openpyxl import Workbook
lazy from openpyxl.cell import WriteOnlyCell
lazy from openpyxl.styles import Font
lazy from openpyxl.utils import get_column_letter

from hybrid_ie.errors import InputError
from hybrid_ie.io.rows import Cell

_FORMULA_PREFIXES = ("=", "+", "-", "@")
_MAX_EXCEL_ROWS = 1_048_576
_MAX_EXCEL_CELL_LENGTH = 32_767
_INVALID_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# In characters.
_DEFAULT_COLUMN_WIDTH = 20
_WIDTH_BY_COLUMN_NAME: dict[Cell, int] = {"sentence": 70}


def write_csv(rows: Iterable[list[Cell]], stream: TextIO, delimiter: str = ",") -> None:
    """Write `rows` as CSV, with an apostrophe before any text that would start a formula."""
    csv.writer(stream, delimiter=delimiter).writerows(map(_escape_formula, row) for row in rows)


def write_excel(rows: Iterable[list[Cell]], stream: BinaryIO) -> None:
    """Write `rows` as a workbook of one sheet, with the first row as a bold, frozen header.

    Raises:
        InputError: The row count or a cell's length exceeds Excel's limit.
    """
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("events")
    sheet.freeze_panes = "A2"
    try:
        for row_number, row in enumerate(rows, 1):
            if row_number > _MAX_EXCEL_ROWS:
                raise InputError(
                    f"The table exceeds Excel's limit of {_MAX_EXCEL_ROWS:,} rows. Save it as .csv."
                )
            is_header = row_number == 1
            if is_header:
                _set_column_widths(sheet, row)
            sheet.append([_build_excel_cell(sheet, value, is_bold=is_header) for value in row])
    finally:
        workbook.save(stream)  # also after an error, since this deletes openpyxl's temporary file


def _escape_formula(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_PREFIXES):
        return f"'{cell}"
    return cell


def _set_column_widths(sheet: Any, header: list[Cell]) -> None:
    for column_number, column_name in enumerate(header, 1):
        width = _WIDTH_BY_COLUMN_NAME.get(column_name, _DEFAULT_COLUMN_WIDTH)
        sheet.column_dimensions[get_column_letter(column_number)].width = width


def _build_excel_cell(sheet: Any, value: Cell, *, is_bold: bool) -> object:
    """Return a string as a cell of the string type, and any other value unchanged."""
    if not isinstance(value, str):
        return value
    if len(value) > _MAX_EXCEL_CELL_LENGTH:
        raise InputError(
            f"A cell has {len(value):,} characters, which exceeds Excel's limit of "
            f"{_MAX_EXCEL_CELL_LENGTH:,}. Save the table as .csv."
        )
    cell = WriteOnlyCell(sheet, _INVALID_XML_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", value))
    cell.data_type = "s"  # openpyxl would otherwise store "=1+1" as a formula
    if is_bold:
        cell.font = Font(bold=True)
    return cell
