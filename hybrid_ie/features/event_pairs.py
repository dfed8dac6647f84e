"""Features of a pair of event mentions, for deciding whether they report the same event."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from hybrid_ie.events.clustering import (
    are_values_incompatible,
    cluster_by_rules,
    compute_type_similarity,
    has_conflict,
)
from hybrid_ie.events.event_cluster import EventMention, is_anaphoric
from hybrid_ie.features.mention_pairs import format_rule_feature
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.schema.scenario import DATE, PLACE

LEADING_WORD_COUNT = 4
SIMILARITY_BIN_COUNT = 5
MAX_ROLE_COUNT = 2
MAX_LOG_BIN = 5


def extract_event_pair_features(mentions: Sequence[EventMention]) -> Iterator[list[str]]:
    """Yield the features of each pair in `combinations(mentions, 2)`."""
    rule_clusters = cluster_by_rules(mentions)
    cluster_by_argument = {
        argument: cluster for cluster in rule_clusters for argument in cluster.arguments
    }
    document_features = [
        f"incidents:{_get_log_bin(len(rule_clusters))}",
        f"clauses:{_get_log_bin(len(mentions))}",
    ]
    earlier_features, later_features = {}, {}
    for mention in mentions:
        features = _extract_mention_features(mention)
        earlier_features[mention] = [f"earlier {feature}" for feature in features]
        later_features[mention] = [f"later {feature}" for feature in features]
    for earlier, later in combinations(mentions, 2):
        rule_feature = format_rule_feature(
            cluster_by_argument[earlier.arguments[0]] is cluster_by_argument[later.arguments[0]]
        )
        features = [
            *document_features,
            *_compare_mentions(earlier, later),
            *earlier_features[earlier],
            *later_features[later],
        ]
        yield [rule_feature, *(f"{rule_feature} {feature}" for feature in features)]


def _extract_mention_features(mention: EventMention) -> list[str]:
    sentence = mention.arguments[0].sentence
    return [
        f"place:{_get_log_bin(sentence.index)}",
        f"opens:{mention.new_event_sentence_index is not None}",
        f"refers back:{any(map(is_anaphoric, mention.arguments))}",
        f"dated:{bool(mention.get_values(DATE))} {bool(mention.get_values(PLACE))}",
        *(f"role:{role}" for role in mention.entities),
        *(f"word:{word}" for word in dict.fromkeys(sentence.lower[:LEADING_WORD_COUNT])),
    ]


def _compare_mentions(earlier: EventMention, later: EventMention) -> list[str]:
    common_roles = sorted(earlier.entities.keys() & later.entities.keys())
    agreeing_roles = [
        role for role in common_roles if earlier.entities[role] & later.entities[role]
    ]
    agreeing_count = min(len(agreeing_roles), MAX_ROLE_COUNT)
    differing_count = min(len(common_roles) - len(agreeing_roles), MAX_ROLE_COUNT)
    features = [
        f"conflict:{has_conflict(earlier, later)}",
        f"alike:{int(SIMILARITY_BIN_COUNT * compute_type_similarity(earlier, later))}",
        f"gap:{_get_log_bin(later.start[0] - earlier.start[0])}",
        f"types:{' '.join(sorted([earlier.type, later.type]))}",
        f"shared:{agreeing_count} differing:{differing_count}",
        f"one trigger:{bool(_get_trigger_stems(earlier) & _get_trigger_stems(later))}",
        *(f"{role} shared:{role in agreeing_roles}" for role in common_roles),
    ]
    for kind in DATE, PLACE:
        earlier_values, later_values = earlier.get_values(kind), later.get_values(kind)
        if earlier_values and later_values:
            differs = are_values_incompatible(earlier_values, later_values)
            features.append(f"{kind} differs:{differs}")
    return features


def _get_trigger_stems(mention: EventMention) -> set[str]:
    return {
        stem_verb(argument.sentence.lower[argument.trigger])
        for argument in mention.arguments
        if argument.trigger is not None
    }


def _get_log_bin(count: int) -> int:
    """Return 0 for 0, 1 for 1, 2 for 2 to 3, 3 for 4 to 7, and so on up to MAX_LOG_BIN."""
    return min(count.bit_length(), MAX_LOG_BIN)
