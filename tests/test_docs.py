"""The manual's commands run as they are shown, and its links and paths exist."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT_DIRECTORY

import hybrid_ie
from hybrid_ie.cli.main import app

PAGES = [*ROOT_DIRECTORY.glob("*.md"), *sorted(ROOT_DIRECTORY.glob("docs/*.md"))]


def find_in_page(page, regex):
    return re.findall(regex, page.read_text(encoding="utf-8"), re.MULTILINE)


def list_code_blocks(page, language):
    return find_in_page(page, rf"^```{language}\n((?s:.*?))^```")


RUNNABLE_PAGES = [page for page in PAGES if list_code_blocks(page, "(?:sh|python)")]


@pytest.mark.parametrize("page", RUNNABLE_PAGES, ids=lambda page: page.stem)
def test_code_blocks_run_in_order(page, tmp_path):
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    commands = [
        *(["bash", "-eo", "pipefail", "-c", block] for block in list_code_blocks(page, "sh")),
        *([sys.executable, "-c", block] for block in list_code_blocks(page, "python")),
    ]
    for command in commands:
        process = subprocess.run(
            command,
            cwd=tmp_path,
            env={**os.environ, "PATH": search_path},
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, process.stderr
        assert "Found 0 events" not in process.stderr


def test_every_command_has_an_example():
    examples = "".join(block for page in PAGES for block in list_code_blocks(page, "sh"))
    names = [command.callback.__name__ for command in app.registered_commands]
    assert names and [name for name in names if f"hybrid-ie {name} " not in examples] == []


def test_every_public_name_exists_and_is_documented():
    page_text = (ROOT_DIRECTORY / "docs/library.md").read_text(encoding="utf-8")
    assert all(getattr(hybrid_ie, name) for name in hybrid_ie.__all__)
    assert [name for name in hybrid_ie.__all__ if name not in page_text] == []


def test_example_scenarios_parse():
    blocks = list_code_blocks(ROOT_DIRECTORY / "docs/scenarios.md", "toml")
    assert len([hybrid_ie.Scenario.parse(block) for block in blocks]) == 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_resolve(page):
    for name, anchor in find_in_page(page, r"\]\(([\w/.]+\.(?:md|png)|(?=#))(?:#([\w-]+))?\)"):
        target = page.parent / name if name else page
        assert target.is_file(), name
        if anchor:
            headings = find_in_page(target, r"^#+ (.*)")
            anchors = {
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            }
            assert anchor in anchors


def test_source_paths_in_the_architecture_page_exist():
    paths = find_in_page(ROOT_DIRECTORY / "docs/architecture.md", r"`(\w+/[\w/]+\.py)`")
    roots = [ROOT_DIRECTORY, ROOT_DIRECTORY / "hybrid_ie"]
    assert paths
    assert [path for path in paths if not any((root / path).is_file() for root in roots)] == []
