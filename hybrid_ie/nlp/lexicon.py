"""A general English lexicon: each word's most frequent spelling, frequency rank and vector.

It is built from the vectors of `en_core_web_lg`, whose entries are in order of frequency. Those
of `en_core_web_md` are a tenth of the size, but merge unrelated words ("embassy" and "hostage").
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
lazy from spacy.strings import StringStore

from hybrid_ie.errors import InputError
from hybrid_ie.nlp.download import LARGE_PIPELINE
from hybrid_ie.nlp.resources import prepare_resource
from hybrid_ie.progress import Progress, no_progress

LEXICON_NAME = "lexicon-1"
"""The name of the lexicon's directory in the cache. The number is the version of its contents."""

LEXICON_SIZE = 200_000

RARE_WORD_RANK = 20_000
"""The frequency rank above which a word counts as rare."""

_CENTERING_WORD_COUNT = 20_000
"""The number of most frequent words whose mean vector is subtracted from every vector."""
_MAX_LOWERCASE_RANK_RATIO = 1.6
"""A lowercase spelling is preferred if its rank is less than this multiple of the best rank."""

_SPELLINGS_FILE_NAME = "words.txt"
_VECTORS_FILE_NAME = "vectors.npy"
_WORD_REGEX = re.compile(r"[^\W\d_][\w.&-]*")

Vectors = NDArray[np.float32]


class Lexicon:
    """The LEXICON_SIZE most frequent English words. Every method takes words in lowercase.

    Args:
        directory: The directory that `get_lexicon_directory` returns.
    """

    def __init__(self, directory: Path) -> None:
        spellings_text = (directory / _SPELLINGS_FILE_NAME).read_text(encoding="utf-8")
        self._spellings = spellings_text.split("\n")
        lowercase_words = spellings_text.lower().split("\n")
        self._ranks = dict(zip(lowercase_words, range(LEXICON_SIZE), strict=True))
        # One row for each rank, and a last row of zeros for unknown words.
        self._vectors = np.asarray(np.load(directory / _VECTORS_FILE_NAME, mmap_mode="r"))

    def get_rank(self, word: str) -> int:
        """Return the frequency rank: 0 for the most frequent word, LEXICON_SIZE if unknown."""
        return self._ranks.get(word, LEXICON_SIZE)

    def get_spelling(self, word: str) -> str | None:
        """Return `word` in its most frequent case ("Bogota" for "bogota"), or None if unknown."""
        rank = self._ranks.get(word)
        return None if rank is None else self._spellings[rank]

    def get_vectors(self, words: Iterable[str]) -> Vectors:
        """Return an array of shape (word count, 300): unit vectors, or zeros for unknown words."""
        ranks = [self._ranks.get(word, LEXICON_SIZE) for word in words]
        vectors: Vectors = self._vectors[ranks].astype(np.float32)
        return vectors


def get_lexicon_directory(progress: Progress = no_progress) -> Path:
    """Return the lexicon's directory in the cache, downloading and building it if it is missing."""
    return prepare_resource(LEXICON_NAME, LARGE_PIPELINE, _build_lexicon, progress)


def load_lexicon() -> Lexicon:
    """Return the lexicon from the cache, downloading and building it if it is missing.

    Raises:
        InputError: If the download fails, or the cached files are corrupt.
    """
    directory = get_lexicon_directory()
    try:
        return Lexicon(directory)
    except OSError, ValueError, EOFError:
        raise InputError(
            f"{directory}: the cached lexicon is corrupt. Delete this directory to rebuild it."
        ) from None


class _LexiconEntry(NamedTuple):
    """A word's preferred spelling, that spelling's vector row, and the best rank of any case."""

    spelling: str
    vector_row: int
    rank: int


def _build_lexicon(pipeline_directory: Path, output_directory: Path) -> None:
    """Create `output_directory` with the files that `Lexicon` reads."""
    vocab_directory = pipeline_directory / "vocab"
    entries = _select_entries(vocab_directory)
    source_vectors = np.load(vocab_directory / "vectors", mmap_mode="r")
    vectors = source_vectors[[entry.vector_row for entry in entries]]
    # Without the component that frequent words share, unrelated words have a cosine near 0.
    vectors -= vectors[:_CENTERING_WORD_COUNT].mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    padded_vectors = np.pad(vectors.astype(np.float16), ((0, 1), (0, 0)))

    output_directory.mkdir()
    spellings_text = "\n".join(entry.spelling for entry in entries)
    (output_directory / _SPELLINGS_FILE_NAME).write_text(spellings_text, encoding="utf-8")
    np.save(output_directory / _VECTORS_FILE_NAME, padded_vectors)


def _select_entries(vocab_directory: Path) -> list[_LexiconEntry]:
    """Return the LEXICON_SIZE most frequent words of a spaCy vocabulary, merging their cases."""
    strings = StringStore().from_disk(vocab_directory / "strings.json")
    row_by_string_hash = msgspec.msgpack.decode((vocab_directory / "key2row").read_bytes())
    entries: dict[str, _LexiconEntry] = {}
    for rank, (string_hash, row) in enumerate(row_by_string_hash.items()):
        spelling = strings[string_hash]
        word = spelling.lower()
        if not _WORD_REGEX.fullmatch(spelling) or len(word) != len(spelling):
            continue
        best_rank = entries.setdefault(word, _LexiconEntry(spelling, row, rank)).rank
        # Headings make some common words, such as "Southeast", slightly more frequent capitalized.
        if spelling.islower() and rank < _MAX_LOWERCASE_RANK_RATIO * best_rank:
            entries[spelling] = _LexiconEntry(spelling, row, best_rank)
    return list(entries.values())[:LEXICON_SIZE]
