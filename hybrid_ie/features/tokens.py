"""Bag-of-words features of documents and sentences, which need no parse."""

from collections.abc import Iterable
from itertools import pairwise

from hybrid_ie.nlp.document import WORD_REGEX, ParsedDocument
from hybrid_ie.nlp.morphology import stem_verb


def extract_document_stems(document: ParsedDocument) -> list[str]:
    """Return the distinct word stems of `document`, without splitting it into sentences."""
    distinct_words = dict.fromkeys(WORD_REGEX.findall(document.lowercase_text))
    return extract_stems(distinct_words)


def extract_stems(words: Iterable[str]) -> list[str]:
    """Return the distinct stems of the lowercase `words`, in order of first occurrence."""
    return list(dict.fromkeys(map(stem_verb, words)))


def extract_ngrams(words: list[str]) -> list[str]:
    """Return the distinct unigrams of `words`, followed by their distinct bigrams."""
    bigrams = map(" ".join, pairwise(words))
    return list(dict.fromkeys([*words, *bigrams]))
