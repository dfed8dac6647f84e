"""Measure the built-in model on modern news, with and without attacks, and across letter case."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import hybrid_ie
from benchmarks.corpora import ATTACK_TYPE, NONPOLITICAL_TOPICS, Corpora
from benchmarks.scoring import score_extractor
from benchmarks.tables import format_f1, format_proportion, format_table
from hybrid_ie import Document, Extractor, Result
from hybrid_ie.nlp.casing import restore_case
from hybrid_ie.nlp.lexicon import load_lexicon
from hybrid_ie.nlp.mentions import normalize_mention

type TableRow = tuple[str, str]

VIOLENT_EVENT_TYPES = (ATTACK_TYPE, "Life.Die", "Life.Injure")
SCORED_ROLES = ("PerpInd", "PerpOrg", "Target", "Victim", "Weapon")


def measure_built_in_model(corpora: Corpora) -> str:
    """Return a table of the model's false positives, filler accuracy and sensitivity to case."""
    extractor = hybrid_ie.load()
    rows = [
        *_measure_false_positives(extractor, corpora),
        *_measure_attack_fillers(extractor, corpora, "tune"),
        *_measure_attack_fillers(extractor, corpora, "test"),
        _measure_uppercase_agreement(extractor, corpora),
        _measure_case_restoration(extractor, corpora),
    ]
    return format_table(["measure", "result"], rows)


def _measure_false_positives(extractor: Extractor, corpora: Corpora) -> Iterator[TableRow]:
    for topic in NONPOLITICAL_TOPICS:
        documents = corpora.read_general_news("tune", [topic])
        positive_count = sum(bool(result.events) for result in extractor.extract(documents))
        yield (
            f"`bbc` {topic} documents with an extracted event",
            format_proportion(positive_count, len(documents)),
        )


def _measure_attack_fillers(
    extractor: Extractor, corpora: Corpora, split: str
) -> Iterator[TableRow]:
    """Score fillers by last word in any role, since `wikievents` has other roles than MUC-4."""
    documents = [
        document
        for document in corpora.read_documents("wikievents", split)
        if any(event.type == ATTACK_TYPE for event in document.events or ())
    ]
    filler_count = correct_filler_count = correct_document_count = 0
    for document, result in zip(documents, extractor.extract(documents), strict=True):
        gold_last_words = {
            _get_last_word(mention.text)
            for event in document.events or ()
            if event.type in VIOLENT_EVENT_TYPES
            for _, entity in event.fillers()
            for mention in entity
        }
        is_correct = [
            _get_last_word(text) in gold_last_words for _, text in _collect_fillers(result)
        ]
        filler_count += len(is_correct)
        correct_filler_count += sum(is_correct)
        correct_document_count += any(is_correct)
    yield (
        f"`wikievents` {split}: attack documents with a correct filler",
        format_proportion(correct_document_count, len(documents)),
    )
    yield (
        f"`wikievents` {split}: filler precision",
        format_proportion(correct_filler_count, filler_count),
    )


def _measure_uppercase_agreement(extractor: Extractor, corpora: Corpora) -> TableRow:
    """Return the Jaccard index of the fillers from the original texts and from uppercase copies."""

    def extract_fillers(documents: Iterable[Document]) -> set[tuple[str, str, str]]:
        results = extractor.extract(documents)
        return {(result.id, *filler) for result in results for filler in _collect_fillers(result)}

    original_documents = corpora.read_documents("wikievents", "tune")
    original_fillers = extract_fillers(original_documents)
    uppercase_fillers = extract_fillers(
        replace(document, text=document.text.upper()) for document in original_documents
    )
    return (
        "`wikievents` tune: fillers that are unchanged in uppercase",
        format_proportion(
            len(original_fillers & uppercase_fillers), len(original_fillers | uppercase_fillers)
        ),
    )


def _measure_case_restoration(extractor: Extractor, corpora: Corpora) -> TableRow:
    lexicon, uppercase_documents = load_lexicon(), corpora.read_documents("muc4-full", "tune")
    restored_documents = [
        replace(document, text=restore_case(document.text, lexicon))
        for document in uppercase_documents
    ]
    head_scores = (
        format_f1(score_extractor(extractor, documents)["head"])
        for documents in (uppercase_documents, restored_documents)
    )
    return "`muc4-full` tune: head F1 in uppercase, and with case restored", " and ".join(
        head_scores
    )


def _collect_fillers(result: Result) -> set[tuple[str, str]]:
    """Return the (role, normalized first mention) pair of each filler in SCORED_ROLES."""
    return {
        (role, normalize_mention(entity[0].text))
        for event in result.events
        for role, entity in event.fillers()
        if role in SCORED_ROLES
    }


def _get_last_word(text: str) -> str:
    return normalize_mention(text).rpartition(" ")[2]
