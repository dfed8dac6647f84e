"""Measure the default system and its components, and reproduce Table 3 of Huang & Riloff 2011."""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

import hybrid_ie
from benchmarks.corpora import Corpora, remove_annotations, sample_evenly, train_default_model
from benchmarks.scoring import collect_gold_heads, get_mention_head, score_extractor
from benchmarks.tables import (
    FILLER_MEASURES,
    MEASURES,
    format_f1,
    format_f1_scores,
    format_f1_with_interval,
    format_precision_recall_f1,
    format_table,
)
from hybrid_ie import Model, Scenario
from hybrid_ie.features import candidates
from hybrid_ie.models.cascade import CascadeModel
from hybrid_ie.models.pruning import PruningThresholds
from hybrid_ie.models.registry import SYSTEMS
from hybrid_ie.nlp.document import ParsedDocument

ANNOTATED_CORPORA = ("muc4", "muc4-full", "casie")
LEARNING_CURVE_SIZES = (50, 200, 650)
CALIBRATION_THRESHOLD = 0.1
CALIBRATION_BIN_COUNT = 5

PUBLISHED_TIER_SCORES = {
    "autoslog-ts": "45 / 48 / 46",
    "semantic-affinity": "48 / 47 / 47",
    "glacier": "48 / 57 / 52",
    "allsent": "30 / 75 / 42",
    "eventsent": "53 / 54 / 54",
    "rolesent": "43 / 63 / 51",
    "eventsent+rolesent": "42 / 66 / 51",
    "domdoc/eventsent+domdoc/rolesent": "48 / 58 / 52",
    "eventsent+domdoc/rolesent": "47 / 65 / 54",
    "tier": "51 / 62 / 56",
}
"""Precision, recall and F1 over all roles in Table 3 of Huang & Riloff 2011, by system name."""
PUBLISHED_POSITIVE_SENTENCE_COUNT = 3092
PUBLISHED_EVENT_NARRATIVE_COUNT = 292


class ScoredEntity(NamedTuple):
    """An extracted entity's highest confidence, and whether its head word is annotated."""

    confidence: float
    is_correct: bool


def measure_default_system(corpora: Corpora) -> str:
    """Return a table of the default system's F1 on every held-out split."""
    rows = []
    for corpus in ANNOTATED_CORPORA:
        extractor = hybrid_ie.load(train_default_model(corpora, corpus))
        for split in corpora.list_held_out_splits(corpus):
            scores = score_extractor(extractor, corpora.read_documents(corpus, split))
            cells = (format_f1_with_interval(scores[measure]) for measure in MEASURES)
            rows.append([f"`{corpus}` {split}", *cells])
    return format_table(["corpus", "head F1", "entity F1", "template F1"], rows)


def reproduce_tier_table(corpora: Corpora) -> str:
    """Return a table of each system's head scores beside the published ones, and TIER's counts."""
    training_documents = corpora.read_documents("muc4-full", "train")
    tier_model = hybrid_ie.train(training_documents, system="tier")
    rows = []
    for system, published_scores in PUBLISHED_TIER_SCORES.items():
        if SYSTEMS[system].estimator_path == SYSTEMS["tier"].estimator_path:
            # TIER's variants share their classifiers: their hyperparameters affect only prediction.
            scorer = copy(tier_model.scorer).set_params(**SYSTEMS[system].hyperparameters)
            model = replace(tier_model, system=system, scorer=scorer)
        else:
            model = hybrid_ie.train(training_documents, system=system)
        head_scores = (
            score_extractor(hybrid_ie.load(model), corpora.read_documents("muc4-full", split))[
                "head"
            ]
            for split in ("tune", "test")
        )
        rows.append(
            [f"`{system}`", *map(format_precision_recall_f1, head_scores), published_scores]
        )
    table = format_table(["system", "tune P / R / F1", "test", "Huang & Riloff 2011, test"], rows)
    counts = tier_model.training.counts
    return (
        f"{table}\n\n`tier` trains on {counts['positive_sentences']:,} positive sentences and "
        f"{counts['event_narratives']} event narratives. Huang & Riloff 2011 report "
        f"{PUBLISHED_POSITIVE_SENTENCE_COUNT:,} and {PUBLISHED_EVENT_NARRATIVE_COUNT}."
    )


def measure_learning_curve(corpora: Corpora) -> str:
    """Return a table of the default system's F1 by the number of annotated training documents."""
    training_documents = corpora.read_documents("muc4", "train")
    models_by_size = {
        size: hybrid_ie.train(sample_evenly(training_documents, size))
        for size in LEARNING_CURVE_SIZES
    }
    models_by_size[len(training_documents)] = train_default_model(corpora, "muc4")
    rows = []
    for size, model in models_by_size.items():
        scores = score_extractor(hybrid_ie.load(model), corpora.read_documents("muc4", "tune"))
        rows.append([f"{size:,}", *(format_f1(scores[measure]) for measure in FILLER_MEASURES)])
    return format_table(["annotated documents", "head F1", "entity F1"], rows)


def measure_pattern_features(corpora: Corpora) -> str:
    """Return a table of the default system's F1 with no, generated and induced pattern features."""
    training_documents = corpora.read_documents("muc4", "train")

    def format_row(label: str, model: Model) -> list[str]:
        tune_scores = score_extractor(hybrid_ie.load(model), corpora.read_documents("muc4", "tune"))
        return [
            label,
            format_f1_scores(model.training.scores, FILLER_MEASURES),
            format_f1_scores(tune_scores, FILLER_MEASURES),
        ]

    # The ablation is not a product option. It must cover prediction as well as training.
    with patch.object(candidates, "generate_patterns", return_value={}):
        ablation_row = format_row("none", hybrid_ie.train(training_documents))
    patterns = hybrid_ie.induce(remove_annotations(training_documents), Scenario.load("terrorism"))
    rows = [
        ablation_row,
        format_row("generated (the default)", train_default_model(corpora, "muc4")),
        format_row(
            "also `--patterns`, induced from relevance labels",
            hybrid_ie.train(training_documents, patterns=patterns),
        ),
    ]
    return format_table(["pattern features", "cross-validated head / entity F1", "tune"], rows)


def measure_calibration(corpora: Corpora) -> str:
    """Return a table of the default system's precision in equal-width bins of confidence."""
    documents = corpora.read_documents("muc4", "tune")
    extractor = hybrid_ie.load(
        train_default_model(corpora, "muc4"), threshold=CALIBRATION_THRESHOLD
    )
    entities_by_bin: dict[int, list[ScoredEntity]] = defaultdict(list)
    for document, result in zip(documents, extractor.extract(documents), strict=True):
        gold_heads = collect_gold_heads(document)
        for role, entity in {filler for event in result.events for filler in event.fillers()}:
            confidence = max(mention.confidence or 0 for mention in entity)
            bin_index = min(int(confidence * CALIBRATION_BIN_COUNT), CALIBRATION_BIN_COUNT - 1)
            is_correct = (role, get_mention_head(entity[0])) in gold_heads
            entities_by_bin[bin_index].append(ScoredEntity(confidence, is_correct))
    rows = []
    for bin_index, entities in sorted(entities_by_bin.items()):
        lower_bound = max(bin_index / CALIBRATION_BIN_COUNT, CALIBRATION_THRESHOLD)
        upper_bound = (bin_index + 1) / CALIBRATION_BIN_COUNT
        rows.append(
            [
                f"{lower_bound:.1f}–{upper_bound:.1f}",
                len(entities),
                f"{fmean(entity.confidence for entity in entities):.2f}",
                f"{fmean(entity.is_correct for entity in entities):.2f}",
            ]
        )
    return format_table(
        ["confidence", "entities", "mean confidence", "precision by head word"], rows
    )


def measure_pruning_loss(corpora: Corpora) -> str:
    """Return a table of the share of text that is parsed, and of F1 with and without pruning."""
    rows = []
    for corpus in ANNOTATED_CORPORA:
        model, documents = (
            train_default_model(corpora, corpus),
            corpora.read_documents(corpus, "tune"),
        )
        parsed_documents = list(map(ParsedDocument, documents))
        hybrid_ie.load(model).predict(parsed_documents)  # Parses the sentences that it needs.
        parsed_length = sum(
            len(sentence.text)
            for parsed_document in parsed_documents
            for sentence in parsed_document.sentences.values()
        )
        total_length = sum(len(document.text) for document in documents)
        cells = (
            format_f1_scores(score_extractor(hybrid_ie.load(variant), documents), FILLER_MEASURES)
            for variant in (model, _disable_pruning(model))
        )
        rows.append([f"`{corpus}` tune", f"{parsed_length / total_length:.0%}", *cells])
    return format_table(["corpus", "text parsed", "head / entity F1", "without pruning"], rows)


def _disable_pruning(model: Model) -> Model:
    """Return a copy of a default-system `model` whose pruning thresholds are 0."""
    scorer = copy(model.scorer)
    assert isinstance(scorer, CascadeModel)
    scorer.pruning_ = PruningThresholds(document=0, sentence=0)
    return replace(model, scorer=scorer)
