"""The journal of completed results, from which an interrupted extraction resumes."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

from hybrid_ie.errors import InputError
from hybrid_ie.io.atomic import remove_stale_temporary_files
from hybrid_ie.io.jsonl import serialize_result
from hybrid_ie.io.jsonl_parsing import parse_result
from hybrid_ie.records import Document, InvalidDocument, Result

logger = logging.getLogger(__name__)

type _Documents = Iterable[Document | InvalidDocument]

_DIGEST_BYTES = 8


class ResumeJournal:
    """An append-only log of results, in a hidden file beside the output.

    Its header line is `settings` as JSON. Each later line is an entry: the digest of an input
    document, a space, and the document's result as JSON.

    Args:
        output_path: The file that the run writes.
        settings: Everything besides the documents that determines the results. A run with other
            settings may not resume from the journal.

    Attributes:
        path: The journal file.
    """

    def __init__(self, output_path: Path, settings: Mapping[str, object]) -> None:
        self.path = output_path.with_name(f".{output_path.name}.resume")
        self._output_path = output_path
        self._header = json.dumps(settings).encode() + b"\n"
        self._is_new = False

    def discard(self) -> None:
        """Delete the journal file, if it exists."""
        self.path.unlink(missing_ok=True)

    @contextmanager
    def discard_on_success(self) -> Iterator[None]:
        """Delete the journal when the block succeeds, or when a new journal fails with no entry."""
        try:
            yield
        except BaseException:
            if self._is_new and self.path.stat().st_size <= len(self._header):
                self.discard()
            raise
        self.discard()

    def resume_results(
        self, documents: _Documents, extract: Callable[[_Documents], Iterator[Result]]
    ) -> Iterator[Result]:
        """Yield one result per document: from the journal first, and then from `extract`.

        Args:
            documents: The run's whole input, including the documents that are already complete.
            extract: Yields the results of the remaining documents. Each is added to the journal.

        Raises:
            InputError: The journal was written with other settings or other documents.
        """
        remaining_documents = iter(documents)
        with self.path.open("a+b") as stream:
            stream.seek(0)
            stored_header = stream.readline()
            if stored_header == self._header:
                remove_stale_temporary_files(self._output_path)
                yield from self._replay_entries(stream, remaining_documents)
            elif stored_header.endswith(b"\n"):
                raise self._make_mismatch_error("another model, other patterns or other options")
            else:  # the file is new, or its header is truncated
                self._is_new = True
                stream.truncate(0)
                stream.write(self._header)
            for result in extract(remaining_documents):
                result_json = json.dumps(serialize_result(result)).encode()
                stream.write(b"%b %b\n" % (_compute_digest(result.document or result), result_json))
                yield result

    def _replay_entries(
        self, stream: BinaryIO, documents: Iterator[Document | InvalidDocument]
    ) -> Iterator[Result]:
        """Yield the stored results, consuming one document for each, then drop a partial entry."""
        valid_byte_count, result_count = len(self._header), 0
        for line in stream:
            digest, _, result_json = line.partition(b" ")
            try:
                result = parse_result(json.loads(result_json), location="")
            except ValueError:
                break  # the interruption truncated this entry
            if not line.endswith(b"\n"):
                break
            document = next(documents, None)
            if document is None or _compute_digest(document) != digest:
                raise self._make_mismatch_error("other input")
            valid_byte_count += len(line)
            result_count += 1
            if isinstance(document, Document):
                # The digest excludes the kept columns, so this run may have selected other ones.
                result = replace(result, document=document, kept=document.kept)
            yield result
        stream.truncate(valid_byte_count)
        logger.info("Resuming after %s documents.", f"{result_count:,}")

    def _make_mismatch_error(self, difference: str) -> InputError:
        return InputError(
            f"{self._output_path}: an interrupted run with {difference} was writing this file. "
            "Repeat that command to finish it, or add --restart to discard its progress."
        )


def _compute_digest(source: Document | InvalidDocument | Result) -> bytes:
    """Return the hex digest of an input document.

    The result of an InvalidDocument has no document, but has the same id, error and digest.
    """
    content = [source.text, source.date] if isinstance(source, Document) else [source.error]
    encoded_content = json.dumps([source.id, *content]).encode()
    return blake2b(encoded_content, digest_size=_DIGEST_BYTES).hexdigest().encode()
