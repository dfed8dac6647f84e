"""The `hybrid-ie` program, with one module per command.

Typer derives a command's name from its function, its options from the parameters, and its help
from the docstring. Commands import the library lazily, so that `--help` is quick.
"""
