"""The fillers and normalized values of date, place and number roles."""

from datetime import date

import pytest
from conftest import extract_events
from event_fixtures import RULE_LINES, build_rule_extractor, get_values

from hybrid_ie import Document
from hybrid_ie.events.normalizers import NORMALIZERS, get_reference_date
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.schema.scenario import VALUE_KINDS

pytest_plugins = ["event_fixtures"]

REFERENCE_DATE = date(2024, 3, 6)


@pytest.fixture(scope="module")
def number_rule_extractor():
    """Rules that fill the role Killed by a pattern, and leave Injured to quantity extraction."""
    bombing_lines = [line for line in RULE_LINES if "bombed" in line]
    return build_rule_extractor([*bombing_lines, "<subject> was killed | Killed | death"])


def test_every_kind_has_a_normalizer():
    assert NORMALIZERS.keys() == set(VALUE_KINDS)


@pytest.mark.parametrize(
    ("kind", "text", "reference_date", "expected_value"),
    [
        ("date", "9 May 2023", None, "2023-05-09"),
        ("date", "1989", None, "1989"),
        ("date", "yesterday", REFERENCE_DATE, "2024-03-05"),
        ("date", "yesterday", None, None),
        ("date", "the holidays", REFERENCE_DATE, None),
        ("place", "Downtown Lima", None, "Lima"),
        ("place", "the capital", None, "the capital"),
        ("number", "two hundred workers", None, 200),
        ("number", "several workers", None, None),
    ],
)
def test_normalizer_parses_a_span(preprocessor, kind, text, reference_date, expected_value):
    (sentence,) = preprocessor.parse_texts([f"They reported {text}"])
    first_index, last_index = 2, len(sentence.words) - 1
    phrase = Phrase(sentence, last_index, first_index, last_index, "unknown")
    assert NORMALIZERS[kind].normalize_value(phrase, reference_date) == expected_value


def test_ambiguous_document_date_is_ignored_with_a_warning(caplog):
    assert get_reference_date(Document("d", "A shop opened.", date="03/04/2024")) is None
    assert "document 'd': the date '03/04/2024' is ambiguous" in caplog.text


def test_relative_date_is_resolved_only_against_a_document_date(extractor):
    text = "Terrorists bombed the embassy in Lima yesterday, police said today."
    (event,) = extract_events(extractor, Document("d", text, date=REFERENCE_DATE.isoformat()))
    assert (get_values(event, "Date"), get_values(event, "Place")) == (["2024-03-05"], ["Lima"])
    assert get_values(extract_events(extractor, text)[0], "Date") == [None]


def test_date_of_a_reporting_verb_is_not_the_event_date(extractor):
    (event,) = extract_events(extractor, "Terrorists bombed the embassy, police said on Monday.")
    assert (set(event.roles), event.qualifiers) == ({"PerpInd", "Target"}, ())


def test_pattern_for_a_number_role_does_not_duplicate_the_quantity(number_rule_extractor):
    text = "Rebels bombed a bank. Three people were killed."
    assert get_values(extract_events(number_rule_extractor, text)[0], "Killed") == [3]


def test_mentions_carry_the_kind_of_their_role(number_rule_extractor):
    text = "Rebels bombed a bank in Lima on Monday. Two were wounded. Three people were killed."
    (event,) = extract_events(number_rule_extractor, text)
    assert {role: entity[0].kind for role, entity in event.fillers()} == {
        "Date": "date",
        "Injured": "number",
        "Killed": "number",
        "PerpInd": None,
        "Place": "place",
        "Target": None,
    }
