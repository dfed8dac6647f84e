"""Conversion between the pattern notation that users read and write, and pattern ids."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Self

from hybrid_ie.errors import InputError, format_suggestion
from hybrid_ie.nlp.english.function_words import ARTICLES, PARTICLES
from hybrid_ie.nlp.english.pattern_words import COPULA_SPELLINGS, RESERVED_WORDS
from hybrid_ie.nlp.morphology import inflect_stem, is_past_form, stem_noun, stem_verb

SHAPES = {
    "<subject> was a NOUN": "<subject> was a victim",
    "<subject> was PARTICIPLE": "<subject> was kidnapped",
    "<subject> was ADJECTIVE": "<subject> was dead",
    "<subject> was PARTICIPLE to BASE": "<subject> was hired to kill",
    "<subject> PAST": "<subject> attacked",
    "<subject> PAST to BASE": "<subject> tried to kill",
    "<subject> PAST NOUN": "<subject> threw grenade",
    "NOUN was <object>": "victim was <object>",
    "to BASE <object>": "to kill <object>",
    "PAST <object>": "blew up <object>",
    "PAST to BASE <object>": "tried to kill <object>",
    "was PARTICIPLE to BASE <object>": "was hired to kill <object>",
    "was PARTICIPLE PREPOSITION <noun>": "was killed by <noun>",
    "to BASE PREPOSITION <noun>": "to fire at <noun>",
    "NOUN PREPOSITION <noun>": "murder of <noun>",
    "PAST PREPOSITION <noun>": "fired at <noun>",
    "<possessive>'s NOUN": "<possessive>'s murder",
    "<modifier> NOUN": "<modifier> attack",
}
"""An example of each pattern shape, in the order in which the parser tries them.

Uppercase words are placeholders. The first 17 shapes are AutoSlog's, and the last is an addition.
"""

SLOTS = ("<subject>", "<object>", "<noun>", "<possessive>", "<modifier>")


def _build_alternation(words: Iterable[str]) -> str:
    """Return a non-capturing regular expression that matches any of `words`."""
    return f"(?:{'|'.join(sorted(words))})"


_LETTERS = r"[^\W\d_]+"
_CONTENT_WORD = rf"(?!{_build_alternation(RESERVED_WORDS)}\b){_LETTERS}"
_VERB_WITH_PARTICLE = rf"{_CONTENT_WORD}(?: {_build_alternation(PARTICLES)}(?= |$))?"
# Each placeholder has exactly one capturing group.
_REGEX_BY_SHAPE_PART = {
    "was": _build_alternation(COPULA_SPELLINGS),
    "a": _build_alternation(ARTICLES),
    "NOUN": f"((?:{_build_alternation(ARTICLES)} )?{_CONTENT_WORD})",
    "ADJECTIVE": f"({_CONTENT_WORD})",
    "PREPOSITION": f"({_LETTERS})",
    **dict.fromkeys(["PAST", "PARTICIPLE", "BASE"], f"({_VERB_WITH_PARTICLE})"),
}
_REGEX_BY_SHAPE = {
    shape: re.compile(
        " ".join(_REGEX_BY_SHAPE_PART.get(part, re.escape(part)) for part in shape.split())
    )
    for shape in SHAPES
}
_TAGGED_WORD_REGEX = re.compile(r"(?P<stem>\w+)/(?P<form>\w+)")
_ARTICLE_BEFORE_VOWEL_REGEX = re.compile(r"was a (?=[aeio])(?!one|eu)")


@dataclass(frozen=True, slots=True)
class Pattern:
    """An extraction pattern. Patterns that differ only in inflection or letter case are equal.

    Attributes:
        id: The canonical form that the generator emits, such as `<subject> was kidnap/participle`.
        text: The form shown to users, such as `<subject> was kidnapped`.
    """

    id: str
    text: str = field(compare=False)

    def __str__(self) -> str:
        return self.text

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the pattern that `text` denotes.

        Raises:
            InputError: If `text` has none of the SHAPES.
        """
        text = " ".join(text.split())
        normalized_text = text.lower().replace("’", "'").replace(" 's", "'s")
        normalized_text = normalized_text.replace("<possessive> ", "<possessive>'s ")
        for shape, regex in _REGEX_BY_SHAPE.items():
            match = regex.fullmatch(normalized_text)
            if match and (pattern_id := _build_pattern_id(shape, match.groups())):
                return cls(pattern_id, text)
        raise InputError(f"{text!r} is not a pattern. {_format_syntax_hint(normalized_text)}")

    @classmethod
    def from_id(cls, pattern_id: str, get_rank: Callable[[str], int]) -> Self:
        """Return the pattern with this id, inflecting its stems to produce its text.

        Args:
            pattern_id: An id from `generate_patterns`.
            get_rank: Returns a word's frequency rank, which selects among a stem's spellings.
        """

        def inflect_word(tagged_word: re.Match[str]) -> str:
            word = inflect_stem(tagged_word["stem"], tagged_word["form"], get_rank)
            # Without an article, the noun in "shot at <noun>" would be parsed back as a verb.
            is_ambiguous = (
                tagged_word["form"] == "noun"
                and pattern_id.endswith("<noun>")
                and is_past_form(word)
            )
            return f"the {word}" if is_ambiguous else word

        text = _TAGGED_WORD_REGEX.sub(inflect_word, pattern_id)
        return cls(pattern_id, _ARTICLE_BEFORE_VOWEL_REGEX.sub("was an ", text))


def get_stems(pattern_id: str) -> list[str]:
    """Return the stems of the pattern's verbs and nouns or, if it has none, its adjective."""
    stems = [word["stem"] for word in _TAGGED_WORD_REGEX.finditer(pattern_id)]
    return stems or [pattern_id.rpartition(" ")[2]]


def _build_pattern_id(shape: str, placeholder_texts: Iterable[str]) -> str | None:
    """Return the id of `shape` with its placeholders filled in order.

    The result is None if a word's inflection shows that the text has a different shape.
    """
    remaining_texts = iter(placeholder_texts)
    id_parts = []
    for part in shape.split():
        if not part.isupper():
            id_parts.append(part)
            continue
        words = next(remaining_texts).split()
        if part == "NOUN":
            if shape.endswith("<noun>") and is_past_form(words[0]):
                return None
            id_parts.append(f"{stem_noun(words[-1])}/noun")
        elif part in ("ADJECTIVE", "PREPOSITION"):
            id_parts += words
        else:
            verb, *particles = words
            if part == "PARTICIPLE" and not is_past_form(verb):
                return None
            id_parts += [f"{stem_verb(verb)}/{part.lower()}", *particles]
    return " ".join(id_parts)


def _format_syntax_hint(text: str) -> str:
    """Return advice on how to correct `text`, which has none of the SHAPES."""
    slots = re.findall(r"<[^<>]*>", text)
    if len(slots) != 1:
        return f"A pattern has exactly one slot, which is one of {', '.join(SLOTS)}."
    (slot,) = slots
    if slot not in SLOTS:
        return f"The slot {slot} is unknown. {format_suggestion(slot, SLOTS)}"
    examples = (repr(example) for example in SHAPES.values() if slot in example)
    return f"Use one of the shapes for {slot}: {', '.join(examples)}."
