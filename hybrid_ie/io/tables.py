"""The readers of binary table formats: Excel workbooks and Parquet files."""

import logging
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

lazy import openpyxl

from hybrid_ie.errors import import_optional_dependency
from hybrid_ie.io.columns import Columns
from hybrid_ie.io.table_parsing import MissingTextColumnError, Row, parse_table
from hybrid_ie.records import Document, InvalidDocument

logger = logging.getLogger(__name__)

_PARQUET_BATCH_ROWS = 500


def read_workbook(
    path: Path, source_name: str, columns: Columns
) -> Iterator[Document | InvalidDocument]:
    """Yield a document for each data row of every sheet that has a text column.

    Other sheets are skipped with a warning.

    Raises:
        MissingTextColumnError: No sheet has a document, and some sheet lacks a text column.
    """
    sheet_errors: list[MissingTextColumnError] = []
    has_documents = False
    with (
        path.open("rb") as stream,
        closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as workbook,
    ):
        has_multiple_sheets = len(workbook.worksheets) > 1
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some writers store dimensions that are too small
            table_name = f"{source_name}[{sheet.title}]" if has_multiple_sheets else source_name
            rows = (
                Row(f"{table_name}:{row_number}", cells)
                for row_number, cells in enumerate(sheet.iter_rows(values_only=True), 1)
            )
            try:
                for document in parse_table(rows, table_name, columns, resize_rows=True):
                    has_documents = True
                    yield document
            except MissingTextColumnError as error:
                sheet_errors.append(error)
    if sheet_errors and not has_documents:
        raise sheet_errors[0]
    for sheet_error in sheet_errors:
        logger.warning("Skipped a sheet. %s", sheet_error)


def read_parquet(
    path: Path, source_name: str, columns: Columns
) -> Iterator[Document | InvalidDocument]:
    """Yield a document for each row of a Parquet file. Locations number the rows from 1."""
    parquet = import_optional_dependency("pyarrow.parquet", extra="parquet", purpose="Parquet")
    with parquet.ParquetFile(path) as parquet_file:
        header = parquet_file.schema_arrow.names
        data_rows = (
            list(record.values())
            for batch in parquet_file.iter_batches(_PARQUET_BATCH_ROWS)
            for record in batch.to_pylist()
        )
        rows = (
            Row(f"{source_name}:{row_number}", cells)
            for row_number, cells in enumerate(chain([header], data_rows))
        )
        yield from parse_table(rows, source_name, columns, resize_rows=True)
