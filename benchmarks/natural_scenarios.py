"""Measure bootstrapping among event types that co-occur (Grishman 2010, section 2).

The corpus is `wikievents` mixed with general news. Its annotations are used only for scoring.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

import hybrid_ie
from benchmarks.corpora import ATTACK_TYPE, Corpora, remove_labels
from benchmarks.tables import format_proportion, format_table
from hybrid_ie import Document, PatternSet, Scenario
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.patterns.frames import get_frame
from hybrid_ie.patterns.rule import Rule

type TypeCountsByStem = Mapping[str, Counter[str]]
"""For each word stem, how often it is annotated as a trigger of each event type."""

SCENARIO_PATH = Path(__file__).with_name("siblings.toml")
NEWS_DOCUMENT_COUNT = 800
DRIFT_SEED_TYPES = (ATTACK_TYPE, "Justice.ArrestJailDetain")
MAX_LISTED_TYPES = 7
MIN_TYPE_DOCUMENT_COUNT = 15


class CurvePoint(NamedTuple):
    """The scores of the first `trigger_count` distinct (stem, event type) pairs of a ranking."""

    recall: float
    correct_count: int
    trigger_count: int


def measure_semantic_drift(corpora: Corpora) -> str:
    """Return two tables: the types into which seeds drift, and the types that co-occur."""
    type_counts_by_stem = _count_trigger_types(corpora)
    rows = []
    for seed_type in DRIFT_SEED_TYPES:
        pattern_counts = Counter(
            _get_majority_type(type_counts_by_stem, _get_trigger_stem(rule)) or "no event"
            for rule in _bootstrap_single_type(corpora, seed_type)
            if rule.round  # Round 0 has the seeds.
        )
        top_types = pattern_counts.most_common(MAX_LISTED_TYPES)
        rows.append([seed_type, ", ".join(f"{name} {count}" for name, count in top_types)])
    headings = ["seeds", "patterns that `yangarber` learns, by their trigger's annotated type"]
    return f"{format_table(headings, rows)}\n\n{_format_communities(corpora)}"


def _format_communities(corpora: Corpora) -> str:
    graph = hybrid_ie.natural_scenarios(corpora.read_documents("wikievents", "train"))
    types_by_community: dict[int, list[str]] = defaultdict(list)
    for event_type, attributes in graph.nodes(data=True):
        if attributes["documents"] >= MIN_TYPE_DOCUMENT_COUNT:
            types_by_community[attributes["community"]].append(event_type)
    return format_table(
        ["natural scenario", f"event types in {MIN_TYPE_DOCUMENT_COUNT} documents or more"],
        (
            [community, ", ".join(event_types)]
            for community, event_types in sorted(types_by_community.items())
        ),
    )


def measure_sibling_types(corpora: Corpora) -> str:
    """Return a table of each algorithm's trigger precision, at the highest common recall."""
    scenario, type_counts_by_stem = Scenario.load(SCENARIO_PATH), _count_trigger_types(corpora)
    gold_trigger_count = sum(
        type_counts[event_type]
        for type_counts in type_counts_by_stem.values()
        for event_type in scenario.events
    )
    yangarber_rules = [
        rule
        for event_type in scenario.events
        for rule in _bootstrap_single_type(corpora, event_type)
    ]
    default_patterns = hybrid_ie.bootstrap(_read_unlabeled_corpus(corpora), scenario).patterns
    ranked_rules = {
        "`yangarber`, one run for each type": sorted(
            yangarber_rules, key=lambda rule: rule.round or 0
        ),
        "default": [rule for rule in default_patterns if not rule.in_context],
    }
    curves = {
        algorithm: list(_compute_curve(rules, type_counts_by_stem, gold_trigger_count))
        for algorithm, rules in ranked_rules.items()
    }
    shared_recall = min(curve[-1].recall for curve in curves.values())
    rows = []
    for algorithm, curve in curves.items():
        cutoff = next(point for point in curve if point.recall >= shared_recall)
        precision = format_proportion(cutoff.correct_count, cutoff.trigger_count)
        rows.append([algorithm, precision, f"{curve[-1].recall:.0%}"])
    headings = ["algorithm", f"trigger precision at {shared_recall:.0%} recall", "highest recall"]
    return format_table(headings, rows)


def _compute_curve(
    ranked_rules: Iterable[Rule], type_counts_by_stem: TypeCountsByStem, gold_trigger_count: int
) -> Iterator[CurvePoint]:
    """Yield a point for each new trigger. It is correct if its type is its stem's majority type."""
    triggers = dict.fromkeys((_get_trigger_stem(rule), rule.event) for rule in ranked_rules)
    correct_count = recalled_count = 0
    for trigger_count, (stem, event_type) in enumerate(triggers, 1):
        correct_count += event_type == _get_majority_type(type_counts_by_stem, stem)
        recalled_count += type_counts_by_stem.get(stem, Counter())[event_type]
        yield CurvePoint(recalled_count / gold_trigger_count, correct_count, trigger_count)


def _count_trigger_types(corpora: Corpora) -> TypeCountsByStem:
    type_counts_by_stem: dict[str, Counter[str]] = defaultdict(Counter)
    for document in corpora.read_documents("wikievents", "train"):
        for event in document.events or ():
            for trigger in event.triggers:
                type_counts_by_stem[stem_verb(trigger.text.lower().split()[0])][event.type] += 1
    return dict(type_counts_by_stem)


def _get_majority_type(type_counts_by_stem: TypeCountsByStem, stem: str) -> str | None:
    """Return the most frequent annotated type of `stem`, or None if it is never a trigger."""
    if stem not in type_counts_by_stem:
        return None
    ((event_type, _),) = type_counts_by_stem[stem].most_common(1)
    return event_type


def _get_trigger_stem(rule: Rule) -> str:
    return get_frame(rule.pattern.id).trigger.split()[0]


def _read_unlabeled_corpus(corpora: Corpora) -> list[Document]:
    news = corpora.read_general_news("train")[:NEWS_DOCUMENT_COUNT]
    return remove_labels(corpora.read_documents("wikievents", "train") + news)


def _bootstrap_single_type(corpora: Corpora, event_type: str) -> PatternSet:
    """Return the patterns that Yangarber's algorithm learns from one event type's seeds."""
    scenario = Scenario.load(SCENARIO_PATH)
    scenario = msgspec.structs.replace(scenario, events={event_type: scenario.events[event_type]})
    documents = _read_unlabeled_corpus(corpora)
    return hybrid_ie.bootstrap(documents, scenario, algorithm="yangarber").patterns
