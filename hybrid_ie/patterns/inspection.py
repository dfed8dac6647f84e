"""Listing the rules of a pattern set, with example matches from a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from hybrid_ie.errors import InputError, format_suggestion
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.morphology import stem_noun, stem_verb
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.preprocessor import Preprocessor, batch_documents, download_resources
from hybrid_ie.patterns.matcher import Matcher
from hybrid_ie.patterns.notation import get_stems
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.patterns.prefilter import KeywordPrefilter
from hybrid_ie.patterns.rule import NEW, STATUSES, Rule
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Document
from hybrid_ie.schema.scenario import Scenario

DEFAULT_EXAMPLE_COUNT = 2


@dataclass(frozen=True, slots=True)
class ConcordanceLine:
    """A filler that a rule extracted, in its context. As a string, the filler is in brackets.

    Attributes:
        id: The id of the document.
        before: The text that precedes the filler.
        filler: The text of the filler.
        after: The text that follows the filler.
    """

    id: str
    before: str
    filler: str
    after: str

    def __str__(self) -> str:
        return " ".join(f"{self.before}[{self.filler}]{self.after}".split())

    @classmethod
    def from_phrase(cls, document_id: str, phrase: Phrase) -> Self:
        """Return the line whose filler is `phrase` and whose context is the phrase's sentence."""
        sentence, filler = phrase.sentence, phrase.get_mention().text
        start = sentence.offsets[phrase.first] - sentence.start
        return cls(document_id, sentence.text[:start], filler, sentence.text[start + len(filler) :])


@dataclass(slots=True)
class RuleReport:
    """One rule in the result of `inspect`.

    Attributes:
        rank: The rule's position in the whole pattern set, from 1.
        rule: The rule.
        examples: Its matches in the corpus, at most one from each document.
    """

    rank: int
    rule: Rule
    examples: list[ConcordanceLine] = field(default_factory=list)


def inspect(
    patterns: PatternSet,
    corpus: Iterable[Document] | None = None,
    *,
    role: str | None = None,
    word: str | None = None,
    status: str | None = None,
    top: int | None = None,
    examples: int = DEFAULT_EXAMPLE_COUNT,
    progress: Progress = no_progress,
) -> list[RuleReport]:
    """Return a report for each rule that passes the filters, in rank order.

    The filters ignore letter case.

    Args:
        patterns: The rules to list.
        corpus: The documents to search for examples, or None for no examples.
        role: Keep only the rules with this role.
        word: Keep only the patterns that contain each of these space-separated words, in any form.
        status: Keep only the rules with this status: "new", "accepted" or "rejected".
        top: The maximum number of reports. None or 0 means no limit.
        examples: The maximum number of examples for each rule.
        progress: Reports the progress of the search through `corpus`.

    Raises:
        InputError: If `role` or `status` is unknown.
    """
    scenario = patterns.scenario or Scenario()
    roles = dict.fromkeys([*scenario.roles, *(rule.role for rule in patterns if rule.role)])
    _validate_filter("role", role, list(roles))
    _validate_filter("status", status, STATUSES)
    required_words = (word or "").lower().split()
    reports = [
        RuleReport(rank, rule)
        for rank, rule in enumerate(patterns, 1)
        if (not role or role.lower() == rule.role.lower())
        and (not status or status.lower() == rule.status)
        and all(_has_word(rule, required_word) for required_word in required_words)
    ]
    if top:
        reports = reports[:top]
    if corpus is not None:
        download_resources(progress)
        _add_examples(reports, scenario, progress(corpus, "Finding examples"), examples)
    return reports


def _validate_filter(parameter: str, value: str | None, choices: Sequence[str]) -> None:
    if value and value.lower() not in map(str.lower, choices):
        raise InputError(
            f"There is no {parameter} {value!r} in the patterns. "
            f"{format_suggestion(value, choices)}"
        )


def _has_word(rule: Rule, word: str) -> bool:
    """Return whether `word` is a substring of the pattern's text, or a form of one of its stems."""
    word_forms = {word, stem_verb(word), stem_noun(word)}
    has_stem = not word_forms.isdisjoint(get_stems(rule.pattern.id))
    return has_stem or word in str(rule.pattern).lower()


def _add_examples(
    reports: list[RuleReport], scenario: Scenario, corpus: Iterable[Document], max_examples: int
) -> None:
    """Fill in each report's `examples`, reading `corpus` only until all have `max_examples`."""
    preprocessor = Preprocessor()
    # Resetting the status lets a rejected rule show what it would extract. Storing the rank in
    # `score` keeps duplicate rules distinct.
    examples_by_rule = {
        replace(report.rule, status=NEW, score=report.rank): report.examples for report in reports
    }
    matcher = Matcher(examples_by_rule, scenario, preprocessor)
    for batch in batch_documents(corpus):
        pending_rules = [
            rule for rule, examples in examples_by_rule.items() if len(examples) < max_examples
        ]
        if not pending_rules:
            return
        prefilter = KeywordPrefilter(pending_rules)
        selected_sentences = [
            (document, index)
            for document in map(ParsedDocument, batch)
            for index in prefilter.select_sentences(document)
        ]
        preprocessor.parse_sentences(selected_sentences)
        for document, index in selected_sentences:
            document_id = document.document.id
            for phrase, rule_matches in matcher.match_sentence(document.sentences[index]):
                for rule, _ in rule_matches:
                    examples = examples_by_rule[rule]
                    if len(examples) < max_examples and all(
                        example.id != document_id for example in examples
                    ):
                        examples.append(ConcordanceLine.from_phrase(document_id, phrase))
