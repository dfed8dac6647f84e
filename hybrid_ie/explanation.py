"""Why a phrase was reported, or which stage dropped it."""

from dataclasses import dataclass

from hybrid_ie.errors import InputError
from hybrid_ie.events.thresholds import passes_document_threshold
from hybrid_ie.nlp.alignment import GoldAligner, TokenSpan
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.negation import is_negated, is_negative_phrase
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.generator import generate_patterns
from hybrid_ie.patterns.notation import Pattern
from hybrid_ie.pipeline import Extractor
from hybrid_ie.predictions import Omission
from hybrid_ie.records import Document, Mention, Result


@dataclass(frozen=True)
class Explanation:
    """What happened to one occurrence of a phrase.

    Attributes:
        mention: The occurrence.
        sentence: Its sentence, with single spaces.
        dropped_by: The stage that dropped it, or None if it was reported.
        reason: The reason, in words.
        scores: The scores that it had, by name.
        patterns: Every pattern that matches it, whether or not the extractor uses that pattern.
    """

    mention: Mention
    sentence: str
    dropped_by: str | None
    reason: str
    scores: dict[str, float]
    patterns: tuple[str, ...]


def why(extractor: Extractor, text: Document | str, phrase: str) -> list[Explanation]:
    """Return an explanation for each occurrence of the whole words `phrase` in `text`.

    Raises:
        InputError: If `phrase` does not occur, or `text` cannot be processed.
    """
    document = Document("1", text) if isinstance(text, str) else text
    (result,) = extractor.extract([document])
    if result.error:
        raise InputError(result.error)
    parsed_document, mention = ParsedDocument(document), Mention(phrase)
    aligner = GoldAligner(parsed_document)
    extractor.preprocessor.parse_sentences(
        [(parsed_document, index) for index in aligner.find_sentence_indices((mention,))]
    )
    if not (spans := list(aligner.find_spans(mention))):
        raise InputError(
            f"{phrase!r} is not in the text. Specify whole words, as the text has them."
        )
    return [_explain_span(extractor, document, result, span) for span in spans]


def _explain_span(
    extractor: Extractor, document: Document, result: Result, span: TokenSpan
) -> Explanation:
    sentence, tokens, head = span
    matches, dropped_by = generate_patterns(sentence).get(head, []), None
    if reported := _describe_reported_filler(result, sentence.offsets[head]):
        reason, scores = reported
    else:
        dropped_by, reason, scores = _explain_omission(extractor, document, sentence, head)
        has_negated_trigger = any(is_negated(sentence, match.trigger) for match in matches)
        if has_negated_trigger or is_negative_phrase(sentence, head):
            dropped_by, reason = "negation", "the sentence says that this did not happen"
    get_rank = extractor.preprocessor.lexicon.get_rank
    patterns = (str(Pattern.from_id(match.pattern_id, get_rank)) for match in matches)
    return Explanation(
        sentence.get_mention(tokens[0], tokens[-1]),
        " ".join(sentence.text.split()),
        dropped_by,
        reason,
        scores,
        tuple(dict.fromkeys(patterns)),
    )


def _describe_reported_filler(result: Result, offset: int) -> tuple[str, dict[str, float]] | None:
    """Return the reason and the scores of the first filler that covers the character `offset`."""
    for event in result.events:
        for role, entity in event.fillers():
            for mention in entity:
                if (mention.start or 0) <= offset < (mention.end or 0) and mention.evidence:
                    reason = f"it is {role} in the {event.type} (layer: {mention.evidence.layer})"
                    return reason, {
                        **mention.evidence.scores,
                        "confidence": mention.confidence or 0,
                    }
    return None


def _explain_omission(
    extractor: Extractor, document: Document, sentence: Sentence, head: int
) -> Omission:
    """Follow the phrase through the extractor's steps, and return the first that drops it."""
    outcome = extractor.predictor.explain_phrase(ParsedDocument(document), sentence, head)
    if isinstance(outcome, Omission):
        return outcome
    (argument, relevance, scores), thresholds = outcome, extractor.thresholds
    if not thresholds.accepts_argument(argument):
        reason = f"its confidence as {argument.role} is below {thresholds.roles[argument.role]:g}"
        return Omission("threshold", reason, scores)
    if extractor.overrides.is_rejected(argument):
        return Omission("patterns", "one of its patterns is rejected", scores)
    if not passes_document_threshold(argument.event_confidence, relevance, thresholds.document):
        return Omission("document model", "the document is too unlike the relevant ones", scores)
    return Omission("scenario module", "it is not tied to an essential event", scores)
