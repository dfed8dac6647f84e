"""The values of `Evidence.layer` that models report, and the rounding of their scores."""

from collections.abc import Mapping

EVENT_SENTENCE_LAYER = "event sentence"
ROLE_SENTENCE_LAYER = "role sentence"
OTHER_MENTIONS_LAYER = "other mentions"
ACCEPTED_PATTERN_LAYER = "accepted pattern"

SCORE_DECIMALS = 3


def round_scores(scores: Mapping[str, float]) -> dict[str, float]:
    """Return `scores` as Python floats, rounded for `Evidence.scores`."""
    return {name: round(float(score), SCORE_DECIMALS) for name, score in scores.items()}
