"""Atomic file output: a failed run leaves the previous file intact."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path
from typing import BinaryIO, TextIO

from hybrid_ie.errors import InputError
from hybrid_ie.io.compression import wrap_with_compressor


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the `with` block exits without an error.

    The new file gets the permissions of the one that it replaces, and is compressed if `path` has
    a compression suffix. A device or a pipe cannot be replaced, so it is written directly.

    Raises:
        InputError: `path` is a directory, or cannot be written.
    """
    if path.is_dir():
        raise InputError(f"{path}: the output path is a directory. Specify a file.")
    is_special_file = path.exists() and not path.is_file()
    target_path = path.resolve()
    write_path = path if is_special_file else _get_temporary_path(target_path)
    try:
        with write_path.open("wb") as stream:
            if target_path.is_file() and not is_special_file:
                shutil.copymode(target_path, write_path)
            with wrap_with_compressor(stream, path) as output_stream:
                yield output_stream
        if not is_special_file:
            write_path.replace(target_path)
    except OSError as error:
        is_write_error = error.errno and error.filename in (None, str(write_path))
        if not is_write_error:
            raise
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Check that the directory exists, is "
            "writable and has free space."
        ) from None
    finally:
        if not is_special_file and write_path.exists():
            write_path.unlink()


@contextmanager
def open_atomic_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open `path` as `open_atomic` does, in text mode and without newline translation."""
    # JSON input may hold a lone surrogate. "backslashreplace" writes it as its JSON escape.
    with (
        open_atomic(path) as stream,
        io.TextIOWrapper(stream, encoding, errors="backslashreplace", newline="") as writer,
    ):
        yield writer


def remove_stale_temporary_files(path: Path) -> None:
    """Delete the temporary files that other processes left when they were killed writing `path`."""
    for temporary_path in path.parent.glob(f".{escape(path.name)}.*.partial"):
        if temporary_path != _get_temporary_path(path):
            temporary_path.unlink(missing_ok=True)


def _get_temporary_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.partial")
