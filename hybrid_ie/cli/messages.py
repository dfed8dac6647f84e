"""Messages and progress reports, which go to standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from functools import cache

lazy from rich.console import Console
lazy from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)

lazy from hybrid_ie.reports.terminal import sanitize_control_characters

PROGRESS_LINE_INTERVAL_SECONDS = 15
PROGRESS_BAR_WIDTH = 20


def print_message(message: object) -> None:
    """Print `message` to standard error, with its control characters replaced."""
    print(sanitize_control_characters(str(message)), file=sys.stderr, flush=True)


class StderrHandler(logging.Handler):
    """A logging handler that displays the library's log records as plain messages."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print the message of `record`, without its level or logger name."""
        print_message(record.getMessage())


def format_count(count: int, noun: str) -> str:
    """Return `count` with a regular `noun` in the matching number, as in "1,200 documents"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def show_progress[T](steps: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    """Yield `steps`, with a progress bar if standard error is a terminal, or else periodic lines.

    This implements `hybrid_ie.progress.Progress`.
    """
    if sys.stderr.isatty():
        return _show_progress_bar(steps, task, total)
    return _print_progress_lines(steps, task, total)


def _show_progress_bar[T](steps: Iterable[T], task: str, total: int | None) -> Iterator[T]:
    display = _get_progress_display()
    task_id = display.add_task(task, total=total)
    display.start()
    try:
        yield from display.track(steps, total, task_id=task_id)
    finally:
        display.remove_task(task_id)
        if not display.tasks:
            display.stop()


@cache
def _get_progress_display() -> Progress:
    """Return the one display that all bars share, since tasks can be nested."""
    return Progress(
        TextColumn("{task.description}"),
        BarColumn(PROGRESS_BAR_WIDTH),
        MofNCompleteColumn(),
        TaskProgressColumn(show_speed=True),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )


def _print_progress_lines[T](steps: Iterable[T], task: str, total: int | None) -> Iterator[T]:
    start_time = last_line_time = time.monotonic()
    for completed_count, step in enumerate(steps, 1):
        yield step
        current_time = time.monotonic()
        if current_time - last_line_time > PROGRESS_LINE_INTERVAL_SECONDS:
            last_line_time = current_time
            # `total` may be an underestimate.
            total_text = f" of {total:,}" if total and total >= completed_count else ""
            rate = completed_count / (current_time - start_time)
            print_message(f"{task}: {completed_count:,}{total_text}, {rate:,.1f} per second")
