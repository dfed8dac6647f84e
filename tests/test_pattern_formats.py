"""Pattern formats 1 and 2: stored files, migration, and the detection of truncation."""

from dataclasses import replace
from pathlib import Path

import pytest
from conftest import ROOT_DIRECTORY, extract_events, get_fillers
from hypothesis import given, settings
from hypothesis import strategies as st

import hybrid_ie
from hybrid_ie import InputError, PatternSet, Scenario
from hybrid_ie.patterns.edits import get_edited_rules, merge_edits, select_scenario
from hybrid_ie.patterns.file_format import END_MARKER, FINGERPRINTS_HEADING, SCENARIO_HEADING

STORED_DIRECTORY = Path(__file__).parent / "stored"
FORMAT_1_TEXT = (STORED_DIRECTORY / "format-1/recalls.patterns").read_text(encoding="utf-8")
FORMAT_2_PATH = STORED_DIRECTORY / "patterns-format-2/recalls.patterns"
FORMAT_2_PATTERNS = PatternSet.load(FORMAT_2_PATH)
APPENDED_RULE = "withdrew <object> | Product | recall"
UNRELATED_SCENARIO = Scenario.parse("[events.merger]")


def format_as_version_1(patterns):
    """Return the text that a release with format 1 wrote for `patterns`."""
    text = patterns.to_text().replace("format 2", "format 1", 1)
    return text.removesuffix(f"\n{END_MARKER}\n")


def test_stored_format_2_file_loads_with_its_edits():
    patterns = FORMAT_2_PATTERNS
    assert len(patterns) == 5
    assert patterns.scenario.generic_terms == ("scandal",)
    assert [(str(rule.pattern), rule.status) for rule in get_edited_rules(patterns)] == [
        ("<subject> was sold", "rejected"),
        ("banned <object>", "accepted"),
    ]
    assert select_scenario(UNRELATED_SCENARIO, patterns) == UNRELATED_SCENARIO
    events = extract_events(hybrid_ie.load(patterns=patterns), "The maker recalled its toys.")
    assert get_fillers(*events) == {("Company", "maker"), ("Product", "toys")}


@pytest.mark.parametrize(
    "path", sorted(ROOT_DIRECTORY.glob("patterns/*.patterns")), ids=lambda path: path.stem
)
def test_shipped_files_have_the_current_format(path):
    assert PatternSet.load(path).to_text() == path.read_text(encoding="utf-8")


@settings(max_examples=15)
@given(
    rules=st.lists(st.sampled_from(FORMAT_2_PATTERNS.rules), min_size=1, max_size=3),
    has_scenario=st.booleans(),
    has_fingerprints=st.booleans(),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_every_prefix_that_loses_content_is_refused(rules, has_scenario, has_fingerprints, newline):
    patterns = PatternSet(
        tuple(rule if has_scenario else replace(rule, takes=()) for rule in rules),
        FORMAT_2_PATTERNS.scenario if has_scenario else None,
        FORMAT_2_PATTERNS.fingerprints if has_fingerprints else {},
    )
    text = patterns.to_text().rstrip().replace("\n", newline)
    assert PatternSet.parse(text) == patterns
    for length in range(1, len(text)):
        with pytest.raises(InputError, match=r"^x: the pattern file is truncated"):
            PatternSet.parse(text[:length], "x")


@pytest.mark.parametrize("length", [0, 10, 1000, -5])
def test_truncated_file_is_refused_even_with_a_scenario(tmp_path, length):
    path = tmp_path / "truncated.patterns"
    path.write_text(FORMAT_2_PATTERNS.to_text()[:length], encoding="utf-8")
    with pytest.raises(InputError, match=r"truncated|has no patterns"):
        PatternSet.load(path, FORMAT_2_PATTERNS.scenario)


@pytest.mark.parametrize("separator", ["\n", ""])
@pytest.mark.parametrize("fingerprints", [{}, FORMAT_2_PATTERNS.fingerprints])
def test_rule_can_be_appended_after_the_end_marker(separator, fingerprints):
    text = replace(FORMAT_2_PATTERNS, fingerprints=fingerprints).to_text().rstrip()
    patterns = PatternSet.parse(f"{text}{separator}# comment\n{APPENDED_RULE}\n")
    assert patterns.rules[:-1] == FORMAT_2_PATTERNS.rules
    assert (patterns.rules[-1].role, patterns.rules[-1].comments) == ("Product", ("# comment",))


def test_newer_format_is_refused():
    with pytest.raises(InputError, match=r"newer hybrid-ie .* format 3"):
        PatternSet.parse(f"# hybrid-ie patterns, format 3\n{APPENDED_RULE}")


@pytest.mark.parametrize("suffix", ["", "\n", f"\n{APPENDED_RULE}", f"\n{APPENDED_RULE}\n"])
def test_format_1_file_loads_with_only_its_edits_detected(suffix):
    patterns = PatternSet.parse(FORMAT_1_TEXT.rstrip() + suffix)
    expected_edits = ["withdrew <object>"] if suffix.strip() else []
    assert [str(rule.pattern) for rule in get_edited_rules(patterns)] == expected_edits
    assert select_scenario(UNRELATED_SCENARIO, patterns) == UNRELATED_SCENARIO
    assert PatternSet.parse(patterns.to_text()) == patterns


@pytest.mark.parametrize(
    "patterns",
    [
        PatternSet.parse(APPENDED_RULE),
        PatternSet.parse(f"{APPENDED_RULE} | new | person | in context | 1 | 2 | 3 | 4 | a | 1"),
        PatternSet.parse(f"{APPENDED_RULE}\n# a closing comment that is over 40 characters long"),
        merge_edits(PatternSet.parse(APPENDED_RULE).rules, None, None),
        replace(FORMAT_2_PATTERNS, fingerprints={}),
    ],
    ids=["no sections", "all columns", "comment", "no scenario", "no fingerprints"],
)
def test_format_1_text_without_some_sections_loads(patterns):
    text = format_as_version_1(patterns)
    assert PatternSet.parse(text) == PatternSet.parse(text.rstrip()) == patterns


def test_evidently_truncated_format_1_file_is_refused():
    first_rule_cell_end = FORMAT_1_TEXT.index("| Product")
    scenario_start = FORMAT_1_TEXT.index(SCENARIO_HEADING) + len(SCENARIO_HEADING)
    fingerprints_start = FORMAT_1_TEXT.index(FINGERPRINTS_HEADING)
    lengths = [
        *range(first_rule_cell_end, scenario_start + 2),
        *range(fingerprints_start + 1, fingerprints_start + len(FINGERPRINTS_HEADING) + 18),
        *range(len(FORMAT_1_TEXT) - 18, len(FORMAT_1_TEXT) - 1),
    ]
    for length in lengths:
        with pytest.raises(InputError, match=r"^x: the pattern file is truncated"):
            PatternSet.parse(FORMAT_1_TEXT[:length], "x")


def test_format_1_file_keeps_an_edit_of_the_scenario():
    original = merge_edits(FORMAT_2_PATTERNS.rules[:3], FORMAT_2_PATTERNS.scenario, None)
    patterns = PatternSet.parse(format_as_version_1(original).replace('"retailer"', '"shop"'))
    with pytest.raises(InputError, match="was edited"):
        select_scenario(original.scenario, patterns)
    edited_scenario = Scenario.parse(original.scenario.to_toml().replace('"retailer"', '"shop"'))
    assert select_scenario(edited_scenario, patterns) == edited_scenario
