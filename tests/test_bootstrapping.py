"""Bootstrapping from example sentences, and the review and training that follow it."""

import json
import random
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
from hybrid_ie import Document, Event, InputError, PatternSet, Scenario

THEFT_SCENARIO = Scenario.parse("""
[roles]
Culprit = { words = ["thief", "burglar", "robber"] }
Property = { words = ["painting", "jewel", "laptop", "coin"] }
[events.theft]
examples = ["[Thieves](Culprit) stole [the paintings](Property)."]
""")
SPORT_SCENARIO = Scenario.parse("""
[roles]
Player = { words = ["striker", "winger"] }
[events.goal]
examples = ["[The striker](Player) scored."]
""")
SPORT_TEXT = "The striker scored twice. The winger stole the coins from the referee for a joke."
UNRELATED_TEXTS = [
    "The council approved a budget.",
    "Farmers sold the wheat.",
    "The museum displayed the coins.",
]

# The indices, which are also the ids, of the four parts of the generated corpus.
SEEDED_THEFT_INDICES = range(30)  # Thefts that use the scenario's verb, "stole", and "snatched".
UNSEEDED_THEFT_INDICES = range(30, 36)  # Thefts that use only "snatched".
SPORT_INDICES = range(36, 50)  # Sports reports that use "stole".
UNRELATED_INDICES = range(50, 150)


def generate_corpus():
    """Return unlabeled documents about thefts, sports and unrelated topics."""
    generator = random.Random(0)
    documents = []
    for index in range(UNRELATED_INDICES.stop):
        culprits = generator.choice(["Thieves", "Burglars", "Robbers"])
        goods = generator.choice(["jewels", "coins", "laptops"])
        unseeded_text = f"{culprits} snatched the {goods} from a safe. Police are hunting them."
        if index in SEEDED_THEFT_INDICES:
            text = f"{culprits} stole the {goods}. {unseeded_text}"
        elif index in UNSEEDED_THEFT_INDICES:
            text = unseeded_text
        elif index in SPORT_INDICES:
            text = SPORT_TEXT
        else:
            text = generator.choice(UNRELATED_TEXTS)
        documents.append(Document(str(index), text))
    return documents


def generate_corpus_with_rare_thefts():
    """Return a corpus in which no theft pattern exceeds Yangarber's limit of 10% of documents."""
    documents = generate_corpus()
    unrelated_copies = [
        replace(documents[index], id=f"{index}-copy") for index in UNRELATED_INDICES
    ]
    return documents[SEEDED_THEFT_INDICES.stop - 8 :] + unrelated_copies


def get_reviewed_rules(pattern_path):
    """Return (pattern, role, status) for each rule in the file whose status is not "new"."""
    return {
        (rule.pattern, rule.role, rule.status)
        for rule in PatternSet.load(pattern_path)
        if rule.status != "new"
    }


def test_cotraining_learns_a_new_pattern_and_ranks_its_documents():
    result = hybrid_ie.bootstrap(generate_corpus(), THEFT_SCENARIO)
    rule = next(rule for rule in result.patterns if str(rule.pattern) == "snatched <object>")
    assert (rule.role, rule.event) == ("Property", "theft")
    assert rule.round >= 1
    assert "stole" in rule.because
    assert result.relevance["33"] > max(result.relevance[str(index)] for index in UNRELATED_INDICES)
    assert "converged" in result.reason


def test_rival_scenario_lowers_the_relevance_of_its_documents():
    without_rival = hybrid_ie.bootstrap(generate_corpus(), THEFT_SCENARIO)
    with_rival = hybrid_ie.bootstrap(generate_corpus(), THEFT_SCENARIO, rivals=[SPORT_SCENARIO])
    assert with_rival.relevance["40"] < without_rival.relevance["40"]
    assert with_rival.relevance["0"] > 0.5


def test_yangarber_learns_a_new_pattern_and_ranks_its_documents():
    documents = generate_corpus_with_rare_thefts()
    result = hybrid_ie.bootstrap(documents, THEFT_SCENARIO, algorithm="yangarber")
    assert any("snatched" in str(rule.pattern) and rule.round for rule in result.patterns)
    assert result.relevance["33"] > 0.5 > result.relevance["100"]


def test_counter_training_stops_before_yangarber():
    documents = generate_corpus_with_rare_thefts()
    yangarber_result = hybrid_ie.bootstrap(documents, THEFT_SCENARIO, algorithm="yangarber")
    result = hybrid_ie.bootstrap(
        documents, THEFT_SCENARIO, algorithm="counter-training", rivals=[SPORT_SCENARIO]
    )
    assert len(result.rounds) < len(yangarber_result.rounds)
    assert "rivals" in result.reason


def test_error_for_unmatched_examples_lists_similar_patterns():
    documents = [Document("1", "Thieves looted the jewels. The council met.")]
    with pytest.raises(InputError, match=r"most similar patterns in the documents are: .*looted"):
        hybrid_ie.bootstrap(documents, THEFT_SCENARIO)


def test_command_writes_a_ranking_and_preserves_reviews(tmp_path):
    pattern_path, ranking_path = tmp_path / "recalls.patterns", tmp_path / "ranking.jsonl"
    relevant_path = RECALLS_DIRECTORY / "relevant.jsonl"
    relevant_count = 16
    command = [
        "bootstrap", relevant_path, RECALLS_DIRECTORY / "irrelevant.jsonl",
        "--scenario", "recalls", "-o", pattern_path, "--ranking", ranking_path,
    ]  # fmt: skip
    assert "Stopped after" in run_cli(*command).stderr
    rows = [json.loads(line) for line in ranking_path.read_text().splitlines()]
    assert set(rows[0]) == {"id", "relevance"}
    relevance = [row["relevance"] for row in rows]
    assert sum(relevance[:relevant_count]) > 2 * sum(relevance[relevant_count:])

    # Accept, reject, undo, reject, change to the third role, skip, quit.
    review_output = run_cli("review", pattern_path, "--corpus", relevant_path, stdin="arurc3sq")
    reviewed_rules = get_reviewed_rules(pattern_path)
    assert sorted(status for *_, status in reviewed_rules) == ["accepted", "accepted", "rejected"]
    assert "Hazard" in {role for _, role, status in reviewed_rules if status == "accepted"}
    assert "[" in review_output.stdout
    run_cli(*command)
    assert reviewed_rules <= get_reviewed_rules(pattern_path)


def test_review_starts_with_the_highest_priority_rule_and_saves_every_change():
    patterns = PatternSet.parse(
        "stole <object> | Property | theft\n"
        "sold <object> | Property | theft | new | any | always | 0.3"
    )
    saved_versions = []
    review = hybrid_ie.Review(patterns, generate_corpus(), saved_versions.append)
    assert str(review.current_item.rule.pattern) == "sold <object>"
    review.reject()
    review.undo()
    saved_statuses = [[rule.status for rule in version] for version in saved_versions]
    assert saved_statuses == [["new", "rejected"], ["new", "new"]]


@pytest.mark.parametrize(
    ("annotated_count", "has_labels"),
    [(0, False), (0, True), (12, False)],
    ids=["unlabeled", "labeled", "partly annotated"],
)
def test_model_trained_on_pseudo_labels_extracts_an_unseen_filler(annotated_count, has_labels):
    documents = [
        document
        for document in generate_theft_documents(240)
        if not document.events or document.events[0].type == "theft"
    ]
    documents[annotated_count:] = [
        Document(document.id, document.text, document.label if has_labels else None)
        for document in documents[annotated_count:]
    ]
    model = hybrid_ie.train(documents, THEFT_SCENARIO)
    events = extract_events(hybrid_ie.load(model), "Burglars stole the violins overnight.")
    assert get_fillers(*events) == {("Culprit", "Burglars"), ("Property", "violins")}
    assert bool(model.training.scores) == (annotated_count > 0)


def test_natural_scenarios_group_cooccurring_event_types():
    event_types_by_document = [
        ("attack", "die"),
        ("attack", "die", "injure"),
        ("arrest", "trial"),
        ("die", "injure"),
    ] * 5
    graph = hybrid_ie.natural_scenarios(
        Document("", "", None, tuple(Event(event_type, {}) for event_type in event_types))
        for event_types in event_types_by_document
    )
    communities = dict(graph.nodes(data="community"))
    assert communities["attack"] == communities["die"]
    assert communities["arrest"] == communities["trial"]
    assert communities["attack"] != communities["arrest"]
    assert graph.edges["attack", "die"]["documents"] == 10


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"algorithm": "x"}, "'x' for algorithm.*default, yangarber, counter-training"),
        ({"rounds": 0}, "0 for rounds.*at least 1"),
        ({"rounds": -1}, "-1 for rounds.*at least 1"),
        ({"rounds": 1.5}, "1.5 for rounds.*integer"),
    ],
)
def test_invalid_bootstrap_option_raises_input_error(options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        hybrid_ie.bootstrap(generate_corpus(), THEFT_SCENARIO, **options)


def test_rounds_replaces_the_automatic_stop():
    result = hybrid_ie.bootstrap(generate_corpus(), THEFT_SCENARIO, rounds=10)
    assert len(result.rounds) == 1 + 10  # Round 0 holds the seeds.


@pytest.mark.parametrize(
    ("rejected_role", "is_learned"), [("Property", False), ("", False), ("Culprit", True)]
)
def test_yangarber_applies_a_rejection_only_to_its_role(rejected_role, is_learned):
    documents = generate_corpus_with_rare_thefts()
    previous_patterns = PatternSet.parse(f"snatched <object> | {rejected_role} | | rejected")
    result = hybrid_ie.bootstrap(
        documents, THEFT_SCENARIO, algorithm="yangarber", previous_patterns=previous_patterns
    )
    new_rules = {(str(rule.pattern), rule.role) for rule in result.patterns if rule.status == "new"}
    assert (("snatched <object>", "Property") in new_rules) == is_learned
    assert result.rounds[-1].pattern_count == sum(rule.status == "new" for rule in result.patterns)


def test_rejection_without_a_role_overrides_an_accepted_seed():
    def get_seed_relevance(*lines):
        previous_patterns = PatternSet.parse("\n".join(lines))
        result = hybrid_ie.bootstrap(
            generate_corpus(), THEFT_SCENARIO, previous_patterns=previous_patterns, rounds=1
        )
        return result.rounds[0].relevance.tolist()

    rejection = "snatched <object> | | | rejected"
    acceptance = "snatched <object> | Property | theft | accepted"
    assert get_seed_relevance(rejection, acceptance) == get_seed_relevance(rejection)


def test_background_without_documents_raises_input_error():
    with pytest.raises(InputError, match="no documents to learn from"):
        hybrid_ie.bootstrap([], THEFT_SCENARIO, background=generate_corpus())


def test_yangarber_learns_from_labels_when_no_example_has_a_verb():
    scenario = Scenario.parse("""
[roles]
Property = { words = ["painting", "jewel"] }
[events.theft]
examples = ["The theft of [the paintings](Property)."]
""")
    text = "The theft of the paintings was noticed. Thieves snatched the jewels."
    documents = [Document(f"theft-{index}", text, True) for index in range(5)]
    documents += [Document(f"other-{index}", "Farmers sold the wheat.") for index in range(9)]
    result = hybrid_ie.bootstrap(documents, scenario, algorithm="yangarber")
    assert ("snatched <object>", "Property") in {
        (str(rule.pattern), rule.role) for rule in result.patterns
    }
    assert all(rule.round >= 1 and rule.because != "an example" for rule in result.patterns)


def test_counter_training_accepts_a_rival_without_pattern_roles():
    rival = Scenario.parse('[roles]\nDate = { kind = "date" }\n[events.goal]\ntriggers = ["score"]')
    result = hybrid_ie.bootstrap(
        generate_corpus_with_rare_thefts(),
        THEFT_SCENARIO,
        algorithm="counter-training",
        rivals=[rival],
    )
    assert "rivals" in result.reason
