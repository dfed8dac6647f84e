"""Reading a linear model's weights, to show what it has learned and why a filler was chosen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hybrid_ie.features.candidates import Candidate
from hybrid_ie.features.phrases import HEAD_PREFIX, PATTERN_PREFIX, find_governing_verb
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.nlp.lexicon import Lexicon
from hybrid_ie.patterns.notation import Pattern

ANY_ROLE_LABEL = "any role"
ANY_ROLE_OUTPUT = 0
"""The output of a sentence classifier that stands for a filler of any role."""


class FeatureImportance(NamedTuple):
    """The strongest features of one output of one classifier.

    Attributes:
        layer: The stage that the classifier belongs to, such as "sentence".
        label: The output, such as a role or an event type.
        kind: The kind of feature, such as "words" or "patterns".
        features: (feature, weight) pairs, strongest first.
    """

    layer: str
    label: str
    kind: str
    features: list[tuple[str, float]]


def list_top_words(
    layer: str, labels: Sequence[str], classifier: LinearModel, top_k: int
) -> Iterator[FeatureImportance]:
    """Yield the `top_k` features of each output of `classifier`, which `labels` names."""
    for output_index, label in enumerate(labels):
        top_features = classifier.get_top_features(output_index, top_k)
        yield FeatureImportance(layer, label, "words", top_features)


def list_top_phrase_features(
    roles: Sequence[str], classifier: LinearModel, lexicon: Lexicon, top_k: int
) -> Iterator[FeatureImportance]:
    """Yield the `top_k` patterns and the `top_k` head words of each role of a phrase classifier."""
    for role_index, role in enumerate(roles):
        patterns = [
            (str(Pattern.from_id(pattern_id, lexicon.get_rank)), weight)
            for pattern_id, weight in classifier.get_top_features(role_index, top_k, PATTERN_PREFIX)
        ]
        yield FeatureImportance("phrase", role, "patterns", patterns)
        head_words = classifier.get_top_features(role_index, top_k, HEAD_PREFIX)
        yield FeatureImportance("phrase", role, "head words", head_words)


def select_trigger(candidate: Candidate, sentence_classifier: LinearModel) -> int | None:
    """Return the index of the pattern trigger that most indicates an event sentence.

    A candidate that no pattern matches gets its governing verb, if it has one.
    """
    if not candidate.matches:
        return find_governing_verb(candidate.phrase)
    words = candidate.phrase.sentence.lower
    return max(
        (match.trigger for match in candidate.matches),
        key=lambda token: sentence_classifier.get_weight(words[token], ANY_ROLE_OUTPUT),
    )


def rank_patterns(
    candidate: Candidate, phrase_classifier: LinearModel, role_index: int, lexicon: Lexicon
) -> tuple[str, ...]:
    """Return the text of the patterns that match `candidate`, by falling weight for the role."""
    pattern_ids = sorted(
        dict.fromkeys(match.pattern_id for match in candidate.matches),
        key=lambda pattern_id: (
            -phrase_classifier.get_weight(PATTERN_PREFIX + pattern_id, role_index)
        ),
    )
    return tuple(str(Pattern.from_id(pattern_id, lexicon.get_rank)) for pattern_id in pattern_ids)
