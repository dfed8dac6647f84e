"""Applying rules to parsed sentences."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.english.function_words import PERSONAL_PRONOUNS
from hybrid_ie.nlp.phrases import PRONOUN_CLASS, Phrase
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.pronouns import find_antecedent
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.frames import get_frame
from hybrid_ie.patterns.generator import PatternMatch
from hybrid_ie.patterns.rule import RejectedPatterns, Rule
from hybrid_ie.patterns.seeds import build_event_seeds
from hybrid_ie.patterns.selectional_preference import (
    MIN_COMPATIBILITY,
    FillerKey,
    SelectionalPreference,
    get_compatibility_level,
)
from hybrid_ie.patterns.slots import find_filled_slots
from hybrid_ie.predictions import ArgumentPrediction, RuleSource
from hybrid_ie.records import UNLABELED_ROLE, Evidence
from hybrid_ie.schema.scenario import Scenario

RULES_LAYER = "rules"
"""The `Evidence.layer` of an argument that rules extracted."""

type RuleMatch = tuple[Rule, int]
"""A rule that extracts a phrase, and the token index of the rule's trigger."""


class Matcher:
    """Finds the phrases of a sentence that rules extract.

    Args:
        rules: Rules of any status.
        scenario: Defines the role words and event types to which the rules refer.
        preprocessor: Parses the scenario's examples, and supplies semantic classes.

    Attributes:
        rules: The rules that are not rejected, in their original order.
    """

    def __init__(
        self, rules: Iterable[Rule], scenario: Scenario, preprocessor: Preprocessor
    ) -> None:
        self.scenario = scenario
        self.preprocessor = preprocessor
        all_rules = list(rules)
        self.rules = RejectedPatterns(all_rules).filter_rules(all_rules)
        self._rules_by_pattern_id: dict[str, list[Rule]] = defaultdict(list)
        for rule in self.rules:
            self._rules_by_pattern_id[rule.pattern.id].append(rule)

    @cached_property
    def selectional_preference(self) -> SelectionalPreference:
        """The role compatibility scorer, built on first use because that parses the examples."""
        seeds = build_event_seeds(self.scenario, self.preprocessor)
        return SelectionalPreference(self.scenario, seeds, self.preprocessor.semantic_classes)

    def match_sentence(self, sentence: Sentence) -> Iterator[tuple[Phrase, list[RuleMatch]]]:
        """Yield each phrase that some rule extracts, with those rules. Pronouns are unresolved."""
        for phrase, pattern_matches in self._find_slots(sentence):
            if rule_matches := self.match_phrase(phrase, pattern_matches):
                yield phrase, rule_matches

    def match_phrase(
        self, phrase: Phrase, pattern_matches: Iterable[PatternMatch]
    ) -> list[RuleMatch]:
        """Return the rules that have one of `pattern_matches` and accept `phrase` as a filler."""
        return [
            (rule, trigger)
            for pattern_id, trigger in pattern_matches
            for rule in self._rules_by_pattern_id.get(pattern_id, ())
            if self._is_filler_accepted(rule, phrase)
        ]

    def needs_antecedent(self, sentence: Sentence) -> bool:
        """Return whether a personal pronoun fills the slot of some rule's pattern."""
        slots = self._find_slots(sentence)
        return any(phrase.head_word in PERSONAL_PRONOUNS for phrase, _ in slots)

    def predict_arguments(
        self,
        document: ParsedDocument,
        sentence_index: int,
        negation_exempt_stems: Container[str] = (),
    ) -> Iterator[ArgumentPrediction]:
        """Yield the arguments that the rules extract from one sentence.

        A pronoun is replaced by its antecedent, if that is in a sentence that has been parsed.

        Args:
            document: The document, in which the sentence must already be parsed.
            sentence_index: The index of the sentence in `document`.
            negation_exempt_stems: The stems of verbs that do not negate their complement.
        """
        sentence = document.sentences[sentence_index]
        semantic_classes = self.preprocessor.semantic_classes
        for slot_phrase, pattern_matches in self._find_slots(sentence, negation_exempt_stems):
            antecedent = find_antecedent(document, sentence, slot_phrase.head, semantic_classes)
            filler = antecedent or slot_phrase
            rule_matches = self._rank_matches(filler, self.match_phrase(filler, pattern_matches))
            for best_rule, trigger in self._select_best_matches(rule_matches):
                agreeing_rules = [rule for rule, _ in rule_matches if rule.role == best_rule.role]
                pattern_texts = tuple(dict.fromkeys(str(rule.pattern) for rule in agreeing_rules))
                yield ArgumentPrediction(
                    phrase=filler,
                    role=best_rule.role or UNLABELED_ROLE,
                    confidence=_combine_confidences(agreeing_rules),
                    evidence=Evidence(RULES_LAYER, pattern_texts),
                    event_type=self._get_event_type(best_rule, sentence.lower[trigger]),
                    trigger=trigger,
                    pronoun=slot_phrase if antecedent else None,
                    rule_source=RuleSource(
                        pattern_texts, best_rule.event, not self._has_event_type(best_rule)
                    ),
                )

    def _find_slots(
        self, sentence: Sentence, negation_exempt_stems: Container[str] = ()
    ) -> Iterator[tuple[Phrase, list[PatternMatch]]]:
        """Return the filled slots of the rules' patterns, whether or not a rule accepts them."""
        return find_filled_slots(
            sentence,
            self.preprocessor.semantic_classes,
            self._rules_by_pattern_id,
            negation_exempt_stems,
        )

    def _is_filler_accepted(self, rule: Rule, phrase: Phrase) -> bool:
        """Return whether `phrase` satisfies `rule.takes`."""
        if not rule.takes:
            return phrase.semantic_class != PRONOUN_CLASS
        filler = FillerKey.from_phrase(phrase)
        compatibility = self.selectional_preference.score_role(filler, rule.role)
        level = get_compatibility_level(filler, compatibility)
        return level in rule.takes or phrase.semantic_class in rule.takes

    def _rank_matches(self, phrase: Phrase, rule_matches: list[RuleMatch]) -> list[RuleMatch]:
        """Sort by descending product of the rule's confidence and its role's compatibility."""
        filler = FillerKey.from_phrase(phrase)

        def score_match(rule_match: RuleMatch) -> float:
            rule, _ = rule_match
            compatibility = self.selectional_preference.score_role(filler, rule.role)
            return rule.confidence * max(compatibility, MIN_COMPATIBILITY)

        return sorted(rule_matches, key=score_match, reverse=True)

    def _select_best_matches(self, ranked_matches: list[RuleMatch]) -> list[RuleMatch]:
        """Return the matches that decide a phrase's roles, given all its matches, best first.

        For each trigger, the phrase has at most one role in an event and one in a sub-event. If no
        rule signals either, the best match alone is returned.
        """
        best_matches: dict[tuple[int, bool], RuleMatch] = {}
        for rule, trigger in ranked_matches:
            if self._has_event_type(rule):
                is_subevent = rule.event in self.scenario.subevent_types
                best_matches.setdefault((trigger, is_subevent), (rule, trigger))
        return list(best_matches.values()) or ranked_matches[:1]

    def _has_event_type(self, rule: Rule) -> bool:
        """Return whether a match signals an event or sub-event, rather than only adding to one."""
        return not rule.in_context or rule.event in self.scenario.subevent_types

    def _get_event_type(self, rule: Rule, trigger_word: str) -> str | None:
        """Return the event type that a match of `rule` signals, if any.

        It defaults to the scenario's name or, for a rule with no role, to `trigger_word`.
        """
        if not self._has_event_type(rule):
            return None
        return rule.event or (self.scenario.name if rule.role else trigger_word)


def _combine_confidences(ranked_rules: list[Rule]) -> float:
    """Return the noisy-or of the rules' confidences.

    Patterns with the same frame are not independent evidence, so only the best ranked one counts.
    """
    confidence_by_frame = {
        get_frame(rule.pattern.id): rule.confidence for rule in reversed(ranked_rules)
    }
    return 1 - math.prod(1 - confidence for confidence in confidence_by_frame.values())
