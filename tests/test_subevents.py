"""The attachment of sub-events to essential events."""

import pytest
from conftest import extract_events, get_fillers
from event_fixtures import build_rule_extractor, get_values

pytest_plugins = ["event_fixtures"]

ESSENTIAL_SENTENCE = "Terrorists bombed the embassy in Lima."


def count_subevents(extractor, text):
    return sum(len(event.subevents) for event in extract_events(extractor, text))


def test_subevent_attaches_to_an_event_several_sentences_earlier(extractor):
    text = (
        f"{ESSENTIAL_SENTENCE} The street was closed. Traffic was diverted. "
        "Two guards were killed and five people were wounded."
    )
    (event,) = extract_events(extractor, text)
    fillers_by_type = {subevent.type: get_fillers(subevent) for subevent in event.subevents}
    assert event.type == "bombing"
    assert ("Victim", "guards") in fillers_by_type["death"]
    assert (get_values(event, "Killed"), get_values(event, "Injured")) == ([2], [5])


@pytest.mark.parametrize(
    "unrelated_sentence",
    [
        "Three farmers died in a flood.",
        "A landslide killed three farmers.",
        "Three died in a flood.",
    ],
)
def test_subevent_with_a_competing_cause_is_dropped(extractor, unrelated_sentence):
    (event,) = extract_events(extractor, f"{ESSENTIAL_SENTENCE} {unrelated_sentence}")
    assert not {"Victim", "Killed"} & event.roles.keys()


@pytest.mark.parametrize(
    ("cause", "scenario_settings", "expected_count"),
    [
        ("cancer", {}, 0),
        ("cancer", {"competing_causes": ()}, 1),
        ("cancer", {"competing_causes": ("grief",)}, 1),
        ("cancer", {"generic_terms": ("Cancer",)}, 1),
        ("grief", {}, 1),
        ("grief", {"competing_causes": ("Grief",)}, 0),
        ("zorbitis", {"competing_causes": ("zorbitis",)}, 0),  # a word with no vector
    ],
)
def test_scenario_settings_decide_what_is_a_competing_cause(
    cause, scenario_settings, expected_count
):
    extractor = build_rule_extractor(**scenario_settings)
    text = f"{ESSENTIAL_SENTENCE} Three farmers died of {cause}."
    assert count_subevents(extractor, text) == expected_count


@pytest.mark.parametrize(
    ("conditioning", "expected_distant_count", "expected_isolated_count"),
    [("none", 1, 1), ("two-stage", 1, 0), ("hard", 0, 0)],
)
def test_conditioning_decides_whether_distant_and_isolated_subevents_are_kept(
    conditioning, expected_distant_count, expected_isolated_count
):
    extractor = build_rule_extractor(conditioning=conditioning)
    isolated_text = "A guard was killed."
    distant_text = "Rebels bombed a bank. " + "The street was closed. " * 6 + isolated_text
    assert count_subevents(extractor, distant_text) == expected_distant_count
    assert count_subevents(extractor, isolated_text) == expected_isolated_count


@pytest.mark.parametrize(
    ("scenario_settings", "expected_count"), [({}, 1), ({"generic_terms": ()}, 0)]
)
def test_domain_specific_generic_term_comes_from_the_scenario(scenario_settings, expected_count):
    extractor = build_rule_extractor(**scenario_settings)
    text = f"{ESSENTIAL_SENTENCE} Three farmers were wounded after the deaths."
    assert count_subevents(extractor, text) == expected_count
