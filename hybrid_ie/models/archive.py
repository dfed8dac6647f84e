"""The container of a model file: a zip of model.json, NumPy arrays and safetensors weights."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
import numpy as np

from hybrid_ie.errors import InputError

CONTENTS_MEMBER = "model.json"
MAX_UNPACKED_BYTES = 2_000_000_000

_ZIP_SIGNATURE = b"PK"
_FIRST_HEADER_BYTES = 100
"""model.json is the first member, so its name is within this many bytes of the start."""
_DECODING_ERRORS = (
    zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError,
    msgspec.MsgspecError, LookupError, TypeError, ValueError, AttributeError,
)  # fmt: skip


class Safetensors:
    """The bytes of a safetensors file, which is stored as a member of its own."""

    def __init__(self, data: bytes) -> None:
        self.data = data


class ArchiveWriter:
    """Collects the binary members of a model file."""

    def __init__(self) -> None:
        self._members: dict[str, tuple[bytes, int]] = {}

    def add_member(self, value: np.ndarray | Safetensors) -> str:
        """Store `value`, and return the member name by which model.json refers to it."""
        if isinstance(value, Safetensors):
            name = f"{len(self._members)}.safetensors"
            self._members[name] = value.data, zipfile.ZIP_STORED
        else:
            name, stream = f"{len(self._members)}.npy", io.BytesIO()
            np.save(stream, value, allow_pickle=False)
            self._members[name] = stream.getvalue(), zipfile.ZIP_DEFLATED
        return name

    def to_bytes(self, contents: msgspec.Struct) -> bytes:
        """Return the zip file, with `contents` as model.json."""
        first_member = {CONTENTS_MEMBER: (msgspec.json.encode(contents), zipfile.ZIP_DEFLATED)}
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
            for name, (data, compression) in (first_member | self._members).items():
                # ZipInfo has a fixed default date, which keeps the output deterministic.
                archive.writestr(zipfile.ZipInfo(name), data, compression)
        return stream.getvalue()


class ArchiveReader:
    """Reads the members of the model file `data`. `contents` is its decoded model.json."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in self._archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes.")
        self.contents = msgspec.json.decode(
            self._archive.read(CONTENTS_MEMBER), type=dict[str, Any]
        )

    def read_member(self, value_type: type, name: str) -> np.ndarray | Safetensors:
        """Return the member `name` as `value_type`. An array that needs pickle is an error."""
        if value_type is Safetensors:
            return Safetensors(self._archive.read(name))
        array: np.ndarray = np.load(io.BytesIO(self._archive.read(name)), allow_pickle=False)
        return array


@contextmanager
def report_archive_errors(data: bytes, source_name: str) -> Iterator[None]:
    """Turn any failure to decode the model file `data` into an InputError that names its source."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name}: {error}") from None
    except _DECODING_ERRORS as error:
        if (
            data.startswith(_ZIP_SIGNATURE)
            and CONTENTS_MEMBER.encode() in data[:_FIRST_HEADER_BYTES]
        ):
            message = f"the model is cut short or damaged ({error}). Copy it again."
        else:
            message = (
                "this is not a hybrid-ie model. Make one with train, or pass a pattern file as "
                "--patterns."
            )
        raise InputError(f"{source_name}: {message}") from None
