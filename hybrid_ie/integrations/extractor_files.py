"""The files that define an extractor, held in memory so that they outlive their paths."""

from pathlib import Path
from typing import Self

import msgspec

from hybrid_ie.errors import InputError
from hybrid_ie.io.text import make_read_error, read_text
from hybrid_ie.loading import BUILTIN_MODEL_NAME, load
from hybrid_ie.models.model import Model
from hybrid_ie.paths import resolve_resource_path
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.pipeline import Extractor
from hybrid_ie.schema.scenario import Scenario

# The names of the files in a saved pipeline. Existing pipelines depend on them.
MODEL_FILE_NAME = "x.model"
PATTERN_FILE_NAME = "x.patterns"
SCENARIO_FILE_NAME = "x.toml"


class FileSnapshot(msgspec.Struct, frozen=True):
    """A file's path, for error messages, and its content. Text is re-encoded as UTF-8."""

    path: str
    content: bytes


class ExtractorFiles(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model file, a pattern file or both, and optionally a scenario file."""

    model: FileSnapshot | None
    patterns: FileSnapshot | None
    scenario: FileSnapshot | None

    @classmethod
    def from_paths(cls, model: str | None, patterns: str | None, scenario: str | None) -> Self:
        """Read files by path or shipped name. With no model or patterns, read the built-in model.

        Raises:
            InputError: A file is missing or unreadable.
        """
        if not model and not patterns:
            model = BUILTIN_MODEL_NAME
        return cls(
            _read_model_file(model) if model else None,
            _read_text_file(patterns, ".patterns") if patterns else None,
            _read_text_file(scenario, ".toml") if scenario else None,
        )

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        """Read the files that `to_directory` wrote.

        Raises:
            InputError: `directory` has neither a model nor patterns.
        """

        def find_file(file_name: str) -> str | None:
            path = directory / file_name
            return str(path) if path.is_file() else None

        model, patterns = find_file(MODEL_FILE_NAME), find_file(PATTERN_FILE_NAME)
        if not model and not patterns:
            raise InputError(
                f"{directory}: expected {MODEL_FILE_NAME} or {PATTERN_FILE_NAME}, but neither "
                "exists. Save the pipeline again."
            )
        return cls.from_paths(model, patterns, find_file(SCENARIO_FILE_NAME))

    def to_directory(self, directory: Path) -> None:
        """Write the files into `directory`, and remove any left there by an earlier extractor."""
        snapshots_by_file_name = {
            MODEL_FILE_NAME: self.model,
            PATTERN_FILE_NAME: self.patterns,
            SCENARIO_FILE_NAME: self.scenario,
        }
        directory.mkdir(exist_ok=True)
        for file_name, snapshot in snapshots_by_file_name.items():
            if snapshot is None:
                (directory / file_name).unlink(missing_ok=True)
            else:
                (directory / file_name).write_bytes(snapshot.content)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Decode the output of `to_bytes`.

        Raises:
            InputError: `data` is truncated or in another format.
        """
        try:
            return msgspec.msgpack.decode(data, type=cls)
        except msgspec.DecodeError as error:
            raise InputError(
                f"The bytes are not a serialized hybrid_ie component ({error}). "
                "Pass the output of to_bytes."
            ) from None

    def to_bytes(self) -> bytes:
        """Return the files as MessagePack, which, unlike a pickle, cannot run code."""
        return msgspec.msgpack.encode(self)

    def load_extractor(self, threshold: float | None) -> Extractor:
        """Return the extractor that `hybrid_ie.load` returns for these files and `threshold`.

        Raises:
            InputError: A file is invalid.
        """
        model = patterns = scenario = None
        if self.scenario:
            scenario = Scenario.parse(self.scenario.content.decode(), self.scenario.path)
        if self.patterns:
            pattern_text = self.patterns.content.decode()
            patterns = PatternSet.parse(pattern_text, self.patterns.path, scenario)
            if not patterns.rules:
                raise InputError(
                    f"{self.patterns.path}: the file has no patterns. Run induce or bootstrap."
                )
        if self.model:
            model = Model.from_bytes(self.model.content, self.model.path)
        return load(model, patterns=patterns, scenario=scenario, threshold=threshold)


def _read_model_file(name: str) -> FileSnapshot:
    path = resolve_resource_path(name, ".model")
    try:
        return FileSnapshot(str(path), path.read_bytes())
    except OSError as error:
        raise make_read_error(path, error) from None


def _read_text_file(name: str, suffix: str) -> FileSnapshot:
    path = resolve_resource_path(name, suffix)
    return FileSnapshot(str(path), read_text(path).encode())
