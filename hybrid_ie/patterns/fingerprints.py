"""Fingerprints: short hashes that record what induction wrote to a pattern file.

A file maps each induced rule's id to a hash of its editable fields, and SCENARIO_ID to a hash of
the scenario. A mismatch reveals a user's edit, and an id with no rule reveals a deletion. Files
store these hashes, so the text that is hashed must not change.
"""

from hashlib import sha256

from hybrid_ie.patterns.rule import NEW, Rule
from hybrid_ie.schema.scenario import Scenario

ID_LENGTH = 10
FINGERPRINT_LENGTH = 6
SCENARIO_FINGERPRINT_KEY = "0" * ID_LENGTH
"""The reserved rule id under which the scenario's fingerprint is stored."""


def compute_rule_id(rule: Rule) -> str:
    """Return the hash of the rule's pattern and role, which identifies it across inductions."""
    return hash_text(f"{rule.pattern.id}|{rule.role}")[:ID_LENGTH]


def compute_rule_fingerprint(rule: Rule) -> str:
    """Return the hash of the rule's other editable fields. Its statistics are not included."""
    is_reviewed = rule.status != NEW or bool(rule.note or rule.comments)
    fields = f"{rule.event}|{rule.takes}|{rule.in_context}|{rule.confidence:g}|{is_reviewed}"
    return hash_text(fields)[:FINGERPRINT_LENGTH]


def compute_scenario_fingerprint(scenario: Scenario) -> str:
    """Return the hash of the scenario's TOML form."""
    return hash_text(scenario.to_toml())[:FINGERPRINT_LENGTH]


def hash_text(text: str) -> str:
    """Return the hexadecimal SHA-256 of `text` in UTF-8, with lone surrogates escaped."""
    return sha256(text.encode(errors="backslashreplace")).hexdigest()
