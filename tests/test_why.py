"""Explanations of why a phrase was reported or dropped."""

import pytest
from conftest import load_rules, run_cli

import hybrid_ie
from hybrid_ie import Scenario

BOMBING_TEXT = "Terrorists bombed the embassy. The weather was mild in the capital."


@pytest.mark.parametrize(
    ("text", "phrase", "expected_layer"),
    [
        (BOMBING_TEXT, "the embassy", None),
        (BOMBING_TEXT, "weather", "sentence"),
        ("Terrorists bombed the embassy in the spring.", "spring", "phrase"),
        (
            "The bank raised its dividend as quarterly profits beat forecasts, and shares rose.",
            "bank",
            "document",
        ),
        ("Rebels bombed a bank. The mayor was not kidnapped.", "mayor", "negation"),
        ("Rebels bombed a bank. Three guards were killed in a crash.", "guards", "scenario module"),
    ],
)
def test_model_explanation_names_the_dropping_layer(
    builtin_extractor, text, phrase, expected_layer
):
    (explanation,) = hybrid_ie.why(builtin_extractor, text, phrase)
    assert explanation.dropped_by == expected_layer
    assert "document" in explanation.scores and explanation.patterns


@pytest.mark.parametrize(
    ("phrase", "expected_layer"), [("Critics", "patterns"), ("film", "role words")]
)
def test_rule_explanation_names_the_dropping_layer(phrase, expected_layer):
    extractor = load_rules(
        "bombed <object> | Target | bombing | new | typical", scenario=Scenario.load("terrorism")
    )
    (explanation,) = hybrid_ie.why(extractor, "Critics bombed the film.", phrase)
    assert explanation.dropped_by == expected_layer


def test_why_command_prints_the_layer_and_the_patterns():
    output = run_cli("why", "-", "embassy", "--threshold", 0.99, stdin=BOMBING_TEXT).stdout
    assert "Dropped by the threshold layer" in output and "bombed <object>" in output
