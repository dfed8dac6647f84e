"""Reduce lowercase words to stems that all their inflections share, and inflect stems again.

A stem depends only on spelling. A word in a pattern and the same word in a text therefore always
agree, and a sentence can be searched for a pattern's words before it is parsed. A stem need not
be a word.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from hybrid_ie.nlp.english.inflections import (
    IRREGULAR_PAST_FORMS,
    IRREGULAR_VERBS,
    SINGULAR_BY_NOUN_FORM,
    VERB_BASE_BY_FORM,
)

_CACHE_SIZE = 100_000

_MIN_ROOT_LENGTH = 2
"""The number of characters that must remain when a suffix is removed."""

# Group 1 is a root that has a vowel, before "-ing" or "-ed" (but not "-eed").
_ED_OR_ING_REGEX = re.compile(r"(.*[aeiouy].*?)(?:(?<!e)ed|ing)")
# One syllable that ends in one vowel and one consonant. After it, "e" is significant: hop, hope.
_SHORT_SYLLABLE_REGEX = re.compile(r"(?:[^aeiou]|qu)*[aeiouy][^aeiouwxy]")

_SINGULAR_S_ENDINGS = ("ss", "us", "is")
_ES_PLURAL_REMAINDERS = ("se", "xe", "che", "she", "oe")
"""The endings that remain when only the "s" of a plural in "-es" is removed."""
_REGULAR_SUFFIXES = ("", "s", "d", "ed", "ing")
_IRREGULAR_FORM_INDICES = {"base": 0, "past": 1, "participle": -1}


@lru_cache(_CACHE_SIZE)
def stem_verb(word: str) -> str:
    """Return the stem of a verb form: "kidnap" for "kidnapped", "kidnaps" and "kidnapping".

    This follows step 1 of Porter 1980, with a table of irregular forms.
    """
    if word in VERB_BASE_BY_FORM:
        stem = VERB_BASE_BY_FORM[word]
    elif _has_removable_suffix(word, "ied"):
        stem = word.removesuffix("ied") + "y"
    elif match := _ED_OR_ING_REGEX.fullmatch(word):
        root = match[1]
        stem = root + "e" if _SHORT_SYLLABLE_REGEX.fullmatch(root) else root
    else:
        stem = _remove_s_suffix(word)
    if _has_removable_suffix(stem, "e") and not _SHORT_SYLLABLE_REGEX.fullmatch(stem[:-1]):
        stem = stem[:-1]
    has_doubled_final_letter = len(stem) > _MIN_ROOT_LENGTH and stem[-1] == stem[-2]
    return stem[:-1] if has_doubled_final_letter else stem


@lru_cache(_CACHE_SIZE)
def stem_noun(word: str) -> str:
    """Return the stem of a noun: "embassy" for "embassies", and "hous" for "house" or "houses"."""
    if word in SINGULAR_BY_NOUN_FORM:
        return SINGULAR_BY_NOUN_FORM[word]
    stem = _remove_s_suffix(word)
    if stem.endswith("men"):
        return stem.removesuffix("men") + "man"
    if stem.endswith(_ES_PLURAL_REMAINDERS):
        return stem.removesuffix("e")
    return SINGULAR_BY_NOUN_FORM.get(stem, stem)


def _has_removable_suffix(word: str, suffix: str) -> bool:
    return word.endswith(suffix) and len(word) - len(suffix) >= _MIN_ROOT_LENGTH


def _remove_s_suffix(word: str) -> str:
    """Return `word` without the "-s" or "-ies" of a plural noun or a third-person verb."""
    if _has_removable_suffix(word, "ies"):
        return word.removesuffix("ies") + "y"
    if _has_removable_suffix(word, "s") and not word.endswith(_SINGULAR_S_ENDINGS):
        return word.removesuffix("s")
    return word


def is_past_form(word: str) -> bool:
    """Return whether `word` is spelled like a past tense or a past participle."""
    if word.endswith("eed"):
        return word in VERB_BASE_BY_FORM  # "agreed" is listed there, and "proceed" is not.
    if word in IRREGULAR_PAST_FORMS:
        return True
    return word.endswith("ed") and bool(_ED_OR_ING_REGEX.fullmatch(word))


_IRREGULAR_FORMS_BY_STEM = {stem_verb(forms[0]): forms for forms in IRREGULAR_VERBS}


@lru_cache(_CACHE_SIZE)
def can_inflect(stem: str) -> bool:
    """Return whether `stem` has a base form and a participle that both stem back to it.

    For example, the verb stem of "employee" has no participle.
    """
    base = inflect_stem(stem, "base", len)
    participle = inflect_stem(stem, "participle", len)
    return is_past_form(participle) and stem_verb(participle) == stem_verb(base) == stem


def inflect_stem(stem: str, form: str, get_rank: Callable[[str], int]) -> str:
    """Return a word in the grammatical `form` that has `stem`, or `stem` itself if there is none.

    Args:
        stem: A result of `stem_noun` if `form` is "noun", and otherwise of `stem_verb`.
        form: "noun" (singular), "base", "past" or "participle".
        get_rank: The order of preference. Of the possible spellings, the lowest rank is chosen.
    """
    if form == "noun":
        nouns = (word for word in (stem, stem + "e") if stem_noun(word) == stem)
        return min(nouns, key=get_rank, default=stem)
    if irregular_forms := _IRREGULAR_FORMS_BY_STEM.get(stem):
        return irregular_forms[_IRREGULAR_FORM_INDICES[form]]
    doubled_stem = stem + stem[-1]
    if form == "base":
        spellings = [stem, stem + "e", doubled_stem]
    else:
        spellings = [stem + "ed", doubled_stem + "ed", stem + "d", stem[:-1] + "ied", stem + "ked"]
        spellings = [word for word in spellings if is_past_form(word)]
    verbs = (word for word in spellings if stem_verb(word) == stem)
    return min(verbs, key=get_rank, default=stem)


def list_inflections(stem: str, form: str) -> list[str]:
    """Return the sorted spellings that have `stem`, some of which are not real words.

    They are noun forms if `form` is "noun", and otherwise verb forms.
    """
    if form == "noun":
        stem_word, irregular_forms = stem_noun, SINGULAR_BY_NOUN_FORM
    else:
        stem_word, irregular_forms = stem_verb, VERB_BASE_BY_FORM
    # Undo each change that stemming makes: a final "e", a doubled letter, "-ie" and "-men".
    roots = (stem, stem + "e", stem + stem[-1], stem[:-1] + "ie", stem[:-2] + "en")
    spellings = {root + suffix for root in roots for suffix in _REGULAR_SUFFIXES}
    return sorted(word for word in {*spellings, *irregular_forms} if stem_word(word) == stem)
