"""Saving results, in the format that the output path's suffix selects."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from hybrid_ie.errors import InputError
from hybrid_ie.io.atomic import open_atomic, open_atomic_text
from hybrid_ie.io.compression import get_format_suffix
from hybrid_ie.io.jsonl import write_results
from hybrid_ie.io.pages import save_result_page
from hybrid_ie.io.rows import RowUnit, build_rows
from hybrid_ie.io.spreadsheet import write_csv, write_excel
from hybrid_ie.records import Result

_JSONL_SUFFIXES = ("", ".jsonl", ".ndjson", ".json")
_DELIMITER_BY_SUFFIX = {".csv": ",", ".tsv": "\t"}


def save_results(
    results: Iterable[Result],
    path: str | Path,
    roles: Sequence[str] = (),
    rows: RowUnit = "events",
) -> None:
    """Write `results` to `path`, replacing an existing file only once the new one is complete.

    Args:
        results: The results to write.
        path: A .jsonl, .csv, .tsv, .xlsx or .html file. Append .gz, .bz2 or .xz to compress it.
        roles: The role columns of a table of events, in order, and the order of a page's columns.
            By default, the roles that occur in `results` are used.
        rows: Whether a table has one row per event ("events") or per filler ("fillers").

    Raises:
        InputError: The suffix is unsupported, or the file cannot be written.
    """
    output_path = Path(path)
    suffix = get_format_suffix(output_path)
    if suffix in _JSONL_SUFFIXES:
        with open_atomic_text(output_path) as text_stream:
            write_results(results, text_stream)
    elif suffix in _DELIMITER_BY_SUFFIX:
        # Excel decodes a CSV file as UTF-8 only if it starts with a byte order mark.
        with open_atomic_text(output_path, "utf-8-sig") as text_stream:
            write_csv(build_rows(results, rows, roles), text_stream, _DELIMITER_BY_SUFFIX[suffix])
    elif suffix == ".xlsx":
        with open_atomic(output_path) as binary_stream:
            write_excel(build_rows(results, rows, roles), binary_stream)
    elif suffix in (".html", ".htm"):
        save_result_page(results, output_path, roles)
    else:
        raise InputError(
            f"{path}: results cannot be saved as {suffix}. Use a .jsonl, .csv, .tsv, .xlsx or "
            ".html file."
        )


def save_ranking(relevance_by_id: Mapping[str, float], path: str | Path) -> None:
    """Write each document's "id" and "relevance" as JSON Lines, in the mapping's order."""
    with open_atomic_text(Path(path)) as stream:
        for document_id, relevance in relevance_by_id.items():
            record = {"id": document_id, "relevance": relevance}
            stream.write(json.dumps(record, ensure_ascii=False) + "\n")
