"""A dense feature matrix whose columns are addressed by name."""

from collections.abc import Sequence
from typing import NamedTuple

from hybrid_ie.arrays import BoolArray, FloatArray, IntArray
from hybrid_ie.errors import InputError


class NamedColumns(NamedTuple):
    """Dense features. A model selects columns by name, so they can be added to or reordered.

    Attributes:
        names: The name of each column.
        values: Shape (sample_count, len(names)).
    """

    names: tuple[str, ...]
    values: FloatArray

    def get_column(self, name: str) -> FloatArray:
        """Return the column `name`, of shape (sample_count,)."""
        return self.values[:, self.names.index(name)]

    def select_rows(self, rows: IntArray | BoolArray) -> NamedColumns:
        """Return the samples that the index array or boolean mask `rows` selects."""
        return NamedColumns(self.names, self.values[rows])

    def select_columns(self, names: Sequence[str]) -> FloatArray:
        """Return the columns `names` in that order, of shape (sample_count, len(names)).

        Raises:
            InputError: If one of `names` is not a column.
        """
        if tuple(names) == self.names:
            return self.values
        index_by_name = {name: index for index, name in enumerate(self.names)}
        if unknown_names := [name for name in names if name not in index_by_name]:
            raise InputError(
                f"The model needs the unknown feature column {unknown_names[0]!r}. "
                "Upgrade hybrid-ie, or train the model again."
            )
        return self.values[:, [index_by_name[name] for name in names]]
