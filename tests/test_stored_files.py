"""Files that released versions wrote still open, and give the results that they gave then.

Add a directory for each new format, and never change a stored file. expected.json holds the
fillers that the version that wrote each model extracted from TEXT.
"""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from conftest import extract_events, get_fillers, load_rules

import hybrid_ie
from hybrid_ie import Model

STORED_DIRECTORY = Path(__file__).parent / "stored"
FORMAT_1 = STORED_DIRECTORY / "format-1"
MODEL_PATHS = sorted(STORED_DIRECTORY.glob("*/*.model"))
TEXT = (
    "Burglars stole the jewels overnight. The owner was identified as Nina Ford. "
    "Raiders burned the paintings. The council sold the land."
)
SCORE_TOLERANCE = 0.005
"""Evidence is rounded, and sums differ slightly between processors."""


def list_fillers(model):
    """Return each filler's event type, role, text and evidence, and its scores by name."""
    return [
        [
            [member.type, role, mention.text, mention.evidence.layer, *mention.evidence.patterns],
            {"confidence": mention.confidence, **mention.evidence.scores},
        ]
        for event in extract_events(hybrid_ie.load(model), TEXT)
        for member in (event, *event.subevents)
        for role, (mention, *_) in member.fillers()
    ]


@pytest.mark.parametrize("path", MODEL_PATHS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_model_gives_its_recorded_fillers_before_and_after_saving(path):
    model = Model.load(path)
    assert f"format-{model.file_format}" == path.parent.name
    assert any(importance.features for importance in model.lessons())
    if model.scorer.encoder_name and not find_spec("torch"):
        pytest.skip("the encoder extra is not installed")
    recorded = json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))[path.stem]
    expected = [[labels, pytest.approx(scores, abs=SCORE_TOLERANCE)] for labels, scores in recorded]
    assert list_fillers(model) == expected != []
    assert list_fillers(Model.from_bytes(model.to_bytes())) == expected


def test_migration_keeps_the_training_report_and_reviewed_patterns():
    model = Model.load(STORED_DIRECTORY / "format-2/patterns.model")
    assert (model.training.document_count, model.training.scores["head"].f1) == (60, 100)
    assert model.training.validation_method == "cross_validation"
    assert [rule.status for rule in model.reviewed_patterns] == ["accepted"]


def test_patterns():
    patterns = hybrid_ie.PatternSet.load(FORMAT_1 / "recalls.patterns")
    assert len(patterns) == 12 and all(rule.because for rule in patterns) and patterns.fingerprints
    events = extract_events(hybrid_ie.load(patterns=patterns), "The maker recalled its toys.")
    assert ("Product", "toys") in get_fillers(*events)


def test_scenario():
    scenario = hybrid_ie.Scenario.load(FORMAT_1 / "scenario.toml")
    sections = [scenario.roles, scenario.events, scenario.qualifiers, scenario.groups]
    assert list(map(len, sections)) == [13, 9, 5, 1]


def test_scenario_that_predates_generic_terms_keeps_its_subevents():
    extractor = load_rules(
        "bombed <object> | Target | bombing",
        "<subject> died | Victim | death",
        scenario=hybrid_ie.Scenario.load(FORMAT_1 / "scenario.toml"),
    )
    (event,) = extract_events(extractor, "Rebels bombed a bank. Two guards died in the violence.")
    assert "death" in [subevent.type for subevent in event.subevents]


def test_results():
    ((event,),) = (result.events for result in hybrid_ie.read_results(FORMAT_1 / "results.jsonl"))
    assert (event.roles["Date"][0][0].value, event.roles["Killed"][0][0].value) == ("2024-05-03", 2)
    assert "death" in [subevent.type for subevent in event.subevents]
    assert event.roles["Target"][0][0].evidence.patterns
