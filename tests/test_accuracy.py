"""Accuracy floors on slices of real corpora.

Each floor is 3 to 5 points of F1 below the measured score, so that it tolerates another seed,
processor or library version, but not a broken stage.
"""

import json
from dataclasses import replace
from itertools import islice

import pytest
from conftest import SHARED_DIRECTORY, needs_shared

import hybrid_ie
from hybrid_ie import Scenario

pytestmark = needs_shared


def read_slice(name, count):
    return list(islice(hybrid_ie.read_documents(SHARED_DIRECTORY / f"data/{name}.jsonl"), count))


def assert_f1_floors(extractor, documents, **floors):
    scores = hybrid_ie.evaluate(documents, extractor.extract(documents), resamples=0)
    failures = {name: scores[name].f1 for name, floor in floors.items() if scores[name].f1 < floor}
    assert not failures, f"expected at least {floors}"


@pytest.fixture(scope="module")
def muc_train():
    return read_slice("muc4-full/train", 150)


@pytest.fixture(scope="module")
def muc_tune():
    return read_slice("muc4-full/tune", 100)


def test_builtin_model(builtin_extractor, muc_tune):
    assert_f1_floors(builtin_extractor, muc_tune, head=63, entity=52, template=40, subevent=60)


def test_builtin_model_rarely_reports_events_in_off_topic_news(builtin_extractor):
    lines = (SHARED_DIRECTORY / "data/bbc/tune.jsonl").read_text(encoding="utf-8").splitlines()
    topics = ("sport", "tech", "business")
    texts = [record["text"] for record in map(json.loads, lines) if record["topic"] in topics]
    results = builtin_extractor.extract(texts)
    assert sum(bool(result.events) for result in results) <= 0.01 * len(texts)


def test_default_system_on_uppercase_news(muc_train, muc_tune):
    extractor = hybrid_ie.load(hybrid_ie.train(muc_train))
    assert_f1_floors(extractor, muc_tune, head=50, entity=38, template=32, subevent=47)


def test_default_system_on_many_roles_with_offsets():
    extractor = hybrid_ie.load(hybrid_ie.train(read_slice("casie/train", 30)))
    assert_f1_floors(extractor, read_slice("casie/tune", 20), entity=38, template=24)


def test_rules_induced_from_relevance_labels(muc_train, muc_tune):
    labeled = [replace(document, relevant=document.label, events=None) for document in muc_train]
    extractor = hybrid_ie.load(patterns=hybrid_ie.induce(labeled, Scenario.load("terrorism")))
    assert_f1_floors(extractor, muc_tune, head=41, entity=29)


def test_model_trained_without_annotations(muc_train, muc_tune):
    unlabeled = [replace(document, relevant=None, events=None) for document in muc_train]
    extractor = hybrid_ie.load(hybrid_ie.train(unlabeled, Scenario.load("terrorism")))
    assert_f1_floors(extractor, muc_tune, head=37, entity=26)
