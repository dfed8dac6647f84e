"""The options that several commands share, and the functions that parse and validate them."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

import hybrid_ie
from hybrid_ie.errors import InputError
from hybrid_ie.io.compression import get_format_suffix
lazy from hybrid_ie.io.columns import Columns
lazy from hybrid_ie.records import Document
lazy from hybrid_ie.schema.scenario import Scenario

_DATA_SUFFIXES = (".jsonl", ".csv", ".tsv", ".xlsx", ".parquet", ".docx", ".html", ".toml")

ScenarioName = Annotated[
    str | None,
    Option("--scenario", metavar="FILE", help="A scenario file, or the name of a shipped one."),
]
Background = Annotated[
    list[Path] | None, Option(help="General documents that report no such event. May be repeated.")
]
ModelName = Annotated[
    str | None,
    Option(metavar="FILE", help="A trained model. Default: the built-in terrorism model."),
]
PatternsName = Annotated[
    str | None, Option(metavar="FILE", help="Patterns to run as rules, or to override --model.")
]
PatternOutput = Annotated[
    Path, Option("--output", "-o", help="The pattern file to write or update.")
]
Threshold = Annotated[float | None, Option(help="The minimum confidence of a filler, from 0 to 1.")]
DeviceName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The torch device for an encoder, such as cpu or cuda:1. Default: a working GPU, "
        "else the CPU.",
    ),
]
ColumnAssignments = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="FIELD=NAME",
        help="The input column for text, id, date or label, as in text=Body. May be repeated.",
    ),
]
WorkerCount = Annotated[
    int | None,
    Option(
        "--workers",
        min=1,
        help="The number of processes. Default: one per available CPU for a long job.",
    ),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler to use instead of local processes."),
]


def load_optional_scenario(name: str | None) -> Scenario | None:
    """Return the scenario that --scenario names, or None if the option is absent."""
    return None if name is None else hybrid_ie.Scenario.load(name)


def parse_columns(assignments: list[str] | None, kept_names: Sequence[str] = ()) -> Columns:
    """Return the column settings for the values of --column and --keep.

    Raises:
        InputError: One of `assignments` is not of the form FIELD=NAME.
    """
    names_by_field = {}
    for assignment in assignments or ():
        field, separator, column_name = assignment.partition("=")
        if not separator:
            raise InputError(
                f"--column {assignment}: expected FIELD=NAME, as in --column text={assignment}"
            )
        names_by_field[field.strip().lower()] = column_name
    return hybrid_ie.Columns(names_by_field, kept_names)


def read_option_documents(
    paths: list[Path] | None, column_assignments: list[str] | None, relevant: bool | None = None
) -> Iterator[Document]:
    """Return an iterator over the documents that an argument or option names.

    Args:
        paths: The files and directories, or None if the option is absent.
        column_assignments: The values of --column.
        relevant: A relevance label to give to every document.
    """
    columns = parse_columns(column_assignments)
    return hybrid_ie.read_documents(*paths or (), relevant=relevant, columns=columns)


def validate_output_path(
    output_path: Path | None,
    input_paths: Iterable[Path | str | None],
    other_output_paths: Iterable[Path | None] = (),
) -> None:
    """Validate an output path before any work starts. None stands for an absent option.

    Raises:
        InputError: The path cannot be written, is also another output, is an input, or is inside
            an input directory.
    """
    if output_path is None:
        return
    if output_path.is_dir() or not output_path.parent.is_dir():
        raise InputError(
            f"{output_path}: cannot be written. Specify a file in an existing directory."
        )
    resolved_path = output_path.resolve()
    if any(path and path.resolve() == resolved_path for path in other_output_paths):
        raise InputError(f"{output_path} is given for two outputs. Specify a different path.")
    for input_path in (Path(path) for path in input_paths if path):
        if output_path.is_file() and input_path.exists() and output_path.samefile(input_path):
            raise InputError(
                f"{output_path} is one of the inputs. Specify a different output path."
            )
        if input_path.is_dir() and input_path.resolve() in resolved_path.parents:
            raise InputError(
                f"{output_path} is inside the input directory {input_path}, where it would be "
                "read as a document. Specify an output path outside it."
            )


def validate_not_data_file(output_path: Path) -> None:
    """Refuse to overwrite documents, annotations or a scenario with patterns or a model.

    Raises:
        InputError: `output_path` is a non-empty file with the suffix of a data format.
    """
    if (
        output_path.is_file()
        and get_format_suffix(output_path) in _DATA_SUFFIXES
        and output_path.stat().st_size > 0
    ):
        raise InputError(
            f"{output_path} holds other data, which would be overwritten. "
            "Specify the path of a .patterns or .model file."
        )
