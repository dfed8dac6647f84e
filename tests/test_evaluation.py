"""Scores, mistakes and mistake costs."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from conftest import (
    SHARED_DIRECTORY,
    generate_theft_documents,
    needs_shared,
    run_cli,
    write_annotations,
)

import hybrid_ie
from hybrid_ie import Document, Event, Mention, Result
from hybrid_ie.records import get_primary_type


def build_event(event_type="attack", triggers=(), **texts_by_role):
    """Return an event in which each text is an entity of one mention."""
    roles = {
        role: tuple((Mention(text),) for text in texts) for role, texts in texts_by_role.items()
    }
    return Event(event_type, roles, triggers)


def build_gold(*events, text=""):
    """Return a corpus of one annotated document."""
    return [Document("d", text, events=events)]


def build_results(*events):
    """Return the results for a corpus from `build_gold`."""
    return [Result("d", events=events)]


MEETING_GOLD = build_gold(
    build_event(Victim=["old mayor", "priest"]), text="The old mayor and a priest met rebels."
)
MEETING_RESULTS = build_results(
    build_event(Victim=["mayor", "rebels", "priest"], UnannotatedRole=["met"])
)


def test_head_and_entity_counts_match_a_manual_calculation():
    scores = hybrid_ie.evaluate(MEETING_GOLD, MEETING_RESULTS)
    assert scores["head"].counts == (2, 3, 2, 2)
    assert scores["entity"].counts == (1, 3, 1, 2)
    assert scores["head"].f1 == pytest.approx(80)
    assert scores["entity"].spurious_rate == 100


def test_mistakes_have_a_side_a_kind_and_a_context():
    context_by_mistake = {
        (mistake.side, mistake.kind, mistake.filler): mistake.context
        for mistake in hybrid_ie.mistakes(MEETING_GOLD, MEETING_RESULTS)
    }
    assert context_by_mistake.keys() == {
        ("spurious", "wrong span", "mayor"),
        ("spurious", "extra filler", "rebels"),
        ("missed", "wrong span", "old mayor"),
    }
    assert context_by_mistake["missed", "wrong span", "old mayor"].startswith("The [old mayor] and")


def test_shared_surname_is_not_classified_as_a_wrong_span():
    gold = build_gold(build_event(Victim=["Maria Lopez"]))
    results = build_results(build_event(Victim=["Juan Lopez"]))
    kinds = {mistake.kind for mistake in hybrid_ie.mistakes(gold, results)}
    assert kinds == {"extra filler", "missed filler"}


def build_bombing(event_type="bombing", **role_overrides):
    roles = {"Culprit": ["Rebels"], "Target": ["bank", "school"]}
    return build_event(event_type, **roles | role_overrides)


def build_shooting(**role_overrides):
    return build_event(**{"Culprit": ["Gunmen"], "Victim": ["Ana Ruiz"]} | role_overrides)


TWO_EVENT_TEXT = "Rebels bombed a bank and a school. Gunmen shot Ana Ruiz, the mayor."
GOLD_SHOOTING = Event(
    "attack",
    {"Culprit": ((Mention("Gunmen"),),), "Victim": ((Mention("Ana Ruiz"), Mention("mayor")),)},
)
BOMBING_WITH_MERGED_TARGETS = Event(
    "bombing",
    {"Culprit": ((Mention("Rebels"),),), "Target": ((Mention("bank"), Mention("school")),)},
)


@pytest.mark.parametrize(
    ("expected_kind", "predicted_events"),
    [
        ("irrelevant incident", [build_bombing(), build_shooting(), build_event("arson", Target=["car"])]),
        ("missed event", [build_bombing()]),
        ("extra filler", [build_bombing(Victim=["guard"]), build_shooting()]),
        ("missed filler", [build_bombing(Target=["bank"]), build_shooting()]),
        ("wrong span", [build_bombing(), build_shooting(Victim=["Ruiz"])]),
        ("wrong role", [build_bombing(), build_shooting(Victim=[], Target=["Ana Ruiz"])]),
        ("split entity", [build_bombing(), build_shooting(Victim=["Ana Ruiz", "mayor"])]),
        ("merged entity", [BOMBING_WITH_MERGED_TARGETS, build_shooting()]),
        ("split event", [build_bombing(Target=["bank"]), build_event("bombing", Target=["school"]), build_shooting()]),
        ("merged event", [build_bombing(Culprit=["Rebels", "Gunmen"], Victim=["mayor"])]),
        ("wrong event", [build_bombing(Target=["bank"]), build_shooting(Target=["school"])]),
        ("wrong type", [build_bombing("arson"), build_shooting()]),
    ],
)  # fmt: skip
def test_cost_of_the_only_kind_of_mistake_equals_the_f1_loss(expected_kind, predicted_events):
    gold = build_gold(build_bombing(), GOLD_SHOOTING, text=TWO_EVENT_TEXT)
    results = build_results(*predicted_events)
    (cost,) = hybrid_ie.mistake_costs(gold, results)
    scores = hybrid_ie.evaluate(gold, results)
    f1_losses = [100 - scores[measure].f1 for measure in ("head", "entity", "template")]
    assert cost.kind == expected_kind
    assert [cost.head, cost.entity, cost.template] == pytest.approx(f1_losses, abs=0.01)
    assert cost.template > 0


def test_gold_filler_that_is_not_a_phrase_of_the_text_has_no_candidate():
    gold_event = build_bombing(Target=["bank", "school", "embassy", "and a"])
    gold = build_gold(gold_event, text=TWO_EVENT_TEXT)
    mistakes = hybrid_ie.mistakes(gold, build_results(build_bombing(Target=["bank"])))
    assert {mistake.filler: mistake.kind for mistake in mistakes} == {
        "school": "missed filler",
        "embassy": "no candidate",
        "and a": "no candidate",
    }
    assert hybrid_ie.mistake_costs(gold, build_results(gold_event)) == []


@pytest.mark.parametrize(
    ("gold_type", "predicted_type", "expected_f1"),
    [
        ("merger/acquisition", "merger/acquisition", 100),
        ("merger/acquisition", "Merger/Acquisition", 100),
        ("merger/acquisition", "acquisition", 100),
        ("merger/acquisition / sale", "merger/acquisition", 100),
        ("attack / bombing", "attack / bombing", 100),
        ("attack / bombing", "bombing", 100),
        ("attack / bombing", "arson", 0),
        ("merger", "merger/acquisition", 0),
    ],
)
def test_gold_type_with_a_slash_accepts_itself_and_its_alternatives(
    gold_type, predicted_type, expected_f1
):
    subevents = (build_event("payment/transfer", Buyer=["Alder"]),)
    gold = build_gold(replace(build_event(gold_type, Buyer=["Alder"]), subevents=subevents))
    results = build_results(replace(gold[0].events[0], type=predicted_type))
    scores = hybrid_ie.evaluate(gold, results)
    assert [scores[measure].f1 for measure in ("event", "template", "linked")] == [expected_f1] * 3
    kinds = {mistake.kind for mistake in hybrid_ie.mistakes(gold, results)}
    assert kinds == (set() if expected_f1 else {"wrong type"})


def test_correcting_a_type_with_a_slash_recovers_the_template_score():
    gold = build_gold(build_event("merger/acquisition", Buyer=["Alder"]))
    (cost,) = hybrid_ie.mistake_costs(gold, build_results(build_event("sale", Buyer=["Alder"])))
    assert (cost.kind, cost.template) == ("wrong type", 100)


def test_role_with_a_slash_has_its_own_scores_and_mistakes():
    gold = build_gold(build_event(**{"Buyer/Seller": ["Alder", "Birch"], "Buyer": ["Cedar"]}))
    results = build_results(build_event(**{"Buyer/Seller": ["Alder"], "Buyer": ["Cedar"]}))
    scores = hybrid_ie.evaluate(gold, results)
    assert (scores["entity/Buyer/Seller"].recall, scores["entity/Buyer"].recall) == (50, 100)
    assert scores["head/Buyer/Seller"].recall == 50
    (mistake,) = hybrid_ie.mistakes(gold, results)
    assert (mistake.role, mistake.filler) == ("Buyer/Seller", "Birch")


def test_sentence_measure_counts_sentences_with_triggers():
    text = "They bombed it. They fired him. They fired again."
    events = [build_event(triggers=(Mention("x", start, start + 1),)) for start in (5, 21, 37)]
    score = hybrid_ie.evaluate(build_gold(events[0], text=text), build_results(*events))["sentence"]
    assert (score.counts, score.spurious_rate) == ((1, 3, 1, 1), 200)


def test_confidence_interval_narrows_with_more_documents():
    def measure_interval_width(document_count):
        gold = generate_theft_documents(document_count)
        results = [
            Result(document.id, events=document.events if index % 3 else ())
            for index, document in enumerate(gold)
        ]
        score = hybrid_ie.evaluate(gold, results)["entity"]
        lower_bound, upper_bound = score.interval
        assert lower_bound < score.f1 < upper_bound
        return upper_bound - lower_bound

    assert measure_interval_width(400) < measure_interval_width(25) / 2


def test_evaluate_command_reports_counts_mistakes_and_costs(tmp_path):
    gold_path = write_annotations(tmp_path / "gold.jsonl", MEETING_GOLD)
    hybrid_ie.save_results(MEETING_RESULTS, results_path := tmp_path / "results.jsonl")
    command = ("evaluate", gold_path, results_path, "--errors")
    assert "met [rebels]" in run_cli(*command).stdout
    report = json.loads(run_cli(*command, "--json").stdout)
    assert [(cost["kind"], cost["entity"]) for cost in report["costs"]] == [
        ("wrong span", 40),
        ("extra filler", 10),
    ]
    assert {name: value for name, value in report["entity"].items() if name.endswith("_count")} == {
        "correct_prediction_count": 1,
        "prediction_count": 3,
        "matched_gold_count": 1,
        "gold_count": 2,
    }


@needs_shared
@pytest.mark.parametrize("corpus", ["muc4", "muc4-full", "casie", "wikievents"])
def test_scores_match_the_reference_scorer(corpus, tmp_path):
    gold_path = SHARED_DIRECTORY / "data" / corpus / "tune.jsonl"
    documents = list(hybrid_ie.read_documents(gold_path))
    all_events = [event for document in documents for event in document.events]
    generator = random.Random(0)

    def perturb_entity(entity):
        prefix = generator.choice(["", "", "the ", "big "])
        return (Mention(prefix + generator.choice(entity).text),)

    def perturb_event(event):
        """Drop a fifth of the fillers, reword the rest, and give a quarter a random type."""
        roles = {
            role: tuple(perturb_entity(entity) for entity in entities if generator.random() < 0.8)
            for role, entities in event.roles.items()
        }
        # The reference scorer rejects a predicted type that itself lists alternatives.
        event_type = get_primary_type(
            generator.choice([event, event, event, generator.choice(all_events)])
        )
        subevents = tuple(map(perturb_event, event.subevents))
        return replace(event, type=event_type, roles=roles, subevents=subevents)

    results = []
    for document in documents:
        # Reorder the events, duplicate the second, and add one from a random document.
        events = [*document.events[1:], *document.events[:2], generator.choice(all_events)]
        results.append(Result(document.id, events=tuple(map(perturb_event, events))))
    hybrid_ie.save_results(results, results_path := tmp_path / "results.jsonl")

    arguments = [gold_path, results_path, "--json"]
    reference_command = [sys.executable, SHARED_DIRECTORY / "tools/score", *arguments]
    expected_scores = json.loads(subprocess.check_output(reference_command))
    actual_scores = json.loads(run_cli("evaluate", *arguments).stdout)
    assert 20 < expected_scores["entity"]["f1"] < 90
    for measure, expected_fields in expected_scores.items():
        actual_fields = {name: actual_scores[measure][name] for name in expected_fields}
        assert actual_fields == pytest.approx(expected_fields, abs=0.011), measure


@pytest.mark.parametrize(
    ("predicted_type", "expected_f1"),
    [("death", 100), ("injury", 100), ("death / injury", 100), ("arrest", 0)],
)
def test_subevent_type_accepts_its_alternatives(predicted_type, expected_f1):
    def build_result(subevent_type):
        roles = {"Victim": ((Mention("guard"),),)}
        return Result("1", events=(Event("attack", roles, (), (Event(subevent_type, roles),)),))

    scores = hybrid_ie.evaluate([build_result("death / injury")], [build_result(predicted_type)])
    assert (scores["subevent"].f1, scores["linked"].f1) == (expected_f1, expected_f1)


@pytest.mark.parametrize("second_type", ["death", "injury"])
def test_alternative_subevent_type_is_chosen_by_its_fillers(second_type):
    def build_result(subevent_type):
        subevents = (
            build_event("death", Victim=["guard"]),
            build_event(subevent_type, Victim=["driver"]),
        )
        event = build_event("attack", Victim=["guard", "driver"])
        return Result("1", events=(replace(event, subevents=subevents),))

    scores = hybrid_ie.evaluate([build_result("death / injury")], [build_result(second_type)])
    assert (scores["subevent"].f1, scores["linked"].f1) == (100, 100)
