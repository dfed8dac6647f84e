"""Comparison of a corpus's patterns with the patterns in a scenario's example sentences."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray
from hybrid_ie.induction.match_table import MatchTable
from hybrid_ie.nlp.lexicon import Lexicon
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.patterns.frames import Frame, get_frame, list_voice_variants
from hybrid_ie.patterns.seeds import Seed
from hybrid_ie.schema.scenario import Scenario

EXACT_SIMILARITY = 1.0
"""The similarity of a trigger that has the same stem as one of an event type's triggers."""
MAX_INEXACT_SIMILARITY = 0.99
"""The cap on all other similarities, which keeps them distinct from `EXACT_SIMILARITY`."""


class _SeedPattern(NamedTuple):
    """One pattern that extracts a marked filler from an example sentence."""

    pattern_id: str
    frame: Frame
    trigger_word: str
    role: str
    event_type: str


class TriggerFeatures:
    """Features that relate each pattern in a corpus to the scenario's examples and triggers.

    Every public method returns an array of shape (pattern_count,), in the order of
    `matches.pattern_ids`. A pattern's frame is its trigger's stem plus the position of its slot
    (agent, patient or a preposition), so `<subject> was murdered` and `murder of <noun>` have the
    same frame. Similarity is the cosine between word vectors, and at least 0.
    """

    def __init__(
        self, match_table: MatchTable, scenario: Scenario, seeds: Sequence[Seed], lexicon: Lexicon
    ) -> None:
        self._event_types = scenario.events
        self._lexicon = lexicon
        self._pattern_ids = match_table.pattern_ids
        self._frames = [get_frame(pattern_id) for pattern_id in match_table.pattern_ids]
        self._slot_positions = np.array([frame.position for frame in self._frames], dtype=object)

        # Many patterns share a trigger word, so one vector is stored per distinct word.
        trigger_words = [
            match_table.trigger_words[pattern_id] for pattern_id in match_table.pattern_ids
        ]
        distinct_words, self._vector_indices = np.unique(
            np.array(trigger_words, dtype=object), return_inverse=True
        )
        self._trigger_vectors = lexicon.get_vectors(distinct_words)

        self._seed_patterns = [
            _SeedPattern(
                pattern_id=match.pattern_id,
                frame=get_frame(match.pattern_id),
                trigger_word=seed.phrase.sentence.lower[match.trigger],
                role=seed.role,
                event_type=seed.event_type,
            )
            for seed in seeds
            for match in seed.matches
        ]
        self._event_trigger_pattern_ids = {
            match.pattern_id
            for seed in seeds
            for match in seed.matches
            if seed.is_event_trigger(match)
        }

    def get_event_example_mask(self, event_type: str) -> BoolArray:
        """Return whether each pattern occurs verbatim in an example of `event_type`."""
        return self._get_membership_mask(
            {seed.pattern_id for seed in self._seed_patterns if seed.event_type == event_type}
        )

    def get_role_example_mask(self, role: str) -> BoolArray:
        """Return whether each pattern, in active or passive voice, fills `role` in an example."""
        return self._get_membership_mask(
            {
                variant_id
                for seed in self._seed_patterns
                if seed.role == role
                for variant_id in list_voice_variants(seed.pattern_id)
            }
        )

    def get_seed_frame_mask(self, role: str, event_type: str | None = None) -> BoolArray:
        """Return whether each pattern has a frame that fills `role` in an example.

        The words in an event type's `triggers` list inherit the slot positions of its examples.

        Args:
            role: The role that the example's filler must have.
            event_type: The event type whose examples count. None means every event type.
        """
        seed_frames = set()
        for seed in self._seed_patterns:
            if seed.role == role and event_type in (None, seed.event_type):
                seed_frames.add(seed.frame)
                for trigger in self._event_types[seed.event_type].triggers:
                    seed_frames.add(Frame(_stem_trigger(trigger), seed.frame.position))
        return np.array([frame in seed_frames for frame in self._frames], dtype=bool)

    def compute_role_similarity(self, role: str) -> FloatArray:
        """Return each trigger's highest similarity to a trigger that has `role` in an example.

        Only examples with the same slot position are compared. The value is NaN if there is none.
        """
        similarities = np.full(len(self._frames), np.nan)
        for seed in self._seed_patterns:
            if seed.role == role:
                has_same_position = self._slot_positions == seed.frame.position
                maxima = np.fmax(similarities, self._compute_max_cosine([seed.trigger_word]))
                similarities[has_same_position] = maxima[has_same_position]
        return similarities

    def compute_event_similarity(self, event_type: str) -> FloatArray:
        """Return each trigger's highest similarity to a listed or example trigger of `event_type`.

        The value is `EXACT_SIMILARITY` if and only if the two triggers have the same stem.
        """
        stems, words = set(), []
        for seed in self._seed_patterns:
            if seed.event_type == event_type and seed.pattern_id in self._event_trigger_pattern_ids:
                stems.add(seed.frame.trigger)
                words.append(seed.trigger_word)
        for trigger in self._event_types[event_type].triggers:
            stems.add(_stem_trigger(trigger))
            words.append(trigger.lower().partition(" ")[0])  # The verb, without its particle.
        is_exact = np.array([frame.trigger in stems for frame in self._frames], dtype=bool)
        cosines = self._compute_max_cosine(words).clip(max=MAX_INEXACT_SIMILARITY)
        return np.where(is_exact, EXACT_SIMILARITY, cosines)

    def _get_membership_mask(self, pattern_ids: set[str]) -> BoolArray:
        return np.array([pattern_id in pattern_ids for pattern_id in self._pattern_ids], dtype=bool)

    def _compute_max_cosine(self, words: Iterable[str]) -> FloatArray:
        """Return the highest cosine between each pattern's trigger and `words`, at least 0."""
        cosines = self._trigger_vectors @ self._lexicon.get_vectors(words).T
        return np.asarray(cosines.max(axis=1, initial=0)[self._vector_indices], dtype=np.float64)


def _stem_trigger(trigger: str) -> str:
    """Return `trigger` in lowercase, with its first word stemmed and any particle kept."""
    first_word, *particles = trigger.lower().split() or [""]
    return " ".join([stem_verb(first_word), *particles])
