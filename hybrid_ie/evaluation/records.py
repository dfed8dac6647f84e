"""Scores, and the counts from which they are computed."""

from dataclasses import dataclass
from typing import NamedTuple


class MatchCounts(NamedTuple):
    """The numerators and denominators of precision and recall. Models store them by position.

    The two numerators differ where matching is not one to one, as in the "head" measure.

    Attributes:
        correct_prediction_count: The predicted items that match a gold item.
        prediction_count: All predicted items.
        matched_gold_count: The gold items that match a predicted item.
        gold_count: All gold items.
    """

    correct_prediction_count: int = 0
    prediction_count: int = 0
    matched_gold_count: int = 0
    gold_count: int = 0


@dataclass(frozen=True, slots=True)
class Score:
    """The value of one measure over a corpus.

    Attributes:
        precision: The precision, in percent.
        recall: The recall, in percent.
        f1: Their harmonic mean, in percent.
        interval: The 95% bootstrap confidence interval of `f1`, from resampling documents.
        counts: The counts, summed over documents and roles.
    """

    precision: float
    recall: float
    f1: float
    interval: tuple[float, float]
    counts: MatchCounts

    @property
    def spurious_rate(self) -> float:
        """The number of incorrect predictions per 100 gold items (Grishman 2010)."""
        incorrect_count = self.counts.prediction_count - self.counts.correct_prediction_count
        return 100 * incorrect_count / max(self.counts.gold_count, 1)
