"""Counts of the annotated fillers in a match table, from which a scenario is inferred."""

from collections import Counter, defaultdict

from hybrid_ie.induction.match_table import MatchTable
from hybrid_ie.schema.inference import AnnotationStatistics


def count_gold_fillers(match_table: MatchTable) -> AnnotationStatistics:
    """Return the event types, roles, head words and name classes of the annotated phrases."""
    filler_by_phrase = {
        phrase_index: match_table.fillers[filler_index]
        for phrase_index, filler_index in zip(
            match_table.phrase_indices.tolist(), match_table.filler_indices.tolist(), strict=True
        )
    }
    head_word_counts: dict[str, Counter[str]] = defaultdict(Counter)
    name_class_counts: dict[str, Counter[str]] = defaultdict(Counter)
    event_types: dict[str, None] = {}
    for phrase_index, labels in match_table.gold_labels.items():
        filler = filler_by_phrase[phrase_index]
        for role in dict.fromkeys(role for role, _ in labels):
            head_word_counts[role][filler.head_word] += 1
            name_class_counts[role][filler.semantic_class] += filler.is_name
        event_types |= dict.fromkeys(event_type for _, event_type in labels)
    return AnnotationStatistics(
        list(event_types),
        sorted(head_word_counts),
        head_word_counts=head_word_counts,
        name_class_counts=name_class_counts,
        corpus_word_counts=Counter(filler.head_word for filler in filler_by_phrase.values()),
    )
