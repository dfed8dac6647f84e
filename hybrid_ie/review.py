"""Interactive review of rules, in order of how much each decision is likely to matter."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from hybrid_ie.errors import InputError, format_suggestion
from hybrid_ie.induction.bootstrapping.borderline_rules import find_borderline_rules
from hybrid_ie.loading import load
from hybrid_ie.nlp.preprocessor import Preprocessor, download_resources
from hybrid_ie.nlp.validation import select_training_documents
from hybrid_ie.patterns.inspection import ConcordanceLine
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.patterns.rule import ACCEPTED, NEW, REJECTED, Rule
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import UNLABELED_ROLE, Document, Mention

MAX_EXAMPLES = 4
CONTEXT_CHARACTERS = 200
"""The length of the text shown on each side of an example's filler."""
BREAK_EVEN_PRECISION = 0.22
"""The precision at which a rule neither raises nor lowers F1."""
PRECISION_ERROR = 0.12
"""The typical error of a rule's confidence as an estimate of its precision."""

type _MentionKey = tuple[str, str, int | None]
"""The document id, role and start offset of an extracted mention."""


@dataclass
class ReviewItem:
    """A rule that awaits the user's decision.

    Attributes:
        rule: The rule.
        is_suggestion: Whether the rule is a borderline one that is not in the pattern set. It is
            added, with the user's decision as its status, unless it is skipped.
        filler_count: The number of fillers that it extracts from the corpus. A filler that several
            patterns extract counts as a fraction.
        examples: Up to MAX_EXAMPLES of those fillers, in context.
    """

    rule: Rule
    is_suggestion: bool = False
    filler_count: float = 0.0
    examples: list[ConcordanceLine] = field(default_factory=list)

    @property
    def priority(self) -> float:
        """The filler count, discounted as the confidence departs from BREAK_EVEN_PRECISION."""
        margin = abs(self.rule.confidence - BREAK_EVEN_PRECISION)
        return self.filler_count * math.exp(-margin / PRECISION_ERROR)


class Review:
    """A queue of rules for the user to accept, reject or skip, highest priority first.

    It holds every rule whose status is "new", and the borderline rules that would add fillers.

    Args:
        patterns: The pattern set to review.
        corpus: The documents in which fillers are counted and examples are found.
        save: Called with the updated pattern set after every `accept`, `reject` and `undo`.
        progress: Reports the progress of the passes through `corpus`.

    Attributes:
        patterns: The pattern set with the decisions so far.
        roles: The scenario's roles that have no kind or, with no scenario, the rules' roles.
    """

    def __init__(
        self,
        patterns: PatternSet,
        corpus: Iterable[Document],
        save: Callable[[PatternSet], object],
        progress: Progress = no_progress,
    ) -> None:
        self.patterns = patterns
        if patterns.scenario:
            self.roles = [name for name, role in patterns.scenario.roles.items() if not role.kind]
        else:
            self.roles = sorted({rule.role for rule in patterns if rule.role})
        self._save_patterns = save
        self._items = _build_items(patterns, list(select_training_documents(corpus)), progress)
        # The pattern set as it was before each decision or skip.
        self._undo_stack: list[PatternSet] = []

    @property
    def answered_count(self) -> int:
        """The number of items that have been accepted, rejected or skipped."""
        return len(self._undo_stack)

    @property
    def remaining_count(self) -> int:
        """The number of remaining items, including the current one."""
        return len(self._items) - self.answered_count

    @property
    def current_item(self) -> ReviewItem | None:
        """The current item, or None if the review is complete."""
        return self._items[self.answered_count] if self.remaining_count else None

    def accept(self, role: str | None = None) -> None:
        """Accept the current rule, and advance to the next item.

        Args:
            role: A role to assign instead of the rule's own. The rule then takes any filler.

        Raises:
            InputError: If there is a scenario, and `role` is not one of `roles`.
        """
        rule = self._items[self.answered_count].rule
        if role is not None and role != rule.role:
            if self.patterns.scenario and role not in self.roles:
                raise InputError(
                    f"There is no role {role!r}. {format_suggestion(role, self.roles)}"
                )
            rule = replace(rule, role=role, takes=())
        self._record_decision(replace(rule, status=ACCEPTED))

    def reject(self) -> None:
        """Reject the current rule, and advance to the next item."""
        self._record_decision(replace(self._items[self.answered_count].rule, status=REJECTED))

    def skip(self) -> None:
        """Advance to the next item, leaving the pattern set unchanged."""
        self._undo_stack.append(self.patterns)

    def undo(self) -> None:
        """Revert the latest decision or skip, if there is one, and return to its item."""
        if self._undo_stack:
            self.patterns = self._undo_stack.pop()
            self._save_patterns(self.patterns)

    def _record_decision(self, reviewed_rule: Rule) -> None:
        item = self._items[self.answered_count]
        if item.is_suggestion:
            rules = (*self.patterns, reviewed_rule)
        else:
            rules = tuple(reviewed_rule if rule is item.rule else rule for rule in self.patterns)
        updated_patterns = replace(self.patterns, rules=rules)
        # Saving comes first, so that a decision that cannot be saved is not recorded.
        self._save_patterns(updated_patterns)
        self._undo_stack.append(self.patterns)
        self.patterns = updated_patterns


def _build_items(
    patterns: PatternSet, documents: list[Document], progress: Progress
) -> list[ReviewItem]:
    """Return the unreviewed rules and the useful suggestions, by descending priority."""
    download_resources(progress)
    borderline_rules = find_borderline_rules(patterns, documents, Preprocessor())
    items = [ReviewItem(rule) for rule in patterns if rule.status == NEW]
    extracted_mentions = _count_fillers(
        items, patterns, progress(documents, "Finding examples"), excluded_mentions=set()
    )
    if borderline_rules:
        suggestions = [ReviewItem(rule, is_suggestion=True) for rule in borderline_rules]
        _count_fillers(
            suggestions,
            replace(patterns, rules=(*patterns, *borderline_rules)),
            progress(documents, "Matching borderline patterns"),
            excluded_mentions=extracted_mentions,
        )
        items += [suggestion for suggestion in suggestions if suggestion.filler_count]
    return sorted(items, key=lambda item: -item.priority)


def _count_fillers(
    items: list[ReviewItem],
    patterns: PatternSet,
    documents: Iterable[Document],
    excluded_mentions: set[_MentionKey],
) -> set[_MentionKey]:
    """Extract with `patterns`, and update each item's `filler_count` and `examples` in place.

    An entity that has one of `excluded_mentions` is not counted.

    Returns:
        Every extracted mention, whether or not it was counted.
    """
    items_by_pattern_and_role = defaultdict(list)
    for item in items:
        role = item.rule.role or UNLABELED_ROLE
        items_by_pattern_and_role[str(item.rule.pattern), role].append(item)
    extracted_mentions: set[_MentionKey] = set()
    for result in load(patterns=patterns).extract(documents):
        fillers = dict.fromkeys(filler for event in result.events for filler in event.fillers())
        for role, entity in fillers:
            entity_mentions = {(result.id, role, mention.start) for mention in entity}
            extracted_mentions |= entity_mentions
            if not excluded_mentions.isdisjoint(entity_mentions):
                continue
            mention_by_pattern = {
                pattern_text: mention
                for mention in entity
                if mention.evidence
                for pattern_text in mention.evidence.patterns
            }
            for pattern_text, mention in mention_by_pattern.items():
                for item in items_by_pattern_and_role.get((pattern_text, role), ()):
                    # Less than an equal fraction, since rejecting one of several patterns that
                    # extract a filler does not remove the filler.
                    item.filler_count += 1 / len(mention_by_pattern) ** 2
                    if len(item.examples) < MAX_EXAMPLES and result.document:
                        item.examples.append(_build_concordance_line(result.document, mention))
    return extracted_mentions


def _build_concordance_line(document: Document, mention: Mention) -> ConcordanceLine:
    start, end = mention.start or 0, mention.end or 0
    return ConcordanceLine(
        id=document.id,
        before=document.text[max(start - CONTEXT_CHARACTERS, 0) : start],
        filler=mention.text,
        after=document.text[end : end + CONTEXT_CHARACTERS],
    )
