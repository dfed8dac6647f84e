"""Store sentence parses in a SQLite file of limited size."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path

import msgspec

from hybrid_ie.errors import InputError
from hybrid_ie.nlp.sentence import Parse

logger = logging.getLogger(__name__)

SIZE_LIMIT_VARIABLE = "HYBRID_IE_CACHE_MB"
DEFAULT_SIZE_LIMIT_MEGABYTES = 1000

_BYTES_PER_MEGABYTE = 1_000_000
_BUSY_TIMEOUT_SECONDS = 30
_KEY_BYTES = 16
_PARSE_DECODER = msgspec.msgpack.Decoder(Parse)

_SETUP_SQL = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS parses (key BLOB UNIQUE, parse BLOB);
"""
_SELECT_PARSE_SQL = "SELECT parse FROM parses WHERE key = ?"
_INSERT_PARSE_SQL = "INSERT OR IGNORE INTO parses VALUES (?, ?)"
_SELECT_USED_BYTES_SQL = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_DELETE_OLDEST_TENTH_SQL = """DELETE FROM parses
    WHERE rowid <= (SELECT min(rowid) + (max(rowid) - min(rowid)) / 10 FROM parses)"""


def get_cache_size_limit() -> int:
    """Return the size limit of the parse cache in bytes, as set in the environment.

    Raises:
        InputError: If the variable SIZE_LIMIT_VARIABLE is not a non-negative integer.
    """
    megabytes = os.environ.get(SIZE_LIMIT_VARIABLE) or str(DEFAULT_SIZE_LIMIT_MEGABYTES)
    if not megabytes.isdecimal():
        raise InputError(
            f"{SIZE_LIMIT_VARIABLE} is {megabytes!r}, expected a non-negative integer. "
            "Set it to the size limit in megabytes, or to 0 to disable the parse cache."
        )
    return int(megabytes) * _BYTES_PER_MEGABYTE


class ParseCache:
    """A persistent mapping from sentence text to parse, which evicts the oldest parses first.

    Several processes may share the file. A database error is logged and treated as a cache miss:
    a corrupt file is deleted, and any other error disables this instance.

    Args:
        path: The SQLite file, which is created on first use.
        parser_version: A part of every key, so that another version's parses are never returned.
        max_bytes: The size limit of the file. 0 disables the cache.
    """

    def __init__(self, path: Path, parser_version: str, max_bytes: int) -> None:
        self._path = path
        self._parser_version = parser_version
        self._max_bytes = max_bytes
        self._is_enabled = max_bytes > 0

    def load_parses(self, texts: Iterable[str]) -> dict[str, Parse]:
        """Return the stored parse of each of `texts` that has one, by text."""
        parses = {}

        def select_rows(connection: sqlite3.Connection) -> None:
            connection.execute("BEGIN")
            for text in texts:
                for (encoded,) in connection.execute(_SELECT_PARSE_SQL, (self._compute_key(text),)):
                    parses[text] = _PARSE_DECODER.decode(encoded)

        self._run_transaction(select_rows)
        return parses

    def store_parses(self, parses: Mapping[str, Parse]) -> None:
        """Store `parses` by sentence text, then evict parses until the file is within its limit."""

        def insert_rows(connection: sqlite3.Connection) -> None:
            rows = (
                (self._compute_key(text), msgspec.msgpack.encode(parse))
                for text, parse in parses.items()
            )
            connection.executemany(_INSERT_PARSE_SQL, rows)
            while connection.execute(_SELECT_USED_BYTES_SQL).fetchone()[0] > self._max_bytes:
                if not connection.execute(_DELETE_OLDEST_TENTH_SQL).rowcount:
                    break

        self._run_transaction(insert_rows)

    def _compute_key(self, text: str) -> bytes:
        return blake2b(f"{self._parser_version}\n{text}".encode(), digest_size=_KEY_BYTES).digest()

    def _run_transaction(self, execute_statements: Callable[[sqlite3.Connection], None]) -> None:
        """Call `execute_statements` on a new connection and commit, unless the cache is off."""
        if not self._is_enabled:
            return
        try:
            connection = sqlite3.connect(self._path, timeout=_BUSY_TIMEOUT_SECONDS)
            with closing(connection), connection:
                connection.executescript(_SETUP_SQL)
                execute_statements(connection)
        except sqlite3.OperationalError as error:
            logger.warning("%s: %s. Continuing without the parse cache.", self._path, error)
            self._is_enabled = False
        except sqlite3.DatabaseError, msgspec.DecodeError:
            logger.warning("%s: the parse cache is corrupt, and will be rebuilt.", self._path)
            with suppress(OSError):
                self._path.unlink()
