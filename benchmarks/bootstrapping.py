"""Measure what a scenario and unlabeled text give: a ranking, a model, and patterns to review."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean

import msgspec
import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

import hybrid_ie
from benchmarks.corpora import Corpora, remove_labels
from benchmarks.scoring import collect_gold_heads, get_mention_head, score_extractor
from benchmarks.tables import FILLER_MEASURES, format_f1, format_f1_scores, format_table
from hybrid_ie import Document, PatternSet, Scenario
from hybrid_ie.arrays import FloatArray
from hybrid_ie.induction.bootstrapping.bag_of_words import BagOfWordsModel
from hybrid_ie.induction.bootstrapping.borderline_rules import find_borderline_rules
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.patterns.rule import ACCEPTED, REJECTED, Rule
from hybrid_ie.schema.scenario import Role

CASIE_SAMPLE_SIZES = {"train": 68, "tune": 20}
"""The `casie` documents that are added to each `bbc` split, to make up 5% of the mixture."""
FIXED_ROUND_COUNT = 8

SELF_TRAINING_POSITIVE_SHARES = (0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5)
"""The shares of the most similar documents that the self-trained baseline tries as positives."""
SELF_TRAINING_NEGATIVE_SHARE = 0.5
SELF_TRAINING_L2_PENALTY = 1 / 3

ANNOTATION_STRIDE = 26
"""One document in this many keeps its annotations: 50 of the 1,300 in `muc4` train."""

REVIEW_COUNT = 100
MIN_ACCEPTED_PRECISION = 0.25
"""The simulated reviewer accepts a rule if this share of its fillers is annotated."""


def measure_document_ranking(corpora: Corpora) -> str:
    """Return a table of the average precision of each method's ranking of documents."""

    def mix_casie_into_news(split: str) -> list[Document]:
        casie_sample = corpora.read_documents("casie", split)[: CASIE_SAMPLE_SIZES[split]]
        return corpora.read_general_news(split) + casie_sample

    tasks = {
        "`muc4` train": (corpora.read_documents("muc4", "train"), "terrorism"),
        "`casie` as 5% of `bbc`, train": (mix_casie_into_news("train"), "cyber"),
        "the same, tune": (mix_casie_into_news("tune"), "cyber"),
    }
    columns = [
        _score_ranking_methods(documents, Scenario.load(scenario_name))
        for documents, scenario_name in tasks.values()
    ]
    rows = ([method, *(f"{column[method]:.3f}" for column in columns)] for method in columns[0])
    return format_table(["average precision", *tasks], rows)


def _score_ranking_methods(documents: Sequence[Document], scenario: Scenario) -> dict[str, float]:
    """Return each method's average precision. No method sees the labels of `documents`."""
    labels = [document.label for document in documents]

    def score_ranking(relevance: ArrayLike) -> float:
        return float(average_precision_score(labels, relevance))

    def score_rounds(algorithm: str, round_count: int | None = None) -> list[float]:
        result = hybrid_ie.bootstrap(
            remove_labels(documents), scenario, algorithm=algorithm, rounds=round_count
        )
        return [score_ranking(bootstrap_round.relevance) for bootstrap_round in result.rounds]

    word_model = BagOfWordsModel([document.text for document in documents])
    similarities = word_model.compute_scenario_similarity(scenario)
    yangarber_scores = score_rounds("yangarber")
    return {
        "TF-IDF similarity to the scenario": score_ranking(similarities),
        "self-trained from it, at the best cutoff": max(
            score_ranking(_compute_self_trained_scores(word_model, similarities, positive_share))
            for positive_share in SELF_TRAINING_POSITIVE_SHARES
        ),
        "`yangarber`, at its best round": max(yangarber_scores),
        "`yangarber`, at its last round": yangarber_scores[-1],
        "`counter-training`": score_rounds("counter-training")[-1],
        "default, at its automatic stop": score_rounds("default")[-1],
        f"default, at the best of {FIXED_ROUND_COUNT} rounds": max(
            score_rounds("default", FIXED_ROUND_COUNT)
        ),
    }


def _compute_self_trained_scores(
    word_model: BagOfWordsModel, similarities: FloatArray, positive_share: float
) -> FloatArray:
    """Return the log odds of a classifier trained on the most and the least similar documents."""
    relative_ranks = np.argsort(np.argsort(-similarities)) / len(similarities)
    is_positive = relative_ranks < positive_share
    sample_mask = is_positive | (relative_ranks > 1 - SELF_TRAINING_NEGATIVE_SHARE)
    classifier = LogisticRegression(alpha=SELF_TRAINING_L2_PENALTY)
    classifier.fit(word_model.matrix[sample_mask], is_positive[sample_mask])
    return np.asarray(classifier.decision_function(word_model.matrix))


@cache
def _bootstrap_terrorism_patterns(corpora: Corpora) -> PatternSet:
    unlabeled_documents = remove_labels(corpora.read_documents("muc4", "train"))
    return hybrid_ie.bootstrap(unlabeled_documents, Scenario.load("terrorism")).patterns


def measure_pseudo_label_training(corpora: Corpora) -> str:
    """Return a table of the F1 of bootstrapped rules, and of models trained on their output."""
    annotated_documents = corpora.read_documents("muc4", "train")
    unlabeled_documents = remove_labels(annotated_documents)
    annotated_sample = annotated_documents[::ANNOTATION_STRIDE]
    mixed_documents = unlabeled_documents.copy()
    mixed_documents[::ANNOTATION_STRIDE] = annotated_sample
    patterns = _bootstrap_terrorism_patterns(corpora)
    named_victim_patterns = hybrid_ie.bootstrap(
        unlabeled_documents, _build_named_victim_scenario()
    ).patterns
    extractors = {
        "bootstrapped rules": hybrid_ie.load(patterns=patterns),
        "a model trained on their pseudo-labels": hybrid_ie.load(
            hybrid_ie.train(unlabeled_documents, patterns=patterns)
        ),
        f"the same, with annotations for {len(annotated_sample)} documents": hybrid_ie.load(
            hybrid_ie.train(mixed_documents, patterns=patterns)
        ),
        "rules from a scenario whose victims are names, as in the annotations": hybrid_ie.load(
            patterns=named_victim_patterns
        ),
        "a model trained on those rules' pseudo-labels": hybrid_ie.load(
            hybrid_ie.train(unlabeled_documents, patterns=named_victim_patterns)
        ),
    }
    rows = []
    for system, extractor in extractors.items():
        scores = score_extractor(extractor, corpora.read_documents("muc4", "tune"))
        rows.append([system, *(format_f1(scores[measure]) for measure in FILLER_MEASURES)])
    return format_table(["system", "head F1", "entity F1"], rows)


def _build_named_victim_scenario() -> Scenario:
    """Return the `terrorism` scenario with only people's names as victims, as `muc4` has them."""
    toml_text = Scenario.load("terrorism").to_toml()
    scenario = Scenario.parse(
        toml_text.replace("[a journalist]", "[Luis Prado]").replace("[the mayor]", "[Ana Soto]")
    )
    roles = {**scenario.roles, "Victim": Role(names=("person",))}
    return msgspec.structs.replace(scenario, roles=roles)


def measure_simulated_review(corpora: Corpora) -> str:
    """Return a table of the F1 of bootstrapped rules after a simulated review, in two orders."""
    annotated_documents = corpora.read_documents("muc4", "train")
    unlabeled_documents = remove_labels(annotated_documents)
    patterns = _bootstrap_terrorism_patterns(corpora)
    borderline_rules = find_borderline_rules(patterns, unlabeled_documents, Preprocessor())
    precisions = _compute_rule_precisions(
        replace(patterns, rules=(*patterns, *borderline_rules)), annotated_documents
    )

    def is_acceptable(rule: Rule) -> bool:
        """Return the simulated decision. A rule that extracts nothing is accepted."""
        return precisions.get((str(rule.pattern), rule.role), 1.0) >= MIN_ACCEPTED_PRECISION

    review = hybrid_ie.Review(patterns, unlabeled_documents, save=lambda _: None)
    while review.answered_count < REVIEW_COUNT and (item := review.current_item):
        if is_acceptable(item.rule):
            review.accept()
        else:
            review.reject()
    top_rules = [
        replace(rule, status=ACCEPTED if is_acceptable(rule) else REJECTED)
        for rule in patterns.rules[:REVIEW_COUNT]
    ]
    reviewed_pattern_sets = {
        "none": patterns,
        f"{REVIEW_COUNT} in rank order": replace(
            patterns, rules=(*top_rules, *patterns.rules[REVIEW_COUNT:])
        ),
        f"{REVIEW_COUNT} in `review`'s order": review.patterns,
    }

    def format_rule_scores(pattern_set: PatternSet) -> str:
        extractor = hybrid_ie.load(patterns=pattern_set)
        scores = score_extractor(extractor, corpora.read_documents("muc4", "tune"))
        return format_f1_scores(scores, FILLER_MEASURES)

    rows = []
    for label, reviewed_patterns in reviewed_pattern_sets.items():
        rerun = hybrid_ie.bootstrap(
            unlabeled_documents, Scenario.load("terrorism"), previous_patterns=reviewed_patterns
        )
        rows.append([label, *map(format_rule_scores, (reviewed_patterns, rerun.patterns))])
    return format_table(
        ["patterns reviewed", "head / entity F1", "after bootstrapping again"], rows
    )


def _compute_rule_precisions(
    patterns: PatternSet, documents: Sequence[Document]
) -> Mapping[tuple[str, str], float]:
    """Return, by (pattern text, role), the share of extracted head words that are annotated.

    A head word counts once in each document.
    """
    is_correct_by_rule: dict[tuple[str, str], dict[tuple[str, str], bool]] = defaultdict(dict)
    results = hybrid_ie.load(patterns=patterns).extract(documents)
    for document, result in zip(documents, results, strict=True):
        gold_heads = collect_gold_heads(document)
        for role, entity in (filler for event in result.events for filler in event.fillers()):
            for mention in entity:
                assert mention.evidence, "every extracted mention has evidence"
                head = get_mention_head(mention)
                for pattern in mention.evidence.patterns:
                    is_correct_by_rule[pattern, role][document.id, head] = (
                        role,
                        head,
                    ) in gold_heads
    return {rule: fmean(is_correct.values()) for rule, is_correct in is_correct_by_rule.items()}
