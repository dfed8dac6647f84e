"""Preserving a user's edits to a pattern file when patterns are induced into it again."""

from collections.abc import Sequence
from dataclasses import replace

from hybrid_ie.errors import InputError
from hybrid_ie.patterns.fingerprints import (
    SCENARIO_FINGERPRINT_KEY,
    compute_rule_fingerprint,
    compute_rule_id,
    compute_scenario_fingerprint,
)
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.patterns.rule import RejectedPatterns, Rule
from hybrid_ie.patterns.selectional_preference import remove_compatibility_levels
from hybrid_ie.schema.scenario import Scenario


def get_edited_rules(patterns: PatternSet | None) -> list[Rule]:
    """Return the rules that a user added, changed, reviewed or commented on."""
    if patterns is None:
        return []
    return [
        rule
        for rule in patterns
        if patterns.fingerprints.get(compute_rule_id(rule)) != compute_rule_fingerprint(rule)
    ]


def was_induced(rule: Rule, patterns: PatternSet) -> bool:
    """Return whether induction once added `rule` to `patterns`, even if a user then deleted it."""
    return compute_rule_id(rule) in patterns.fingerprints


def select_scenario(
    declared_scenario: Scenario | None, previous_patterns: PatternSet | None
) -> Scenario | None:
    """Return the scenario with which to induce into an existing pattern file.

    This is `declared_scenario` if there is one, and otherwise the file's embedded copy. An unedited
    copy with no examples was inferred from annotations, and is dropped so as to be inferred again.

    Raises:
        InputError: If a user edited the embedded copy, and `declared_scenario` differs from it.
    """
    if previous_patterns is None or previous_patterns.scenario is None:
        return declared_scenario
    embedded_scenario = previous_patterns.scenario
    recorded_fingerprint = previous_patterns.fingerprints.get(SCENARIO_FINGERPRINT_KEY)
    is_edited = recorded_fingerprint != compute_scenario_fingerprint(embedded_scenario)
    if declared_scenario is None:
        has_examples = any(event.examples for event in embedded_scenario.events.values())
        return embedded_scenario if is_edited or has_examples else None
    if is_edited and embedded_scenario != declared_scenario:
        raise InputError(
            "The copy of the scenario at the end of the pattern file was edited, and differs from "
            "--scenario. Make the two equal, omit --scenario, or write to another file."
        )
    return declared_scenario


def merge_edits(
    induced_rules: Sequence[Rule], scenario: Scenario | None, previous_patterns: PatternSet | None
) -> PatternSet:
    """Return the newly induced rules with a user's edits applied, sorted by descending score.

    An edited rule replaces the induced rule with the same pattern and role, and takes its score
    and statistics. Rules that the user deleted or rejected are not added again.

    Args:
        induced_rules: The output of induction.
        scenario: The scenario to embed in the result.
        previous_patterns: The contents of the file that the result will replace, if it exists.

    Raises:
        InputError: If an edited rule has a role or event type that `scenario` does not declare.
    """
    previous_patterns = previous_patterns or PatternSet(())
    previous_fingerprints = previous_patterns.fingerprints
    edited_rules = get_edited_rules(previous_patterns)
    if scenario:
        _validate_declared_names(edited_rules, scenario)
    else:
        edited_rules = [
            replace(rule, takes=remove_compatibility_levels(rule.takes)) for rule in edited_rules
        ]

    previous_ids = set(map(compute_rule_id, previous_patterns))
    deleted_ids = previous_fingerprints.keys() - previous_ids - {SCENARIO_FINGERPRINT_KEY}
    overridden_ids = deleted_ids | set(map(compute_rule_id, edited_rules))
    new_rules = [
        rule
        for rule in RejectedPatterns(edited_rules).filter_rules(induced_rules)
        if compute_rule_id(rule) not in overridden_ids
    ]

    # An overridden rule keeps its old fingerprint, so that the next run detects the edit too.
    fingerprints = {
        rule_id: fingerprint
        for rule_id, fingerprint in previous_fingerprints.items()
        if rule_id in overridden_ids
    }
    fingerprints |= {compute_rule_id(rule): compute_rule_fingerprint(rule) for rule in new_rules}
    if scenario:
        fingerprints[SCENARIO_FINGERPRINT_KEY] = compute_scenario_fingerprint(scenario)

    rules = [*_update_statistics(edited_rules, induced_rules), *new_rules]
    rules.sort(key=lambda rule: (-rule.score, rule.pattern.id, rule.role))
    return PatternSet(tuple(rules), scenario, fingerprints, previous_patterns.closing_comments)


def _update_statistics(edited_rules: Sequence[Rule], induced_rules: Sequence[Rule]) -> list[Rule]:
    """Return `edited_rules`, each with the score and statistics of its induced counterpart.

    The counterpart has the same pattern and role or, failing that, is the first with the pattern.
    """
    by_pattern_and_role = {(rule.pattern, rule.role): rule for rule in induced_rules}
    by_pattern = {rule.pattern: rule for rule in reversed(induced_rules)}
    updated_rules = []
    for rule in edited_rules:
        induced = by_pattern_and_role.get((rule.pattern, rule.role)) or by_pattern.get(rule.pattern)
        updated_rules.append(
            replace(rule, score=induced.score, statistics=induced.statistics) if induced else rule
        )
    return updated_rules


def _validate_declared_names(edited_rules: Sequence[Rule], scenario: Scenario) -> None:
    for rule in edited_rules:
        for column, name, declared_names in (
            ("role", rule.role, scenario.roles),
            ("event", rule.event, scenario.events),
        ):
            if name and name not in declared_names:
                raise InputError(
                    f"The edited rule {str(rule.pattern)!r} in the pattern file has the {column} "
                    f"{name!r}, which the scenario does not declare. Change the rule or the "
                    "scenario, or write to another file."
                )
