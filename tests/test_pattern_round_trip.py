"""A saved pattern set loads unchanged, or is refused before any file is replaced."""

import re
from dataclasses import replace

import pytest
from conftest import generate_theft_documents, run_cli, write_annotations
from hypothesis import given
from hypothesis import strategies as st

from hybrid_ie import InputError, PatternSet, Review, Scenario
from hybrid_ie.patterns.edits import merge_edits
from hybrid_ie.patterns.file_format import END_MARKER, SCENARIO_HEADING
from hybrid_ie.patterns.notation import Pattern
from hybrid_ie.patterns.rule import PatternStatistics, Rule
from hybrid_ie.schema.scenario import EventType, Role

RULE = Rule(Pattern.parse("stole <object>"), "Goods", "theft")
SCENARIO = Scenario("thefts", {"Goods": Role(("jewel",))}, {"theft": EventType()})
FILE_SYNTAX = [
    "<subject>", "stole <object> | Goods", "#", "|", '"', "'", "\n", "\r", "\t", "\x00", "\x85",
    "\ud800", "\\", " ", "a", "new", END_MARKER, SCENARIO_HEADING, "# hybrid-ie patterns, format 9",
]  # fmt: skip
SYNTAX_TEXT = st.lists(st.sampled_from(FILE_SYNTAX), max_size=3).map("".join)


@pytest.fixture(scope="module")
def pattern_path(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trip") / "saved.patterns"


def assert_round_trips_or_is_refused(patterns, path):
    path.write_text("previous contents")
    try:
        patterns.save(path)
    except InputError:
        assert path.read_text() == "previous contents"
    else:
        assert PatternSet.load(path) == patterns


@pytest.mark.parametrize("name", ["Item#", "Goods|Cash", "Two  spaces", "Rejected", "a\nb"])
@pytest.mark.parametrize("column", ["role", "event"])
def test_unstorable_name_is_refused_before_the_file_is_replaced(pattern_path, column, name):
    pattern_path.write_text("previous contents")
    with pytest.raises(InputError, match=f"not written: .*{re.escape(repr(name))}"):
        PatternSet((replace(RULE, **{column: name}),)).save(pattern_path)
    assert pattern_path.read_text() == "previous contents"


def test_induce_refuses_an_unstorable_role_from_annotations(tmp_path):
    annotations_path = write_annotations(tmp_path / "gold.jsonl", generate_theft_documents(30))
    annotations_path.write_text(annotations_path.read_text().replace("Property", "Goods|Cash"))
    output_path = tmp_path / "thefts.patterns"
    assert "'Goods|Cash'" in run_cli("induce", annotations_path, "-o", output_path, status=2).stderr
    assert not output_path.exists()


@pytest.mark.parametrize(
    "text", ["The <subject> fled.", "A | <NOUN> #1", END_MARKER, "# hybrid-ie patterns, format 9"]
)
def test_scenario_text_that_resembles_file_syntax_round_trips(text):
    scenario = Scenario(
        "thefts", {"Goods": Role((text,))}, {"theft": EventType((text,), triggers=(text,))}
    )
    patterns = PatternSet((RULE,), scenario)
    assert PatternSet.parse(patterns.to_text()) == patterns


def test_rule_inside_the_scenario_section_is_parsed_as_a_rule():
    text = PatternSet((RULE,), SCENARIO).to_text()
    patterns = PatternSet.parse(text.replace(END_MARKER, f"<possessive>'s theft\n{END_MARKER}"))
    assert (len(patterns), patterns.scenario) == (2, SCENARIO)


@given(SYNTAX_TEXT, st.sampled_from(["role", "event", "status", "note", "comments", "takes"]))
def test_arbitrary_rule_field_round_trips_or_is_refused(pattern_path, text, field_name):
    value = (text,) if field_name in ("comments", "takes") else text
    rule = replace(RULE, **{field_name: value})
    assert_round_trips_or_is_refused(PatternSet((rule,)), pattern_path)


@given(SYNTAX_TEXT)
def test_arbitrary_scenario_text_round_trips_or_is_refused(pattern_path, text):
    for scenario in (
        Scenario(text, SCENARIO.roles, SCENARIO.events),
        Scenario("thefts", SCENARIO.roles | {text: Role()}, SCENARIO.events),
        Scenario("thefts", SCENARIO.roles, {"theft": EventType(examples=(text,))}),
    ):
        assert_round_trips_or_is_refused(PatternSet((RULE,), scenario), pattern_path)


@given(SYNTAX_TEXT)
def test_arbitrary_filler_never_prevents_saving(pattern_path, filler):
    PatternSet((replace(RULE, statistics=PatternStatistics(1, 0, (filler,))),)).save(pattern_path)
    (rule,) = PatternSet.load(pattern_path)
    assert replace(rule, statistics=RULE.statistics) == RULE


def test_edited_rule_can_be_saved_after_its_scenario_is_dropped():
    previous_patterns = PatternSet((replace(RULE, takes=("typical", "person")),), SCENARIO)
    patterns = merge_edits([], None, previous_patterns)
    assert PatternSet.parse(patterns.to_text()).rules == (replace(RULE, takes=("person",)),)


def test_review_does_not_record_a_decision_that_cannot_be_saved():
    review = Review(PatternSet((RULE,)), generate_theft_documents(2), PatternSet.to_text)
    with pytest.raises(InputError, match="'Item#'"):
        review.accept("Item#")
    assert (review.patterns.rules, review.remaining_count) == ((RULE,), 1)
