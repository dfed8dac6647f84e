"""Rebuild the built-in model and the shipped pattern files from the public corpora."""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import hybrid_ie
from hybrid_ie import Document, Event, Mention, Scenario
from hybrid_ie.cli.messages import show_progress
from hybrid_ie.nlp.alignment import GoldAligner
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.phrases import PRONOUN_CLASS, Phrase, build_phrase
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.records import Entity
from hybrid_ie.schema.examples import Example

ROOT_DIRECTORY = Path(__file__).parent.parent
SYNTHETIC_CORPUS_PATH = "corpora/attacks/modern.txt"
SYNTHETIC_COPY_COUNT = 4
"""The synthetic documents are few, so each is repeated to give it more weight."""
LEADING_DETERMINER_REGEX = re.compile(r"(?:an?|the|his) ", re.IGNORECASE)

# The event types and roles of WikiEvents that have a counterpart in MUC-4.
ATTACK_TYPE = "Conflict.Attack"
SUBEVENT_BY_EVENT_TYPE = {
    "Life.Die": "death",
    "Life.Injure": "injury",
    "ArtifactExistence.DamageDestroyDisableDismantle": "damage",
}
PERPETRATOR_ROLES = {"Attacker", "Killer", "Injurer"}
WEAPON_ROLES = {"ExplosiveDevice", "Instrument"}
TARGET_ROLES = {"Target", "Victim", "Artifact"}

VICTIM_SEMANTIC_CLASSES = ("person", "organization", "quantity")
BOMBING_SUBSTRINGS = ("bomb", "explo", "blast", "deton", "blew", "blow")
MIN_BOMBING_TRIGGER_SHARE = 0.25
"""A document's event is a bombing if more than this share of its attack triggers suggests one."""


class Filler(NamedTuple):
    """An entity in a MUC-4 role, and the type of the sub-event that affects it, if any."""

    role: str
    entity: Entity
    subevent_type: str | None


def build_event(event_type: str, fillers: Sequence[Filler]) -> Event:
    """Return an event with all of `fillers`, and a sub-event for each of their sub-event types."""
    fillers_by_subevent: dict[str, list[Filler]] = defaultdict(list)
    for filler in fillers:
        if filler.subevent_type:
            fillers_by_subevent[filler.subevent_type].append(filler)
    subevents = tuple(
        Event(subevent_type, _group_by_role(subevent_fillers))
        for subevent_type, subevent_fillers in fillers_by_subevent.items()
    )
    return Event(event_type, _group_by_role(fillers), subevents=subevents)


def _group_by_role(fillers: Sequence[Filler]) -> dict[str, tuple[Entity, ...]]:
    entities_by_role: dict[str, list[Entity]] = defaultdict(list)
    for filler in fillers:
        entities_by_role[filler.role].append(filler.entity)
    return {role: tuple(entities) for role, entities in entities_by_role.items()}


def convert_to_muc_schema(parsed_document: ParsedDocument, preprocessor: Preprocessor) -> Document:
    """Return a WikiEvents document with its attacks and their effects as one MUC-4 event."""
    document = parsed_document.document
    attacks = [event for event in document.events or () if event.type == ATTACK_TYPE]
    if not attacks:
        return replace(document, events=())
    fillers = []
    for argument in GoldAligner(parsed_document).align_arguments():
        subevent_type = SUBEVENT_BY_EVENT_TYPE.get(argument.event.type)
        if not argument.spans or not (argument.event.type == ATTACK_TYPE or subevent_type):
            continue
        span = argument.spans[0]
        phrase = build_phrase(span.sentence, span.head, preprocessor.semantic_classes)
        if role := select_muc_role(argument.role, phrase):
            entity = argument.entity
            if role != "Victim":
                # Without offsets, a mention labels every occurrence of its text, as in MUC-4.
                entity = tuple(Mention(mention.text) for mention in entity)
            is_affected = argument.role in TARGET_ROLES
            fillers.append(Filler(role, entity, subevent_type if is_affected else None))
    return replace(document, events=(build_event(select_muc_type(attacks), fillers),))


def select_muc_type(attacks: Sequence[Event]) -> str:
    """Return "bombing" or "attack", from the triggers of a document's `attacks`."""
    triggers = [trigger.text.lower() for attack in attacks for trigger in attack.triggers]
    bombing_count = sum(
        any(substring in trigger for substring in BOMBING_SUBSTRINGS) for trigger in triggers
    )
    return "bombing" if bombing_count > MIN_BOMBING_TRIGGER_SHARE * len(triggers) else "attack"


def select_muc_role(wikievents_role: str, phrase: Phrase) -> str | None:
    """Return the MUC-4 role of `phrase`, or None if MUC-4 would not annotate it."""
    semantic_class = phrase.semantic_class
    if semantic_class == PRONOUN_CLASS:
        return None
    if wikievents_role in PERPETRATOR_ROLES:
        return "PerpOrg" if phrase.is_name and semantic_class != "person" else "PerpInd"
    if wikievents_role in TARGET_ROLES and semantic_class != "place":
        is_victim = wikievents_role == "Victim" or semantic_class in VICTIM_SEMANTIC_CLASSES
        return "Victim" if is_victim else "Target"
    return "Weapon" if wikievents_role in WEAPON_ROLES else None


def read_synthetic_documents() -> list[Document]:
    """Return copies of the short, model-labelled documents that add modern vocabulary.

    corpora/README.md describes the format of their file.
    """
    documents = []
    lines = (ROOT_DIRECTORY / SYNTHETIC_CORPUS_PATH).read_text(encoding="utf-8").splitlines()
    for line_number, line in enumerate(lines, 1):
        event_type, _, markup = line.partition(": ")
        text, spans = Example.parse(markup)
        fillers = []
        for label, start, end in spans:
            role, _, subevent_type = label.partition(":")
            if determiner := LEADING_DETERMINER_REGEX.match(text, start):
                start = determiner.end()
            entity = (Mention(text[start:end], start, end),)
            fillers.append(Filler(role, entity, subevent_type or None))
        events = (build_event(event_type, fillers),) if fillers else ()
        location = f"{SYNTHETIC_CORPUS_PATH}:{line_number}"
        documents += [
            Document(f"{text} {copy_index}", text, events=events, source_location=location)
            for copy_index in range(SYNTHETIC_COPY_COUNT)
        ]
    return documents


def read_background(data_directory: Path) -> list[Document]:
    """Return the BBC training documents, except the political ones: many mention real attacks."""
    with (data_directory / "bbc/train.jsonl").open(encoding="utf-8") as lines:
        return [
            Document(record["id"], record["text"])
            for record in map(json.loads, lines)
            if record["topic"] != "politics"
        ]


def rebuild_shipped_files(data_directory: Path, output_directory: Path) -> None:
    """Write terrorism.model, terrorism.patterns and cyber.patterns to `output_directory`."""

    def read_training_split(corpus: str) -> list[Document]:
        return list(hybrid_ie.read_documents(data_directory / corpus / "train.jsonl"))

    preprocessor, background = Preprocessor(), read_background(data_directory)
    attack_documents = read_training_split("muc4-full") + [
        convert_to_muc_schema(parsed_document, preprocessor)
        for parsed_document in preprocessor.parse_documents(read_training_split("wikievents"))
    ]
    cyber_documents = [
        Document(document.id, document.text, relevant=True)
        for document in read_training_split("casie")
    ]
    terrorism_scenario = Scenario.load("terrorism-detailed")
    output_directory.mkdir(parents=True, exist_ok=True)
    model = hybrid_ie.train(
        attack_documents + read_synthetic_documents(),
        terrorism_scenario,
        background=background,
        progress=show_progress,
    )
    model.save(output_directory / "terrorism.model")
    for file_name, documents, scenario in (
        ("terrorism.patterns", attack_documents, terrorism_scenario),
        ("cyber.patterns", cyber_documents, Scenario.load("cyber")),
    ):
        patterns = hybrid_ie.induce(
            documents, scenario, background=background, progress=show_progress
        )
        patterns.save(output_directory / file_name)


def main() -> None:
    """Rebuild the files from the directories that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="the directory of the corpora")
    parser.add_argument(
        "--output-directory",
        type=Path,
        default=ROOT_DIRECTORY / "patterns",
        help="where to write the files (default: the checkout's patterns directory)",
    )
    arguments = parser.parse_args()
    rebuild_shipped_files(arguments.data_directory, arguments.output_directory)


if __name__ == "__main__":
    main()
