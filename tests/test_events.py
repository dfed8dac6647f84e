"""Whether a text yields an event at all, and events of scenarios other than the built-in one."""

import pytest
from conftest import ROOT_DIRECTORY, extract_events, get_fillers
from event_fixtures import get_values

import hybrid_ie
from hybrid_ie import Document, Scenario

pytest_plugins = ["event_fixtures"]

LAYOFFS_TOML = """
[roles]
Company = { words = ["company", "firm"], names = ["organization"] }
Jobs = { kind = "number" }
[events.layoff]
examples = ["[Acme Corp](Company) laid off [300](Jobs) workers.", "[The firm](Company) cut [200](Jobs) jobs."]
[qualifiers.planned]
examples = ["The company plans to lay off workers."]
triggers = ["will"]
"""


@pytest.fixture(scope="module")
def layoff_extractor():
    texts = [
        f"{company} {predicate}."
        for company in ("Nokia", "Boeing", "Siemens", "Intel", "Toyota", "Philips")
        for predicate in ("cut 350 jobs", "opened a shop", "plans to lay off 90 workers")
    ]
    documents = [Document(str(index), text) for index, text in enumerate(texts)]
    bootstrap_result = hybrid_ie.bootstrap(documents, Scenario.parse(LAYOFFS_TOML))
    return hybrid_ie.load(patterns=bootstrap_result.patterns)


@pytest.mark.parametrize(
    "text",
    [
        "The mayor was not kidnapped.",
        "Rebels never kidnapped the mayor.",
        "No one was kidnapped.",
        "Three people died in a flood.",
        "Two guards were killed in a road accident.",
    ],
)
def test_negated_or_unrelated_clause_yields_no_event(extractor, text):
    assert extract_events(extractor, text) == ()


def test_event_in_the_middle_of_a_long_document_is_extracted(extractor):
    padding = "The bank raised its dividend as quarterly profits beat forecasts. " * 500
    text = f"{padding}Terrorists bombed the embassy with dynamite. {padding}"
    (event,) = extract_events(extractor, text)
    assert ("Target", "embassy") in get_fillers(event)


def test_builtin_model_extracts_the_same_fillers_from_uppercase_text(builtin_extractor):
    text = "A suicide bomber attacked a crowded market in Kabul, killing twelve civilians."
    expected_fillers = {
        (role, filler.upper())
        for role, filler in get_fillers(*extract_events(builtin_extractor, text))
    }
    assert ("Victim", "CIVILIANS") in expected_fillers
    assert get_fillers(*extract_events(builtin_extractor, text.upper())) == expected_fillers


def test_builtin_model_ignores_figurative_triggers(builtin_extractor):
    text = (
        "United won the cup final on Saturday after attacking from the first whistle. Their "
        "striker fired a rocket past the keeper, and a second goal killed the game. The coach "
        "praised his players."
    )
    assert not extract_events(builtin_extractor, text)


def test_group_joins_departures_and_appointments_into_templates():
    directory = ROOT_DIRECTORY / "corpora/succession"
    documents = [
        *hybrid_ie.read_documents(directory / "relevant.jsonl", relevant=True),
        *hybrid_ie.read_documents(directory / "irrelevant.jsonl", relevant=False),
    ]
    extractor = hybrid_ie.load(patterns=hybrid_ie.induce(documents, Scenario.load("succession")))
    single_result, double_result, empty_result = extractor.extract(
        hybrid_ie.read_documents(directory / "new.jsonl")
    )

    def list_rows(result):
        roles = ("Company", "Post", "PersonOut", "PersonIn")
        return [
            [entity[0].text for role in roles for entity in event.roles[role]]
            for event in result.events
        ]

    assert list_rows(single_result) == [["Granite Bank", "chairman", "Emma Walsh", "Daniel Price"]]
    assert [row[1:] for row in list_rows(double_result)] == [
        ["president", "Carl Jensen", "Julia Brandt"],
        ["treasurer", "Linda Ortiz", "Mark Ellis"],
    ]
    member_types = [subevent.type for subevent in single_result.events[0].subevents]
    assert member_types == ["leave-job", "start-job"]
    assert not empty_result.events


@pytest.mark.parametrize(
    ("text", "expected_rows"),
    [
        ("Nokia cut 350 jobs.", [("Nokia", 350, ())]),
        ("Boeing laid off 400 engineers.", [("Boeing", 400, ())]),
        ("Boeing plans to lay off 40 workers.", [("Boeing", 40, ("planned",))]),
        ("Boeing will lay off 40 workers.", [("Boeing", 40, ("planned",))]),
        (
            "Boeing laid off 300 workers, and Nokia laid off 200 workers.",
            [("Boeing", 300, ()), ("Nokia", 200, ())],
        ),
        (
            "Boeing laid off 300 workers. Nokia laid off 200 workers.",
            [("Boeing", 300, ()), ("Nokia", 200, ())],
        ),
    ],
)
def test_bootstrapped_patterns_yield_numbers_and_qualifiers(layoff_extractor, text, expected_rows):
    rows = [
        (event.roles["Company"][0][0].text, *get_values(event, "Jobs"), event.qualifiers)
        for event in extract_events(layoff_extractor, text)
    ]
    assert rows == expected_rows
