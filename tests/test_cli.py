"""The command line: output, exit statuses, protection of existing files, progress and startup."""

import csv
import hashlib
import io
import json
import subprocess
import sys

import pytest
from conftest import RECALLS_DIRECTORY, run_cli

from hybrid_ie.cli import messages
from hybrid_ie.version import VERSION


def list_imported_modules(code):
    """Return the names of the modules that running `code` in a new interpreter imports."""
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).splitlines()[-1].split())


def test_extract_prints_one_line_per_document_with_offsets_evidence_and_provenance(recall_patterns):
    process = run_cli("extract", RECALLS_DIRECTORY / "new", "--patterns", recall_patterns)
    results = [json.loads(line) for line in process.stdout.splitlines()]
    paths = sorted((RECALLS_DIRECTORY / "new").iterdir())
    assert [result["id"] for result in results] == [path.as_posix() for path in paths]
    expected_digest = hashlib.sha256(recall_patterns.read_bytes()).hexdigest()
    assert results[0]["made_by"]["patterns"] == expected_digest
    assert "model" not in results[0]["made_by"]
    mention = results[1]["events"][0]["roles"]["Product"][0][0]
    assert paths[1].read_text()[mention["start"] : mention["end"]] == mention["text"]
    assert mention["evidence"]["patterns"] and 0 < mention["confidence"] <= 1


def test_invalid_document_gets_an_error_and_the_others_are_processed(recall_patterns, tmp_path):
    (tmp_path / "x.jsonl").write_text('{"text": "a"}\n{"text": \n{"text": "Shops recalled toys."}')
    process = run_cli("extract", tmp_path / "x.jsonl", "--patterns", recall_patterns, status=1)
    _, invalid_result, valid_result = map(json.loads, process.stdout.splitlines())
    assert "x.jsonl:2" in invalid_result["error"] and "events" not in invalid_result
    assert valid_result["events"]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["extract", "missing.txt"], "missing.txt: no such file"),
        (["extract", "article.txt", "--patterns", "article.txt"], "article.txt:1"),
        (["extract", "article.txt", "--model", "article.txt"], "not a hybrid-ie model"),
        (["extract", "article.txt", "--scenario", "recalls"], "knows none of this scenario"),
        (["extract", "article.txt", "--column", "Body"], "expected FIELD=NAME"),
        (["induce", "article.txt"], "has no label"),
        (["train", "article.txt", "--system", "teir"], "Did you mean 'tier'"),
    ],
)
def test_failed_run_reports_the_cause_and_preserves_the_output(
    tmp_path, arguments, expected_message
):
    (tmp_path / "article.txt").write_text("Rebels bombed a bank.")
    (tmp_path / "out").write_text("earlier")
    assert expected_message in run_cli(*arguments, "-o", "out", cwd=tmp_path, status=2).stderr
    assert {path.name for path in tmp_path.iterdir()} == {"article.txt", "out"}
    assert (tmp_path / "out").read_text() == "earlier"


def test_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "x.jsonl").write_text('{"text": "a"}')
    assert "one of the inputs" in run_cli("extract", path, "-o", path, status=2).stderr


def test_two_outputs_cannot_share_a_path(tmp_path):
    arguments = ["bootstrap", RECALLS_DIRECTORY / "new", "--scenario", "recalls", "-o", "a"]
    process = run_cli(*arguments, "--ranking", "b", "--html", "b", cwd=tmp_path, status=2)
    assert "two outputs" in process.stderr


@pytest.mark.parametrize("command", ["induce", "train"])
def test_patterns_and_models_never_overwrite_data(tmp_path, command):
    (path := tmp_path / "annotations.jsonl").write_text('{"text": "a"}')
    process = run_cli(command, RECALLS_DIRECTORY / "relevant.jsonl", "-o", path, status=2)
    assert "holds other data" in process.stderr


def test_input_text_is_not_interpreted_as_markup_escapes_or_formulas(recall_patterns, tmp_path):
    document = {"id": "=cmd()\x1b[2J[bold]", "text": "The maker recalled its toys."}
    (path := tmp_path / "x.jsonl").write_text(json.dumps(document))
    table_text = run_cli("extract", path, "--patterns", recall_patterns, "--format", "table").stdout
    assert "[bold]" in table_text and "\x1b" not in table_text
    run_cli("extract", path, "--patterns", recall_patterns, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as stream:
        (row,) = csv.DictReader(stream)
    assert row["id"].startswith("'=") and row["Product"] == "toys"


def test_version_option_prints_the_package_version():
    assert run_cli("--version").stdout == f"hybrid-ie {VERSION}\n"


def test_progress_prints_plain_lines_when_stderr_is_not_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(messages, "PROGRESS_LINE_INTERVAL_SECONDS", -1)
    assert list(messages.show_progress("abc", "Letters", total=2)) == ["a", "b", "c"]
    counts = [line.partition(", ")[0] for line in capsys.readouterr().err.splitlines()]
    assert counts == ["Letters: 1 of 2", "Letters: 2 of 2", "Letters: 3"]


def test_progress_draws_nested_bars_on_a_terminal_and_removes_them(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    display = messages._get_progress_display.__wrapped__()
    monkeypatch.setattr(messages, "_get_progress_display", lambda: display)
    for _ in messages.show_progress(range(2), "Outer", total=2):
        for _ in messages.show_progress((letter for letter in "ab"), "Inner"):
            display.refresh()
    assert all(text in terminal.getvalue() for text in ("Outer", "0/2", "Inner", "0/?"))
    assert not display.tasks and not display.live.is_started


def test_help_imports_no_heavy_library():
    modules = list_imported_modules(
        "from hybrid_ie.cli.main import app; app(['--help'], standalone_mode=False)"
    )
    assert "typer" in modules
    assert not {"spacy", "sklearn", "numpy", "networkx", "rich.progress"} & modules


def test_extraction_imports_no_training_library():
    modules = list_imported_modules(
        "import hybrid_ie; list(hybrid_ie.load().extract('Rebels bombed a bank.'))"
    )
    assert "numpy" in modules and not {"sklearn", "scipy.optimize"} & modules
