"""The reader of CSV and TSV text, which detects the delimiter and the use of quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice

from hybrid_ie.errors import InputError
from hybrid_ie.io.columns import Columns
from hybrid_ie.io.table_parsing import (
    MAX_HEADER_SEARCH_ROWS,
    HeaderScore,
    Row,
    parse_table,
    score_header,
)
from hybrid_ie.io.text import MAX_LINE_BYTES, reject_binary_content
from hybrid_ie.records import Document, InvalidDocument

# The ASCII unit separator occurs in no text. It comes first so that it wins ties, and a table of
# one column is then not split at the commas in its text.
_CANDIDATE_DELIMITERS = ("\x1f", ",", ";", "\t", "|")

# The sample has more lines than rows, since a quoted cell may span lines, and lines may be blank.
_SAMPLE_LINE_COUNT = 4 * MAX_HEADER_SEARCH_ROWS
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')


def parse_delimited_lines(
    lines: Iterator[str], source_name: str, columns: Columns
) -> Iterator[Document | InvalidDocument]:
    """Return a stream of one document for each data row of CSV or TSV `lines`.

    Raises:
        InputError: The content is binary, has unbalanced quotes, or has no usable header.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    sample_lines = list(islice(lines, _SAMPLE_LINE_COUNT))
    if sample_lines:
        reject_binary_content(sample_lines[0], source_name)
    delimiter = max(
        _CANDIDATE_DELIMITERS,
        key=lambda candidate: _score_delimiter(candidate, sample_lines, columns),
    )
    uses_quoting = delimiter != "\t" or _is_quoted_tsv(sample_lines)
    rows = _split_rows(chain(sample_lines, lines), delimiter, uses_quoting, source_name)
    return parse_table(rows, source_name, columns)


def _score_delimiter(
    delimiter: str, sample_lines: Sequence[str], columns: Columns
) -> tuple[HeaderScore, int]:
    """Return a sort key: the best header score, and then the count of rows of equal width.

    The count applies only when there is no header, so that the error can list the columns.
    """
    rows: list[list[str]] = []
    with suppress(csv.Error):  # the rows before the error remain in the list
        nonempty_rows = filter(any, csv.reader(sample_lines, delimiter=delimiter))
        rows.extend(islice(nonempty_rows, MAX_HEADER_SEARCH_ROWS))
    header_score = max((score_header(row, columns) for row in rows), default=HeaderScore())
    if header_score.field_count:
        return header_score, 0
    row_count_by_width = Counter(len(row) for row in rows if len(row) > 1)
    return header_score, max(row_count_by_width.values(), default=0)


def _is_quoted_tsv(sample_lines: Sequence[str]) -> bool:
    """Return whether quotes delimit cells. Many TSV writers never quote, so quotes are text."""
    table_lines = list(dropwhile(lambda line: "\t" not in line, sample_lines))
    tab_counts = {line.count("\t") for line in table_lines if line.strip()}
    has_quoted_header = bool(table_lines) and table_lines[0].startswith('"')
    if len(tab_counts) > 1 or has_quoted_header:
        return True
    cells = (cell for line in sample_lines for cell in line.rstrip("\r\n").split("\t"))
    return all(_QUOTED_CELL.fullmatch(cell) for cell in cells if cell.startswith('"'))


def _split_rows(
    lines: Iterable[str], delimiter: str, uses_quoting: bool, source_name: str
) -> Iterator[Row]:
    """Yield each row, located at the line on which it starts."""
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        strict=True,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if uses_quoting else csv.QUOTE_NONE,
    )
    line_number = 1
    try:
        for cells in reader:
            yield Row(f"{source_name}:{line_number}", cells)
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source_name}:{line_number}: this row has unbalanced quotes ({error}). Enclose the "
            'cell in quotes, and write each " inside it as "".'
        ) from None
