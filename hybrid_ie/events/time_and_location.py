"""Finding, by rule, the date and the place of an event in the sentences that report it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import replace
from datetime import date

from hybrid_ie.events.normalizers import NORMALIZERS
from hybrid_ie.nlp.dates import find_dates
from hybrid_ie.nlp.english.time_and_location import (
    CONTAINMENT_PREPOSITION,
    LOCATIVE_PREPOSITIONS,
    TIME_BOUND_PREPOSITIONS,
)
from hybrid_ie.nlp.grammar import get_ancestors, is_reporting_verb
from hybrid_ie.nlp.phrases import Phrase, find_head, find_noun_phrases, get_entity_bounds
from hybrid_ie.nlp.semantic_classes import UNKNOWN_CLASS, SemanticClasses
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.seeds import Seed
from hybrid_ie.predictions import NO_ROLE, ArgumentPrediction
from hybrid_ie.records import Evidence, Value
from hybrid_ie.schema.scenario import DATE, PLACE, Scenario

DIRECT_ATTACHMENT_CONFIDENCE = 0.9
"""The confidence of a date or place that modifies a trigger or a filler."""
INDIRECT_ATTACHMENT_CONFIDENCE = 0.7
"""The confidence of a date or place that is attached elsewhere in the event's sentence."""

_PLACE_CLASS = "place"
_POSSIBLE_PLACE_CLASSES = (_PLACE_CLASS, UNKNOWN_CLASS, "person", "organization")
"""The semantic classes that a place's name may get: an unfamiliar town often gets "person"."""
_PLACE_ENTITY_LABELS = ("GPE", "LOC")
_NAMING_PATHS = ("/of", "/compound", "/nmod")
"""The dependency paths from a name to its noun, as in "the town of Tarma", "Escalon district"."""

type TimeAndLocation = dict[str, list[ArgumentPrediction]]
"""One sentence's candidates under the keys DATE and PLACE, most confident first, with no role."""


def find_time_and_location(
    sentence: Sentence,
    anchor_indices: Collection[int],
    reference_date: date | None,
    semantic_classes: SemanticClasses,
) -> TimeAndLocation:
    """Return the dates and places in `sentence` that may belong to an event.

    Args:
        sentence: A sentence that reports the event.
        anchor_indices: The token indices of the event's triggers and of its fillers' heads.
        reference_date: The date against which relative dates are resolved, if known.
        semantic_classes: The classifier of nouns and names.
    """
    places = (
        (phrase, NORMALIZERS[PLACE].normalize_value(phrase, reference_date))
        for phrase in _find_place_phrases(sentence, semantic_classes)
    )
    return {
        DATE: _rank_candidates(DATE, _find_date_phrases(sentence, reference_date), anchor_indices),
        PLACE: _rank_candidates(PLACE, places, anchor_indices),
    }


class TimeAndLocationSelector:
    """Chooses the filler of each date or place role among an event's candidates.

    Args:
        scenario: Declares the roles and their kinds.
        seeds: The fillers of the scenario's examples. Their prepositions distinguish two roles of
            one kind, such as an origin and a destination.
    """

    def __init__(self, scenario: Scenario, seeds: Sequence[Seed]) -> None:
        self._kind_by_role = {
            name: role.kind for name, role in scenario.roles.items() if role.kind in (DATE, PLACE)
        }
        self._role_count_by_kind = Counter(self._kind_by_role.values())
        self._prepositions_by_role: dict[str, set[str]] = defaultdict(set)
        for seed in seeds:
            self._prepositions_by_role[seed.role].add(_get_preceding_word(seed.phrase))

    def select_arguments(
        self, sentence_candidates: Collection[TimeAndLocation], excluded_roles: Container[str]
    ) -> Iterator[ArgumentPrediction]:
        """Yield the most confident candidate for each role, and the earliest of equal ones.

        Args:
            sentence_candidates: The candidates of each of the event's sentences, in text order.
            excluded_roles: The roles that are filled by other means.
        """
        for role, kind in self._kind_by_role.items():
            if role in excluded_roles:
                continue
            eligible_candidates = [
                candidate
                for candidates_by_kind in sentence_candidates
                for candidate in candidates_by_kind[kind]
                if self._can_fill_role(candidate.phrase, role)
            ]
            if eligible_candidates:
                best_candidate = max(eligible_candidates, key=_get_confidence)
                yield replace(best_candidate, role=role)

    def _can_fill_role(self, phrase: Phrase, role: str) -> bool:
        if self._role_count_by_kind[self._kind_by_role[role]] == 1:
            return True
        return _get_preceding_word(phrase) in self._prepositions_by_role[role]


def _find_date_phrases(
    sentence: Sentence, reference_date: date | None
) -> Iterator[tuple[Phrase, Value | None]]:
    """Yield each date expression with its value, except those that bound a period."""
    for start, end, value in find_dates(" ".join(sentence.text.split()), reference_date):
        token_indices = sentence.find_normalized_tokens(start, end)
        head = find_head(sentence, token_indices)
        phrase = Phrase(sentence, head, token_indices[0], token_indices[-1], "time")
        if _get_preceding_word(phrase) not in TIME_BOUND_PREPOSITIONS:
            yield phrase, value


def _find_place_phrases(sentence: Sentence, semantic_classes: SemanticClasses) -> Iterator[Phrase]:
    """Yield each name that is used as a location, with the span of its named entity if any."""
    for phrase in find_noun_phrases(sentence, semantic_classes):
        if not _is_location(phrase, semantic_classes):
            continue
        if sentence.get_entity_label(phrase.head) in _PLACE_ENTITY_LABELS:
            first, last = get_entity_bounds(sentence, phrase.head)
            yield replace(phrase, first=first, last=last)
        else:
            yield phrase


def _is_location(phrase: Phrase, semantic_classes: SemanticClasses) -> bool:
    """Return whether `phrase` is a name after a locative preposition, or names a place noun."""
    if not phrase.is_name or phrase.semantic_class not in _POSSIBLE_PLACE_CLASSES:
        return False
    sentence = phrase.sentence
    if not (ancestors := get_ancestors(sentence, phrase.head, 1)):
        return False
    path, parent = ancestors[0]
    if path in _NAMING_PATHS:
        return semantic_classes.classify_noun(sentence.lower[parent]) == _PLACE_CLASS
    preposition = path.removeprefix("/")
    if phrase.semantic_class == _PLACE_CLASS:
        return preposition in LOCATIVE_PREPOSITIONS
    # A bare name after "in" is seldom a person or an organization, whatever its class.
    is_bare_name = sentence.find_child(phrase.head, "det", "case") is None
    return is_bare_name and preposition == CONTAINMENT_PREPOSITION


def _rank_candidates(
    kind: str, values: Iterator[tuple[Phrase, Value | None]], anchor_indices: Collection[int]
) -> list[ArgumentPrediction]:
    """Return an argument for each (phrase, value) of the event, most confident first."""
    candidates = [
        ArgumentPrediction(phrase, NO_ROLE, confidence, Evidence(kind), value=value, kind=kind)
        for phrase, value in values
        if (confidence := _score_attachment(phrase, kind, anchor_indices)) is not None
    ]
    return sorted(candidates, key=_get_confidence, reverse=True)


def _score_attachment(phrase: Phrase, kind: str, anchor_indices: Collection[int]) -> float | None:
    """Return the confidence that `phrase` belongs to the event, or None if it does not."""
    sentence = phrase.sentence
    ancestors = [ancestor for _, ancestor in get_ancestors(sentence, phrase.head)]
    if ancestors and is_reporting_verb(sentence, ancestors[0]):
        return None  # "Officials said today" dates the report, not the event.
    verb = _find_governing_verb(sentence, ancestors, anchor_indices)
    clause_ancestors = ancestors if verb is None else ancestors[: ancestors.index(verb) + 1]
    if any(ancestor in anchor_indices for ancestor in clause_ancestors):
        return DIRECT_ATTACHMENT_CONFIDENCE
    if verb is not None and is_reporting_verb(sentence, verb):
        return None
    # A date may be anywhere in the sentence. A place must modify a verb that governs an anchor.
    if kind == DATE:
        return INDIRECT_ATTACHMENT_CONFIDENCE
    anchor_ancestors = {
        ancestor for anchor in anchor_indices for _, ancestor in get_ancestors(sentence, anchor)
    }
    if verb in anchor_ancestors and ancestors[0] == verb:
        return INDIRECT_ATTACHMENT_CONFIDENCE
    return None


def _find_governing_verb(
    sentence: Sentence, ancestors: Sequence[int], anchor_indices: Container[int]
) -> int | None:
    """Return the first verb among `ancestors`, except in a relative clause on an anchor.

    In "the strike, which took place in Lima", the place belongs to "strike" and not to "took".
    """
    for ancestor in ancestors:
        describes_anchor = (
            sentence.deps[ancestor] == "relcl" and sentence.heads[ancestor] in anchor_indices
        )
        if sentence.tags[ancestor].startswith("VB") and not describes_anchor:
            return ancestor
    return None


def _get_preceding_word(phrase: Phrase) -> str:
    """Return the lowercase word before `phrase`, which is its preposition if it has one."""
    return phrase.sentence.lower[phrase.first - 1] if phrase.first else ""


def _get_confidence(argument: ArgumentPrediction) -> float:
    return argument.confidence
