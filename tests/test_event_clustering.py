"""A model learns from its annotations which event mentions are one event."""

import random

import pytest
from conftest import (
    CULPRITS,
    NEUTRAL_SENTENCES,
    PROPERTY_NOUNS,
    extract_events,
    generate_theft_documents,
    get_fillers,
)

import hybrid_ie
from hybrid_ie import Document, Event, Mention

TEMPLATE = "{0} stole the {1} overnight. Later they stole the {2}. They also stole the {3}."


def generate_documents(partition):
    """Yield documents with a gold event for each list of sentence indices in `partition`."""
    rng = random.Random(0)
    for index in range(100):
        nouns = rng.sample(PROPERTY_NOUNS, 3)
        events = tuple(
            Event("theft", {"Property": tuple((Mention(nouns[member]),) for member in members)})
            for members in partition
        )
        yield Document(f"t{index}", TEMPLATE.format(rng.choice(CULPRITS), *nouns), None, events)
        yield Document(f"c{index}", " ".join(rng.sample(NEUTRAL_SENTENCES, 2)), None, ())


def extract_filler_sets(extractor, text):
    """Return the texts of each event's fillers, without its date and place."""
    return [
        {filler for role, filler in get_fillers(event) if role not in ("Date", "Place")}
        for event in extract_events(extractor, text)
    ]


@pytest.mark.parametrize(
    ("partition", "expected"),
    [
        ([[0, 1, 2]], [{"coins", "medals", "laptops"}]),
        ([[0], [1], [2]], [{"coins"}, {"medals"}, {"laptops"}]),
        ([[0], [1, 2]], [{"coins"}, {"medals", "laptops"}]),
    ],
)
def test_events_follow_the_annotations(partition, expected):
    model = hybrid_ie.train(generate_documents(partition))
    text = TEMPLATE.format("Thieves", "coins", "medals", "laptops")
    assert extract_filler_sets(hybrid_ie.load(model), text) == expected
    assert model.training.scores["template"].f1 > 95


def test_single_event_annotations_leave_multiple_events_to_the_rules():
    extractor = hybrid_ie.load(hybrid_ie.train(generate_theft_documents(200)))
    text = "Thieves stole the coins overnight. Raiders burned the bicycles overnight."
    assert extract_filler_sets(extractor, text) == [{"Thieves", "coins"}, {"Raiders", "bicycles"}]


def test_cannot_link_constraints_hold_whatever_the_annotations():
    extractor = hybrid_ie.load(hybrid_ie.train(generate_documents([[0, 1, 2]])))
    text = "Thieves stole the coins overnight. Separately, they stole the medals."
    assert extract_filler_sets(extractor, text) == [{"coins"}, {"medals"}]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Gunmen kidnapped Luis Ortega in Tarma on Monday. In a separate attack on Tuesday, a car bomb destroyed a bank in Lima.",
            [{"Gunmen", "Luis Ortega"}, {"car bomb", "bank"}],
        ),
        (
            "Rebels bombed a bridge on 3 May 2024. Terrorists bombed a police station on 9 June 2024.",
            [{"Rebels", "bridge"}, {"Terrorists", "police station"}],
        ),
        (
            "Terrorists murdered Ana Ruiz. In an unrelated attack, guerrillas murdered Carlos Vega.",
            [{"Terrorists", "Ana Ruiz"}, {"guerrillas", "Carlos Vega"}],
        ),
    ],
)
def test_builtin_model_separates_attacks_and_their_perpetrators(builtin_extractor, text, expected):
    assert extract_filler_sets(builtin_extractor, text) == expected
