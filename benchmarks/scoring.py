"""Score an extractor, and compare single fillers with annotations by head word."""

from collections.abc import Sequence

import hybrid_ie
from hybrid_ie import Document, Extractor, Mention
from hybrid_ie.evaluation.metrics import get_head_word
from hybrid_ie.evaluation.records import Score
from hybrid_ie.nlp.mentions import normalize_mention


def score_extractor(extractor: Extractor, documents: Sequence[Document]) -> dict[str, Score]:
    """Return the scores of `extractor` on annotated `documents`, by measure."""
    return hybrid_ie.evaluate(documents, extractor.extract(documents), quiet=True)


def get_mention_head(mention: Mention) -> str:
    """Return the normalized head word of `mention`, as the "head" measure compares it."""
    return get_head_word(normalize_mention(mention.text))


def collect_gold_heads(document: Document) -> set[tuple[str, str]]:
    """Return the (role, head word) pair of every annotated mention in `document`."""
    return {
        (role, get_mention_head(mention))
        for event in document.events or ()
        for role, entity in event.fillers()
        for mention in entity
    }
