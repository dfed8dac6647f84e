"""Sentences that cannot contain a filler are not parsed."""

import hybrid_ie
from hybrid_ie import Document
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.patterns.matcher import Matcher


def list_positions_and_roles(arguments):
    return [(argument.position, argument.role) for argument in arguments]


def test_model_parses_only_sentences_that_pass_pruning(builtin_extractor):
    irrelevant_document = ParsedDocument(
        Document("", "Shares rose as profits beat forecasts. The bank raised its dividend.")
    )
    relevant_document = ParsedDocument(
        Document("", "Terrorists bombed the embassy. The weather was mild.")
    )
    builtin_extractor.predict([irrelevant_document, relevant_document])
    assert list(irrelevant_document.sentences) == []
    assert list(relevant_document.sentences) == [0]


def test_keyword_prefilter_loses_no_argument(recall_documents, recall_patterns, preprocessor):
    patterns = hybrid_ie.PatternSet.load(recall_patterns)
    matcher = Matcher(patterns, patterns.scenario, preprocessor)
    extractor = hybrid_ie.load(patterns=patterns, conditioning="none")
    predictions = extractor.predict([ParsedDocument(document) for document in recall_documents])
    parsed_documents = preprocessor.parse_documents(recall_documents)
    for parsed_document, prediction in zip(parsed_documents, predictions, strict=True):
        expected_arguments = [
            argument
            for sentence_index in range(len(parsed_document))
            for argument in matcher.predict_arguments(parsed_document, sentence_index)
        ]
        assert list_positions_and_roles(prediction.arguments) == list_positions_and_roles(
            expected_arguments
        )
