"""Rules, which assign a role and an event type to a pattern, and their review status."""

from collections.abc import Iterable
from dataclasses import dataclass

from hybrid_ie.patterns.notation import Pattern

NEW = "new"
ACCEPTED = "accepted"
REJECTED = "rejected"
STATUSES = (NEW, ACCEPTED, REJECTED)

FROM_EXAMPLE = "an example"
"""The value of `Rule.because` for a rule that comes from one of the scenario's examples."""


@dataclass(frozen=True, slots=True)
class PatternStatistics:
    """What a pattern matched in the corpus from which it was induced.

    Attributes:
        relevant: The number of relevant documents that it matched.
        irrelevant: The number of irrelevant documents that it matched.
        fillers: Its most frequent fillers.
    """

    relevant: int = 0
    irrelevant: int = 0
    fillers: tuple[str, ...] = ()

    @property
    def precision(self) -> float | None:
        """The fraction of the matched documents that are relevant, or None if there are none."""
        document_count = self.relevant + self.irrelevant
        return self.relevant / document_count if document_count else None


@dataclass(frozen=True, slots=True)
class Rule:
    """A pattern and what it extracts: one line of a pattern file.

    Attributes:
        pattern: The pattern to match.
        role: The role of the slot's filler, or "" if none is assigned.
        event: The event type that a match signals, or "" if none is assigned.
        status: One of STATUSES. A rule is applied unless it is rejected.
        takes: The compatibility levels and semantic classes of which a filler must have one.
            If it is empty, the rule accepts any filler except a pronoun.
        in_context: Whether the rule applies only in a document where another has found an event.
        confidence: The estimated probability that an extracted filler is correct.
        score: The ranking score from induction. Higher is better.
        statistics: What the pattern matched during induction.
        note: The user's comment at the end of the line, without its "#".
        comments: The user's comment lines above the line, each with its "#".
        round: The bootstrapping round that added the rule, or None if it was not bootstrapped.
        because: The text of the pattern that led bootstrapping to this one, or FROM_EXAMPLE.
    """

    pattern: Pattern
    role: str = ""
    event: str = ""
    status: str = NEW
    takes: tuple[str, ...] = ()
    in_context: bool = False
    confidence: float = 1.0
    score: float = 0.0
    statistics: PatternStatistics = PatternStatistics()
    note: str = ""
    comments: tuple[str, ...] = ()
    round: int | None = None
    because: str = ""


class RejectedPatterns:
    """The (pattern, role) pairs that a review rejected. It is false if there are none.

    Args:
        reviewed_rules: Rules of any status. A rejected rule with no role rejects every role.
    """

    def __init__(self, reviewed_rules: Iterable[Rule]) -> None:
        self._pairs = {
            (rule.pattern.id, rule.role) for rule in reviewed_rules if rule.status == REJECTED
        }

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def is_rejected(self, pattern_id: str, role: str) -> bool:
        """Return whether the pattern is rejected in `role`, or in every role."""
        return (pattern_id, role) in self._pairs or (pattern_id, "") in self._pairs

    def filter_rules(self, rules: Iterable[Rule]) -> list[Rule]:
        """Return the `rules` that are not rejected, in order."""
        return [rule for rule in rules if not self.is_rejected(rule.pattern.id, rule.role)]
