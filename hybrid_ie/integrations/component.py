"""The spaCy component that `nlp.add_pipe("hybrid_ie")` creates.

spaCy imports this module through an entry point whenever it loads a pipeline, so the rest of the
package is imported lazily.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any, Self

import msgspec
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from hybrid_ie.errors import InputError
lazy from hybrid_ie.integrations.extractor_files import ExtractorFiles
lazy from hybrid_ie.io.jsonl import serialize_result
lazy from hybrid_ie.pipeline import Extractor
lazy from hybrid_ie.records import Result

DEFAULT_BATCH_SIZE = 128


class EventComponent(Pipe):
    """A pipeline component that extracts events.

    It stores the fillers in `doc.spans[name]`, labeled with their roles, and the events in
    `doc._.events`. It parses the text again with the parser that the model was trained with, so
    it works in any pipeline, even a blank one. `to_disk`, `to_bytes` and pickling all include
    the contents of its files.

    Args:
        name: The component's name in the pipeline.
        paths: The path or shipped name of the "model", "patterns" and "scenario", or None.
        threshold: The minimum confidence of a filler, or None for the default.
    """

    def __init__(self, name: str, paths: dict[str, str | None], threshold: float | None) -> None:
        self.name, self._paths, self._threshold = name, paths, threshold
        if not Doc.has_extension("events"):
            Doc.set_extension("events", default=None)

    @cached_property
    def _files(self) -> ExtractorFiles:
        """Read on first use, since a saved pipeline's configured paths may no longer exist."""
        return ExtractorFiles.from_paths(**self._paths)

    @cached_property
    def _extractor(self) -> Extractor:
        return self._files.load_extractor(self._threshold)

    def __call__(self, doc: Doc) -> Doc:
        """Annotate `doc` in place, and return it.

        Raises:
            InputError: The document cannot be processed, for example because it is not English.
        """
        (result,) = self._extractor.extract([doc.text])
        return self._annotate_doc(doc, result)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = DEFAULT_BATCH_SIZE) -> Iterator[Doc]:
        """Annotate the documents of `stream` in batches, and yield them in order.

        A document that cannot be processed is passed alone to the error handler, which by default
        raises the exception. If the handler returns, the document is omitted, as in spaCy's own
        components. A failure of the extractor itself passes the whole batch.
        """
        for batch in batched(stream, batch_size, strict=False):
            try:
                results = list(self._extractor.extract([doc.text for doc in batch]))
            except Exception as error:
                self._handle_error(list(batch), error)
                continue
            for doc, result in zip(batch, results, strict=True):
                try:
                    self._annotate_doc(doc, result)
                except InputError as error:
                    self._handle_error([doc], error)
                else:
                    yield doc

    def _handle_error(self, docs: list[Doc], error: Exception) -> None:
        self.get_error_handler()(self.name, self, docs, error)

    def _annotate_doc(self, doc: Doc, result: Result) -> Doc:
        if result.error:
            raise InputError(result.error)
        labeled_offsets = {
            (mention.start or 0, mention.end or 0, role)
            for event in result.events
            for role, entity in event.fillers()
            for mention in entity
        }
        spans = (
            doc.char_span(start, end, role, alignment_mode="expand")
            for start, end, role in sorted(labeled_offsets)
        )
        doc.spans[self.name] = [span for span in spans if span is not None]
        # Only plain JSON values survive `n_process` and `DocBin`.
        doc._.events = msgspec.json.decode(msgspec.json.encode(serialize_result(result)["events"]))
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the model, patterns and scenario into the directory `path`."""
        self._files.to_directory(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Use the files that `to_disk` wrote to `path` instead of the configured ones."""
        self._replace_files(ExtractorFiles.from_directory(Path(path)))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the model, patterns and scenario in serialized form."""
        return self._files.to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Use the files that `to_bytes` serialized instead of the configured ones."""
        self._replace_files(ExtractorFiles.from_bytes(bytes_data))
        return self

    def _replace_files(self, files: ExtractorFiles) -> None:
        self._files = files
        vars(self).pop("_extractor", None)

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling calls the constructor, which registers `doc._.events` in the new process.
        state = vars(self) | {"_files": self._files}
        state.pop("_extractor", None)
        return type(self), (self.name, self._paths, self._threshold), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


@Language.factory(
    "hybrid_ie",
    default_config={"model": None, "patterns": None, "scenario": None, "threshold": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    patterns: str | None,
    scenario: str | None,
    threshold: float | None,
) -> EventComponent:
    """Return the component for a pipeline's config, whose settings are as in `hybrid_ie.load`."""
    paths = {"model": model, "patterns": patterns, "scenario": scenario}
    component = EventComponent(name, paths, threshold)
    # `nlp.set_error_handler` reaches only the components that have already been added.
    component.set_error_handler(nlp.default_error_handler)
    return component
