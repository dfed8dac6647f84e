"""Measure the methods of Grishman 2010: conditioning, the document model, and the `ace` system."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

import hybrid_ie
from benchmarks.corpora import ATTACK_TYPE, NONPOLITICAL_TOPICS, Corpora, train_default_model
from benchmarks.scoring import score_extractor
from benchmarks.tables import format_f1, format_precision_recall_f1, format_table
from hybrid_ie import Document, Model, Result, Scenario
from hybrid_ie.evaluation.metrics import count_sentence_matches

BASELINE_EVENT_THRESHOLD = 0.5
DOCUMENT_THRESHOLDS = (0.5, 0.4, 0.3)


def measure_conditioning(corpora: Corpora) -> str:
    """Return a table of sub-event scores for each way of conditioning them on essential events."""
    detailed_patterns = hybrid_ie.induce(
        corpora.read_documents("muc4-full", "train"), Scenario.load("terrorism-detailed")
    )
    systems = {
        "default": (train_default_model(corpora, "muc4-full"), None),
        "rules from annotations": (None, detailed_patterns),
    }
    rows = []
    for system, (model, patterns) in systems.items():
        for conditioning in ("none", "hard", "two-stage"):
            extractor = hybrid_ie.load(model, patterns=patterns, conditioning=conditioning)
            scores = score_extractor(extractor, corpora.read_documents("muc4-full", "tune"))
            rows.append(
                [
                    system,
                    conditioning,
                    format_precision_recall_f1(scores["subevent"]),
                    format_f1(scores["linked"]),
                    format_f1(scores["head"]),
                ]
            )
    headings = ["system", "conditioning", "sub-event P / R / F1", "linked F1", "head F1"]
    return format_table(headings, rows)


def measure_document_model(corpora: Corpora) -> str:
    """Return a table of attack sentences in the form of Table 1 of Grishman 2010."""
    model = hybrid_ie.train(
        _read_attack_annotations(corpora, "train"),
        background=corpora.read_general_news("train", NONPOLITICAL_TOPICS),
        system="ace",
    )
    attack_documents = _read_attack_annotations(corpora, "tune")
    news_by_corpus = {
        "`wikievents` tune": [],
        "the same among `bbc` tune": corpora.read_general_news("tune", NONPOLITICAL_TOPICS),
    }
    rows = []
    for corpus, news in news_by_corpus.items():
        documents = attack_documents + news
        baseline_results = [
            _filter_events(result, BASELINE_EVENT_THRESHOLD)
            for result in _extract_with_document_threshold(model, documents, 0.0)
        ]
        cells = _format_sentence_counts(documents, baseline_results, len(attack_documents))
        rows.append([corpus, "baseline", BASELINE_EVENT_THRESHOLD, *cells])
        for threshold in DOCUMENT_THRESHOLDS:
            results = _extract_with_document_threshold(model, documents, threshold)
            cells = _format_sentence_counts(documents, results, len(attack_documents))
            rows.append([corpus, "document model", threshold, *cells])
    count_headings = ["correct", "missing", "spurious", "spurious in `bbc`", "spurious rate", "F1"]
    return format_table(["corpus", "system", "τ", *count_headings], rows)


def _read_attack_annotations(corpora: Corpora, split: str) -> list[Document]:
    """Return every `wikievents` document of `split`, annotated with only its attack events."""
    return [
        replace(
            document,
            events=tuple(event for event in document.events or () if event.type == ATTACK_TYPE),
        )
        for document in corpora.read_documents("wikievents", split)
    ]


def _extract_with_document_threshold(
    model: Model, documents: Sequence[Document], threshold: float
) -> list[Result]:
    thresholds = msgspec.structs.replace(model.thresholds, document=threshold)
    return list(hybrid_ie.load(replace(model, thresholds=thresholds)).extract(documents))


def _filter_events(result: Result, threshold: float) -> Result:
    """Return `result` with only the events whose confidence exceeds `threshold`."""
    events = tuple(event for event in result.events if (event.confidence or 0) > threshold)
    return replace(result, events=events)


def _format_sentence_counts(
    documents: Sequence[Document], results: Sequence[Result], news_start_index: int
) -> list[str]:
    """Return the cells from "correct" to "F1". `bbc` documents start at `news_start_index`."""
    score = hybrid_ie.evaluate(documents, results, quiet=True)["sentence"]
    correct_count = score.counts.correct_prediction_count
    news_spurious_count = sum(
        count_sentence_matches(document.text, (), result.events).prediction_count
        for document, result in zip(
            documents[news_start_index:], results[news_start_index:], strict=True
        )
    )
    return [
        str(correct_count),
        str(score.counts.gold_count - correct_count),
        str(score.counts.prediction_count - correct_count),
        str(news_spurious_count),
        f"{score.spurious_rate:.0f}%",
        format_f1(score),
    ]


def measure_ace_system(corpora: Corpora) -> str:
    """Return a table of the `ace` system's F1 on all event types of the corpora with triggers."""
    rows = []
    for corpus in ("wikievents", "casie"):
        model = hybrid_ie.train(corpora.read_documents(corpus, "train"), system="ace")
        scores = score_extractor(hybrid_ie.load(model), corpora.read_documents(corpus, "tune"))
        cells = (format_f1(scores[measure]) for measure in ("sentence", "event", "entity"))
        rows.append([f"`{corpus}` tune", *cells])
    return format_table(["corpus", "event sentence F1", "event F1", "entity F1"], rows)
