"""The benchmarks import, and their sections correspond to the tables of their page."""

import re

import pytest

from benchmarks.__main__ import PAGE_PATH, replace_section
from benchmarks.sections import SECTIONS


def test_page_has_every_section_once_and_in_order():
    page = PAGE_PATH.read_text(encoding="utf-8")
    assert re.findall(r"<!-- (\w+\.\w+) -->", page) == list(SECTIONS)


def test_replace_section_changes_only_the_named_section():
    page = "<!-- a.b -->\nold\n<!-- end -->\n<!-- a.c -->\nold\n<!-- end -->\n"
    expected = "<!-- a.b -->\nnew\n<!-- end -->\n<!-- a.c -->\nold\n<!-- end -->\n"
    assert replace_section(page, "a.b", "new") == expected


def test_replace_section_raises_for_a_missing_section():
    with pytest.raises(ValueError, match="'rows' is missing"):
        replace_section("", "rows", "new")
