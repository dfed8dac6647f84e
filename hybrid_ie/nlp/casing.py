"""Normalize punctuation, whitespace and case to the form that the parser was trained on.

Apart from collapsing whitespace, every function here preserves character offsets.
"""

import re

from hybrid_ie.nlp.english.inflections import COMMON_WORD_SUFFIXES, NATIONALITY_SUFFIXES
from hybrid_ie.nlp.lexicon import RARE_WORD_RANK, Lexicon

_MAX_ACRONYM_LENGTH = 4

# Curly quotes become straight, brackets become parentheses, and invisible characters hyphens.
_PUNCTUATION_TABLE = str.maketrans("“”‘’[]{}\u200b\ufeff\u00ad", "\"\"''()()---")
_SURROGATE_REGEX = re.compile(r"[\ud800-\udfff]")
_REPLACEMENT_CHARACTER = "\ufffd"
# A negative contraction, dotted initials such as "u.s.", or a run of word characters.
_WORD_REGEX = re.compile(r"\b\w+n't\b|(?:[^\W\d_]\.){2,}|(?<![\w'])[^\W\d_]\w*|\w+")
_ALPHANUMERIC_REGEX = re.compile(r"[^\W_]")


def normalize_text(text: str) -> str:
    """Return `text` with single spaces, ASCII quotes and parentheses, and no lone surrogates."""
    normalized_text = " ".join(text.split()).translate(_PUNCTUATION_TABLE)
    if normalized_text.isascii():
        return normalized_text
    return _SURROGATE_REGEX.sub(_REPLACEMENT_CHARACTER, normalized_text)


def lowercase_text(text: str) -> str:
    """Return `text` in lowercase, with its length unchanged."""
    # "İ" is the only letter whose lowercase form has two characters.
    return text.replace("İ", "I").lower()


def restore_case(text: str, lexicon: Lexicon) -> str:
    """Return the sentence `text` with each word in its most frequent case (truecasing).

    The case of the input is ignored. The first letter of the sentence is capitalized, and so is a
    rare word that directly follows a name, since it is probably a surname.
    """
    name_continuation_offset: int | None = None

    def restore_word_case(match: re.Match[str]) -> str:
        nonlocal name_continuation_offset
        word, start = match[0], match.start()
        is_negative_auxiliary = word == "cannot" or word.endswith("n't")
        is_clitic = text[start - 1 : start] == "'"
        if is_negative_auxiliary or is_clitic or word[0].isdigit():
            return word
        spelling = lexicon.get_spelling(word) or _capitalize_unknown_word(word)
        if (
            spelling == word
            and start == name_continuation_offset
            and not word.endswith(COMMON_WORD_SUFFIXES)
            and lexicon.get_rank(word) > RARE_WORD_RANK
        ):
            spelling = word.title()
        if spelling.istitle() and not spelling.endswith(NATIONALITY_SUFFIXES):
            name_continuation_offset = match.end() + 1
        return spelling if len(spelling) == len(word) else word

    cased_text = _WORD_REGEX.sub(restore_word_case, lowercase_text(text))
    return _ALPHANUMERIC_REGEX.sub(_capitalize_character, cased_text, count=1)


def _capitalize_unknown_word(word: str) -> str:
    """Return `word` as an acronym or a name, which a word outside the lexicon nearly always is."""
    return word.upper() if len(word) <= _MAX_ACRONYM_LENGTH else word.title()


def _capitalize_character(match: re.Match[str]) -> str:
    """Return the matched character in uppercase, unless that would lengthen it (as for "ß")."""
    uppercase = match[0].upper()
    return uppercase if len(uppercase) == 1 else match[0]
