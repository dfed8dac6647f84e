"""A model learns from its annotations which mentions are one entity."""

import random

import pytest
from conftest import CULPRITS, NEUTRAL_SENTENCES, OWNERS, extract_events

import hybrid_ie
from hybrid_ie import Document, Event, Mention

TEMPLATE = (
    "{culprit} robbed {name} on Monday. The victim was hurt. Doctors treated {surname} at home."
)


def generate_documents(entity_templates):
    """Yield documents whose Victim entities are `entity_templates`, and irrelevant ones."""
    rng = random.Random(0)
    for index in range(60):
        name = rng.choice(OWNERS)
        fields = {"name": name, "surname": name.split()[1]}
        text = TEMPLATE.format(culprit=rng.choice(CULPRITS), **fields)
        victims = tuple(
            tuple(Mention(template.format(**fields)) for template in entity)
            for entity in entity_templates
        )
        yield Document(f"r{index}", text, None, (Event("robbery", {"Victim": victims}),))
        yield Document(f"c{index}", " ".join(rng.sample(NEUTRAL_SENTENCES, 2)), None, ())


def extract_victims(text, entity_templates):
    extractor = hybrid_ie.load(hybrid_ie.train(generate_documents(entity_templates)))
    return [
        {mention.text for mention in entity}
        for event in extract_events(extractor, text)
        for entity in event.roles["Victim"]
    ]


@pytest.mark.parametrize(
    ("entity_templates", "expected"),
    [
        ([["{name}", "{surname}"]], [{"Mary Stone", "Stone"}]),
        ([["{name}"], ["{surname}"]], [{"Mary Stone"}, {"Stone"}]),
    ],
)
def test_entities_follow_the_annotations(entity_templates, expected):
    text = TEMPLATE.format(culprit="Thieves", name="Mary Stone", surname="Stone")
    assert extract_victims(text, entity_templates) == expected


@pytest.mark.parametrize(
    ("entity_templates", "second_name", "expected_count"),
    [
        ([["{name}"], ["victim"]], "Mary Stone", 1),
        ([["{name}", "victim", "{surname}"]], "Paul Werner", 2),
    ],
)
def test_pair_types_absent_from_training_follow_the_rules(
    entity_templates, second_name, expected_count
):
    text = f"Thieves robbed Mary Jane Stone on Monday. Thieves robbed {second_name} on Monday."
    entities = extract_victims(text, entity_templates)
    assert len(entities) == expected_count
    assert set().union(*entities) == {"Mary Jane Stone", second_name}
