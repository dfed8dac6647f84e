"""Fixtures and helper functions that several test modules share."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import hybrid_ie
from hybrid_ie import Document, Event, Mention, PatternSet
from hybrid_ie.io.jsonl import serialize_result
from hybrid_ie.nlp.preprocessor import Preprocessor

ROOT_DIRECTORY = Path(__file__).parent.parent
SHARED_DIRECTORY = ROOT_DIRECTORY.parent / "shared"
RECALLS_DIRECTORY = ROOT_DIRECTORY / "corpora/recalls"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")

needs_shared = pytest.mark.skipif(not SHARED_DIRECTORY.is_dir(), reason="../shared is absent")


def run_cli(*arguments, stdin=None, status=0, **options):
    """Run the command line in a subprocess, and check its exit status."""
    process = subprocess.run(
        [sys.executable, ROOT_DIRECTORY / "cli.py", *map(str, arguments)],
        input=stdin, capture_output=True, encoding="utf-8", **options,
    )  # fmt: skip
    assert process.returncode == status, process.stderr
    assert "Traceback" not in process.stderr
    return process


def load_rules(*lines, scenario=None):
    """Return an extractor for the pattern file `lines`. `scenario` may be TOML text."""
    scenario = hybrid_ie.Scenario.parse(scenario) if isinstance(scenario, str) else scenario
    return hybrid_ie.load(patterns=PatternSet.parse("\n".join(lines), scenario=scenario))


def extract_events(extractor, text):
    (result,) = extractor.extract([text])
    assert result.error is None
    return result.events


def get_fillers(*events):
    """Return a (role, text) pair for the first mention of each entity."""
    return {(role, entity[0].text) for event in events for role, entity in event.fillers()}


def write_annotations(path, documents):
    """Write annotated `documents` to `path` as JSON Lines, and return `path`."""
    with path.open("w", encoding="utf-8") as stream:
        for document in documents:
            events = serialize_result(hybrid_ie.Result("", events=document.events))["events"]
            record = {"id": document.id, "text": document.text, "events": events}
            print(json.dumps(record), file=stream)
    return path


CULPRITS = "Thieves Burglars Robbers Raiders Intruders".split()
PROPERTY_NOUNS = "paintings jewels laptops coins bicycles watches medals cameras".split()
OWNERS = ["Helen Marsh", "Peter Quill", "Oscar Lind", "Nina Ford", "Laura Dunn", "Paul Werner"]
NEUTRAL_SENTENCES = [
    "The council approved a new budget.",
    "Farmers expect a good harvest.",
    "The home side won the final.",
    "Rain is likely over the weekend.",
]
DISTRACTOR_SENTENCES = [
    "The museum will display the {Property} in spring.",
    "{Owner} opened a shop on the square.",
]


def generate_theft_documents(count, seed=0):
    """Return annotated documents, of which every second one reports a theft or an arson."""
    rng, documents = random.Random(seed), []
    for index in range(count):
        fillers = {
            "Culprit": rng.choice(CULPRITS),
            "Property": rng.choice(PROPERTY_NOUNS),
            "Owner": rng.choice(OWNERS),
        }
        sentences, events = rng.sample(NEUTRAL_SENTENCES, 2), ()
        if index % 2:
            sentences += rng.sample(DISTRACTOR_SENTENCES, 2)
        else:
            event_type, verb = ("theft", "stole") if index % 4 else ("arson", "burned")
            sentences += [
                f"{{Culprit}} {verb} the {{Property}} overnight.",
                "The owner was identified as {Owner}.",
            ]
            roles = {role: ((Mention(text),),) for role, text in fillers.items()}
            start = " ".join(sentences).format(**fillers).index(verb)
            events = (Event(event_type, roles, (Mention(verb, start, start + len(verb)),)),)
        documents.append(Document(f"s{index}", " ".join(sentences).format(**fillers), None, events))
    return documents


@pytest.fixture(scope="session")
def preprocessor():
    return Preprocessor()


@pytest.fixture(scope="session")
def recall_documents():
    relevant = hybrid_ie.read_documents(RECALLS_DIRECTORY / "relevant.jsonl", relevant=True)
    return [
        *relevant,
        *hybrid_ie.read_documents(RECALLS_DIRECTORY / "irrelevant.jsonl", relevant=False),
    ]


@pytest.fixture(scope="session")
def recall_patterns(recall_documents, tmp_path_factory):
    path = tmp_path_factory.mktemp("patterns") / "recalls.patterns"
    hybrid_ie.induce(recall_documents, hybrid_ie.Scenario.load("recalls")).save(path)
    return path


@pytest.fixture(scope="session")
def theft_model():
    return hybrid_ie.train(generate_theft_documents(60))


@pytest.fixture(scope="session")
def builtin_extractor():
    return hybrid_ie.load()
