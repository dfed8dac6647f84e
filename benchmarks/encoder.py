"""Measure the encoder system. Its models are slow to train, so they are cached in build/encoders.

Whatever needs torch runs in a child process, under the interpreter of the encoder environment.
"""

import json
import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import hybrid_ie
from benchmarks.corpora import Corpora, remove_labels, sample_evenly, train_default_model
from benchmarks.processes import ENCODER_PYTHON, ResourceUsage, create_workspace, time_bert
from benchmarks.scoring import score_extractor
from benchmarks.tables import MEASURES, format_f1_scores, format_table
from hybrid_ie import Document, Model, Result
from hybrid_ie.models.registry import DEFAULT_ENCODER

MODEL_CACHE_DIRECTORY = Path(__file__).parent.parent / "build/encoders"
SMALL_SAMPLE_SIZE = 200
SEEDS = (0, 1)


class TrainedEncoder(NamedTuple):
    """A cached model file, the resources that training it took, and the cores that it could use."""

    path: Path
    training_usage: ResourceUsage
    core_count: int


def train_encoder(corpora: Corpora, corpus: str, sample_size: int | None = None) -> TrainedEncoder:
    """Return the encoder model for the train split of `corpus`, training it unless it is cached.

    Args:
        corpora: The benchmark corpora.
        corpus: The name of an annotated corpus.
        sample_size: The number of evenly spaced documents to train on. By default, all.
    """
    model_path = MODEL_CACHE_DIRECTORY / f"{corpus}-{sample_size or 'all'}.model"
    usage_path = model_path.with_suffix(".json")
    if not (model_path.exists() and usage_path.exists()):
        MODEL_CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        records = corpora.read_records(corpus, "train")
        with create_workspace() as workspace:
            annotations_path = workspace.write_records(
                "annotations.jsonl", sample_evenly(records, sample_size or len(records))
            )
            options = ("--system", "encoder", "--encoder", DEFAULT_ENCODER)
            usage = workspace.run_cli(
                "train", annotations_path, *options, "-o", model_path, python=ENCODER_PYTHON
            )
        usage_path.write_text(json.dumps([*usage, len(os.sched_getaffinity(0))]))
    seconds, peak_megabytes, core_count = json.loads(usage_path.read_text())
    return TrainedEncoder(model_path, ResourceUsage(seconds, peak_megabytes), core_count)


@cache
def extract_with_encoder(model_path: Path, corpus_path: Path) -> list[Result]:
    """Return the results of the encoder model at `model_path`. The list is cached."""
    with create_workspace() as workspace:
        results_path = workspace.directory / "results.jsonl"
        workspace.run_cli(
            "extract", corpus_path, "--model", model_path, "-o", results_path, python=ENCODER_PYTHON
        )
        return list(hybrid_ie.read_results(results_path))


def measure_encoder_gain(corpora: Corpora) -> str:
    """Return a table of the default and encoder systems' F1, from the same training documents."""
    rows = []
    for corpus, sample_size in (("muc4", None), ("muc4", SMALL_SAMPLE_SIZE), ("casie", None)):
        training_documents = corpora.read_documents(corpus, "train")
        tune_documents = corpora.read_documents(corpus, "tune")
        if sample_size:
            training_documents = sample_evenly(training_documents, sample_size)
            default_model = hybrid_ie.train(training_documents)
        else:
            default_model = train_default_model(corpora, corpus)
        default_scores = score_extractor(hybrid_ie.load(default_model), tune_documents)
        encoder_results = extract_with_encoder(
            train_encoder(corpora, corpus, sample_size).path, corpora.get_path(corpus, "tune")
        )
        encoder_scores = hybrid_ie.evaluate(tune_documents, encoder_results, quiet=True)
        rows.append(
            [
                f"`{corpus}`, {len(training_documents):,} documents",
                format_f1_scores(default_scores, MEASURES),
                format_f1_scores(encoder_scores, MEASURES),
                f"{encoder_scores['entity'].f1 - default_scores['entity'].f1:+.1f}",
            ]
        )
    return format_table(["trained on", "default", "encoder", "entity F1 gain"], rows)


def measure_distillation(corpora: Corpora) -> str:
    """Return a table of the default system's F1 with each teacher's pseudo-labels, and without."""
    training_documents = corpora.read_documents("muc4", "train")
    annotated_documents = sample_evenly(training_documents, SMALL_SAMPLE_SIZE)
    unlabeled_documents = remove_labels(
        document for document in training_documents if document not in annotated_documents
    )
    baseline_models = [hybrid_ie.train(annotated_documents, seed=seed) for seed in SEEDS]
    models_by_teacher = {
        "none": baseline_models,
        "default": [
            hybrid_ie.train(annotated_documents + unlabeled_documents, teacher=teacher, seed=seed)
            for seed, teacher in zip(SEEDS, baseline_models, strict=True)
        ],
        "encoder": _train_encoder_students(corpora, unlabeled_documents),
    }
    tune_documents = corpora.read_documents("muc4", "tune")
    rows = (
        [teacher_name, _format_mean_f1(models, tune_documents)]
        for teacher_name, models in models_by_teacher.items()
    )
    return format_table(["teacher", "head / entity / template F1"], rows)


def _train_encoder_students(
    corpora: Corpora, unlabeled_documents: Iterable[Document]
) -> list[Model]:
    """Return a default model for each seed, from the annotated sample and encoder pseudo-labels."""
    teacher_path = train_encoder(corpora, "muc4", SMALL_SAMPLE_SIZE).path
    annotated_records = sample_evenly(corpora.read_records("muc4", "train"), SMALL_SAMPLE_SIZE)
    unlabeled_records = (
        {"id": document.id, "text": document.text} for document in unlabeled_documents
    )
    students = []
    with create_workspace() as workspace:
        input_paths = [
            workspace.write_records("annotations.jsonl", annotated_records),
            workspace.write_records("unlabeled.jsonl", unlabeled_records),
        ]
        student_path = workspace.directory / "student.model"
        for seed in SEEDS:
            options = ("--teacher", teacher_path, "--seed", str(seed), "-o", student_path)
            workspace.run_cli(
                "train", *input_paths, *options, python=ENCODER_PYTHON, keep_cache=True
            )
            students.append(Model.load(student_path))
    return students


def _format_mean_f1(models: Iterable[Model], documents: Sequence[Document]) -> str:
    model_scores = [score_extractor(hybrid_ie.load(model), documents) for model in models]
    return " / ".join(
        f"{fmean(scores[measure].f1 for scores in model_scores):.1f}" for measure in MEASURES
    )


def measure_encoder_costs(corpora: Corpora) -> str:
    """Return a table of the time and memory of training and extraction, each beside a baseline."""
    encoder = train_encoder(corpora, "muc4")
    document_count = len(corpora.read_documents("muc4", "train"))
    with create_workspace() as workspace:
        spacy_seconds = workspace.time_spacy(corpora.get_path("muc4", "train"))
        news_path = workspace.write_records("news.jsonl", corpora.read_unseen_news())
        extraction_usage = workspace.run_cli(
            "extract", news_path, "--model", encoder.path, python=ENCODER_PYTHON, core_count=1
        )
        bert_seconds = time_bert(news_path)
    training_job = f"`train`, {document_count:,} documents, cores: {encoder.core_count}"
    extraction_job = "`extract`, `bbc` documents, cores: 1"
    return format_table(
        ["job", "seconds", "peak MB", "baseline", "baseline seconds", "time ratio"],
        [
            _format_cost_row(training_job, encoder.training_usage, "plain spaCy", spacy_seconds),
            _format_cost_row(extraction_job, extraction_usage, "BERT-base", bert_seconds),
        ],
    )


def _format_cost_row(
    job: str, usage: ResourceUsage, baseline: str, baseline_seconds: float
) -> list[str]:
    return [
        job,
        f"{usage.seconds:.0f}",
        f"{usage.peak_megabytes:.0f}",
        baseline,
        f"{baseline_seconds:.0f}",
        f"{usage.seconds / baseline_seconds:.2f}",
    ]
