"""The clustering of clauses into events, and of mentions into entities."""

import pytest
from conftest import extract_events, get_fillers

pytest_plugins = ["event_fixtures"]


@pytest.mark.parametrize(
    "second_sentence",
    [
        "In a separate incident, terrorists bombed a pipeline.",
        "On 2 May, terrorists bombed a pipeline in Cusco.",
        "Guerrillas kidnapped the mayor.",
    ],
)
def test_new_event_cue_or_different_date_or_type_separates_events(extractor, second_sentence):
    text = f"On 9 May, rebels bombed a bank in Lima. {second_sentence}"
    first_event, second_event = extract_events(extractor, text)
    assert ("Target", "bank") in get_fillers(first_event) - get_fillers(second_event)


def test_three_mentions_of_one_event_are_clustered(extractor):
    text = (
        "Rebels bombed the embassy in Lima on Monday. The bomb exploded at dawn. "
        "The president condemned the bombing of the embassy."
    )
    (event,) = extract_events(extractor, text)
    assert len(event.roles["Target"]) == 1


def test_shared_common_noun_does_not_join_separate_events(extractor):
    text = (
        "Gunmen kidnapped Ana Ruiz on 3 May 1989. "
        "In a separate incident, gunmen kidnapped a journalist."
    )
    assert [len(event.roles["Victim"]) for event in extract_events(extractor, text)] == [1, 1]


def test_name_appositive_and_pronoun_form_one_entity(rule_extractor):
    text = (
        "Gunmen kidnapped Ana Ruiz, the mayor. Ruiz was kidnapped at noon. "
        "She was kidnapped near her office."
    )
    (event,) = extract_events(rule_extractor, text)
    (entity,) = event.roles["Victim"]
    assert entity[0].text == "Ana Ruiz"
    assert {"mayor", "Ruiz", "She"} <= {mention.text for mention in entity}


def test_acronym_joins_the_entity_of_its_full_name(rule_extractor):
    text = "The National Liberation Army bombed a pipeline. The NLA claimed responsibility."
    (entity,) = extract_events(rule_extractor, text)[0].roles["PerpOrg"]
    assert [mention.text for mention in entity] == ["National Liberation Army", "NLA"]


def test_pronoun_is_resolved_only_if_its_antecedent_is_unambiguous(rule_extractor):
    events = extract_events(rule_extractor, "The mayor left home at noon. He was kidnapped.")
    assert get_fillers(*events) == {("Victim", "mayor")}
    assert not extract_events(rule_extractor, "The mayor met a priest. He was kidnapped.")
