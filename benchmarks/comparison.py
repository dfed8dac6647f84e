"""Compare the systems on MUC-4: their accuracy against their speed, and their mistakes."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import hybrid_ie
from benchmarks.corpora import Corpora, train_default_model
from benchmarks.encoder import extract_with_encoder, train_encoder
from benchmarks.processes import ENCODER_PYTHON, create_workspace
from benchmarks.tables import MEASURES, format_f1_with_interval, format_table
from hybrid_ie import Document, Model, Result
from hybrid_ie.training import train as training_module
from hybrid_ie.training.validation import build_held_out_results, score_validation

EXTERNAL_F1_SCORES = {
    "GTT 2021, on BERT": {"head": 63.7, "entity": 56.1, "template": 50.1},
    "GRIT 2021, on BERT": {"head": 60.9, "entity": 54.6},
    "TempGen 2021, on BART": {"entity": 57.8, "template": 47.2},
    "IterX 2023, on T5": {"template": 53.0},
    "GE 1992, hand-written rules": {"template": 54.3},
}
"""Other systems' F1 on `muc4` test, by measure. docs/benchmarks.md gives the source of each."""


class SavedSystem(NamedTuple):
    """The `extract` option that loads a system, its file, and the interpreter that can run it."""

    option: str
    path: Path
    python: Path = Path(sys.executable)


def measure_accuracy_and_speed(corpora: Corpora) -> str:
    """Return a table of each system's test F1, and its speedup over plain spaCy on one core."""
    test_path, rows = corpora.get_path("muc4", "test"), []
    with create_workspace() as workspace:
        systems = _train_systems(corpora, workspace.directory)
        news_path = workspace.write_records("news.jsonl", corpora.read_unseen_news())
        results_paths = {
            news_path: workspace.directory / "news-results.jsonl",
            test_path: workspace.directory / "test-results.jsonl",
        }
        spacy_seconds = {path: workspace.time_spacy(path, core_count=1) for path in results_paths}
        for label, system in systems.items():
            speedups = []
            for input_path, results_path in results_paths.items():
                arguments = ("extract", input_path, system.option, system.path, "-o", results_path)
                usage = workspace.run_cli(*arguments, python=system.python, core_count=1)
                speedups.append(f"{spacy_seconds[input_path] / usage.seconds:.3g}")
            scores = hybrid_ie.evaluate(
                corpora.read_documents("muc4", "test"),
                hybrid_ie.read_results(results_paths[test_path]),
                quiet=True,
            )
            f1_cells = (format_f1_with_interval(scores[measure]) for measure in MEASURES)
            rows.append([label, *f1_cells, *speedups])
    for label, f1_scores in EXTERNAL_F1_SCORES.items():
        rows.append([label, *(str(f1_scores.get(measure, "")) for measure in MEASURES), "", ""])
    f1_headings = (f"{measure} F1" for measure in MEASURES)
    return format_table(["system", *f1_headings, "speedup on general news", "on `muc4`"], rows)


def _train_systems(corpora: Corpora, directory: Path) -> dict[str, SavedSystem]:
    """Train each system on `muc4`, save it in `directory`, and return it by row label."""
    training_documents = corpora.read_documents("muc4", "train")
    hybrid_ie.induce(training_documents).save(patterns_path := directory / "induced.patterns")
    hybrid_ie.train(training_documents, system="tier").save(tier_path := directory / "tier.model")
    train_default_model(corpora, "muc4").save(default_path := directory / "default.model")
    return {
        "rules induced from annotations": SavedSystem("--patterns", patterns_path),
        "`tier`": SavedSystem("--model", tier_path),
        "`default`": SavedSystem("--model", default_path),
        "`encoder`": SavedSystem("--model", train_encoder(corpora, "muc4").path, ENCODER_PYTHON),
    }


def measure_mistake_costs(corpora: Corpora) -> str:
    """Return a table of the F1 that correcting each kind of mistake would gain."""
    training_documents = corpora.read_documents("muc4", "train")
    tune_documents = corpora.read_documents("muc4", "tune")
    model, out_of_fold_results = _train_with_out_of_fold_results(training_documents)
    encoder_results = extract_with_encoder(
        train_encoder(corpora, "muc4").path, corpora.get_path("muc4", "tune")
    )
    columns = {
        "default, cross-validated": _format_costs(training_documents, out_of_fold_results),
        "default, tune": _format_costs(
            tune_documents, hybrid_ie.load(model).extract(tune_documents)
        ),
        "encoder, tune": _format_costs(tune_documents, encoder_results),
    }
    kinds = dict.fromkeys(kind for column in columns.values() for kind in column)
    rows = ([kind, *(column.get(kind, "") for column in columns.values())] for kind in kinds)
    return format_table(["kind of mistake", *columns], rows)


def _train_with_out_of_fold_results(documents: Sequence[Document]) -> tuple[Model, list[Result]]:
    """Return the default model, and the cross-validated results behind its training report."""
    # `train` keeps only the scores of its held-out predictions, so record the call that gets them.
    with patch.object(training_module, "score_validation", wraps=score_validation) as spy:
        model = hybrid_ie.train(documents)
    return model, build_held_out_results(*spy.call_args.args)


def _format_costs(documents: Iterable[Document], results: Iterable[Result]) -> dict[str, str]:
    """Return the head, entity and template F1 gain by kind of mistake, most costly first."""
    return {
        cost.kind: f"{cost.head:.1f} / {cost.entity:.1f} / {cost.template:.1f}"
        for cost in hybrid_ie.mistake_costs(documents, results)
    }
