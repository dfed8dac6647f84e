"""Load the benchmark corpora, and derive samples and weaker supervision from them."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import hybrid_ie
from hybrid_ie import Document, Model

type JsonRecord = dict[str, Any]

ATTACK_TYPE = "Conflict.Attack"
"""The name of the attack event type in `wikievents`."""
NONPOLITICAL_TOPICS = ("sport", "tech", "business", "entertainment")
"""The `bbc` topics that rarely report an attack."""


@dataclass(frozen=True)
class Corpora:
    """The corpora in `directory`, each stored as CORPUS/SPLIT.jsonl."""

    directory: Path

    def get_path(self, corpus: str, split: str) -> Path:
        """Return the path of a split, whether or not the file exists."""
        return self.directory / corpus / f"{split}.jsonl"

    def read_documents(self, corpus: str, split: str) -> list[Document]:
        """Return the documents of a split. The list is cached, so callers must not modify it."""
        return _read_documents(self.get_path(corpus, split))

    def read_records(self, corpus: str, split: str) -> list[JsonRecord]:
        """Return the lines of a split as JSON objects, with the fields that `Document` omits."""
        with self.get_path(corpus, split).open(encoding="utf-8") as lines:
            return list(map(json.loads, lines))

    def list_held_out_splits(self, corpus: str) -> list[str]:
        """Return "tune", followed by "test" if `corpus` has that split."""
        return [split for split in ("tune", "test") if self.get_path(corpus, split).exists()]

    def read_general_news(self, split: str, topics: Collection[str] = ()) -> list[Document]:
        """Return the `bbc` documents on `topics`, or on any, annotated as having no events."""
        return [
            Document(record["id"], record["text"], relevant=False, events=())
            for record in self.read_records("bbc", split)
            if not topics or record["topic"] in topics
        ]

    def read_unseen_news(self) -> list[JsonRecord]:
        """Return the `bbc` records that the built-in model was not trained on."""
        training_records = self.read_records("bbc", "train")
        politics = [record for record in training_records if record["topic"] == "politics"]
        return self.read_records("bbc", "tune") + politics


@cache
def _read_documents(path: Path) -> list[Document]:
    return list(hybrid_ie.read_documents(path))


@cache
def train_default_model(corpora: Corpora, corpus: str) -> Model:
    """Return the default system, trained with default options on the train split of `corpus`."""
    return hybrid_ie.train(corpora.read_documents(corpus, "train"))


def sample_evenly[Item](items: Sequence[Item], sample_size: int) -> list[Item]:
    """Return `sample_size` evenly spaced `items`, including the first and the last."""
    indices = np.linspace(0, len(items) - 1, sample_size).round().astype(int)
    return [items[index] for index in indices]


def remove_annotations(documents: Iterable[Document]) -> list[Document]:
    """Return `documents` with their relevance labels, but without annotated events."""
    return [replace(document, relevant=document.label, events=None) for document in documents]


def remove_labels(documents: Iterable[Document]) -> list[Document]:
    """Return `documents` with only their ids and texts: no relevance labels or annotations."""
    return [Document(document.id, document.text) for document in documents]
