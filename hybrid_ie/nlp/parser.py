"""Run spaCy's tagger, parser and entity recognizer. No other module parses with spaCy."""

import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path

lazy import spacy
lazy from spacy.language import Language
lazy from spacy.tokens import Doc, Token
lazy from thinc.api import NumpyOps

from hybrid_ie.arrays import limit_blas_threads
from hybrid_ie.errors import InputError
from hybrid_ie.nlp.download import SMALL_PIPELINE
from hybrid_ie.nlp.resources import prepare_resource
from hybrid_ie.nlp.sentence import ENTITY_CONTINUATION_PREFIX, Parse
from hybrid_ie.progress import Progress, no_progress

PARSER_VERSION = f"{SMALL_PIPELINE.directory_name}/1"
"""Identifies the pipeline and the text normalization. Increment it if any parse may change."""
SUPPORTED_PARSER_VERSIONS = (f"{SMALL_PIPELINE.directory_name}/1",)
"""Every released PARSER_VERSION. A stored model runs on the one that it was trained with."""

MAX_PERMANENT_VOCABULARY_SIZE = 12_000
"""The size of spaCy's vocabulary above which new words are freed after each call."""

_EXCLUDED_COMPONENTS = ["senter", "attribute_ruler", "lemmatizer"]
_BATCH_SIZE = 128

# The values of spaCy's SENT_START and ENT_IOB token attributes.
_SENTENCE_START = 1
_NOT_SENTENCE_START = -1
_INSIDE_ENTITY = 1


def get_pipeline_directory(progress: Progress = no_progress) -> Path:
    """Return the directory of the spaCy pipeline in the cache, downloading it if it is missing."""
    return prepare_resource(
        SMALL_PIPELINE.directory_name, SMALL_PIPELINE, shutil.copytree, progress
    )


class Parser:
    """A dependency parser for single sentences, which loads its spaCy pipeline on first use.

    It is not thread-safe. `Preprocessor` calls it while holding RESOURCE_LOCK.
    """

    @cached_property
    def _pipeline(self) -> Language:
        return _load_pipeline()

    def parse_texts(self, texts: Sequence[str]) -> list[Parse]:
        """Return one dependency tree for each of `texts`, which `normalize_text` has normalized.

        Raises:
            InputError: If the pipeline cannot be downloaded, or its cached files are corrupt.
        """
        # Keeping frequent words makes tokenization fast. Freeing the rest keeps memory bounded.
        is_vocabulary_full = len(self._pipeline.vocab) > MAX_PERMANENT_VOCABULARY_SIZE
        memory_zone = self._pipeline.memory_zone() if is_vocabulary_full else nullcontext()
        with memory_zone, limit_blas_threads():
            docs = [self._tokenize_sentence(text) for text in texts]
            self._annotate_docs(sorted(docs, key=len))
            return [_convert_to_parse(doc) for doc in docs]

    def _tokenize_sentence(self, text: str) -> Doc:
        """Return the tokens of `text`, marked as one sentence so that they form one tree."""
        doc = self._pipeline.make_doc(text)
        flags = doc.to_array(["SENT_START"]).astype("int64")
        flags[0] = _SENTENCE_START
        flags[1:] = _NOT_SENTENCE_START
        return doc.from_array(["SENT_START"], flags.astype("uint64"))  # type: ignore[arg-type]

    def _annotate_docs(self, docs: list[Doc]) -> None:
        """Run each component of the pipeline, which modifies `docs`."""
        for name, component in self._pipeline.pipeline:
            # Entity recognition takes over half of the time, and finds little without capitals.
            inputs = list(filter(_can_contain_name, docs)) if name == "ner" else docs
            for _ in component.pipe(inputs, batch_size=_BATCH_SIZE):  # type: ignore[attr-defined]
                pass


def _load_pipeline() -> Language:
    directory = get_pipeline_directory()
    try:
        pipeline = spacy.load(directory, exclude=_EXCLUDED_COMPONENTS)
    except OSError, ValueError:
        raise InputError(
            f"{directory}: the cached spaCy pipeline is corrupt. "
            "Delete this directory to download it again."
        ) from None
    # NumPy's matrix multiplication is faster than BLIS, which is spaCy's default.
    numpy_ops = NumpyOps(use_blis=False)
    for _, component in pipeline.pipeline:
        for layer in component.model.walk():  # type: ignore[attr-defined]
            layer.ops = numpy_ops
    return pipeline


def _can_contain_name(doc: Doc) -> bool:
    """Return whether the first token is a proper noun or `doc.text[1:]` is not lowercase."""
    return not doc.text[1:].islower() or doc[0].tag_.startswith("NNP")


def _convert_to_parse(doc: Doc) -> Parse:
    tokens = list(doc)
    return Parse(
        words=" ".join([token.text for token in tokens]),
        tags=" ".join([token.tag_ for token in tokens]),
        deps=" ".join([token.dep_ for token in tokens]),
        entities=" ".join([_format_entity_label(token) for token in tokens]),
        heads=[token.head.i for token in tokens],
        starts=[token.idx for token in tokens],
    )


def _format_entity_label(token: Token) -> str:
    if token.ent_iob == _INSIDE_ENTITY:
        return ENTITY_CONTINUATION_PREFIX + token.ent_type_
    return token.ent_type_
