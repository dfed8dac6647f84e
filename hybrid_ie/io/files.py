"""Reading one file: its suffix, or else its content, selects the parser."""

import io
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path

from hybrid_ie.errors import InputError
from hybrid_ie.io import articles, brat, muc, tables
from hybrid_ie.io.columns import Columns
from hybrid_ie.io.compression import get_format_suffix
from hybrid_ie.io.delimited import parse_delimited_lines
from hybrid_ie.io.jsonl_parsing import parse_document_line
from hybrid_ie.io.text import (
    decode_text,
    enumerate_line_locations,
    get_source_name,
    join_lines,
    read_lines,
    read_text,
    reject_binary_content,
)
from hybrid_ie.records import Document, Event, InvalidDocument

type DocumentStream = Iterator[Document | InvalidDocument]

_LIBRARY_READER_BY_SUFFIX: dict[str, Callable[[Path, str, Columns], DocumentStream]] = {
    **dict.fromkeys([".xlsx", ".xlsm"], tables.read_workbook),
    **dict.fromkeys([".html", ".htm", ".xhtml"], articles.read_web_page),
    ".parquet": tables.read_parquet,
    ".docx": articles.read_word_file,
    ".spacy": articles.read_doc_bin,
}
_REPLACEMENT_BY_UNSUPPORTED_SUFFIX = {
    ".xls": ".xlsx",
    ".ods": ".xlsx",
    ".doc": ".docx",
    ".xml": ".txt",
    ".mhtml": ".html",
}
_JSON_SUFFIXES = frozenset({".jsonl", ".ndjson", ".json"})
_JSON_OBJECT_START = re.compile(r'\s*\[?\s*\{\s*"')
_TEMPLATE_PROBE_BYTES = 4096


def read_file_documents(path: Path, columns: Columns) -> DocumentStream:
    """Return a stream of the documents in one file, or in standard input if `path` is "-".

    Raises:
        InputError: The format is unsupported, or the file as a whole is unreadable.
    """
    source_name, suffix = get_source_name(path), get_format_suffix(path)
    if replacement_suffix := _REPLACEMENT_BY_UNSUPPORTED_SUFFIX.get(suffix):
        raise InputError(
            f"{source_name}: the {suffix} format is not supported. Convert the file to "
            f"{replacement_suffix}."
        )
    if suffix == ".ann":
        return read_file_documents(path.with_suffix(".txt"), columns)
    if suffix in (".csv", ".tsv"):
        return parse_delimited_lines(read_lines(path), source_name, columns)
    if suffix in _LIBRARY_READER_BY_SUFFIX:
        return _read_with_library(path, source_name, suffix, columns)
    return _read_text_documents(path, source_name, columns)


def is_muc_template_file(path: Path) -> bool:
    """Return whether `path` is a readable file with a MUC template near its start."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as stream:
            return muc.has_templates(decode_text(stream.read(_TEMPLATE_PROBE_BYTES)))
    except OSError:
        return False  # the error is reported when the file is read


def _read_with_library(
    path: Path, source_name: str, suffix: str, columns: Columns
) -> DocumentStream:
    """Run a reader that uses a third-party library, and convert its failures to InputError."""
    try:
        yield from _LIBRARY_READER_BY_SUFFIX[suffix](path, source_name, columns)
    except InputError:
        raise
    except Exception as error:  # each library raises different types for a corrupt file
        raise InputError(
            f"{source_name}: cannot be read as {suffix} ({error}). Save the file again from the "
            "application that created it."
        ) from None


def _read_text_documents(path: Path, source_name: str, columns: Columns) -> DocumentStream:
    """Read JSON Lines, MUC messages or one plain document. MUC template files have no documents."""
    lines = read_lines(path)
    leading_text = ""  # up to the end of the first line that is not blank
    while not leading_text.strip() and (line := next(lines, None)) is not None:
        leading_text += line
    reject_binary_content(leading_text, source_name)
    if not leading_text.strip():
        return

    if get_format_suffix(path) in _JSON_SUFFIXES or _JSON_OBJECT_START.match(leading_text):
        if leading_text.strip() == "{" or leading_text.lstrip().startswith("["):
            raise InputError(
                f"{source_name}: this is a single JSON value, not JSON Lines. Write one object "
                "per line, without an enclosing array."
            )
        all_lines = chain(io.StringIO(leading_text, newline=""), lines)
        for location, line in enumerate_line_locations(all_lines, source_name):
            yield parse_document_line(line, location, columns)
        return

    text = join_lines(chain([leading_text], lines), source_name)
    if muc.has_messages(text):
        yield from _build_muc_documents(text, path.parent, source_name)
    elif not muc.has_templates(text):
        events = _read_brat_events(path, text)
        yield Document(source_name, text, events=events, source_location=source_name)


def _read_brat_events(text_path: Path, text: str) -> tuple[Event, ...] | None:
    """Return the events in the .ann file beside a .txt file, or None if there is no such file."""
    standoff_path = text_path.with_suffix(".ann")
    if text_path.suffix.lower() != ".txt" or not standoff_path.is_file():
        return None
    return brat.parse_events(read_text(standoff_path), text, get_source_name(standoff_path))


def _build_muc_documents(text: str, directory: Path, source_name: str) -> DocumentStream:
    """Yield each message in `text`, annotated from the template files in `directory`."""
    template_paths = sorted(filter(Path.is_file, directory.glob(f"{muc.TEMPLATE_FILE_PREFIX}*")))
    templates_by_message = _load_muc_templates(
        tuple((path, path.stat().st_mtime_ns) for path in template_paths)
    )
    for message_number, (message_id, body) in enumerate(muc.split_messages(text), 1):
        templates = templates_by_message.get(message_id)
        events = None if templates is None else tuple(map(muc.build_event, templates))
        location = f"{source_name}, message {message_number}"
        yield Document(message_id, body, events=events, source_location=location)


@lru_cache(maxsize=1)
def _load_muc_templates(
    paths_and_mtimes: tuple[tuple[Path, int], ...],
) -> dict[str, list[muc.Template]]:
    """Parse a directory's template files once. The modification times invalidate the cache."""
    return muc.parse_templates(
        "\n".join(decode_text(path.read_bytes()) for path, _ in paths_and_mtimes)
    )
