"""The `why` command."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hybrid_ie
from hybrid_ie.cli.messages import show_progress
from hybrid_ie.cli.options import (
    ColumnAssignments,
    DeviceName,
    ModelName,
    PatternsName,
    ScenarioName,
    Threshold,
    read_option_documents,
)
from hybrid_ie.errors import InputError
lazy from hybrid_ie.records import Document
lazy from hybrid_ie.reports.events import render_explanation
lazy from hybrid_ie.reports.terminal import make_console


def why(
    file: Annotated[Path, Argument(help="The file with the document; - for standard input.")],
    phrase: Annotated[str, Argument(help="The words to explain, as they appear in the text.")],
    document_id: Annotated[
        str | None, Option("--id", help="The document's id, if the file has several documents.")
    ] = None,
    model: ModelName = None,
    patterns: PatternsName = None,
    scenario: ScenarioName = None,
    threshold: Threshold = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of text.")] = False,
    device: DeviceName = None,
    column_assignments: ColumnAssignments = None,
) -> None:
    """Explain why a phrase was reported, or which layer dropped it."""
    document = _select_document(
        read_option_documents([file], column_assignments), document_id, file
    )
    extractor = hybrid_ie.load(
        model,
        patterns=patterns,
        scenario=scenario,
        threshold=threshold,
        device=device,
        progress=show_progress,
    )
    explanations = hybrid_ie.why(extractor, document, phrase)
    if as_json:
        print(json.dumps([asdict(explanation) for explanation in explanations], indent=1))
    else:
        for explanation in explanations:
            make_console().print(*render_explanation(explanation), sep="\n")


def _select_document(
    documents: Iterator[Document], document_id: str | None, file: Path
) -> Document:
    """Return the document with `document_id` or, if that is None, the only document of `file`."""
    if document_id is not None:
        for document in documents:
            if document.id == document_id:
                return document
        raise InputError(f"{file}: no document has the id {document_id!r}. Check --id.")
    first_document = next(documents, None)
    if first_document is None:
        raise InputError(f"{file} contains no document. Check the path.")
    if next(documents, None) is not None:
        raise InputError(
            f"{file} contains several documents. Select one, as in --id {first_document.id}"
        )
    return first_document
