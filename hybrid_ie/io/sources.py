"""The public readers, which take files, directories and standard input."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hybrid_ie.errors import InputError
from hybrid_ie.io import muc
from hybrid_ie.io.columns import Columns
from hybrid_ie.io.compression import get_format_suffix
from hybrid_ie.io.directories import is_sidecar, read_directory_documents
from hybrid_ie.io.files import DocumentStream, is_muc_template_file, read_file_documents
from hybrid_ie.io.jsonl_parsing import decode_record, parse_result
from hybrid_ie.io.text import (
    enumerate_line_locations,
    get_source_name,
    is_stdin,
    read_lines,
    read_text,
    reject_binary_content,
)
from hybrid_ie.records import Document, InvalidDocument, Result

type Source = str | os.PathLike[str]
"""The path of a file or a directory, or "-" for standard input."""

_DEFAULT_COLUMNS = Columns()
_WRITE_ONLY_RESULT_SUFFIXES = (".csv", ".tsv", ".xlsx", ".html")
_LINE_COUNT_SAMPLE_BYTES = 20_000_000


def stream_documents(*sources: Source, columns: Columns = _DEFAULT_COLUMNS) -> DocumentStream:
    """Return a lazy stream of the documents in `sources`, in order.

    A document that is malformed, or repeats an earlier id, is replaced by an InvalidDocument.

    Args:
        sources: Paths of files or directories, or "-" for standard input.
        columns: The columns to read from tables and JSON Lines.

    Raises:
        InputError: A source does not exist. One that is empty or unreadable as a whole raises
            when the stream reaches it.
    """
    paths = [Path(source) for source in sources]
    for path in paths:
        if not is_stdin(path) and not path.exists():
            raise InputError(f"{path}: no such file or directory. Check the path.")
    if len(paths) > 1:
        paths = [path for path in paths if not is_sidecar(path, paths)]
    documents = chain.from_iterable(_read_source_documents(path, columns) for path in paths)
    return _invalidate_duplicate_ids(documents)


def read_documents(
    *sources: Source, relevant: bool | None = None, columns: Columns = _DEFAULT_COLUMNS
) -> Iterator[Document]:
    """Return a lazy stream of the documents in `sources`, which raises at an invalid one.

    Args:
        sources: Paths of files or directories, or "-" for standard input.
        relevant: The relevance label to assign to every document, or None to keep their labels.
        columns: The columns to read from tables and JSON Lines.

    Raises:
        InputError: A source or a document is invalid, or a document's own label or annotations
            contradict `relevant`.
    """

    def validate_and_label(document: Document | InvalidDocument) -> Document:
        if isinstance(document, InvalidDocument):
            raise InputError(document.error)
        if relevant is None:
            return document
        if document.label == (not relevant):
            assigned_label = "relevant" if relevant else "irrelevant"
            raise InputError(
                f"{document.display_location}: this document was passed as {assigned_label}, but "
                "its label or annotations say the opposite. Move it to the other input, or pass "
                "the file as a corpus, without --relevant or --irrelevant."
            )
        return replace(document, relevant=relevant)

    return map(validate_and_label, stream_documents(*sources, columns=columns))


def read_results(source: Source) -> list[Result]:
    """Return the results, or the annotations as results, in a file or directory.

    Args:
        source: JSON Lines, in which "text" is optional; a MUC template file; a brat .ann file; or
            a directory of annotated documents.

    Raises:
        InputError: The source is empty or malformed, repeats an id, or has an unannotated document.
    """
    path = Path(source)
    if path.is_dir() or path.suffix.lower() == ".ann":
        return [_convert_annotations_to_result(document) for document in read_documents(path)]
    if (suffix := get_format_suffix(path)) in _WRITE_ONLY_RESULT_SUFFIXES:
        raise InputError(
            f"{path}: annotations and results cannot be read from {suffix}. Use JSON Lines: "
            "extract to a .jsonl file."
        )
    if is_muc_template_file(path):
        return [
            Result(
                message_id,
                relevance=float(bool(templates)),
                events=tuple(map(muc.build_event, templates)),
            )
            for message_id, templates in muc.parse_templates(read_text(path)).items()
        ]
    return _read_jsonl_results(path)


def estimate_document_count(paths: Iterable[Path]) -> int | None:
    """Return an approximate document count for a progress bar, or None if that would be slow.

    A directory counts one document per file. The line count of a JSON Lines file is extrapolated
    from its start. Any other input gives None.
    """
    document_count = 0
    for path in paths:
        if path.is_dir():
            document_count += sum(len(file_names) for _, _, file_names in os.walk(path))
        elif path.is_file() and path.suffix.lower() in (".jsonl", ".ndjson"):
            with path.open("rb") as stream:
                sample = stream.read(_LINE_COUNT_SAMPLE_BYTES)
            document_count += round(sample.count(b"\n") * path.stat().st_size / max(len(sample), 1))
        else:
            return None
    return document_count


def _read_source_documents(path: Path, columns: Columns) -> DocumentStream:
    """Yield the documents of a file or directory, raising InputError if it has none."""
    if path.is_dir() and not is_stdin(path):
        documents = read_directory_documents(path, columns)
    else:
        documents = read_file_documents(path, columns)
    first_document = next(documents, None)
    if first_document is None:
        raise InputError(f"{get_source_name(path)}: contains no documents. Check the path.")
    yield first_document
    yield from documents


def _invalidate_duplicate_ids(documents: Iterable[Document | InvalidDocument]) -> DocumentStream:
    seen_ids = set()
    for document in documents:
        if document.id in seen_ids and isinstance(document, Document):
            message = _format_duplicate_id_error(document.display_location, document.id)
            yield InvalidDocument(document.id, message)
        else:
            seen_ids.add(document.id)
            yield document


def _read_jsonl_results(path: Path) -> list[Result]:
    source_name = get_source_name(path)
    result_by_id: dict[str, Result] = {}
    for location, line in enumerate_line_locations(read_lines(path), source_name):
        reject_binary_content(line, location)
        result = parse_result(decode_record(line, location), location)
        if result.id in result_by_id:
            raise InputError(_format_duplicate_id_error(location, result.id))
        result_by_id[result.id] = result
    if not result_by_id:
        raise InputError(f"{source_name}: the file is empty. Check the path.")
    return list(result_by_id.values())


def _convert_annotations_to_result(document: Document) -> Result:
    if document.events is None:
        raise InputError(
            f"{document.display_location}: this document has no annotations. Annotate it, or "
            "remove it from the input."
        )
    return Result(
        document.id,
        relevance=float(bool(document.events)),
        events=document.events,
        document=document,
    )


def _format_duplicate_id_error(location: str, document_id: str) -> str:
    return f"{location}: duplicate id {document_id!r}. Assign each document a unique id."
