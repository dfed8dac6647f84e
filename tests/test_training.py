"""Training on annotations, and extracting with the model."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from conftest import (
    extract_events,
    generate_theft_documents,
    get_fillers,
    run_cli,
    write_annotations,
)
from sklearn.ensemble import HistGradientBoostingClassifier

import hybrid_ie
from hybrid_ie import Document, Event, InputError, Mention, PatternSet
from hybrid_ie.ml.columns import NamedColumns
from hybrid_ie.ml.fitting import export_trees

TEXT = (
    "Rain is likely. Burglars stole the violins overnight. The owner was identified as Mark Ellis."
)
EXPECTED_FILLERS = {("Culprit", "Burglars"), ("Property", "violins"), ("Owner", "Mark Ellis")}


def move_fillers_to_subevents(document):
    events = (
        Event(event.type, {}, (), (replace(event, type="loss"),)) for event in document.events
    )
    return replace(document, events=tuple(events))


def test_model_finds_unseen_fillers_with_evidence(theft_model):
    (event,) = extract_events(hybrid_ie.load(theft_model), TEXT)
    assert (event.type, get_fillers(event)) == ("theft", EXPECTED_FILLERS)
    evidence = event.roles["Property"][0][0].evidence
    assert (evidence.layer, evidence.patterns[0]) == ("event sentence", "stole <object>")
    assert {"document", "sentence", "phrase"} <= evidence.scores.keys()


def test_training_is_deterministic(theft_model):
    assert hybrid_ie.train(generate_theft_documents(60)).to_bytes() == theft_model.to_bytes()


def test_learns_a_rare_clausal_role_from_only_relevant_documents():
    def add_motive(document):
        (event,) = document.events
        roles = {**event.roles, "Motive": ((Mention("to pay debts"),),)}
        text = document.text + " They did it to pay debts."
        return replace(document, text=text, events=(replace(event, roles=roles),))

    documents = [document for document in generate_theft_documents(100) if document.events]
    documents[::20] = map(add_motive, documents[::20])
    extractor = hybrid_ie.load(hybrid_ie.train(documents))
    fillers = get_fillers(*extract_events(extractor, TEXT + " They did it to pay debts."))
    assert fillers == EXPECTED_FILLERS | {("Motive", "to pay debts")}


def test_command_reports_unaligned_annotations_and_scores_by_role(tmp_path):
    unaligned = Document(
        "unaligned", "Nothing here.", None, (Event("theft", {"Owner": ((Mention("Zed"),),)}),)
    )
    training_path = write_annotations(
        tmp_path / "train.jsonl", [*generate_theft_documents(40), unaligned]
    )
    tuning_path = write_annotations(tmp_path / "tune.jsonl", generate_theft_documents(10, seed=2))
    process = run_cli("train", training_path, "--tune", tuning_path, "-o", tmp_path / "x.model")
    assert "unaligned: Owner 'Zed'" in process.stderr
    assert "tuning documents" in process.stdout and "head/Owner" in process.stdout
    report = json.loads(run_cli("inspect", tmp_path / "x.model", "--format", "json").stdout)
    assert report["unaligned_annotations"] == ["unaligned: Owner 'Zed'"]
    assert any(
        "stole <object>" in layer["features"]
        for layer in report["layers"]
        if layer["label"] == "Property"
    )


def test_reviewed_patterns_override_the_model(theft_model):
    lines = (
        "stole <object> | Property | theft | rejected\nsold <object> | Property | theft | accepted"
    )
    extractor = hybrid_ie.load(theft_model, patterns=PatternSet.parse(lines))
    assert get_fillers(*extract_events(extractor, TEXT)) == EXPECTED_FILLERS - {
        ("Property", "violins")
    }
    (event,) = extract_events(extractor, "The council sold the land.")
    assert event.roles["Property"][0][0].evidence.layer == "accepted pattern"


def test_patterns_reviewed_before_training_are_stored_in_the_model(tmp_path):
    patterns = PatternSet.parse("stole <object> | Property | theft | rejected")
    hybrid_ie.train(generate_theft_documents(60), patterns=patterns).save(tmp_path / "x.model")
    later_review = PatternSet.parse("sold <object> | Property | theft | rejected")
    extractor = hybrid_ie.load(tmp_path / "x.model", patterns=later_review)
    assert get_fillers(*extract_events(extractor, TEXT)) == EXPECTED_FILLERS - {
        ("Property", "violins")
    }


def test_higher_threshold_gives_fewer_fillers():
    text = (
        "Terrorists bombed the embassy near a school, and a passing driver was taken to hospital."
    )
    low_threshold_fillers, high_threshold_fillers = (
        get_fillers(*extract_events(hybrid_ie.load(threshold=threshold), text))
        for threshold in (0.02, 0.5)
    )
    assert set() < high_threshold_fillers < low_threshold_fillers


@pytest.mark.parametrize("verb", ["did not steal", "refused to steal", "denied that they stole"])
def test_model_omits_negated_events(theft_model, verb):
    assert not extract_events(hybrid_ie.load(theft_model), f"Burglars {verb} the jewels overnight.")


def test_learns_fillers_that_only_subevents_have():
    model = hybrid_ie.train(map(move_fillers_to_subevents, generate_theft_documents(60)))
    (event,) = extract_events(hybrid_ie.load(model), TEXT)
    assert get_fillers(event) == get_fillers(*event.subevents) == EXPECTED_FILLERS


def test_tuning_documents_may_have_fillers_only_in_subevents():
    documents = map(move_fillers_to_subevents, generate_theft_documents(60))
    tuning_documents = map(move_fillers_to_subevents, generate_theft_documents(20, seed=2))
    assert hybrid_ie.train(documents, tune=tuning_documents).training.scores["head"].f1 > 95


def test_unannotated_documents_are_excluded_without_a_labeler(theft_model):
    unannotated = [
        Document(f"u{document.id}", document.text)
        for document in generate_theft_documents(100, seed=3)
    ]
    model = hybrid_ie.train([*generate_theft_documents(60), *unannotated])
    assert model.training.counts == {"unlabeled_documents_excluded": 100}
    expected_events = extract_events(hybrid_ie.load(theft_model), TEXT)
    assert extract_events(hybrid_ie.load(model), TEXT) == expected_events
    with pytest.raises(InputError, match="have no annotations"):
        hybrid_ie.train(unannotated)


def test_too_few_annotations_raises_input_error():
    with pytest.raises(InputError, match="at least 5 documents"):
        hybrid_ie.train(generate_theft_documents(6))


def test_error_names_the_missing_optional_dependency(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"pip install '\.\[encoder\]'"):
        hybrid_ie.train(generate_theft_documents(12), system="encoder")


def test_encoder_option_is_refused_for_other_systems():
    with pytest.raises(InputError, match="Add --system encoder"):
        hybrid_ie.train(generate_theft_documents(12), encoder="some/name")


def test_exported_trees_match_scikit_learn_in_any_column_order():
    inputs = np.random.default_rng(0).normal(size=(600, 4)).astype(np.float32)
    booster = HistGradientBoostingClassifier().fit(inputs, inputs[:, 0] * inputs[:, 1] > 0)
    trees = export_trees(booster, tuple("abcd"))
    reordered = NamedColumns(tuple("xdcba"), np.c_[np.ones(600), inputs[:, ::-1]])
    for features in NamedColumns(tuple("abcd"), inputs), reordered:
        assert trees.decision_function(features) == pytest.approx(booster.decision_function(inputs))


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"seed": -1}, "seed is -1"),
        ({"seed": 1.5}, "seed is 1.5"),
        ({"workers": 0}, "workers is 0"),
    ],
)
def test_invalid_seed_or_worker_count_is_refused_before_training(options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        hybrid_ie.train([], **options)


def test_train_command_names_the_roles_that_it_does_not_learn(tmp_path):
    hybrid_ie.init(project := tmp_path / "project")
    arguments = [project / "annotated.jsonl", "--scenario", project / "scenario.toml"]
    result = run_cli("train", *arguments, "-o", tmp_path / "out.model")
    assert "not learned: Date" in result.stderr
