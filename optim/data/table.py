"""What every format of file offers: named columns, and their values."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from gdtui.optim.data.columns import Column
from gdtui.optim.linalg import Matrix
from gdtui.optim.progress import Progress


class Table(NamedTuple):
    columns: list[Column]  # the features, then the label
    values: Matrix  # a column for each of those, then each row's line in the file
    notes: list[str]


class Source(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """The columns that could be the label or a feature, in file order."""

    def read(
        self, features: Sequence[str], label: str, progress: Progress, words: Mapping[str, bool]
    ) -> Table:
        """`words` says which columns are text, where that is not left to their cells."""
