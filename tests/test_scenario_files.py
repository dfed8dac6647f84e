"""Parsing and writing scenario files, and the markup of their examples."""

import pytest
from conftest import ROOT_DIRECTORY
from hypothesis import given
from hypothesis import strategies as st

from hybrid_ie import InputError, Scenario
from hybrid_ie.schema.examples import Example
from hybrid_ie.schema.scenario import EventType, Role


@pytest.mark.parametrize(
    "path", sorted(ROOT_DIRECTORY.glob("patterns/*.toml")), ids=lambda path: path.stem
)
def test_shipped_scenarios_load_by_name_and_round_trip(path):
    scenario = Scenario.load(path.stem)
    assert Scenario.parse(scenario.to_toml()) == scenario


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (
            '[roles]\nVictim = {}\n[events.a]\nexamples = ["[He](Victm) died."]',
            "s.toml:4: .*'Victim'",
        ),
        ('[events.a]\nexample = ["He died."]', "s.toml:2: .*'examples'"),
        ('[events.a]\nrequires = ["b"]', "s.toml:2: there is no essential event 'b'"),
        ('[roles]\nWhen = { kind = "dates" }\n[events.a]', "s.toml:2: .*'date'"),
        ("[events.a]\ntriggers = [bomb]", "s.toml:2: not valid TOML"),
        ('[events.a]\n[groups.g]\nevents = ["a"]\nsame = ["Post"]', "s.toml:4: there is no role"),
        ('[events.a]\n[groups.g]\nevents = ["a"]\n[groups.h]\nevents = ["a"]', "in two groups"),
        ('name = "x"', "no event type"),
    ],
)
def test_invalid_scenario_error_has_line_number_and_hint(text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        Scenario.parse(text, source_name="s.toml")


@given(st.lists(st.text(), max_size=3).map(tuple))
def test_arbitrary_words_round_trip_through_toml(words):
    scenario = Scenario("s", {"A role": Role(words)}, {"a.b": EventType(triggers=words)})
    assert Scenario.parse(scenario.to_toml()) == scenario


@given(st.lists(st.tuples(st.from_regex(r"[a-z]{1,5}", fullmatch=True), st.booleans()), max_size=6))
def test_example_spans_index_their_annotated_words(tokens):
    markup = " ".join(f"[{word}](R)" if is_annotated else word for word, is_annotated in tokens)
    example = Example.parse(markup)
    span_texts = [example.text[span.start : span.end] for span in example.spans]
    assert span_texts == [word for word, is_annotated in tokens if is_annotated]
