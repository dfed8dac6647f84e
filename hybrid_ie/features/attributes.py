"""Features for the event type and the sub-events of a likely filler."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from hybrid_ie.features.candidates import Candidate
from hybrid_ie.features.phrases import extract_phrase_features
from hybrid_ie.features.tokens import extract_ngrams
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.grammar import get_ancestors
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.nlp.phrases import Phrase

CONTEXT_RADII = {"here": 0, "near": 2, "story": 12}
"""The radius in sentences of each context window, by the prefix of its features."""
MIN_CONTEXT_PROBABILITY = 0.2
"""The probability from which a filler contributes to the context of other fillers."""
GOVERNOR_COUNT = 2


class ScoredCandidate(NamedTuple):
    """A candidate of `document`, with the probability that it fills `role`."""

    document: ParsedDocument
    candidate: Candidate
    role: str
    probability: float

    @property
    def phrase(self) -> Phrase:
        """The candidate's phrase, with its default span."""
        return self.candidate.phrase


def extract_subevent_features(filler: ScoredCandidate) -> list[str]:
    """Return the phrase features conjoined with the role, and the n-grams of the sentence."""
    return [
        *[f"{filler.role} {feature}" for feature in extract_phrase_features(filler.candidate)],
        *extract_ngrams(filler.phrase.sentence.lower),
        f"role:{filler.role}",
    ]


def extract_event_type_features(fillers: Sequence[ScoredCandidate]) -> Iterator[list[str]]:
    """Yield each filler's local features, with the words and other fillers in windows around it.

    The `fillers` of one document must be adjacent.
    """
    for document, group in groupby(fillers, lambda filler: filler.document):
        local_features = []
        context_by_sentence: dict[int, list[str]] = defaultdict(list)
        for filler in group:
            index, features = filler.phrase.sentence.index, _extract_local_features(filler)
            local_features.append((index, features))
            if filler.probability >= MIN_CONTEXT_PROBABILITY:
                context_by_sentence[index] += features
        window_features = {
            index: _extract_window_features(document, index, context_by_sentence)
            for index in {index for index, _ in local_features}
        }
        yield from ([*features, *window_features[index]] for index, features in local_features)


def _extract_local_features(filler: ScoredCandidate) -> list[str]:
    """Return the filler's role and head, and the stems of its triggers and governing words."""
    phrase, matches = filler.candidate
    tokens = [match.trigger for match in matches]
    tokens += [token for _, token in get_ancestors(phrase.sentence, phrase.head, GOVERNOR_COUNT)]
    return [
        f"role:{filler.role}",
        f"filler:{filler.role} {stem_verb(phrase.head_word)}",
        *dict.fromkeys(f"trigger:{stem_verb(phrase.sentence.lower[token])}" for token in tokens),
    ]


def _extract_window_features(
    document: ParsedDocument, center_index: int, context_by_sentence: Mapping[int, list[str]]
) -> list[str]:
    features = []
    for prefix, radius in CONTEXT_RADII.items():
        window = range(max(center_index - radius, 0), min(center_index + radius + 1, len(document)))
        stems = dict.fromkeys(
            stem_verb(word) for index in window for word in document.sentence_words[index]
        )
        features += [f"{prefix} word:{stem}" for stem in stems]
        features += dict.fromkeys(
            f"{prefix} {feature}"
            for index in window
            for feature in context_by_sentence.get(index, ())
        )
    return features
