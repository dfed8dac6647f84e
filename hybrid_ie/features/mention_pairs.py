"""Features of a pair of mentions, for deciding whether they are coreferent."""

from typing import NamedTuple, Self

from hybrid_ie.nlp.mentions import normalize_mention
from hybrid_ie.nlp.morphology import stem_noun
from hybrid_ie.nlp.phrases import Phrase

MAX_SENTENCE_GAP = 4
"""Greater distances between two mentions share one feature."""


class NormalizedMention(NamedTuple):
    """A phrase with its normalized text. Mentions with equal texts are always coreferent."""

    phrase: Phrase
    text: str

    @classmethod
    def from_phrase(cls, phrase: Phrase) -> Self:
        """Return `phrase` with the normal form of its text."""
        return cls(phrase, normalize_mention(phrase.get_mention().text))


def format_rule_feature(is_joined_by_rules: bool) -> str:
    """Return the feature that records the rules' decision on a pair.

    Pair classifiers conjoin every other feature with it. A kind of pair that is absent from the
    training data then has only this feature's weight, and follows the rules.
    """
    return f"rule:{is_joined_by_rules}"


def extract_mention_pair_features(
    mention: NormalizedMention, antecedent: NormalizedMention, role: str
) -> list[str]:
    """Return the features of two fillers of `role` that the coreference rules would join.

    Each is also conjoined with the number of names in the pair.
    """
    left, right = mention.phrase, antecedent.phrase
    left_words, right_words = set(mention.text.split()), set(antecedent.text.split())
    is_subset = left_words <= right_words or right_words <= left_words
    word_overlap = "within" if is_subset else bool(left_words & right_words)
    plural_count = sum(phrase.sentence.tags[phrase.head].endswith("S") for phrase in (left, right))
    base_features = [
        "always",
        f"words:{word_overlap} {stem_noun(left.head_word) == stem_noun(right.head_word)}",
        f"class:{left.semantic_class == right.semantic_class}",
        f"plurals:{plural_count}",
        f"link:{_describe_relation(left, right) if left.sentence is right.sentence else ''}",
    ]
    features = [
        *base_features,
        *(f"{role} {feature}" for feature in base_features),
        f"gap:{min(abs(left.sentence.index - right.sentence.index), MAX_SENTENCE_GAP)}",
        f"heads:{' '.join(sorted([left.head_word, right.head_word]))}",
    ]
    rule_feature, name_count = format_rule_feature(True), left.is_name + right.is_name
    return [rule_feature, *(f"{rule_feature} names:{name_count} {name}" for name in features)]


def _describe_relation(left: Phrase, right: Phrase) -> str:
    """Return whether two phrases of one sentence overlap, and the dependency that links them."""
    sentence = left.sentence
    relation = "nested" if left.first <= right.last and right.first <= left.last else "apart"
    for dependent, governor in (left, right), (right, left):
        parent = sentence.heads[dependent.head]
        if parent == governor.head:
            relation += f" {sentence.deps[dependent.head]}"
        elif sentence.heads[parent] == governor.head:
            relation += f" {sentence.lower[parent]}"
    return relation
