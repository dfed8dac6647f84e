"""Test the selection of documents for training."""

import logging

import pytest
from conftest import RECALLS_DIRECTORY, run_cli

from hybrid_ie import Document, InputError
from hybrid_ie.nlp import validation
from hybrid_ie.nlp.validation import select_training_documents
from hybrid_ie.records import InvalidDocument

ENGLISH_DOCUMENT = Document("english", "The maker recalled its toys after a fire.")
SPANISH_TEXT = "El alcalde de la ciudad fue secuestrado por un grupo armado en la noche del lunes."
SPANISH_LINE = f'{{"id": "spanish", "text": "{SPANISH_TEXT}"}}\n'


def create_spanish_documents(count):
    return [
        Document(str(line), SPANISH_TEXT, source_location=f"news.jsonl:{line}")
        for line in range(1, count + 1)
    ]


@pytest.fixture
def log_capture(caplog, monkeypatch):
    """`caplog`, which also works after the command line has stopped log propagation."""
    monkeypatch.setattr(logging.getLogger("hybrid_ie"), "propagate", True)
    return caplog


def test_non_english_documents_are_skipped_with_one_warning(log_capture):
    documents = [*create_spanish_documents(5), ENGLISH_DOCUMENT]
    assert list(select_training_documents(documents)) == [ENGLISH_DOCUMENT]
    (record,) = log_capture.records
    assert record.levelno == logging.WARNING
    assert record.getMessage() == (
        "Skipped 5 of 6 documents as not in English: "
        "news.jsonl:1, news.jsonl:2, news.jsonl:3 and 2 more."
    )


@pytest.mark.parametrize("documents", [[], [ENGLISH_DOCUMENT]])
def test_nothing_is_logged_if_nothing_is_skipped(documents, log_capture):
    assert list(select_training_documents(documents)) == documents
    assert not log_capture.records


def test_input_without_an_english_document_is_an_error():
    with pytest.raises(InputError, match=r"^news.jsonl:1, news.jsonl:2: no document .* in English"):
        list(select_training_documents(create_spanish_documents(2)))


def test_overlong_document_is_an_error_in_any_language(monkeypatch):
    monkeypatch.setattr(validation, "MAX_DOCUMENT_LENGTH", len(ENGLISH_DOCUMENT.text))
    with pytest.raises(InputError, match=r"^news.jsonl:1: the text has \d+ characters"):
        list(select_training_documents([ENGLISH_DOCUMENT, *create_spanish_documents(1)]))


def test_invalid_document_is_an_error_whatever_its_message():
    invalid_document = InvalidDocument("2", "news.jsonl:2: the text is not in English.")
    with pytest.raises(InputError, match=r"^news.jsonl:2: "):
        list(select_training_documents([ENGLISH_DOCUMENT, invalid_document]))


def run_induce(extra_line, directory, expected_status):
    """Run `induce` on the sample corpus, with `extra_line` before its relevant documents."""
    relevant_path = directory / "relevant.jsonl"
    relevant_lines = (RECALLS_DIRECTORY / "relevant.jsonl").read_text(encoding="utf-8")
    relevant_path.write_text(extra_line + relevant_lines, encoding="utf-8")
    return run_cli(
        "induce",
        *("--relevant", relevant_path),
        *("--irrelevant", RECALLS_DIRECTORY / "irrelevant.jsonl"),
        *("-o", directory / "output.patterns"),
        status=expected_status,
    )


def test_command_reports_a_non_english_document_and_succeeds(tmp_path):
    process = run_induce(SPANISH_LINE, tmp_path, expected_status=0)
    assert process.stderr.count("not in English") == 1
    assert "relevant.jsonl:1" in process.stderr
    assert (tmp_path / "output.patterns").is_file()


def test_command_stops_at_a_malformed_line(tmp_path):
    process = run_induce(SPANISH_LINE + "{malformed\n", tmp_path, expected_status=2)
    assert "relevant.jsonl:2" in process.stderr
    assert not (tmp_path / "output.patterns").exists()
