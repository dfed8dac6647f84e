"""The phrases of a sentence that fill the slot of some pattern."""

from collections.abc import Container, Iterator

from hybrid_ie.nlp.negation import is_negated, is_negative_phrase
from hybrid_ie.nlp.phrases import Phrase, build_phrase, is_nominal
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.generator import PatternMatch, generate_patterns


def find_filled_slots(
    sentence: Sentence,
    semantic_classes: SemanticClasses,
    pattern_ids: Container[str] | None = None,
    negation_exempt_stems: Container[str] = (),
) -> Iterator[tuple[Phrase, list[PatternMatch]]]:
    """Yield each noun phrase that fills a slot, with its pattern matches, in sentence order.

    Matches with a negated trigger, and negative phrases such as "no one", are omitted.

    Args:
        sentence: The sentence to search.
        semantic_classes: Assigns each phrase its semantic class.
        pattern_ids: The patterns to look for, or None for all.
        negation_exempt_stems: The stems of verbs that do not count as negating their complement.
    """
    is_negated_by_trigger: dict[int, bool] = {}
    for head, matches in sorted(generate_patterns(sentence).items()):
        affirmed_matches = []
        for match in matches:
            if pattern_ids is not None and match.pattern_id not in pattern_ids:
                continue
            if match.trigger not in is_negated_by_trigger:
                is_negated_by_trigger[match.trigger] = is_negated(
                    sentence, match.trigger, negation_exempt_stems
                )
            if not is_negated_by_trigger[match.trigger]:
                affirmed_matches.append(match)
        if (
            affirmed_matches
            and is_nominal(sentence, head)
            and not is_negative_phrase(sentence, head)
        ):
            yield build_phrase(sentence, head, semantic_classes), affirmed_matches
