"""Measure the time to read and write each file format, relative to a whole `extract` run."""

import csv
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import docx
import openpyxl
import pyarrow.parquet  # type: ignore[import-untyped]
import spacy
from spacy.tokens import DocBin

import hybrid_ie
from benchmarks.corpora import Corpora, JsonRecord
from benchmarks.processes import SINGLE_WORKER, create_workspace
from benchmarks.tables import format_table

DOCUMENT_COUNT = 10_000
SLOW_FORMAT_SAMPLE_SIZE = 200
"""The number of documents in a slow format. Its time is extrapolated to DOCUMENT_COUNT."""
OUTPUT_SUFFIXES = (".jsonl", ".csv", ".xlsx", ".html")


def measure_format_speed(corpora: Corpora) -> str:
    """Return a table of the seconds that reading or writing DOCUMENT_COUNT documents takes."""
    news_records = islice(cycle(corpora.read_unseen_news()), DOCUMENT_COUNT)
    records = [
        {"id": str(index), "text": f"Story {index}.\n\n{record['text']}"}
        for index, record in enumerate(news_records)
    ]
    with create_workspace() as workspace:
        jsonl_path = workspace.write_records("input.jsonl", records)
        results_path = workspace.directory / "results.jsonl"
        # The texts repeat, so a parse cache would make extraction unrealistically fast.
        extraction_seconds = workspace.run_cli(
            "extract", jsonl_path, *SINGLE_WORKER, "-o", results_path, cache_megabytes=0
        ).seconds
        results = [
            replace(result, document=document)
            for result, document in zip(
                hybrid_ie.read_results(results_path),
                hybrid_ie.read_documents(jsonl_path),
                strict=True,
            )
        ]
        input_paths = {".jsonl": jsonl_path, **_write_inputs(records, workspace.directory)}
        seconds_by_task = {
            f"reading {label}": _time_reading(path) for label, path in input_paths.items()
        }
        for suffix in OUTPUT_SUFFIXES:
            start_time = time.perf_counter()
            hybrid_ie.save_results(results, workspace.directory / f"output{suffix}")
            seconds_by_task[f"writing {suffix}"] = time.perf_counter() - start_time
    return format_table(
        [
            f"{DOCUMENT_COUNT:,} documents",
            "seconds",
            f"share of a {extraction_seconds:.0f} s `extract` run",
        ],
        (
            [task, f"{seconds:.2f}", f"{seconds / extraction_seconds:.1%}"]
            for task, seconds in seconds_by_task.items()
        ),
    )


def _time_reading(path: Path) -> float:
    """Return the seconds to read the documents at `path`, scaled to DOCUMENT_COUNT documents."""
    start_time = time.perf_counter()
    documents = list(hybrid_ie.read_documents(path))
    return (time.perf_counter() - start_time) * DOCUMENT_COUNT / len(documents)


def _write_inputs(records: Sequence[JsonRecord], directory: Path) -> Mapping[str, Path]:
    """Write `records` in each format other than JSON Lines. Return the paths by row label."""
    sample = records[:SLOW_FORMAT_SAMPLE_SIZE]
    return {
        ".csv": _write_csv(records, directory / "input.csv"),
        ".xlsx": _write_workbook(records, directory / "input.xlsx"),
        ".parquet": _write_parquet(records, directory / "input.parquet"),
        ".spacy": _write_doc_bin(sample, directory / "input.spacy"),
        "a directory of .txt": _write_directory(records, directory, "txt", _write_text),
        "a directory of .html": _write_directory(sample, directory, "html", _write_html),
        "a directory of .docx": _write_directory(sample, directory, "docx", _write_docx),
    }


def _write_csv(records: Sequence[JsonRecord], path: Path) -> Path:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return path


def _write_workbook(records: Sequence[JsonRecord], path: Path) -> Path:
    workbook = openpyxl.Workbook()
    workbook.active.append(list(records[0]))
    for record in records:
        workbook.active.append(list(record.values()))
    workbook.save(path)
    return path


def _write_parquet(records: Sequence[JsonRecord], path: Path) -> Path:
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
    return path


def _write_doc_bin(records: Sequence[JsonRecord], path: Path) -> Path:
    DocBin(docs=spacy.blank("en").pipe(record["text"] for record in records)).to_disk(path)
    return path


def _write_directory(
    records: Sequence[JsonRecord],
    parent_directory: Path,
    extension: str,
    write_file: Callable[[str, Path], None],
) -> Path:
    """Write one file for each record into a new directory named `extension`, and return that."""
    directory = parent_directory / extension
    directory.mkdir()
    for record in records:
        write_file(record["text"], directory / f"{record['id']}.{extension}")
    return directory


def _write_text(text: str, path: Path) -> None:
    path.write_text(text, encoding="utf-8")


def _write_html(text: str, path: Path) -> None:
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in text.split("\n\n"))
    _write_text(f"<html><body><article>{paragraphs}</article></body></html>", path)


def _write_docx(text: str, path: Path) -> None:
    word_document = docx.Document()
    word_document.add_paragraph(text)
    word_document.save(str(path))
