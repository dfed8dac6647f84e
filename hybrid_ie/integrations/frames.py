"""The conversion of results to a pandas DataFrame."""

from collections.abc import Iterable
from typing import Any

from hybrid_ie.errors import import_optional_dependency
from hybrid_ie.io.rows import RowUnit, build_rows
from hybrid_ie.records import Result


def to_dataframe(results: Iterable[Result], rows: RowUnit = "events") -> Any:
    """Return `results` as a pandas DataFrame with the columns of the .csv output.

    Args:
        results: The results to convert.
        rows: "events" for one row per event, or "fillers" for one row per filler.

    Raises:
        InputError: pandas is not installed.
    """
    pandas = import_optional_dependency("pandas", extra="pandas", purpose="A DataFrame")
    header, *data_rows = build_rows(results, rows)
    return pandas.DataFrame(data_rows, columns=header)
