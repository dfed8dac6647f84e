"""The `review` command."""

import string
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, getchar

import hybrid_ie
from hybrid_ie.cli.messages import format_count, print_message, show_progress
from hybrid_ie.cli.options import ColumnAssignments, read_option_documents
from hybrid_ie.errors import InputError
lazy from hybrid_ie.patterns.rule import NEW
lazy from hybrid_ie.reports.patterns import render_review_item
lazy from hybrid_ie.reports.terminal import make_console
lazy from hybrid_ie.review import Review

_PROMPT = "a accept   r reject   c change role   s skip   u undo   q quit"
_QUIT_KEYSTROKE = "q"
_ROLE_KEYSTROKES = "123456789" + string.ascii_lowercase


def review(
    file: Annotated[Path, Argument(help="The pattern file, which is saved after every decision.")],
    corpus: Annotated[list[Path], Option(help="Documents to take examples from.")],
    column_assignments: ColumnAssignments = None,
) -> None:
    """Accept patterns, reject them or change their roles, with one keystroke each."""
    if not file.is_file():
        raise InputError(f"{file}: no such file. Create a pattern file with induce or bootstrap.")
    patterns = hybrid_ie.PatternSet.load(file)
    pattern_review = hybrid_ie.Review(
        patterns,
        read_option_documents(corpus, column_assignments),
        lambda updated_patterns: updated_patterns.save(file),
        show_progress,
    )
    _run_review_loop(pattern_review)
    reviewed_count = sum(rule.status != NEW for rule in pattern_review.patterns)
    print_message(
        f"{file} has {format_count(reviewed_count, 'reviewed pattern')} "
        f"out of {len(pattern_review.patterns):,}."
    )


def _run_review_loop(pattern_review: Review) -> None:
    """Present one pattern at a time, until none remains or the user quits."""
    actions_by_keystroke = {
        "a": pattern_review.accept,
        "r": pattern_review.reject,
        "c": lambda: _prompt_for_role(pattern_review),
        "s": pattern_review.skip,
        "u": pattern_review.undo,
    }
    while item := pattern_review.current_item:
        make_console().print(
            *render_review_item(item, pattern_review.remaining_count), _PROMPT, sep="\n"
        )
        while (keystroke := _read_keystroke()) not in actions_by_keystroke:
            if keystroke == _QUIT_KEYSTROKE:
                return
        actions_by_keystroke[keystroke]()


def _prompt_for_role(pattern_review: Review) -> None:
    """Accept the current pattern in a role that the user picks or, with no scenario, types."""
    if pattern_review.patterns.scenario:
        roles_by_keystroke = dict(zip(_ROLE_KEYSTROKES, pattern_review.roles, strict=False))
        print_message(
            "   ".join(f"{keystroke} {role}" for keystroke, role in roles_by_keystroke.items())
        )
        if role := roles_by_keystroke.get(_read_keystroke()):
            pattern_review.accept(role)
    else:
        print_message("Type the role's name, then press Enter:")
        if role := sys.stdin.readline().strip():
            # In a pattern file, "|" separates fields and "#" starts a comment.
            pattern_review.accept(" ".join(role.replace("|", " ").replace("#", " ").split()))


def _read_keystroke() -> str:
    """Return one lowercase character from a terminal or a pipe. The end of the input quits."""
    character = getchar() if sys.stdin.isatty() else sys.stdin.read(1)
    return character.lower() or _QUIT_KEYSTROKE
