"""Induction of rules that have a role and an event type, from a scenario and a match table."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray
from hybrid_ie.induction.affinity import LEVEL_COUNT, RoleMatches, estimate_precision
from hybrid_ie.induction.cell_selection import (
    add_example_cells,
    average_selected_precision,
    constrain_levels,
    get_support_mask,
)
from hybrid_ie.induction.event_types import EventTypeAssigner
from hybrid_ie.induction.match_table import MatchTable
from hybrid_ie.induction.ranking import CHANCE_PRECISION, PatternCounts, Ranking, round_for_file
from hybrid_ie.induction.redundancy import remove_redundant_rules
from hybrid_ie.induction.triggers import TriggerFeatures
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.patterns.frames import has_verb, list_voice_variants
from hybrid_ie.patterns.notation import Pattern
from hybrid_ie.patterns.rule import ACCEPTED, FROM_EXAMPLE, RejectedPatterns, Rule
from hybrid_ie.patterns.seeds import build_event_seeds
from hybrid_ie.patterns.selectional_preference import (
    COMPATIBILITY_LEVELS,
    SIMILAR,
    TYPICAL,
    SelectionalPreference,
)
from hybrid_ie.schema.scenario import Scenario


class RuleThresholds(NamedTuple):
    """The thresholds that depend on whether the corpus has annotations.

    A standalone rule is one that fires without another rule having found an event in the document.

    Attributes:
        min_precision: The estimated precision that a (pattern, compatibility level) pair needs.
            The F1-optimal threshold is about half the maximum F1.
        min_standalone_precision: The precision that a standalone rule's pattern needs, with
            relevant and irrelevant documents weighted equally.
        min_standalone_document_count: The relevant documents that such a pattern must match.
        standalone_requires_verb: Whether such a pattern must have a verb.
    """

    min_precision: float
    min_standalone_precision: float
    min_standalone_document_count: int
    standalone_requires_verb: bool


ANNOTATED_THRESHOLDS = RuleThresholds(
    min_precision=0.3,
    min_standalone_precision=0.6,
    min_standalone_document_count=3,
    standalone_requires_verb=False,
)
UNANNOTATED_THRESHOLDS = RuleThresholds(
    min_precision=0.2,
    min_standalone_precision=0.8,
    min_standalone_document_count=6,
    standalone_requires_verb=True,
)
MIN_STANDALONE_CONFIDENCE = 0.45
MIN_STANDALONE_MATCH_COUNT = 3

MIN_DOCUMENTS_TO_OVERRIDE_EXAMPLE = 50
"""An unannotated corpus with fewer relevant documents cannot refute the scenario's examples."""
EVENT_TRIGGER_SCORE_WEIGHT = 2
"""The factor on the score of a rule whose trigger denotes one of the scenario's events."""

# The confidences of the rules that bootstrapping starts from.
EXAMPLE_RULE_CONFIDENCE = 0.5
ACCEPTED_RULE_CONFIDENCE = 0.7


class _RoleSelection(NamedTuple):
    """The patterns that were selected for one role. Rows are those of `role_matches`.

    Attributes:
        is_selected: Shape (row_count, LEVEL_COUNT). Whether each pattern accepts fillers of each
            compatibility level (typical, similar, names). A pattern that accepts none gets no rule.
        confidences: Shape (row_count,). The estimated precision of each pattern's rule.
        is_event_trigger: Shape (row_count,). Whether the pattern's trigger denotes one of the
            scenario's events, and is more frequent in relevant documents.
    """

    role_matches: RoleMatches
    is_selected: BoolArray
    confidences: FloatArray
    is_event_trigger: BoolArray


def list_pattern_roles(scenario: Scenario) -> list[str]:
    """Return the roles that patterns extract. Dates, places and numbers are found without them."""
    return [name for name, role in scenario.roles.items() if not role.kind]


class RoleInduction:
    """Induces a scenario's rules from the matches in a corpus.

    The constructor computes everything that does not depend on the documents' relevance, so that
    bootstrapping can call `induce_rules` cheaply in every round.

    Attributes:
        matches_by_role: The compatible matches of each role that patterns extract.
        trigger_similarities: Shape (pattern_count,). The highest similarity between each pattern's
            trigger and a trigger of the scenario, from 0 to 1.
    """

    def __init__(
        self, match_table: MatchTable, scenario: Scenario, preprocessor: Preprocessor
    ) -> None:
        self.match_table = match_table
        self._preprocessor = preprocessor
        self._thresholds = (
            ANNOTATED_THRESHOLDS if match_table.gold_labels else UNANNOTATED_THRESHOLDS
        )
        self._roles = list_pattern_roles(scenario)
        self._seeds = [
            seed for seed in build_event_seeds(scenario, preprocessor) if seed.role in self._roles
        ]
        self._trigger_features = TriggerFeatures(
            match_table, scenario, self._seeds, preprocessor.lexicon
        )
        self._event_type_assigner = EventTypeAssigner(
            match_table,
            scenario,
            self._seeds,
            self._trigger_features,
            preprocessor.semantic_classes,
        )
        self.trigger_similarities = self._event_type_assigner.max_similarities
        self._set_role_words(scenario)

    def copy_with_role_words(self, scenario: Scenario) -> RoleInduction:
        """Return a copy for `scenario`, which may differ only in its roles' typical `words`."""
        induction = copy(self)
        induction._set_role_words(scenario)
        return induction

    def build_seed_rules(self, reviewed_rules: Sequence[Rule] = ()) -> list[Rule]:
        """Return the rules that bootstrapping starts from.

        They are the accepted `reviewed_rules`, followed by a rule for each pattern in the corpus
        that has the syntactic frame of an example.
        Rules that `reviewed_rules` reject are omitted.
        """
        accepted_rules = [
            replace(rule, confidence=ACCEPTED_RULE_CONFIDENCE)
            for rule in reviewed_rules
            if rule.status == ACCEPTED
        ]
        example_rules = []
        for role, event_type in product(self._roles, self.scenario.events):
            has_seed_frame = self._trigger_features.get_seed_frame_mask(role, event_type)
            example_rules += [
                Rule(
                    self.build_pattern(pattern_id),
                    role,
                    event_type,
                    takes=COMPATIBILITY_LEVELS,
                    confidence=EXAMPLE_RULE_CONFIDENCE,
                    round=0,
                    because=FROM_EXAMPLE,
                )
                for pattern_id in compress(self.match_table.pattern_ids, has_seed_frame)
            ]
        return RejectedPatterns(reviewed_rules).filter_rules(accepted_rules + example_rules)

    def build_pattern(self, pattern_id: str) -> Pattern:
        """Return the pattern with this id, spelled with the most frequent forms of its words."""
        return Pattern.from_id(pattern_id, self._preprocessor.lexicon.get_rank)

    def compute_match_confidences(
        self, rules: Sequence[Rule]
    ) -> Iterator[tuple[RoleMatches, FloatArray]]:
        """Yield each role's matches, with the confidence that `rules` give to each match.

        The confidences have shape (role_match_count,), and are 0 where no rule accepts the match.
        """
        for role, role_matches in self.matches_by_role.items():
            confidence_table = np.zeros((self.match_table.pattern_count, LEVEL_COUNT))
            for rule in rules:
                pattern_index = self.match_table.pattern_index_by_id.get(rule.pattern.id)
                if rule.role == role and pattern_index is not None:
                    accepted_levels = rule.takes or COMPATIBILITY_LEVELS
                    confidence_table[pattern_index] = [
                        rule.confidence if level in accepted_levels else 0.0
                        for level in COMPATIBILITY_LEVELS
                    ]
            cell_confidences = confidence_table[role_matches.pattern_indices]
            # A word that the role lists keeps the rule's confidence; others keep at least half.
            compatibility_factors = (1 + role_matches.compatibility_scores) / 2
            yield (
                role_matches,
                role_matches.get_match_values(cell_confidences) * compatibility_factors,
            )

    def induce_rules(
        self,
        relevance: FloatArray,
        ranking: Ranking,
        reviewed_rules: Sequence[Rule],
        *,
        min_precision: float | None = None,
    ) -> list[Rule]:
        """Return the rules of every role, unsorted, including those that only an example supports.

        Args:
            relevance: Shape (document_count,). Each document's relevance, from 0 to 1.
            ranking: The formula for the rules' scores.
            reviewed_rules: Rules that a user edited. Accepted patterns are added to the seed
                patterns. Rejected ones are removed from those, but not from the result.
            min_precision: The estimated precision that a rule needs. The default depends on
                whether the corpus has annotations; see `RuleThresholds`.
        """
        if min_precision is None:
            min_precision = self._thresholds.min_precision
        counts = PatternCounts(self.match_table, relevance)
        pattern_scores = counts.compute_scores(ranking, self._preprocessor.semantic_classes)
        rules: list[Rule] = []
        for role_matches in self.matches_by_role.values():
            selection = self._select_patterns(role_matches, counts, reviewed_rules, min_precision)
            rules += self._build_rules(selection, counts, pattern_scores, ranking)
        rules += self._build_unmatched_example_rules()
        return remove_redundant_rules(rules)

    def _set_role_words(self, scenario: Scenario) -> None:
        """Set the attributes that depend on the role words of `scenario`."""
        self.scenario = scenario
        self._selectional_preference = SelectionalPreference(
            scenario, self._seeds, self._preprocessor.semantic_classes
        )
        self.matches_by_role = {
            role: RoleMatches(self.match_table, self._selectional_preference, role)
            for role in self._roles
        }

    def _select_patterns(
        self,
        role_matches: RoleMatches,
        counts: PatternCounts,
        reviewed_rules: Sequence[Rule],
        min_precision: float,
    ) -> _RoleSelection:
        """Decide which patterns extract one role, with which fillers and what confidence."""
        role, pattern_indices = role_matches.role, role_matches.pattern_indices
        is_seeded = self._get_seed_mask(role_matches, reviewed_rules)
        is_trigger_synonym = self._event_type_assigner.get_synonym_mask(role)
        favors_relevant_documents = counts.balanced_precision > CHANCE_PRECISION
        is_event_trigger = (is_trigger_synonym & favors_relevant_documents)[pattern_indices]

        precision = estimate_precision(
            role_matches, self._trigger_features, counts.relevance, is_seeded
        )
        has_support = get_support_mask(role_matches, counts, is_event_trigger)
        is_selected = (precision >= min_precision) & has_support[:, None]
        has_few_documents = counts.relevance.sum() < MIN_DOCUMENTS_TO_OVERRIDE_EXAMPLE
        is_selected = add_example_cells(
            is_selected,
            role_matches,
            is_seeded=is_seeded,
            is_in_example=self._trigger_features.get_role_example_mask(role)[pattern_indices],
            is_small_corpus=has_few_documents and not self.match_table.gold_labels,
        )
        is_selected = constrain_levels(
            is_selected, accepts_names=self._selectional_preference.accepts_names(role)
        )

        # A rule that only an example supports can have a mean precision below the minimum.
        mean_precision = average_selected_precision(
            is_selected, precision, role_matches.cell_counts
        )
        confidences = np.maximum(mean_precision, min_precision)
        return _RoleSelection(role_matches, is_selected, confidences, is_event_trigger)

    def _get_seed_mask(
        self, role_matches: RoleMatches, reviewed_rules: Sequence[Rule]
    ) -> BoolArray:
        """Return whether an example or a review gives each pattern the role, shape (row_count,)."""
        role, pattern_ids = role_matches.role, role_matches.list_pattern_ids()
        has_seed_frame = self._trigger_features.get_seed_frame_mask(role)
        accepted_ids = {
            rule.pattern.id
            for rule in reviewed_rules
            if rule.role == role and rule.status == ACCEPTED
        }
        rejected_patterns = RejectedPatterns(reviewed_rules)
        is_accepted = np.array([pattern_id in accepted_ids for pattern_id in pattern_ids], bool)
        is_rejected = np.array(
            [rejected_patterns.is_rejected(pattern_id, role) for pattern_id in pattern_ids], bool
        )
        is_seeded = has_seed_frame[role_matches.pattern_indices] | is_accepted
        return np.asarray(is_seeded & ~is_rejected)

    def _build_rules(
        self,
        selection: _RoleSelection,
        counts: PatternCounts,
        pattern_scores: FloatArray,
        ranking: Ranking,
    ) -> Iterator[Rule]:
        """Yield a rule for each selected pattern. `pattern_scores` has shape (pattern_count,)."""
        role_matches, role = selection.role_matches, selection.role_matches.role
        is_selected_match = np.zeros(len(self.match_table), dtype=bool)
        is_selected_match[role_matches.match_indices] = role_matches.get_match_values(
            selection.is_selected
        )
        event_type_scores = self._event_type_assigner.score_event_types(role)

        for row in np.flatnonzero(selection.is_selected.any(axis=1)):
            pattern_index = int(role_matches.pattern_indices[row])
            pattern_matches = counts.get_match_indices(pattern_index)
            rule_matches = pattern_matches[is_selected_match[pattern_matches]]
            confidence = selection.confidences[row]
            is_event_trigger = selection.is_event_trigger[row]

            score = pattern_scores[pattern_index]
            if ranking == Ranking.EVENTS:  # RlogF scores stay as published.
                coverage = len(rule_matches) / len(pattern_matches)
                score *= _compute_score_weight(confidence, coverage, is_event_trigger)
            is_standalone = is_event_trigger or self._has_standalone_evidence(
                counts, pattern_index, confidence, len(rule_matches)
            )
            event_type = self._event_type_assigner.select_event_type(
                role, rule_matches, event_type_scores[pattern_index]
            )
            yield Rule(
                self.build_pattern(self.match_table.pattern_ids[pattern_index]),
                role,
                event_type,
                takes=tuple(compress(COMPATIBILITY_LEVELS, selection.is_selected[row])),
                in_context=not is_standalone,
                confidence=round_for_file(confidence),
                score=round_for_file(score),
                statistics=counts.get_statistics(pattern_index, rule_matches),
            )

    def _has_standalone_evidence(
        self, counts: PatternCounts, pattern_index: int, confidence: float, match_count: int
    ) -> bool:
        """Return whether the corpus shows that a rule indicates an event without other rules."""
        thresholds = self._thresholds
        pattern_id = self.match_table.pattern_ids[pattern_index]
        return bool(
            confidence >= MIN_STANDALONE_CONFIDENCE
            and match_count >= MIN_STANDALONE_MATCH_COUNT
            and counts.balanced_precision[pattern_index] >= thresholds.min_standalone_precision
            and counts.relevant_counts[pattern_index] >= thresholds.min_standalone_document_count
            and (not thresholds.standalone_requires_verb or has_verb(pattern_id))
        )

    def _build_unmatched_example_rules(self) -> Iterator[Rule]:
        """Yield the examples' patterns, in both voices, that match no filler of their role."""
        seen_pairs = {
            (pattern_id, role)
            for role, role_matches in self.matches_by_role.items()
            for pattern_id in role_matches.list_pattern_ids()
        }
        for seed in self._seeds:
            accepts_names = self._selectional_preference.accepts_names(seed.role)
            for match in seed.matches:
                for pattern_id in list_voice_variants(match.pattern_id):
                    if (pattern_id, seed.role) in seen_pairs:
                        continue
                    seen_pairs.add((pattern_id, seed.role))
                    yield Rule(
                        self.build_pattern(pattern_id),
                        seed.role,
                        seed.event_type,
                        takes=COMPATIBILITY_LEVELS if accepts_names else (TYPICAL, SIMILAR),
                        in_context=not seed.is_event_trigger(match),
                        confidence=EXAMPLE_RULE_CONFIDENCE,
                    )


def _compute_score_weight(confidence: float, coverage: float, is_event_trigger: bool) -> float:
    """Return the factor that turns a pattern's score into the score of its rule in one role.

    `coverage` is the fraction of the pattern's matches that the rule accepts.
    """
    trigger_weight = EVENT_TRIGGER_SCORE_WEIGHT if is_event_trigger else 1
    return float(confidence * trigger_weight * coverage**0.5)
