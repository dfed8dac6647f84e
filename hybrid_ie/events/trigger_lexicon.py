"""The words that name a scenario's event types, and those that name other kinds of event."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from hybrid_ie.nlp.english.causes import GENERIC_EVENT_NOUNS
from hybrid_ie.nlp.lexicon import Lexicon, Vectors
from hybrid_ie.nlp.morphology import stem_noun, stem_verb
from hybrid_ie.patterns.seeds import Seed
from hybrid_ie.schema.scenario import Scenario

MIN_ESSENTIAL_SIMILARITY = 0.45
"""The cosine similarity to a trigger from which a word may describe an essential event."""
MIN_COMPETING_CAUSE_SIMILARITY = 0.6
"""The cosine similarity to a listed competing cause from which a word is one too."""


class TriggerLexicon:
    """Looks up what a lowercase word means in a scenario.

    The triggers of an event type are its name, its listed `triggers`, and the words that govern
    the fillers of its examples. They match by stem.

    Args:
        scenario: Declares the event types and the word lists.
        seeds: The fillers of the event types' examples.
        lexicon: The source of word vectors.
    """

    def __init__(self, scenario: Scenario, seeds: Sequence[Seed], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        triggers_by_type = _collect_triggers(scenario, seeds)
        self._stems_by_type = {
            event_type: set(map(stem_verb, triggers))
            for event_type, triggers in triggers_by_type.items()
        }
        self._subevent_roles = {
            (seed.event_type, seed.role)
            for seed in seeds
            if seed.event_type in scenario.subevent_types
        }

        essential_triggers: list[str] = []
        self._essential_types_by_stem: dict[str, list[str]] = defaultdict(list)
        for event_type in scenario.essential_types:
            essential_triggers += triggers_by_type[event_type]
            for stem in self._stems_by_type[event_type]:
                self._essential_types_by_stem[stem].append(event_type)
        role_words = [word.lower() for role in scenario.roles.values() for word in role.words]
        self._essential_stems = set(map(stem_verb, essential_triggers + role_words))
        self._essential_vectors = lexicon.get_vectors(essential_triggers)

        self._competing_causes = [word.lower() for word in scenario.competing_causes]
        self._competing_cause_vectors = lexicon.get_vectors(self._competing_causes)
        self._generic_stems = {
            stem_noun(word.lower()) for word in (*GENERIC_EVENT_NOUNS, *scenario.generic_terms)
        }

    def is_trigger(self, word: str) -> bool:
        """Return whether `word` is a trigger of any essential event or sub-event type."""
        stem = stem_verb(word)
        return any(stem in stems for stems in self._stems_by_type.values())

    def get_essential_types(self, word: str) -> list[str]:
        """Return the essential event types of which `word` is a trigger."""
        return self._essential_types_by_stem.get(stem_verb(word), [])

    def get_implied_subevents(self, word: str, role: str) -> list[str]:
        """Return the sub-event types that have `word` as a trigger and `role` in an example."""
        stem = stem_verb(word)
        return [
            event_type
            for event_type, stems in self._stems_by_type.items()
            if (event_type, role) in self._subevent_roles and stem in stems
        ]

    def is_essential_term(self, word: str) -> bool:
        """Return whether `word` describes an essential event.

        It does if it is one of their triggers or a role word. It also does if it is similar to one
        of their triggers, and no more similar to a competing cause.
        """
        if stem_verb(word) in self._essential_stems:
            return True
        cause_similarity = self._compute_max_similarity(word, self._competing_cause_vectors)
        essential_similarity = self._compute_max_similarity(word, self._essential_vectors)
        return essential_similarity >= max(MIN_ESSENTIAL_SIMILARITY, cause_similarity)

    def is_competing_cause(self, word: str) -> bool:
        """Return whether `word` is in the scenario's `competing_causes`, or is similar to one."""
        if word in self._competing_causes:  # A listed word may have no vector.
            return True
        similarity = self._compute_max_similarity(word, self._competing_cause_vectors)
        return similarity >= MIN_COMPETING_CAUSE_SIMILARITY

    def is_generic_term(self, word: str) -> bool:
        """Return whether `word`, like "incident", may stand for the scenario's own event."""
        return stem_noun(word) in self._generic_stems

    def _compute_max_similarity(self, word: str, vectors: Vectors) -> float:
        """Return the highest cosine of `word` with a row of `vectors`, and at least 0."""
        return float((vectors @ self._lexicon.get_vectors([word])[0]).max(initial=0))


def get_first_words(expressions: Iterable[str]) -> Iterator[str]:
    """Yield the first word of each expression in lowercase, such as "lay" for "Lay off"."""
    for expression in expressions:
        if words := expression.split():
            yield words[0].lower()


def _collect_triggers(scenario: Scenario, seeds: Sequence[Seed]) -> dict[str, list[str]]:
    """Return the lowercase triggers of each event type."""
    triggers_by_type = {
        name: list(get_first_words([name, *event_type.triggers]))
        for name, event_type in scenario.events.items()
    }
    for seed in seeds:
        triggers_by_type[seed.event_type] += [
            seed.phrase.sentence.lower[match.trigger]
            for match in seed.matches
            if seed.is_event_trigger(match)
        ]
    return triggers_by_type
