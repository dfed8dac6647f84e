"""A trained model: a fitted estimator, with its scenario, thresholds and training report."""

from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from hybrid_ie.errors import InputError, format_suggestion
from hybrid_ie.evaluation.records import Score
from hybrid_ie.events.thresholds import DecisionThresholds
from hybrid_ie.io.atomic import open_atomic
from hybrid_ie.io.text import make_read_error
from hybrid_ie.models.archive import ArchiveReader, ArchiveWriter, report_archive_errors
from hybrid_ie.models.estimator import Estimator
from hybrid_ie.models.importance import FeatureImportance
from hybrid_ie.models.migrations import MODEL_FORMAT, migrate_contents
from hybrid_ie.models.registry import SYSTEMS, create_estimator
from hybrid_ie.models.serialization import decode_value, encode_value, restore_fields
from hybrid_ie.models.validation import ValidationMethod
from hybrid_ie.paths import resolve_resource_path
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.schema.scenario import Scenario


class TrainingReport(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a model was trained on, and how it scored on documents that were held out.

    Attributes:
        document_count: The number of training documents, excluding `background` documents.
        unaligned_annotations: A description of each annotated filler that is not in its text.
        validation_method: The source of the held-out predictions.
        scores: The held-out scores by measure. Empty if no true annotation was held out.
        counts: Further nonzero counts by name, such as "pseudo_labeled_documents".
    """

    document_count: int
    unaligned_annotations: list[str]
    validation_method: ValidationMethod
    scores: dict[str, Score]
    counts: dict[str, int]


class _ModelSchema(msgspec.Struct, forbid_unknown_fields=True):
    """The top level of model.json. The system's estimator declares the fields of `scorer`."""

    format: int
    system: str
    hyperparameters: dict[str, object]
    scenario: Scenario
    reviewed_patterns: str
    thresholds: DecisionThresholds
    training: TrainingReport
    scorer: dict[str, object]


class _SourceFile(NamedTuple):
    """The SHA-256 of the file that a model was read from, and the settings that it had then."""

    digest: str
    settings: str


@dataclass(frozen=True, eq=False)
class Model:
    """The result of `train`, which `load` turns into an extractor.

    Attributes:
        system: The name of its system in the registry.
        scorer: The fitted estimator, which is the `Scorer` of an extractor: it scores candidate
            fillers.
        scenario: The user's scenario, extended with the roles and event types of the annotations.
        reviewed_patterns: The accepted and rejected patterns, which override the scorer.
        thresholds: The minimum scores for reporting a document's events and a role's fillers.
        training: The training report.
        file_format: The format number of the model's file; MODEL_FORMAT if it was not loaded.
    """

    system: str
    scorer: Estimator = field(repr=False)
    scenario: Scenario
    reviewed_patterns: PatternSet = field(repr=False)
    thresholds: DecisionThresholds
    training: TrainingReport = field(repr=False)
    # These are not constructor arguments, so `dataclasses.replace` resets them.
    file_format: int = field(default=MODEL_FORMAT, init=False)
    _source_file: _SourceFile | None = field(default=None, init=False, repr=False)

    def lessons(self, top_k: int = 10, role: str | None = None) -> list[FeatureImportance]:
        """Return the `top_k` strongest features of each classifier's outputs, or of one `role`."""
        roles = self.thresholds.roles
        if role and role.lower() not in map(str.lower, roles):
            raise InputError(f"The model has no role {role!r}. {format_suggestion(role, roles)}")
        return [
            importance
            for importance in self.scorer.list_feature_importances(top_k)
            if not role or importance.label.lower() == role.lower()
        ]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read the model file at `path`, or the shipped model of that name. No code in it runs."""
        model_path = resolve_resource_path(path, ".model")
        try:
            data = model_path.read_bytes()
        except OSError as error:
            raise make_read_error(model_path, error) from None
        return cls.from_bytes(data, str(model_path))

    @classmethod
    def from_bytes(cls, data: bytes, source_name: str = "model") -> Self:
        """Decode a model file of any released format. Error messages start with `source_name`."""
        with report_archive_errors(data, source_name):
            archive = ArchiveReader(data)
            stored = msgspec.convert(migrate_contents(archive.contents), _ModelSchema)
            if stored.system not in SYSTEMS:
                raise InputError(
                    f"the model is of the unknown system {stored.system!r}. A newer hybrid-ie "
                    "made it: upgrade to use it."
                )
            scorer = create_estimator(stored.system)
            if unknown_names := stored.hyperparameters.keys() - scorer.get_stored_params().keys():
                raise InputError(
                    f"the model has the unknown hyperparameter {min(unknown_names)!r}. A newer "
                    "hybrid-ie made it: upgrade to use it."
                )
            model = cls(
                stored.system,
                restore_fields(scorer.set_params(**stored.hyperparameters), stored.scorer, archive),
                stored.scenario,
                decode_value(stored.reviewed_patterns, PatternSet, archive),
                stored.thresholds,
                stored.training,
            )
        object.__setattr__(model, "file_format", archive.contents["format"])
        source_file = _SourceFile(sha256(data).hexdigest(), model._describe_settings())
        object.__setattr__(model, "_source_file", source_file)
        return model

    def to_bytes(self) -> bytes:
        """Return the contents of its file in the current format. Equal models give equal bytes."""
        archive = ArchiveWriter()
        stored = _ModelSchema(
            MODEL_FORMAT,
            self.system,
            self.scorer.get_stored_params(),
            self.scenario,
            encode_value(self.reviewed_patterns, archive),
            self.thresholds,
            self.training,
            encode_value(self.scorer, archive),
        )
        return archive.to_bytes(stored)

    def save(self, path: str | Path) -> None:
        """Write the model to `path`, replacing any earlier file only once the new one is whole."""
        with open_atomic(Path(path)) as stream:
            stream.write(self.to_bytes())

    def compute_digest(self) -> str:
        """Return the SHA-256 of its file or, if it has changed since loading, of `to_bytes`."""
        if self._source_file and self._source_file.settings == self._describe_settings():
            return self._source_file.digest
        return sha256(self.to_bytes()).hexdigest()

    def _describe_settings(self) -> str:
        """Return a text that changes if a setting is modified in place."""
        return repr((self.scenario, self.thresholds, self.scorer.get_stored_params()))
