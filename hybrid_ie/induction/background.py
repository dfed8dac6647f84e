"""Filtering of rules against background documents, which contain none of the scenario's events.

A rule that fires in the background has an off-topic sense.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.preprocessor import Preprocessor, batch_documents
from hybrid_ie.patterns.document_matcher import DocumentMatcher
from hybrid_ie.patterns.matcher import Matcher
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.progress import Progress
from hybrid_ie.records import UNLABELED_ROLE, Document
from hybrid_ie.schema.scenario import Scenario

# A rule's background ratio is the fraction of background documents in which it fires, divided by
# the fraction of relevant documents that its pattern matches.
MAX_BACKGROUND_RATIO = 0.5
"""A rule with at least this ratio is removed."""
MAX_STANDALONE_BACKGROUND_RATIO = 0.02
"""A rule with a higher ratio fires only in documents where another rule has found an event."""


def filter_off_topic_rules(
    rules: Sequence[Rule],
    scenario: Scenario | None,
    relevant_document_count: float,
    background: Sequence[Document],
    preprocessor: Preprocessor,
    progress: Progress,
) -> list[Rule]:
    """Return `rules`, removing or restricting to event context those that fire in `background`.

    `relevant_document_count` is the total relevance of the corpus that `rules` were induced from.
    """
    matcher = DocumentMatcher(Matcher(rules, scenario or Scenario(), preprocessor))
    background_counts = _count_matching_documents(matcher, background, progress)
    filtered_rules = []
    for rule in rules:
        background_count = background_counts[str(rule.pattern), rule.role or UNLABELED_ROLE]
        background_rate = background_count / max(len(background), 1)
        # The added 1 covers a rule that comes from an example and matches no relevant document.
        ratio = background_rate * relevant_document_count / (rule.statistics.relevant + 1)
        if ratio <= MAX_STANDALONE_BACKGROUND_RATIO:
            filtered_rules.append(rule)
        elif ratio < MAX_BACKGROUND_RATIO:
            filtered_rules.append(replace(rule, in_context=True))
    return filtered_rules


def _count_matching_documents(
    matcher: DocumentMatcher, documents: Sequence[Document], progress: Progress
) -> Counter[tuple[str, str]]:
    """Return the number of `documents` in which each rule fires, by (pattern text, role)."""
    document_counts = Counter[tuple[str, str]]()
    for batch in progress(list(batch_documents(documents)), "Checking the background"):
        for arguments in matcher.predict_arguments(list(map(ParsedDocument, batch))):
            fired_rules = {
                (pattern_text, argument.role)
                for argument in arguments
                for pattern_text in argument.rule_patterns
            }
            document_counts.update(fired_rules)
    return document_counts
