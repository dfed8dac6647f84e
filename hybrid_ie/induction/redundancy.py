"""Removal of induced rules that a more general rule makes redundant."""

from collections.abc import Sequence

from hybrid_ie.patterns.frames import remove_object
from hybrid_ie.patterns.rule import Rule

MIN_CONFIDENCE_GAIN = 0.15
"""How much a specific rule's confidence must exceed the general rule's, for it to be kept."""
MIN_SPECIFIC_RULE_SUPPORT = 3
"""The number of relevant documents from which that gain in confidence is believed."""


def remove_redundant_rules(rules: Sequence[Rule]) -> list[Rule]:
    """Return `rules` without those that add nothing to the same pattern without its object.

    For example, `<subject> bombed embassy` is redundant given `<subject> bombed` in the same
    role, unless it takes other fillers, needs less context, or has a much higher confidence.
    """
    rule_by_pattern_and_role = {(rule.pattern.id, rule.role): rule for rule in rules}
    nonredundant_rules = []
    for rule in rules:
        general_rule = rule_by_pattern_and_role.get((remove_object(rule.pattern.id), rule.role))
        if general_rule is None or general_rule is rule or _is_improvement(rule, general_rule):
            nonredundant_rules.append(rule)
    return nonredundant_rules


def _is_improvement(specific_rule: Rule, general_rule: Rule) -> bool:
    takes_other_fillers = not set(specific_rule.takes) <= set(general_rule.takes)
    needs_less_context = general_rule.in_context and not specific_rule.in_context
    is_more_confident = (
        specific_rule.confidence >= general_rule.confidence + MIN_CONFIDENCE_GAIN
        and specific_rule.statistics.relevant >= MIN_SPECIFIC_RULE_SUPPORT
    )
    return takes_other_fillers or needs_less_context or is_more_confident
