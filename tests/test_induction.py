"""Pattern induction from labeled or annotated documents."""

import json
from dataclasses import replace

import pytest
from conftest import (
    RECALLS_DIRECTORY,
    extract_events,
    generate_theft_documents,
    get_fillers,
    run_cli,
)

import hybrid_ie
from hybrid_ie import Document, InputError, PatternSet, Scenario

CORPUS_OPTIONS = [
    "--relevant",
    RECALLS_DIRECTORY / "relevant.jsonl",
    "--irrelevant",
    RECALLS_DIRECTORY / "irrelevant.jsonl",
]


def get_pattern_role_pairs(rules):
    return {(str(rule.pattern), rule.role) for rule in rules}


def parse_pattern_and_role(line):
    """Return the first two columns of a line of a pattern file."""
    return tuple(column.strip() for column in line.split("|")[:2])


def test_scenario_assigns_roles_to_patterns(recall_patterns):
    top_pairs = get_pattern_role_pairs(PatternSet.load(recall_patterns).rules[:10])
    assert {("recalled <object>", "Product"), ("<subject> recalled", "Company")} <= top_pairs


def test_induced_patterns_extract_from_relevant_text_only(recall_patterns):
    extractor = hybrid_ie.load(patterns=recall_patterns)
    events = extract_events(extractor, "The manufacturer is recalling its scooters.")
    assert get_fillers(*events) == {("Company", "manufacturer"), ("Product", "scooters")}
    assert not extract_events(extractor, (RECALLS_DIRECTORY / "new/football.txt").read_text())


def test_patterns_have_no_role_without_a_scenario(recall_documents):
    patterns = hybrid_ie.induce(recall_documents)
    assert ("recalled <object>", "") in get_pattern_role_pairs(patterns.rules[:15])
    (event,) = extract_events(hybrid_ie.load(patterns=patterns), "Shops recalled the kettles.")
    assert (event.type, set(event.roles)) == ("recalled", {"filler"})


def test_rlogf_score_equals_the_published_formula():
    labeled_texts = [("They bombed a bank.", True)] * 8 + [("They bombed a test.", False)] * 2
    labeled_texts += [("They read a book.", False)] * 6
    documents = [
        Document(str(index), text, label) for index, (text, label) in enumerate(labeled_texts)
    ]
    patterns = hybrid_ie.induce(documents, ranking="rlogf")
    scores = {str(rule.pattern): rule.score for rule in patterns}
    assert scores["bombed <object>"] == pytest.approx(8 / 10 * 3)  # log2(8) is 3.


def test_annotations_assign_roles_and_event_types():
    patterns = hybrid_ie.induce(generate_theft_documents(60))
    assignments = {(str(rule.pattern), rule.role, rule.event) for rule in patterns}
    assert {
        ("stole <object>", "Property", "theft"),
        ("<subject> burned", "Culprit", "arson"),
    } <= assignments


def test_ranking_corrects_for_class_imbalance(recall_documents):
    relevant_documents = [document for document in recall_documents if document.relevant]
    irrelevant_documents = [
        replace(document, id=f"{document.id}-{copy_index}")
        for document in recall_documents
        if not document.relevant
        for copy_index in range(30)
    ]
    patterns = hybrid_ie.induce(relevant_documents + irrelevant_documents, Scenario.load("recalls"))
    assert ("recall of <noun>", "Product") in get_pattern_role_pairs(patterns.rules[:5])


def test_pattern_that_fires_in_the_background_is_removed(recall_documents):
    text = "The coach withdrew the player. " * 2
    background = [Document(str(index), text) for index in range(20)]
    unfiltered_patterns = hybrid_ie.induce(recall_documents)
    filtered_patterns = hybrid_ie.induce(recall_documents, background=background)
    assert ("withdrew <object>", "") in get_pattern_role_pairs(unfiltered_patterns)
    assert ("withdrew <object>", "") not in get_pattern_role_pairs(filtered_patterns)


def test_repeated_induction_preserves_rejections_deletions_notes_and_additions(tmp_path):
    pattern_path = tmp_path / "recalls.patterns"
    command = ["induce", *CORPUS_OPTIONS, "--scenario", "recalls", "-o", pattern_path]
    run_cli(*command)
    original_text = pattern_path.read_text()
    run_cli(*command)
    assert pattern_path.read_text() == original_text

    lines = original_text.splitlines()
    start = next(index for index, line in enumerate(lines) if "| new " in line)
    rejected_line, deleted_line, commented_line = lines[start : start + 3]
    lines[start : start + 3] = [
        rejected_line.replace("| new ", "| rejected "),
        commented_line + "  # checked",
    ]
    pattern_path.write_text("\n".join([*lines, "banned <object> | Product | recall"]))
    run_cli(*command)

    rules = {(str(rule.pattern), rule.role): rule for rule in PatternSet.load(pattern_path)}
    assert rules[parse_pattern_and_role(rejected_line)].status == "rejected"
    assert parse_pattern_and_role(deleted_line) not in rules
    assert rules[parse_pattern_and_role(commented_line)].note == "checked"
    assert ("banned <object>", "Product") in rules


@pytest.mark.parametrize(("label", "missing_class"), [(True, "irrelevant"), (False, "relevant")])
def test_corpus_with_one_class_raises_input_error(recall_documents, label, missing_class):
    with pytest.raises(InputError, match=f"There are no {missing_class} documents"):
        hybrid_ie.induce(document for document in recall_documents if document.relevant == label)


def test_inspect_filters_patterns_and_brackets_fillers(recall_patterns):
    process = run_cli(
        "inspect", recall_patterns, "--corpus", RECALLS_DIRECTORY / "relevant.jsonl",
        "--role", "product", "--word", "recalls", "--status", "new", "--format", "json",
    )  # fmt: skip
    rows = json.loads(process.stdout)
    assert {row["role"] for row in rows} == {"Product"}
    assert all("recall" in row["pattern"] for row in rows)
    example = rows[0]["examples"][0]
    assert f"[{example['filler']}]" in example["text"]


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"ranking": "x"}, "'x' for ranking.*events, rlogf"),
        ({"ranking": None}, "None for ranking.*events, rlogf"),
        ({"top": 0}, "0 for top.*at least 1"),
        ({"top": -3}, "-3 for top.*at least 1"),
        ({"top": 2.5}, "2.5 for top.*integer"),
        ({"top": "5"}, "'5' for top.*integer"),
    ],
)
def test_invalid_induce_option_raises_input_error(recall_documents, options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        hybrid_ie.induce(recall_documents, **options)


def test_top_limits_the_number_of_patterns(recall_documents):
    assert len(hybrid_ie.induce(recall_documents, top=1)) == 1


def test_rejection_without_a_role_equals_rejection_in_every_role(recall_documents):
    scenario = Scenario.load("recalls")

    def induce_other_rules(rejected_roles):
        lines = [f"recalled <object> | {role} | | rejected" for role in rejected_roles]
        previous_patterns = PatternSet.parse("\n".join(lines))
        patterns = hybrid_ie.induce(recall_documents, scenario, previous_patterns=previous_patterns)
        return [rule for rule in patterns if str(rule.pattern) != "recalled <object>"]

    assert induce_other_rules([""]) == induce_other_rules(scenario.roles)
