"""Detection of gold fillers that no model can predict, because no candidate has their text."""

from collections.abc import Sequence

from hybrid_ie.evaluation.metrics import normalize_entity
from hybrid_ie.features.candidates import find_candidates, select_extra_head_types
from hybrid_ie.features.spans import list_span_candidates
from hybrid_ie.nlp.alignment import GoldAligner, GoldArgument
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.mentions import normalize_mention
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.records import Document, Entity


def find_gold_without_candidate(documents: Sequence[Document]) -> list[set[Entity]]:
    """Return, for each document, the gold entities that match no span of any candidate phrase.

    This parses the annotated sentences. A document with no text cannot be checked, and gets an
    empty set.
    """
    preprocessor = Preprocessor()
    gold_arguments = _align_gold_arguments(documents, preprocessor)
    gold_heads = {
        (span.sentence, span.head)
        for arguments in gold_arguments
        for argument in arguments
        for span in argument.spans
    }
    extra_head_types = set(select_extra_head_types(gold_heads))

    def has_candidate(argument: GoldArgument) -> bool:
        gold_texts = normalize_entity(argument.entity)
        return any(
            normalize_mention(sentence.get_mention(span.first, span.last).text) in gold_texts
            for sentence, gold_token_indices, _ in argument.spans
            for phrase, _ in find_candidates(
                sentence, preprocessor.semantic_classes, extra_head_types
            )
            if phrase.head in gold_token_indices
            for span in list_span_candidates(phrase, argument.role)
        )

    return [
        {argument.entity for argument in arguments if not has_candidate(argument)}
        for arguments in gold_arguments
    ]


def _align_gold_arguments(
    documents: Sequence[Document], preprocessor: Preprocessor
) -> list[list[GoldArgument]]:
    """Parse the annotated sentences in one batch, and return each document's gold arguments."""
    parsed_documents = [ParsedDocument(document) for document in documents]
    aligners = {parsed: GoldAligner(parsed) for parsed in parsed_documents if parsed.document.text}
    preprocessor.parse_sentences(
        [
            (parsed, sentence_index)
            for parsed, aligner in aligners.items()
            for sentence_index in aligner.find_annotated_sentences()
        ]
    )
    return [
        aligners[parsed].align_arguments() if parsed in aligners else []
        for parsed in parsed_documents
    ]
