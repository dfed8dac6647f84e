"""Transparent gzip, bzip2 and xz compression, selected by a path's last suffix."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from hybrid_ie.errors import InputError

_CODEC_BY_SUFFIX: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}


def get_format_suffix(path: Path) -> str:
    """Return the lowercase suffix of `path`, ignoring any compression suffix.

    For example, both news.jsonl and news.JSONL.gz give ".jsonl".
    """
    is_compressed = path.suffix.lower() in _CODEC_BY_SUFFIX
    return (Path(path.stem) if is_compressed else path).suffix.lower()


@contextmanager
def open_decompressed(path: Path) -> Iterator[io.BufferedReader]:
    """Open `path` for binary reading, and decompress it if it has a compression suffix.

    Raises:
        InputError: A read in the `with` block meets truncated or corrupt compressed data.
    """
    try:
        with _CODEC_BY_SUFFIX.get(path.suffix.lower(), io).open(path, "rb") as stream:
            yield stream
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path}: the compressed data is truncated or corrupt ({error}). Copy the file again."
        ) from None


def wrap_with_compressor(stream: Any, path: Path) -> AbstractContextManager[Any]:
    """Return a writer that compresses into `stream` if `path` has a compression suffix.

    For any other suffix, the context manager gives `stream` itself.
    """
    codec = _CODEC_BY_SUFFIX.get(path.suffix.lower())
    return codec.open(stream, "wb") if codec else nullcontext(stream)
