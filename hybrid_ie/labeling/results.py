"""Turning an extractor's result into an annotation."""

from dataclasses import replace

from hybrid_ie.nlp.english.function_words import PERSONAL_PRONOUNS
from hybrid_ie.records import UNLABELED_ROLE, Annotation, Entity, Event, Mention, Result
from hybrid_ie.schema.scenario import Scenario


def convert_to_annotation(result: Result, scenario: Scenario) -> Annotation:
    """Return the part of `result` that a model should learn, with its confidences.

    That excludes the roles that have a kind, which the scenario fills, and the templates of
    groups, which are rebuilt from their members. Mentions lose their offsets, so that every
    occurrence is labeled: that teaches a model the contexts in which the extractor missed them.
    """
    events: list[Event] = []
    for event in result.events:
        events += event.subevents if event.type in scenario.groups else [event]
    excluded_roles = {UNLABELED_ROLE, *(name for name, role in scenario.roles.items() if role.kind)}
    return Annotation(tuple(_filter_event(event, excluded_roles) for event in events))


def _filter_event(event: Event, excluded_roles: set[str]) -> Event:
    roles = {
        role: tuple(map(_filter_mentions, entities))
        for role, entities in event.roles.items()
        if role not in excluded_roles
    }
    subevents = tuple(_filter_event(subevent, excluded_roles) for subevent in event.subevents)
    return replace(event, roles=roles, triggers=(), subevents=subevents)


def _filter_mentions(entity: Entity) -> Entity:
    """Return the first mention, and the others that a pattern matched and are not pronouns."""
    first_mention, *other_mentions = entity
    matched_mentions = (
        mention
        for mention in other_mentions
        if mention.evidence
        and mention.evidence.patterns
        and mention.text.lower() not in PERSONAL_PRONOUNS
    )
    return tuple(
        Mention(mention.text, confidence=mention.confidence)
        for mention in (first_mention, *matched_mentions)
    )
