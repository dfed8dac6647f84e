"""Decoding of text files and standard input, with encoding detection and size limits.

In this package, `source_name` is the name of a file in messages and default ids, and `location`
adds a position to it, as in "news.jsonl:12".
"""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

lazy from bs4.dammit import UnicodeDammit

from hybrid_ie.errors import InputError
from hybrid_ie.io.compression import open_decompressed

MAX_LINE_BYTES = 150_000_000
"""The size limit of a line or a text file. It fits the longest permitted document, with every
character escaped as JSON, and its annotations."""

_STDIN_PATH = "-"
_BYTES_PER_MEGABYTE = 10**6
_UTF16_BYTE_ORDER_MARKS = (codecs.BOM_LE, codecs.BOM_BE)
_PDF_AND_RTF_SIGNATURES = ("%PDF-", "{\\rtf")
_BINARY_CHARACTER = re.compile(r"[\x00-\x08]")


def is_stdin(path: Path) -> bool:
    """Return whether `path` is "-", which stands for standard input."""
    return str(path) == _STDIN_PATH


def get_source_name(path: Path) -> str:
    """Return `path` with forward slashes, or "stdin" for standard input."""
    return "stdin" if is_stdin(path) else path.as_posix()


def decode_text(data: bytes) -> str:
    """Decode `data` by its byte order mark if it has one, or else as UTF-8 or Windows-1252."""
    if data.isascii():
        return data.decode()
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def reject_binary_content(text: str, location: object) -> None:
    """Raise InputError if `text` starts a PDF or RTF file, or has binary control characters."""
    if text.startswith(_PDF_AND_RTF_SIGNATURES) or _BINARY_CHARACTER.search(text):
        raise InputError(
            f"{location}: this is a binary file, not text. Convert it to plain text or JSON Lines "
            "(UTF-8), or remove it from the input."
        )


def make_read_error(path: object, error: OSError) -> InputError:
    """Return the InputError that reports `error`, which was raised while reading `path`."""
    return InputError(
        f"{path}: cannot be read ({error.strerror or error}). Check the path and permissions."
    )


def read_text(path: Path) -> str:
    """Return the decompressed and decoded content of a file.

    Raises:
        InputError: The file is unreadable, binary, or larger than MAX_LINE_BYTES.
    """
    try:
        with open_decompressed(path) as stream:
            text = decode_text(stream.read(MAX_LINE_BYTES))
            if stream.read(1):
                raise _make_size_error(path)
    except OSError as error:
        raise make_read_error(path, error) from None
    reject_binary_content(text, path)
    return text


def read_lines(path: Path) -> Iterator[str]:
    """Yield the decoded lines of a file of any size, or of standard input, with their line ends.

    Raises:
        InputError: The file is unreadable, or a line reaches MAX_LINE_BYTES.
    """
    source_name = get_source_name(path)
    try:
        if is_stdin(path):
            with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
                yield from _decode_lines(stream, source_name)
        else:
            with open_decompressed(path) as stream:
                yield from _decode_lines(stream, source_name)
    except OSError as error:
        raise make_read_error(source_name, error) from None


def enumerate_line_locations(lines: Iterable[str], source_name: str) -> Iterator[tuple[str, str]]:
    """Yield a (location, line) pair for each line that is not blank."""
    for line_number, line in enumerate(lines, 1):
        if line.strip():
            yield f"{source_name}:{line_number}", line


def join_lines(lines: Iterable[str], source_name: str) -> str:
    """Concatenate `lines`, raising InputError as soon as they are binary or over the size limit."""
    buffer = io.StringIO(newline="")
    for line in lines:
        reject_binary_content(line, source_name)
        buffer.write(line)
        if buffer.tell() > MAX_LINE_BYTES:
            raise _make_size_error(source_name)
    return buffer.getvalue()


def _decode_lines(stream: io.BufferedReader, source_name: str) -> Iterator[str]:
    is_utf16 = stream.peek(len(codecs.BOM_UTF16)).startswith(_UTF16_BYTE_ORDER_MARKS)
    # Latin-1 maps bytes to characters one to one, so each line's encoding can be detected later.
    encoding = "utf-16" if is_utf16 else "latin-1"
    reader = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    for line_number, line in enumerate(iter(partial(reader.readline, MAX_LINE_BYTES), ""), 1):
        if len(line) == MAX_LINE_BYTES:
            raise _make_size_error(f"{source_name}:{line_number}")
        yield line if is_utf16 or line.isascii() else decode_text(line.encode("latin-1"))


def _make_size_error(location: object) -> InputError:
    return InputError(
        f"{location}: exceeds the limit of {MAX_LINE_BYTES // _BYTES_PER_MEGABYTE} MB for one line "
        "or text file. Split it into separate documents."
    )
