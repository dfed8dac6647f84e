"""The arguments of `load`, and the provenance that they give to results."""

import json
from dataclasses import replace
from hashlib import sha256

import pytest

import hybrid_ie
from hybrid_ie import InputError, Model, PatternSet, Scenario
from hybrid_ie.version import VERSION


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("conditioning", "x"),
        ("conditioning", None),
        ("threshold", 2),
        ("threshold", "0.5"),
        ("model", 3),
        ("patterns", []),
    ],
)
def test_invalid_load_option_is_an_input_error(name, value):
    with pytest.raises(InputError, match=name):
        hybrid_ie.load(**{name: value})


@pytest.mark.parametrize(("name", "value"), [("seed", -1), ("seed", 2**40), ("system", "x")])
def test_invalid_train_option_is_an_input_error(name, value):
    with pytest.raises(InputError, match=name):
        hybrid_ie.train([], **{name: value})


def test_workers_may_be_a_count(builtin_extractor):
    (result,) = builtin_extractor.extract("Rebels bombed a bank.", workers=2)
    assert result.events
    with pytest.raises(InputError, match="workers"):
        list(builtin_extractor.extract("Rebels bombed a bank.", workers=0))


def test_invalid_row_unit_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="rows is 'x'"):
        hybrid_ie.save_results([], tmp_path / "results.csv", rows="x")


def test_empty_pattern_set_keeps_its_scenario_and_provenance():
    extractor = hybrid_ie.load(patterns=PatternSet((), Scenario.load("recalls")))
    assert "Company" in extractor.roles and "patterns" in extractor.made_by


def get_provenance(*arguments, **options):
    (result,) = hybrid_ie.load(*arguments, **options).extract("")
    return json.dumps(result.made_by, sort_keys=True)


def test_every_setting_that_affects_results_changes_the_provenance(theft_model, tmp_path):
    theft_model.save(model_path := tmp_path / "x.model")
    model, patterns = Model.load(model_path), PatternSet.load("cyber")
    scenario = Scenario.parse('[events.theft]\ntriggers = ["steal"]')
    provenances = [
        get_provenance(model),
        get_provenance(model, threshold=0),
        get_provenance(model, threshold=0.5),
        get_provenance(model, conditioning="hard"),
        get_provenance(model, scenario=scenario),
        get_provenance(model, scenario=Scenario.parse('[events.theft]\ntriggers = ["rob"]')),
        get_provenance(model, patterns=patterns),
        get_provenance(replace(model, thresholds=model.thresholds.override_threshold(0.9))),
        get_provenance(patterns=patterns),
        get_provenance(patterns=patterns, threshold=0.5),
        get_provenance(patterns=patterns, scenario=scenario),
        get_provenance(patterns=replace(patterns, rules=patterns.rules[1:])),
        get_provenance(patterns=replace(patterns, scenario=scenario)),
    ]
    assert len(set(provenances)) == len(provenances)
    assert get_provenance(model_path) == get_provenance(theft_model) == provenances[0]
    assert json.loads(provenances[0]) == {
        "model": sha256(model_path.read_bytes()).hexdigest(),
        "conditioning": "two-stage",
        "version": VERSION,
    }
