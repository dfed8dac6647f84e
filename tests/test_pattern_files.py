"""Parsing and writing pattern files."""

import pytest
from conftest import extract_events, get_fillers, load_rules
from hypothesis import given
from hypothesis import strategies as st

from hybrid_ie import InputError, PatternSet
from hybrid_ie.patterns.edits import merge_edits


def test_induced_file_round_trips_with_any_line_ending(recall_patterns):
    text = recall_patterns.read_text(encoding="utf-8")
    assert PatternSet.parse(text).to_text() == text
    assert PatternSet.parse(text.replace("\n", "\r\n")) == PatternSet.parse(text)


@pytest.mark.parametrize(
    ("line", "expected_hint"),
    [
        ("<subjet> was kidnapped", "Did you mean '<subject>'"),
        ("was kidnapped", "exactly one slot"),
        ("killed <object> | Victim | attack | acepted", "Did you mean 'accepted'"),
        ("killed <object> | rejected", "fourth column"),
        ("killed <object> | Victim | attack | new | any | always | 7", "from 0 to 1"),
    ],
)
def test_invalid_rule_error_has_line_number_and_hint(line, expected_hint):
    with pytest.raises(InputError, match=f"x:3: .*{expected_hint}"):
        PatternSet.parse(f"# comment\nmurder of <noun>\n{line}", "x")


CELLS = [
    "killed <object>", "<subject> fled", "Victim", "new", "any", "always", "0.5", "nan", "#", "",
]  # fmt: skip


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=8).map("|".join), max_size=3))
def test_arbitrary_lines_round_trip_or_raise_input_error(lines):
    try:
        patterns = PatternSet.parse("\n".join(lines), "x")
    except InputError as error:
        assert str(error).startswith("x:")
    else:
        assert PatternSet.parse(patterns.to_text()) == patterns


def test_rejected_rule_extracts_nothing():
    extractor = load_rules("killed <object> | Victim | | rejected", "<subject> killed | Culprit")
    events = extract_events(extractor, "Rebels killed a judge.")
    assert get_fillers(*events) == {("Culprit", "Rebels")}


@pytest.mark.parametrize(("rejected_role", "expected_roles"), [("", set()), ("Victim", {"Target"})])
def test_rejected_rule_is_not_induced_again(rejected_role, expected_roles):
    induced = PatternSet.parse("killed <object> | Victim\nkilled <object> | Target")
    previous = PatternSet.parse(f"killed <object> | {rejected_role} | | rejected")
    merged = merge_edits(induced.rules, None, previous)
    assert {rule.role for rule in merged if rule.status == "new"} == expected_roles
    assert previous.rules[0] in merged.rules
