"""Rules that narrowly missed the precision threshold, to be offered for review."""

from collections.abc import Sequence
from dataclasses import replace

from hybrid_ie.arrays import limit_blas_threads
from hybrid_ie.induction.bootstrapping.corpus import IndexedCorpus
from hybrid_ie.induction.bootstrapping.cotraining import run_cotraining
from hybrid_ie.induction.bootstrapping.rounds import BootstrapTask
from hybrid_ie.induction.match_table import MatchTable
from hybrid_ie.induction.ranking import Ranking
from hybrid_ie.induction.role_rules import RoleInduction, list_pattern_roles
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.parallel import SERIAL
from hybrid_ie.patterns.edits import get_edited_rules, was_induced
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.records import Document

MIN_BORDERLINE_PRECISION = 0.1


def find_borderline_rules(
    patterns: PatternSet, documents: Sequence[Document], preprocessor: Preprocessor
) -> list[Rule]:
    """Return the additional rules that induction finds with a lower precision threshold.

    Relevance is estimated by co-training on `documents`; their labels are used, but not their
    annotated fillers. The rules fire only in event context. A rule is omitted if `patterns` has it
    in the same role or with no role, or if the user deleted it from `patterns`.

    The result is empty if `patterns` was written by hand or has no role that patterns extract.
    """
    scenario = patterns.scenario
    if scenario is None or not list_pattern_roles(scenario) or not patterns.fingerprints:
        return []
    unannotated_documents = [
        replace(document, relevant=document.label, events=None) for document in documents
    ]
    matches = MatchTable.from_documents(unannotated_documents, preprocessor, SERIAL)
    if not len(matches):
        return []

    corpus = IndexedCorpus(unannotated_documents, matches, preprocessor)
    induction = RoleInduction(matches, scenario, preprocessor)
    reviewed_rules = get_edited_rules(patterns)
    with limit_blas_threads():
        state = run_cotraining(BootstrapTask(corpus, induction, reviewed_rules=reviewed_rules))
    relevance = state.rounds[-1].relevance
    candidates = induction.induce_rules(
        relevance, Ranking.EVENTS, reviewed_rules, min_precision=MIN_BORDERLINE_PRECISION
    )
    existing_pairs = {(rule.pattern, rule.role) for rule in patterns}
    return [
        replace(rule, in_context=True)
        for rule in candidates
        if (rule.pattern, rule.role) not in existing_pairs
        and (rule.pattern, "") not in existing_pairs
        and not was_induced(rule, patterns)
    ]
