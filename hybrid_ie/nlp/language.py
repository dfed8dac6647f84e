"""Detect text that is not in English, from its script and its function words."""

import re

from hybrid_ie.nlp.english.language_markers import (
    ENGLISH_MARKERS,
    MARKERS_IN_NAMES,
    NON_ENGLISH_MARKERS,
)

_SAMPLE_LENGTH = 1500
"""In characters."""
_CONCLUSIVE_ENGLISH_MARKER_COUNT = 6
"""The number of distinct English markers with which a sample is English, whatever else it has."""
_MIN_NON_ENGLISH_MARKER_COUNT = 3
_ENGLISH_MARKER_WEIGHT = 2
"""The number of further non-English markers that are needed for each English marker."""
_MIN_LATIN_LETTER_FRACTION = 0.5
_FIRST_NON_LATIN_CHARACTER = "\u0250"
"""The first code point after the Unicode block Latin Extended-B."""

_WORD_REGEX = re.compile(r"[^\W\d_]+")
# Up to three particles between a word and a capitalized word, as in "Juan de la Cruz".
_NAME_PARTICLES_REGEX = re.compile(
    rf"(?<=[a-z] )(?:(?:{'|'.join(MARKERS_IN_NAMES)}) ){{1,3}}(?=[A-Z])"
)


def is_non_english(text: str) -> bool:
    """Return whether there is positive evidence that `text` is in another language.

    Text with no evidence either way, such as a short headline, counts as English.
    """
    # The start may be a foreign quotation or a list of names, so the middle must agree.
    middle_start = max(len(text) - _SAMPLE_LENGTH, 0) // 2
    samples = (text[start : start + _SAMPLE_LENGTH] for start in (0, middle_start))
    return all(map(_is_non_english_sample, samples))


def _is_non_english_sample(sample: str) -> bool:
    words = _WORD_REGEX.findall(sample.lower())
    english_count = len(ENGLISH_MARKERS.intersection(words))
    if english_count >= _CONCLUSIVE_ENGLISH_MARKER_COUNT:
        return False
    letters = "".join(words)
    latin_count = sum(letter < _FIRST_NON_LATIN_CHARACTER for letter in letters)
    if latin_count < _MIN_LATIN_LETTER_FRACTION * len(letters):
        return True
    # Markers count only in lowercase and outside names, unless the text has no lowercase at all.
    if not sample.isupper():
        words = _WORD_REGEX.findall(_NAME_PARTICLES_REGEX.sub("", sample))
    non_english_count = len(NON_ENGLISH_MARKERS.intersection(words))
    min_count = _MIN_NON_ENGLISH_MARKER_COUNT + _ENGLISH_MARKER_WEIGHT * english_count
    return non_english_count >= min_count
