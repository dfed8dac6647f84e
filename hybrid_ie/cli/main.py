"""The entry point: command registration, logging, signals and exit statuses."""

import gc
import io
import logging
import signal
import sys
from types import FrameType
from typing import Annotated

import typer

from hybrid_ie.cli.bootstrap import bootstrap
from hybrid_ie.cli.evaluate import evaluate
from hybrid_ie.cli.extract import extract
from hybrid_ie.cli.induce import induce
from hybrid_ie.cli.init import init
from hybrid_ie.cli.inspect import inspect
from hybrid_ie.cli.messages import StderrHandler, print_message
from hybrid_ie.cli.natural import natural
from hybrid_ie.cli.review import review
from hybrid_ie.cli.train import train
from hybrid_ie.cli.why import why
from hybrid_ie.errors import InputError
from hybrid_ie.version import VERSION

ERROR_EXIT_STATUS = 2

SIGNAL_EXIT_STATUS_OFFSET = 128
"""By shell convention, a process that a signal ends exits with this plus the signal's number."""

GC_ALLOCATION_THRESHOLD = 100_000
"""Imports and parses allocate many objects and few cycles, so frequent collection wastes time."""

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (extract, init, bootstrap, induce, inspect, review, train, evaluate, why, natural):
    app.command()(command)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"hybrid-ie {VERSION}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn English news into a table of events, with a readable reason for every row."""


def _exit_on_signal(signal_number: int, frame: FrameType | None) -> None:
    """Unwind the stack as Ctrl-C does, so that no partial output file remains."""
    sys.exit(SIGNAL_EXIT_STATUS_OFFSET + signal_number)


def main() -> None:
    """Run the command in `sys.argv`. Invalid input or an I/O error exits with status 2."""
    gc.set_threshold(GC_ALLOCATION_THRESHOLD)
    logger = logging.getLogger("hybrid_ie")
    logger.handlers = [StderrHandler()]
    logger.propagate = False
    logger.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, _exit_on_signal)
    try:
        app(prog_name="hybrid-ie")
    except (InputError, OSError) as error:
        print_message(f"Error: {error}")
        sys.exit(ERROR_EXIT_STATUS)
    finally:
        # Exempt every object from the interpreter's final collection, which frees nothing needed.
        gc.freeze()
