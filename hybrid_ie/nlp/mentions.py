"""Normalize the text of mentions for comparison."""

import re
import string

from hybrid_ie.nlp.english.function_words import ARTICLES

_PUNCTUATION_REMOVAL_TABLE = str.maketrans("", "", string.punctuation)
_ARTICLE_REGEX = re.compile(rf"\b(?:{'|'.join(ARTICLES)})\b")


def normalize_mention(text: str) -> str:
    """Return `text` in lowercase, with single spaces and no articles or ASCII punctuation."""
    unpunctuated_text = text.lower().translate(_PUNCTUATION_REMOVAL_TABLE)
    return " ".join(_ARTICLE_REGEX.sub(" ", unpunctuated_text).split())
