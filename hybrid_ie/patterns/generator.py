"""The AutoSlog pattern generator (Riloff 1993; Riloff & Phillips 2004), over dependency trees.

It emits pattern ids: the notation with each word stemmed and tagged with its form, such as
`<subject> was kidnap/participle`. Induction counts the ids, and matching looks them up. Tokens are
identified by their indices in the sentence.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from hybrid_ie.nlp import grammar
from hybrid_ie.nlp.english.function_words import BE_FORMS, PARTICLES
from hybrid_ie.nlp.english.pattern_words import NON_CONTENT_WORDS
from hybrid_ie.nlp.morphology import can_inflect, is_past_form, stem_noun, stem_verb
from hybrid_ie.nlp.sentence import Sentence

WORD_CACHE_SIZE = 100_000

_PREFIX_BY_VERB_FORM = {"base": "to ", "participle": "was ", "past": ""}
_PREDICATIVE_DEPS = ("acomp", "oprd", "ccomp")
_INFINITIVE_DEPS = ("xcomp", "advcl", "ccomp")
_COMMON_NOUN_TAGS = ("NN", "NNS")


class PatternMatch(NamedTuple):
    """One occurrence of a pattern whose slot a noun phrase fills.

    Attributes:
        pattern_id: The id of the pattern.
        trigger: The token index of the pattern's main word.
    """

    pattern_id: str
    trigger: int


def generate_patterns(sentence: Sentence) -> dict[int, list[PatternMatch]]:
    """Return every pattern that occurs in `sentence`, by the head token of the slot's filler."""
    collector = _MatchCollector(sentence)
    for token, tag in enumerate(sentence.tags):
        if tag.startswith("NN"):
            if sentence.children[token]:
                collector.add_noun_patterns(token)
        elif grammar.is_verb(sentence, token):
            if sentence.lower[token] in BE_FORMS:
                collector.add_copula_patterns(token)
            else:
                collector.add_verb_patterns(token)
        elif tag == "JJ" and sentence.deps[token] in _PREDICATIVE_DEPS:
            collector.add_adjective_patterns(token)
    return collector.matches_by_head


@lru_cache(WORD_CACHE_SIZE)
def _is_content_word(word: str) -> bool:
    """Return whether a pattern that contains `word` can be written and parsed back unchanged."""
    return word.isalpha() and NON_CONTENT_WORDS.isdisjoint([word, stem_noun(word), stem_verb(word)])


class _MatchCollector:
    """Accumulates the pattern matches of one sentence, one trigger at a time."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.matches_by_head: dict[int, list[PatternMatch]] = defaultdict(list)

    def add_verb_patterns(self, verb: int) -> None:
        """Add the patterns for the subjects, objects and prepositional objects of a main verb."""
        sentence = self.sentence
        is_passive = grammar.is_passive(sentence, verb)
        is_infinitive = not is_passive and grammar.is_infinitive(sentence, verb)
        verb_form = "base" if is_infinitive else self._get_finite_form(verb)
        if (verb_id := self._format_verb(verb, verb_form)) is None:
            return
        subjects = grammar.find_subjects(sentence, verb)
        objects = [] if is_passive else grammar.find_objects(sentence, verb)
        if not is_infinitive:
            self._add_match(f"<subject> {verb_id}", verb, subjects)
            for direct_object in objects:
                if noun_id := self._format_noun(direct_object):
                    self._add_match(f"<subject> {verb_id} {noun_id}", verb, subjects)
        elif governor_id := self._format_governing_verb(verb):
            self._add_match(f"<subject> {governor_id} {verb_id}", verb, subjects)
            self._add_match(f"{governor_id} {verb_id} <object>", verb, objects)
        self._add_match(f"{verb_id} <object>", verb, objects)
        self._add_preposition_patterns(verb_id, verb)

    def add_copula_patterns(self, copula: int) -> None:
        """Add `<subject> was a NOUN` and `NOUN was <object>` for a form of "be"."""
        subjects = grammar.find_subjects(self.sentence, copula)
        for complement in self.sentence.find_children(copula, "attr"):
            if complement_id := self._format_noun(complement):
                self._add_match(f"<subject> was a {complement_id}", complement, subjects)
            for subject in subjects:
                if subject_id := self._format_noun(subject):
                    self._add_match(f"{subject_id} was <object>", subject, [complement])

    def add_adjective_patterns(self, adjective: int) -> None:
        """Add `<subject> was ADJECTIVE`, unless the word would be parsed back as a participle."""
        word = self.sentence.lower[adjective]
        if _is_content_word(word) and not is_past_form(word):
            subjects = grammar.find_subjects(self.sentence, adjective)
            self._add_match(f"<subject> was {word}", adjective, subjects)

    def add_noun_patterns(self, noun: int) -> None:
        """Add the patterns for the prepositional objects, possessors and modifiers of a noun."""
        if noun_id := self._format_noun(noun):
            self._add_preposition_patterns(noun_id, noun)
            possessors = self.sentence.find_children(noun, "poss")
            self._add_match(f"<possessive>'s {noun_id}", noun, possessors)
            modifiers = self.sentence.find_children(noun, "compound", "nmod")
            self._add_match(f"<modifier> {noun_id}", noun, modifiers)

    def _add_preposition_patterns(self, trigger_id: str, trigger: int) -> None:
        for preposition, noun in grammar.find_prepositional_objects(self.sentence, trigger):
            if preposition.isalpha():
                self._add_match(f"{trigger_id} {preposition} <noun>", trigger, [noun])

    def _add_match(self, pattern_id: str, trigger: int, filler_heads: Iterable[int]) -> None:
        """Record the pattern for each of `filler_heads`, and for its conjuncts and appositives."""
        match = PatternMatch(pattern_id, trigger)
        for filler_head in filler_heads:
            for head in grammar.expand_coordination(self.sentence, filler_head):
                if head != trigger and match not in self.matches_by_head[head]:
                    self.matches_by_head[head].append(match)

    def _get_finite_form(self, verb: int) -> str:
        """Return "participle" for a passive verb, and "past" for an active verb of any tense."""
        return "participle" if grammar.is_passive(self.sentence, verb) else "past"

    def _format_noun(self, token: int) -> str | None:
        """Return a common noun's part of a pattern id, such as "murder/noun", or else None.

        Proper nouns yield no patterns, because those would not generalize to other documents.
        """
        word = self.sentence.lower[token]
        if self.sentence.tags[token] not in _COMMON_NOUN_TAGS or not _is_content_word(word):
            return None
        return f"{stem_noun(word)}/noun"

    def _format_verb(self, verb: int, form: str) -> str | None:
        """Return a verb's part of a pattern id, such as "was blow/participle up", or else None."""
        word = self.sentence.lower[verb]
        if not _is_content_word(word) or not can_inflect(stem := stem_verb(word)):
            return None
        verb_id = f"{_PREFIX_BY_VERB_FORM[form]}{stem}/{form}"
        particle = self.sentence.find_child(verb, "prt")
        if particle is not None and self.sentence.lower[particle] in PARTICLES:
            return f"{verb_id} {self.sentence.lower[particle]}"
        return verb_id

    def _format_governing_verb(self, infinitive: int) -> str | None:
        """Format the verb that governs `infinitive`, as "tried" does in "tried to kill"."""
        sentence = self.sentence
        first_conjunct = grammar.get_first_conjunct(sentence, infinitive)
        governor, dep = sentence.heads[first_conjunct], sentence.deps[first_conjunct]
        if dep not in _INFINITIVE_DEPS or not grammar.is_verb(sentence, governor):
            return None
        # Object control is written as a passive: "The army ordered soldiers to fire" gives
        # `<subject> was ordered to fire`, with "soldiers" in the slot.
        is_object_control = sentence.find_child(first_conjunct, "nsubj") is not None or (
            dep == "xcomp" and sentence.find_child(governor, "dobj") is not None
        )
        form = "participle" if is_object_control else self._get_finite_form(governor)
        return self._format_verb(governor, form)
