"""The digest that identifies a pattern set in results."""

import pickle
from dataclasses import replace
from hashlib import sha256

import pytest

import hybrid_ie
from hybrid_ie import PatternSet, Scenario
from hybrid_ie.patterns.notation import Pattern
from hybrid_ie.schema.scenario import Role

# Hand-written, so that its hash differs from that of the text that `save` would write.
FILE_BYTES = b"""stole <object> | Goods | theft
<subject> stole | Thief | theft
==== scenario ====
name = "thefts"
roles = { Goods = {}, Thief = {} }
events = { theft = {} }
"""
FILE_DIGEST = sha256(FILE_BYTES).hexdigest()
REORDERED_SCENARIO = Scenario.parse(
    'name = "thefts"\nroles = { Thief = {}, Goods = {} }\nevents = { theft = {} }'
)


@pytest.fixture
def pattern_path(tmp_path):
    path = tmp_path / "thefts.patterns"
    path.write_bytes(FILE_BYTES)
    return path


def assert_digest_is_content_hash(patterns):
    expected_digest = sha256(patterns.to_text().encode()).hexdigest()
    assert patterns.compute_digest() == expected_digest != FILE_DIGEST
    assert pickle.loads(pickle.dumps(patterns)).compute_digest() == expected_digest


def test_unchanged_patterns_have_the_file_digest(pattern_path):
    patterns = PatternSet.load(pattern_path)
    assert patterns.compute_digest() == FILE_DIGEST
    assert replace(patterns, scenario=patterns.scenario).compute_digest() == FILE_DIGEST
    assert pickle.loads(pickle.dumps(patterns)).compute_digest() == FILE_DIGEST
    assert hybrid_ie.load(patterns=pattern_path).made_by["patterns"] == FILE_DIGEST


def test_replacing_a_field_changes_the_digest(pattern_path):
    patterns = PatternSet.load(pattern_path)
    first_rule, second_rule = patterns
    respelled_rule = replace(first_rule, pattern=Pattern.parse("steals <object>"))
    for changes in (
        {"rules": (first_rule,)},
        {"rules": (respelled_rule, second_rule)},
        {"scenario": REORDERED_SCENARIO},
        {"closing_comments": ("# checked",)},
    ):
        assert_digest_is_content_hash(replace(patterns, **changes))


def test_mutating_the_scenario_changes_the_digest(pattern_path):
    patterns = PatternSet.load(pattern_path)
    patterns.scenario.roles["Goods"] = Role(("jewel",))
    assert_digest_is_content_hash(patterns)


def test_loading_with_another_scenario_changes_the_digest(pattern_path):
    assert_digest_is_content_hash(PatternSet.load(pattern_path, REORDERED_SCENARIO))
