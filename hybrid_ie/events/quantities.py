"""Rule-based extraction of the values of number roles, such as a count of jobs cut.

Rules are learned from seeds, which are the annotated phrases of a scenario's example sentences.
A rule holds frames. A frame is a trigger word and a grammatical position, or slot, relative to it:
in "cut 200 jobs", the counted noun "jobs" is the patient (the logical object) of "cut".
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.english.counting import REMAINDER_PRONOUN, SUBSET_PREPOSITIONS
from hybrid_ie.nlp.grammar import get_ancestors
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.nlp.numbers import find_numeral
from hybrid_ie.nlp.phrases import Phrase, build_phrase
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.frames import PATIENT, Frame, get_frame
from hybrid_ie.patterns.generator import PatternMatch, generate_patterns
from hybrid_ie.patterns.notation import Pattern
from hybrid_ie.patterns.seeds import Seed
from hybrid_ie.patterns.slots import find_filled_slots
from hybrid_ie.predictions import ArgumentPrediction
from hybrid_ie.records import Evidence
from hybrid_ie.schema.scenario import NUMBER, Scenario

QUANTITY_CONFIDENCE = 0.8
"""The confidence of every quantity that these rules find."""

_QUANTITY_CLASS = "quantity"
_SUBSET_PATHS = frozenset(f"/{step}" for step in (*SUBSET_PREPOSITIONS, "appos"))
"""The dependency paths from a phrase to a larger count that already includes it."""
_INFINITIVE_MARKER = "/base"
"""The part of a pattern id that marks its verb as an infinitive."""


@dataclass
class _CountingRule:
    """What one number role counts in one event type.

    Attributes:
        frames: The triggers, each with the position of the counted noun relative to it.
        semantic_classes: The classes of the counted nouns.
    """

    frames: set[Frame] = field(default_factory=set)
    semantic_classes: set[str] = field(default_factory=set)


class _RuleMatch(NamedTuple):
    """A counting rule that matches a phrase. Instances sort with the nearest trigger first."""

    trigger_distance: int
    pattern_match: PatternMatch
    role: str
    event_type: str


class _Quantity(NamedTuple):
    phrase: Phrase
    value: float


class QuantityExtractor:
    """Finds numbers in the constructions in which a scenario's examples annotate them.

    Args:
        scenario: Declares the roles' kinds and the event types' triggers.
        seeds: The annotated phrases of the examples. Only those of number roles are used.
        preprocessor: Provides the semantic classes and the lexicon.

    Attributes:
        roles: The number roles that it fills.
    """

    def __init__(
        self, scenario: Scenario, seeds: Sequence[Seed], preprocessor: Preprocessor
    ) -> None:
        self._preprocessor = preprocessor
        self._subevent_types = scenario.subevent_types
        self._rules = _learn_counting_rules(scenario, seeds, preprocessor.semantic_classes)
        self.roles = {role for role, _ in self._rules}
        # A frame's trigger may include a particle or an object after its stem.
        self._trigger_stems = {
            frame.trigger.partition(" ")[0]
            for rule in self._rules.values()
            for frame in rule.frames
        }

    def find_candidate_sentences(self, document: ParsedDocument) -> list[int]:
        """Return the indices of the sentences that contain a trigger. This needs no parse."""
        if not self._trigger_stems:
            return []
        return [
            index
            for index, words in enumerate(document.sentence_words)
            if not self._trigger_stems.isdisjoint(map(stem_verb, words))
        ]

    def find_arguments(
        self, sentence: Sentence, filler_positions: Container[tuple[int, int]]
    ) -> Iterator[ArgumentPrediction]:
        """Yield an argument for each counted phrase in `sentence`.

        Args:
            sentence: A sentence that `find_candidate_sentences` selected.
            filler_positions: The (sentence index, head index) of the fillers of other roles.
                A singular noun counts as 1 only if it is one of them.
        """
        slots = find_filled_slots(sentence, self._preprocessor.semantic_classes)
        for phrase, pattern_matches in slots:
            # The nearest trigger wins: in "six were fired and several hired", six were not hired.
            rule_match = min(self._match_rules(phrase, pattern_matches), default=None)
            if rule_match is None:
                continue
            rule = self._rules[rule_match.role, rule_match.event_type]
            if quantity := _find_quantity(phrase, rule, filler_positions):
                yield self._build_argument(quantity, rule_match)

    def _match_rules(
        self, phrase: Phrase, pattern_matches: Sequence[PatternMatch]
    ) -> Iterator[_RuleMatch]:
        for (role, event_type), rule in self._rules.items():
            is_subevent = event_type in self._subevent_types
            for match in pattern_matches:
                # An infinitive states an aim, so its sub-event has not occurred.
                is_unrealized = is_subevent and _INFINITIVE_MARKER in match.pattern_id
                if not is_unrealized and get_frame(match.pattern_id) in rule.frames:
                    yield _RuleMatch(abs(match.trigger - phrase.head), match, role, event_type)

    def _build_argument(self, quantity: _Quantity, rule_match: _RuleMatch) -> ArgumentPrediction:
        pattern_match = rule_match.pattern_match
        pattern = Pattern.from_id(pattern_match.pattern_id, self._preprocessor.lexicon.get_rank)
        return ArgumentPrediction(
            quantity.phrase,
            rule_match.role,
            QUANTITY_CONFIDENCE,
            Evidence(NUMBER, (str(pattern),)),
            event_type=rule_match.event_type,
            trigger=pattern_match.trigger,
            value=quantity.value,
            kind=NUMBER,
        )


def select_largest_totals(quantities: Iterable[ArgumentPrediction]) -> list[ArgumentPrediction]:
    """Return, for each role, the `quantities` of the one clause whose values have the largest sum.

    An article repeats and updates its figures, so adding those of two clauses would count twice.
    """
    quantities_by_role: dict[str, dict[tuple[Sentence, int | None], list[ArgumentPrediction]]] = {}
    for quantity in quantities:
        quantities_by_clause = quantities_by_role.setdefault(quantity.role, defaultdict(list))
        quantities_by_clause[quantity.sentence, quantity.trigger].append(quantity)
    return [
        quantity
        for quantities_by_clause in quantities_by_role.values()
        for quantity in max(quantities_by_clause.values(), key=_sum_values)
    ]


def _sum_values(quantities: Iterable[ArgumentPrediction]) -> float:
    return sum(float(quantity.value or 0) for quantity in quantities)


def _learn_counting_rules(
    scenario: Scenario, seeds: Sequence[Seed], semantic_classes: SemanticClasses
) -> dict[tuple[str, str], _CountingRule]:
    """Return a rule for each (number role, event type) that occurs among `seeds`."""
    rules: dict[tuple[str, str], _CountingRule] = defaultdict(_CountingRule)
    for seed in seeds:
        if scenario.roles[seed.role].kind != NUMBER:
            continue
        sentence, head = seed.phrase.sentence, seed.phrase.head
        counted_noun = sentence.heads[head] if sentence.deps[head] == "nummod" else head
        rule = rules[seed.role, seed.event_type]
        pattern_matches = generate_patterns(sentence).get(counted_noun, ())
        rule.frames |= {get_frame(match.pattern_id) for match in pattern_matches}
        counted_phrase = build_phrase(sentence, counted_noun, semantic_classes)
        rule.semantic_classes.add(counted_phrase.semantic_class)

    # A trigger from `scenario.events` has no annotated example. It counts its patient if any
    # example does, and otherwise the same positions as the examples.
    for (_, event_type), rule in rules.items():
        positions = {frame.position for frame in rule.frames}
        if PATIENT in positions:
            positions = {PATIENT}
        stems = [stem_verb(trigger.lower()) for trigger in scenario.events[event_type].triggers]
        rule.frames |= {Frame(stem, position) for stem in stems for position in positions}
    return dict(rules)


def _find_quantity(
    phrase: Phrase, rule: _CountingRule, filler_positions: Container[tuple[int, int]]
) -> _Quantity | None:
    """Return the numeral that counts `phrase`, or 1 for a singular filler, if `rule` allows it."""
    sentence, head = phrase.sentence, phrase.head
    if any(path in _SUBSET_PATHS for path, _ in get_ancestors(sentence, head, 1)):
        return None
    has_no_noun = sentence.tags[head] == "CD" or phrase.head_word == REMAINDER_PRONOUN
    has_counted_class = phrase.semantic_class in rule.semantic_classes
    # Examples with only bare numerals do not restrict the noun.
    accepts_any_class = rule.semantic_classes == {_QUANTITY_CLASS}
    is_countable = has_no_noun or has_counted_class or accepts_any_class
    if is_countable and (numeral := find_numeral(sentence, head)):
        numeral_phrase = Phrase(sentence, head, numeral.first, numeral.last, _QUANTITY_CLASS)
        return _Quantity(numeral_phrase, numeral.value)
    is_singular = sentence.tags[head] in ("NN", "NNP")
    if is_singular and has_counted_class and (sentence.index, head) in filler_positions:
        return _Quantity(phrase, 1)
    return None
