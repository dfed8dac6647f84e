"""Features of an ACE-style trigger, and of each of its possible arguments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import FloatArray
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.grammar import get_ancestors
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.sentence import Sentence

ARGUMENT_PROBABILITY_BINS = (0.1, 0.3, 0.6)
_TRIGGER_DEPENDENTS = ("dobj", "prt", "compound", "amod", "det")


class TriggerCandidate(NamedTuple):
    """A token whose stem triggered `event_type` in training, with the phrases of its sentence."""

    document: ParsedDocument
    sentence: Sentence
    token: int
    event_type: str
    phrases: list[Phrase]

    @property
    def stem(self) -> str:
        """The verb stem of the token."""
        return stem_verb(self.sentence.lower[self.token])

    def get_path(self, phrase: Phrase) -> str:
        """Return the dependency paths from the token and `phrase` to their common ancestor."""
        trigger_paths, phrase_paths = (
            {start: "", **{token: path for path, token in get_ancestors(self.sentence, start)}}
            for start in (self.token, phrase.head)
        )
        for token, path in trigger_paths.items():
            if token in phrase_paths:
                return f"{path}>{phrase_paths[token]}"
        return "far"

    def get_pattern(self, phrase: Phrase) -> str:
        """Return the event type, stem, path and semantic class that identify an argument."""
        return f"{self.event_type} {self.stem} {self.get_path(phrase)} {phrase.semantic_class}"


def extract_argument_features(trigger: TriggerCandidate, phrase: Phrase) -> list[str]:
    """Return the features of `phrase` as an argument, alone and conjoined with the event type."""
    sentence, path, offset = trigger.sentence, trigger.get_path(phrase), phrase.head - trigger.token
    phrase_class = f"{phrase.semantic_class}*" if phrase.is_name else phrase.semantic_class
    log_distance = np.sign(offset) * abs(offset).bit_length()
    previous_word = sentence.lower[phrase.first - 1] if phrase.first else ""
    features = [
        f"head:{phrase.head_word}",
        f"kind:{phrase_class}",
        f"path:{path}",
        f"kind+path:{phrase_class} {path}",
        f"distance:{log_distance}",
        f"kind+distance:{phrase_class} {log_distance}",
        f"before:{previous_word} {phrase_class}",
        f"dep:{sentence.deps[phrase.head]}",
        f"stem+path:{trigger.stem} {path}",
    ]
    typed_features = [f"{trigger.event_type} {feature}" for feature in features]
    return [*features, *typed_features, f"type:{trigger.event_type}"]


def extract_trigger_features(
    trigger: TriggerCandidate, argument_probabilities: FloatArray, roles: Sequence[str]
) -> list[str]:
    """Return the features for deciding whether `trigger` is a reportable event.

    `argument_probabilities` has shape (len(trigger.phrases), len(roles)).
    """
    sentence, token = trigger.sentence, trigger.token
    typed_stem = f"{trigger.event_type} {trigger.stem}"
    best_probabilities = argument_probabilities.max(axis=0, initial=0)
    bins = np.searchsorted(ARGUMENT_PROBABILITY_BINS, best_probabilities).tolist()
    return [
        f"trigger:{typed_stem}",
        f"word:{trigger.event_type} {sentence.lower[token]} {sentence.tags[token]}",
        f"dep:{typed_stem} {sentence.deps[token]}",
        f"any dep:{sentence.deps[token]}",
        *dict.fromkeys(
            f"with:{typed_stem} {sentence.lower[child]}"
            for child in sentence.find_children(token, *_TRIGGER_DEPENDENTS)
        ),
        *(f"argument:{role} {level}" for role, level in zip(roles, bins, strict=True) if level),
        *(f"best argument:{level}" for level in range(max(bins, default=0))),
    ]
