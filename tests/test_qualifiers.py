"""The qualifiers of events and of fillers."""

import pytest
from conftest import extract_events

pytest_plugins = ["event_fixtures"]


@pytest.mark.parametrize(
    ("text", "expected_qualifier"),
    [
        ("Terrorists tried to bomb the embassy with dynamite.", "attempted"),
        ("Terrorists threatened to bomb the embassy with dynamite.", "threatened"),
        ("The army denied that terrorists bombed the embassy.", "denied"),
        ("Police denied reports that a car bomb exploded near the embassy.", "denied"),
    ],
)
def test_cue_that_governs_the_trigger_qualifies_the_event(extractor, text, expected_qualifier):
    events = extract_events(extractor, text)
    assert [event.qualifiers for event in events] == [(expected_qualifier,)]


@pytest.mark.parametrize(
    ("text", "expected_qualifiers"),
    [
        ("Terrorists bombed a bank. The Shining Path claimed responsibility.", ("claimed",)),
        (
            "Terrorists bombed a bank. Police blamed the Shining Path for the attack.",
            ("suspected",),
        ),
        ("The Shining Path bombed a bank.", ()),
    ],
)
def test_attribution_cue_qualifies_only_the_filler(extractor, text, expected_qualifiers):
    (event,) = extract_events(extractor, text)
    assert event.roles["PerpOrg"][0][0].qualifiers == expected_qualifiers
    assert event.qualifiers == ()


def test_prevented_event_has_no_subevents_and_its_preventer_is_no_filler(builtin_extractor):
    text = "Police foiled a plot to bomb the embassy with dynamite."
    (event,) = extract_events(builtin_extractor, text)
    assert "PerpInd" not in event.roles
    assert event.qualifiers == ("attempted",)
    assert event.subevents == ()
