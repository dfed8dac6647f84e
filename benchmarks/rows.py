"""Measure the accuracy of whole rows and of their cells on modern news, without annotations.

The scores come from a reference scorer that is independent of hybrid-ie. It and the scenario are
in directories beside the data directory.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

import hybrid_ie
from benchmarks.corpora import Corpora
from benchmarks.tables import format_table
from hybrid_ie import Extractor, Scenario

# Both paths are relative to the parent of the data directory.
SCENARIO_PATH = "scenarios/layoffs.toml"
SCORER_PATH = "tools/score-rows"

LAYOFF_MEASURES = {"row": "row", "cell": "cell", "Employer": "cell/Employer", "Jobs": "cell/Jobs"}
"""The scorer's name of each measure, by column heading."""
SHOOTING_MEASURES = {
    "Date": "cell/Date",
    "Place": "cell/Place",
    "Killed": "cell/Killed",
    "Injured": "cell/Injured",
    "all four cells": "cell",
    "whole row": "row",
}
"""The scorer's name of each measure, by row label."""


class ReferenceScore(TypedDict):
    """The precision, recall and F1 of one measure, in percent, as the scorer prints them."""

    p: float
    r: float
    f1: float


def measure_row_accuracy(corpora: Corpora) -> str:
    """Return two tables: a new event type learned from a scenario, and the built-in model."""
    for relative_path in (SCENARIO_PATH, SCORER_PATH):
        if not (path := corpora.directory.parent / relative_path).is_file():
            raise FileNotFoundError(
                f"{path}: no such file. The rows benchmark needs {relative_path} in the parent of "
                "the data directory."
            )
    return f"{_measure_layoffs(corpora)}\n\n{_measure_shootings(corpora)}"


def _measure_layoffs(corpora: Corpora) -> str:
    archive = corpora.read_documents("webnews", "train")
    scenario = Scenario.load(corpora.directory.parent / SCENARIO_PATH)
    extractors = {
        "patterns from `bootstrap`": hybrid_ie.load(
            patterns=hybrid_ie.bootstrap(archive, scenario).patterns
        ),
        "model from `train --scenario`": hybrid_ie.load(hybrid_ie.train(archive, scenario)),
    }
    rows = []
    for system, extractor in extractors.items():
        scores = _run_reference_scorer(corpora, "layoffs", extractor)
        rows.append([system, *(_format_score(scores[name]) for name in LAYOFF_MEASURES.values())])
    return format_table(["`layoffs` tune, P / R / F1", *LAYOFF_MEASURES], rows)


def _measure_shootings(corpora: Corpora) -> str:
    scores = _run_reference_scorer(corpora, "shootings", hybrid_ie.load())
    rows = ([label, _format_score(scores[name])] for label, name in SHOOTING_MEASURES.items())
    return format_table(["`shootings` tune", "built-in model, P / R / F1"], rows)


def _run_reference_scorer(
    corpora: Corpora, corpus: str, extractor: Extractor
) -> dict[str, ReferenceScore]:
    """Return the scores of `extractor` on the tune split of `corpus`, by measure."""
    scorer_path, gold_path = (
        corpora.directory.parent / SCORER_PATH,
        corpora.get_path(corpus, "tune"),
    )
    with TemporaryDirectory() as directory:
        results_path = Path(directory) / "results.jsonl"
        extractor.extract_to(results_path, corpora.read_documents(corpus, "tune"))
        output = subprocess.check_output(
            [sys.executable, scorer_path, gold_path, results_path, "--json"]
        )
    scores: dict[str, ReferenceScore] = json.loads(output)
    return scores


def _format_score(score: ReferenceScore) -> str:
    return f"{score['p']:.0f} / {score['r']:.0f} / {score['f1']:.1f}"
