"""Parse sentences on demand: callers request the sentences that they need, in batches."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import batched

from hybrid_ie.arrays import limit_blas_threads
from hybrid_ie.nlp.cache import ParseCache, get_cache_size_limit
from hybrid_ie.nlp.casing import lowercase_text, normalize_text, restore_case
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.lexicon import Lexicon, get_lexicon_directory, load_lexicon
from hybrid_ie.nlp.locking import RESOURCE_LOCK, locked_cached_property
from hybrid_ie.nlp.parser import PARSER_VERSION, Parser, get_pipeline_directory
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import Parse, Sentence
from hybrid_ie.paths import get_cache_directory
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Document, InvalidDocument

_TARGET_BATCH_CHARACTERS = 200_000
_MAX_BATCH_DOCUMENTS = 500
_MAX_BATCH_SENTENCES = 2000
_CACHE_FILE_NAME = "parses.sqlite"


class Preprocessor:
    """The parser with its parse cache, and the lexicon with its semantic classes.

    Constructing one does no I/O: each resource is opened when it is first used. A pickle holds
    only the settings. Threads may share one, but only one thread parses at a time.

    Args:
        ignore_case: Whether to discard the case of all text and restore it from the lexicon, as is
            always done for a sentence that is all uppercase or all lowercase. A model that was
            trained on uppercase text needs this, so that its input resembles its training data.
        parser_version: One of SUPPORTED_PARSER_VERSIONS. Parses are cached separately for each.
    """

    def __init__(self, *, ignore_case: bool = False, parser_version: str = PARSER_VERSION) -> None:
        self.ignore_case, self.parser_version = ignore_case, parser_version
        self._parser = Parser()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the settings, so that another process opens its own resources."""
        return partial(
            Preprocessor, ignore_case=self.ignore_case, parser_version=self.parser_version
        ), ()

    @locked_cached_property
    def lexicon(self) -> Lexicon:
        """The spellings, frequency ranks and vectors of English words."""
        return load_lexicon()

    @locked_cached_property
    def semantic_classes(self) -> SemanticClasses:
        """The classifiers of common nouns and proper names."""
        with limit_blas_threads():  # Rounding in the fit depends on the number of threads.
            return SemanticClasses(self.lexicon)

    @locked_cached_property
    def _cache(self) -> ParseCache:
        path = get_cache_directory() / _CACHE_FILE_NAME
        return ParseCache(path, self.parser_version, get_cache_size_limit())

    def parse_documents(self, documents: Iterable[Document]) -> Iterator[ParsedDocument]:
        """Yield each of `documents`, in order, with all of its sentences parsed."""
        for batch in batch_documents(documents):
            parsed_documents = [ParsedDocument(document) for document in batch]
            requests = [
                (document, index) for document in parsed_documents for index in range(len(document))
            ]
            self.parse_sentences(requests)
            yield from parsed_documents

    def parse_sentences(
        self, requests: Sequence[tuple[ParsedDocument, int]], progress: Progress = no_progress
    ) -> None:
        """Parse the requested sentences, and add each to the `sentences` of its document.

        Args:
            requests: (document, sentence index) pairs. Those that are already parsed are skipped.
            progress: The reporter of the number of sentences parsed.
        """
        pending = [
            (document, index) for document, index in requests if index not in document.sentences
        ]
        reported_requests = progress(pending, "Parsing sentences", len(pending))
        for batch in batched(reported_requests, _MAX_BATCH_SENTENCES, strict=False):
            texts = [document.get_sentence_text(index) for document, index in batch]
            parses = self._get_parses(texts)
            for (document, index), text, parse in zip(batch, texts, parses, strict=True):
                start, _ = document.sentence_bounds[index]
                document.sentences[index] = Sentence(parse, text, start, index)

    def parse_texts(self, texts: Sequence[str]) -> list[Sentence]:
        """Parse `texts`, each of which is one sentence with no leading or trailing whitespace."""
        parses = self._get_parses(texts)
        return [Sentence(parse, text) for parse, text in zip(parses, texts, strict=True)]

    def _get_parses(self, texts: Sequence[str]) -> list[Parse]:
        """Return the parse of each of `texts`, from the cache or else from the parser."""
        normalized_texts = [self._normalize_sentence(text) for text in texts]
        with RESOURCE_LOCK:
            parses = self._cache.load_parses(normalized_texts)
            new_texts = [text for text in dict.fromkeys(normalized_texts) if text not in parses]
            if new_texts:
                new_parses = dict(zip(new_texts, self._run_parser(new_texts), strict=True))
                self._cache.store_parses(new_parses)
                parses |= new_parses
        return [parses[text] for text in normalized_texts]

    def _run_parser(self, normalized_texts: Sequence[str]) -> list[Parse]:
        """Parse `normalized_texts`, after restoring the case of those that are in lowercase."""
        cased_texts = [
            restore_case(text, self.lexicon) if text.islower() else text
            for text in normalized_texts
        ]
        return self._parser.parse_texts(cased_texts)

    def _normalize_sentence(self, text: str) -> str:
        """Return the cache key of `text`, which is lowercase if its case is to be restored."""
        normalized_text = normalize_text(text)
        if self.ignore_case or normalized_text.isupper():
            return lowercase_text(normalized_text)
        return normalized_text


def download_resources(progress: Progress) -> None:
    """Download the spaCy pipeline and the lexicon if they are missing, reporting to `progress`.

    Without this call they are downloaded on first use, with no progress report.
    """
    with RESOURCE_LOCK:
        get_pipeline_directory(progress)
        get_lexicon_directory(progress)


def batch_documents[DocumentT: (Document, Document | InvalidDocument)](
    documents: Iterable[DocumentT],
) -> Iterator[list[DocumentT]]:
    """Yield `documents` in batches large enough to parse efficiently and small enough to stream."""
    batch: list[DocumentT] = []
    character_count = 0
    for document in documents:
        batch.append(document)
        if isinstance(document, Document):
            character_count += len(document.text)
        if character_count >= _TARGET_BATCH_CHARACTERS or len(batch) >= _MAX_BATCH_DOCUMENTS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch
