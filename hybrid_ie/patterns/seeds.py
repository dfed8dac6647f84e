"""Seeds: the annotated fillers of a scenario's example sentences, with their patterns."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from hybrid_ie.nlp.grammar import find_objects
from hybrid_ie.nlp.phrases import Phrase, build_phrase_from_offsets
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.frames import remove_object
from hybrid_ie.patterns.generator import PatternMatch, generate_patterns
from hybrid_ie.schema.examples import Example
from hybrid_ie.schema.scenario import Scenario


class Seed(NamedTuple):
    """One annotated filler of an example sentence.

    Attributes:
        event_type: The event type that the example illustrates.
        role: The role with which the filler is annotated.
        phrase: The filler.
        matches: The patterns whose slot it fills.
        annotated_heads: The head token indices of all the example's annotated fillers.
    """

    event_type: str
    role: str
    phrase: Phrase
    matches: Sequence[PatternMatch]
    annotated_heads: Container[int]

    def is_event_trigger(self, match: PatternMatch) -> bool:
        """Return whether the trigger of `match` names an event, rather than another filler.

        In "[chairman] of [the bank]", the trigger of `chairman of <noun>` is itself a filler.
        """
        return match.trigger not in self.annotated_heads


def build_event_seeds(scenario: Scenario, preprocessor: Preprocessor) -> list[Seed]:
    """Parse the examples of every event type, and return a seed for each annotated filler."""
    typed_examples = [
        (event_type, Example.parse(markup))
        for event_type, definition in scenario.events.items()
        for markup in definition.examples
    ]
    sentences = preprocessor.parse_texts([example.text for _, example in typed_examples])
    seeds = []
    for (event_type, example), sentence in zip(typed_examples, sentences, strict=True):
        matches_by_head = generate_patterns(sentence)
        phrases = [
            build_phrase_from_offsets(sentence, span.start, span.end, preprocessor.semantic_classes)
            for span in example.spans
        ]
        annotated_heads = {phrase.head for phrase in phrases}
        for span, phrase in zip(example.spans, phrases, strict=True):
            matches = _select_informative_matches(
                matches_by_head.get(phrase.head, []), sentence, annotated_heads
            )
            seeds.append(Seed(event_type, span.role, phrase, matches, annotated_heads))
    return seeds


def _select_informative_matches(
    matches: list[PatternMatch], sentence: Sentence, annotated_heads: set[int]
) -> list[PatternMatch]:
    """Return `matches` with only one of `<subject> VERB` and `<subject> VERB NOUN` for each verb.

    An unannotated object carries the meaning, as in "[They] claimed responsibility". Then the
    pattern with the object is kept, and the object becomes its trigger. An annotated object varies
    from one event to the next, so the pattern without it is kept.
    """
    matches_by_id = {match.pattern_id: match for match in matches}
    for pattern_id, verb in matches:
        objectless_id = remove_object(pattern_id)
        if objectless_id == pattern_id:
            continue
        objects = find_objects(sentence, verb)
        # A phrasal verb is specific enough without a counted object: "laid off [300] workers"
        # also holds for engineers, whereas "cut [200] jobs" needs its noun.
        has_annotated_count = not annotated_heads.isdisjoint(sentence.children[objects[0]])
        is_phrasal_verb = sentence.find_child(verb, "prt") is not None
        if annotated_heads.intersection(objects) or (has_annotated_count and is_phrasal_verb):
            del matches_by_id[pattern_id]
        else:
            matches_by_id.pop(objectless_id, None)
            matches_by_id[pattern_id] = PatternMatch(pattern_id, objects[0])
    return list(matches_by_id.values())
