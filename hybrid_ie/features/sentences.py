"""The features of a parsed sentence in the TIER system (Huang & Riloff 2011, section 3.1)."""

from collections.abc import Sequence

from hybrid_ie.features.candidates import Candidate
from hybrid_ie.features.tokens import extract_ngrams
from hybrid_ie.nlp.sentence import Sentence

MIN_LONG_SENTENCE_WORDS = 36
MAX_SHORT_SENTENCE_WORDS = 4


def extract_tier_sentence_features(
    sentence: Sentence, candidates: Sequence[Candidate]
) -> list[str]:
    """Return the n-gram, semantic class, tense and length features of `sentence`.

    Models store the feature strings, so their spelling and order must not change.

    Args:
        sentence: The sentence to describe.
        candidates: Its candidate fillers, which supply the semantic classes.
    """
    words = [word for word in sentence.lower if word[0].isalnum()]
    root = next(token for token, head in enumerate(sentence.heads) if token == head)
    verb_group = [*sentence.find_children(root, "aux", "auxpass"), root]
    features = [
        *extract_ngrams(words),
        *dict.fromkeys(f"class:{candidate.phrase.semantic_class}" for candidate in candidates),
        f"tense:{'+'.join(sentence.tags[verb] for verb in verb_group)}",
    ]
    if len(words) >= MIN_LONG_SENTENCE_WORDS:
        features.append("length:long")
    elif len(words) <= MAX_SHORT_SENTENCE_WORDS:
        features.append("length:short")
    return features
