"""What every format of file offers: named columns, and their values."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, Protocol

from gdtui.optim.data.columns import Column
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.progress import Progress


class Table(NamedTuple):
    columns: list[Column]  # the features, then the label
    values: Matrix  # a column for each of those, then each row's line in the file
    notes: list[str]

    @property
    def label(self) -> Column:
        return self.columns[-1]

    @property
    def label_values(self) -> Vector:
        return self.values[:, -2]

    @property
    def lines(self) -> Vector:
        """Each row's line in the file."""
        return self.values[:, -1]


class Source(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """The columns that could be the label or a feature, in file order."""

    def read(
        self,
        features: Sequence[str],
        label: str,
        progress: Progress,
        words: Mapping[str, bool],
        as_text: Set[str],
    ) -> Table:
        """`words` says which columns are text, where that is not left to their cells.

        Those in `as_text` are text, and are taken as written.
        """
