"""Imports point one way, in the order that docs/architecture.md lists."""

import ast
import re
import subprocess
import sys

from conftest import ROOT_DIRECTORY

PACKAGE_DIRECTORY = ROOT_DIRECTORY / "hybrid_ie"


def read_layer_ranks():
    """Return the row of each top-level module or package in the manual's table of layers."""
    page = (ROOT_DIRECTORY / "docs/architecture.md").read_text(encoding="utf-8")
    section = page.partition("## Layers")[2].partition("\n## ")[0]
    first_cells = re.findall(r"^\| (`[^|]*)\|", section, re.MULTILINE)
    names = [name for cell in first_cells for name in re.findall(r"`(\w+)(?:/|\.py)`", cell)]
    return {name: rank for rank, name in enumerate(names)}


def test_modules_import_only_from_earlier_layers():
    ranks, violations = read_layer_ranks(), []
    for path in set(PACKAGE_DIRECTORY.rglob("*.py")) - {PACKAGE_DIRECTORY / "__init__.py"}:
        layer = path.relative_to(PACKAGE_DIRECTORY).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            is_internal = isinstance(node, ast.ImportFrom) and node.module.startswith("hybrid_ie.")
            if is_internal and ranks[node.module.split(".")[1]] > ranks[layer]:
                violations.append(f"{path.relative_to(PACKAGE_DIRECTORY)}: {node.module}")
    assert not violations


def test_extraction_does_not_import_scikit_learn():
    script = (
        "import sys, hybrid_ie\n"
        "(result,) = hybrid_ie.load().extract('Rebels bombed a bank in Lima.')\n"
        "print(len(result.events), 'sklearn' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT_DIRECTORY, text=True)
    assert output.split() == ["1", "False"]
