"""The input and the output that all bootstrapping algorithms have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hybrid_ie.arrays import FloatArray
from hybrid_ie.induction.bootstrapping.corpus import IndexedCorpus
from hybrid_ie.induction.role_rules import RoleInduction
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.schema.scenario import Scenario


@dataclass(frozen=True)
class BootstrapTask:
    """The input of a bootstrapping algorithm.

    Attributes:
        corpus: The documents and their matches.
        induction: Rule induction for the user's scenario on those matches.
        rivals: Other scenarios in the corpus, which the rules must not drift into.
        reviewed_rules: The rules that the user edited, accepted or rejected in an earlier result.
        max_rounds: The user's limit on the rounds, or None for the algorithm's default.
    """

    corpus: IndexedCorpus
    induction: RoleInduction
    rivals: Sequence[Scenario] = ()
    reviewed_rules: Sequence[Rule] = ()
    max_rounds: int | None = None

    def build_rival_inductions(self) -> list[RoleInduction]:
        """Return rule induction for each of `rivals`, on the same matches."""
        corpus = self.corpus
        return [
            RoleInduction(corpus.match_table, rival, corpus.preprocessor) for rival in self.rivals
        ]


class Round(NamedTuple):
    """The state after one round of bootstrapping.

    Attributes:
        pattern_count: The number of rules at the end of the round.
        new_words: The words that the round added to each role.
        relevance: Shape (document_count,). The relevance, from 0 to 1, of each document that was
            not skipped, followed by that of each background document.
    """

    pattern_count: int
    new_words: dict[str, list[str]]
    relevance: FloatArray


class BootstrapState(NamedTuple):
    """The output of a bootstrapping algorithm.

    Attributes:
        rules: The rules after the last round.
        scenario: The user's scenario, with any role words that were learned.
        rounds: The state after each round. Round 0 has only the seed rules.
        stop_reason: Why the algorithm stopped, as a clause that can follow "because".
    """

    rules: list[Rule]
    scenario: Scenario
    rounds: list[Round]
    stop_reason: str
