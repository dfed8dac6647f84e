"""Measure patterns that are induced from relevance labels or annotations, and run as rules."""

import time
from collections.abc import Callable, Sequence
from functools import cache

import spacy
from spacy.matcher import DependencyMatcher

import hybrid_ie
from benchmarks.corpora import Corpora, remove_annotations
from benchmarks.scoring import score_extractor
from benchmarks.tables import format_f1, format_f1_with_interval, format_proportion, format_table
from hybrid_ie import PatternSet, Scenario
from hybrid_ie.nlp.parser import get_pipeline_directory
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.matcher import Matcher
from hybrid_ie.patterns.rule import Rule

RELEVANT_SAMPLE_STRIDE = 7
"""The imbalanced corpus has one relevant document in this many: 100 of the 700 in `muc4` train."""
TOP_PATTERN_COUNT = 20

MATCHING_RULE_COUNT = 10_000
MATCHING_RULE_STRIDE = 100
"""The small rule set has one rule in this many."""
MATCHING_DOCUMENT_COUNT = 100
MATCHING_REPEAT_COUNT = 7
DEPENDENCY_MATCHER_SENTENCE_COUNT = 40
"""spaCy's matcher is too slow for all of the sentences, so it gets this many, once."""


def measure_rule_accuracy(corpora: Corpora) -> str:
    """Return a table of the F1 of unreviewed rules, for each kind of supervision."""
    scenario = Scenario.load("terrorism")
    labeled_documents = remove_annotations(corpora.read_documents("muc4", "train"))
    relevant_documents = [document for document in labeled_documents if document.relevant]
    relevant_sample = relevant_documents[::RELEVANT_SAMPLE_STRIDE]
    irrelevant_documents = [document for document in labeled_documents if not document.relevant]
    irrelevant_documents += remove_annotations(corpora.read_general_news("train"))
    experiments = [
        (
            "muc4",
            "relevance labels and the `terrorism` scenario",
            hybrid_ie.induce(labeled_documents, scenario),
        ),
        (
            "muc4",
            f"the same, {len(relevant_sample)} relevant and {len(irrelevant_documents):,} irrelevant",
            hybrid_ie.induce(relevant_sample + irrelevant_documents, scenario),
        ),
        (
            "muc4-full",
            "annotations",
            hybrid_ie.induce(corpora.read_documents("muc4-full", "train")),
        ),
        (
            "casie",
            "`bbc` as the irrelevant documents, and the `cyber` scenario",
            _induce_cyber_patterns(corpora),
        ),
    ]
    rows = []
    for corpus, supervision, patterns in experiments:
        extractor = hybrid_ie.load(patterns=patterns)
        cells = {"tune": "", "test": ""}
        for split in corpora.list_held_out_splits(corpus):
            scores = score_extractor(extractor, corpora.read_documents(corpus, split))
            cells[split] = (
                f"{format_f1_with_interval(scores['head'])} / {format_f1(scores['entity'])}"
            )
        rows.append([f"`{corpus}`", supervision, f"{len(patterns):,}", *cells.values()])
    headings = ["corpus", "induced from", "patterns", "tune head / entity F1", "test"]
    return format_table(headings, rows)


@cache
def _induce_cyber_patterns(corpora: Corpora) -> PatternSet:
    documents = corpora.read_documents("casie", "train") + corpora.read_general_news("train")
    return hybrid_ie.induce(remove_annotations(documents), Scenario.load("cyber"))


def list_top_patterns(corpora: Corpora) -> str:
    """Return a table of the highest-ranked patterns for the `cyber` scenario."""
    rows = (
        [f"`{rule.pattern}`", rule.role, rule.event, ", ".join(rule.statistics.fillers)]
        for rule in _induce_cyber_patterns(corpora).rules[:TOP_PATTERN_COUNT]
    )
    return format_table(["pattern", "role", "event", "most frequent fillers"], rows)


def measure_background_effect(corpora: Corpora) -> str:
    """Return a table of F1 and false positives in news, with and without background text."""
    labeled_documents = remove_annotations(corpora.read_documents("muc4", "train"))
    news = corpora.read_general_news("tune", ("sport", "tech", "business"))
    backgrounds = {"none": [], "`bbc` train": corpora.read_general_news("train")}
    rows = []
    for label, background in backgrounds.items():
        patterns = hybrid_ie.induce(
            labeled_documents, Scenario.load("terrorism"), background=background
        )
        extractor = hybrid_ie.load(patterns=patterns)
        positive_count = sum(bool(result.events) for result in extractor.extract(news))
        scores = score_extractor(extractor, corpora.read_documents("muc4", "tune"))
        rows.append(
            [label, format_proportion(positive_count, len(news)), format_f1(scores["head"])]
        )
    return format_table(
        [
            "background",
            "sport, tech and business documents with an extracted event",
            "`muc4` tune head F1",
        ],
        rows,
    )


def measure_matching_speed(corpora: Corpora) -> str:
    """Return a table of tokens per second on parsed sentences, beside spaCy's DependencyMatcher."""
    training_documents = [
        document
        for corpus in ("casie", "muc4", "wikievents")
        for document in corpora.read_documents(corpus, "train")
    ]
    training_documents += corpora.read_general_news("train")
    all_rules = hybrid_ie.induce(
        remove_annotations(training_documents), ranking="rlogf", top=MATCHING_RULE_COUNT
    ).rules
    preprocessor = Preprocessor()
    news = corpora.read_general_news("tune")[:MATCHING_DOCUMENT_COUNT]
    sentences = [
        sentence
        for parsed_document in preprocessor.parse_documents(news)
        for sentence in parsed_document.sentences.values()
    ]
    rows = (
        [
            f"{len(rules):,}",
            f"{_measure_matcher_rate(rules, sentences, preprocessor):,.0f}",
            f"{_measure_dependency_matcher_rate(rules, sentences):,.0f}",
        ]
        for rules in (all_rules[::MATCHING_RULE_STRIDE], all_rules)
    )
    return format_table(["patterns", "hybrid-ie, tokens per second", "`DependencyMatcher`"], rows)


def _measure_matcher_rate(
    rules: Sequence[Rule], sentences: Sequence[Sentence], preprocessor: Preprocessor
) -> float:
    """Return the tokens per second of hybrid-ie's matcher, in its fastest run."""
    matcher = Matcher(rules, Scenario(), preprocessor)
    seconds = min(
        _time_calls(lambda sentence: list(matcher.match_sentence(sentence)), sentences)
        for _ in range(MATCHING_REPEAT_COUNT)
    )
    return sum(len(sentence.words) for sentence in sentences) / seconds


def _measure_dependency_matcher_rate(rules: Sequence[Rule], sentences: Sequence[Sentence]) -> float:
    """Return the tokens per second of spaCy's matcher, with `rules` converted to its notation."""
    pipeline = spacy.load(get_pipeline_directory())
    texts = [sentence.text for sentence in sentences[:DEPENDENCY_MATCHER_SENTENCE_COUNT]]
    spacy_docs = list(pipeline.pipe(texts))
    matcher = DependencyMatcher(pipeline.vocab)
    for name, dependency_patterns in hybrid_ie.dependency_patterns(rules).items():
        matcher.add(name, dependency_patterns)
    return sum(map(len, spacy_docs)) / _time_calls(matcher, spacy_docs)


def _time_calls[Item](function: Callable[[Item], object], items: Sequence[Item]) -> float:
    """Return the seconds that calling `function` on each of `items` takes in all."""
    start_time = time.perf_counter()
    for item in items:
        function(item)
    return time.perf_counter() - start_time
