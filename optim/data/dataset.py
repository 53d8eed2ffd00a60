"""A table that is ready to fit."""

from collections.abc import Sequence, Set
from enum import Enum
from typing import Annotated, Any, NamedTuple

import numpy as np

from gdtui.optim.blocks import sum_blocks
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.parameters import TEXT, Declared, Kind, choice, whole
from gdtui.optim.wording import exact

MAX_COLUMNS = 5000
MAX_CELLS = 200_000_000
# Squares of the values, summed over the rows, must not overflow.
MAX_VALUE = 1e100
BLOB_ROWS, BLOB_DIMS = 400, 2
ONE_TABLE = "the features and the label go in one file (paste -d, joins two)"

NAMES = Kind("names with commas between them", str)
_MARK, _YES_OR_NO = choice("point", "comma"), choice("yes", "no")
_ROWS, _DIMS = whole(2, MAX_CELLS), whole(1, MAX_COLUMNS)


class DataOptions(NamedTuple):
    """Which parts of a table to use. An empty value asks for the default."""

    label: Annotated[str, Declared(TEXT, "COLUMN", "the column to predict (the last)")] = ""
    positive: Annotated[str, Declared(TEXT, "VALUE", "the class that is +1 (the later one)")] = ""
    features: Annotated[str, Declared(NAMES, "A,B", "the columns to predict from (the rest)")] = ""
    drop: Annotated[str, Declared(NAMES, "A,B", "columns to leave out")] = ""
    as_text: Annotated[str, Declared(NAMES, "A,B", "columns of categories, exactly as written")] = ""
    encoding: Annotated[str, Declared(TEXT, "NAME", "that of a file that is not UTF-8 or UTF-16")] = ""
    decimal: Annotated[str, Declared(_MARK, "MARK", "the decimal mark, where 1,234 is unclear")] = ""
    header: Annotated[str, Declared(_YES_OR_NO, "YES|NO", "whether the file has one, if unclear")] = ""
    rows: Annotated[int | None, Declared(_ROWS, "N", f"the rows of blobs ({BLOB_ROWS})")] = None
    dims: Annotated[int | None, Declared(_DIMS, "N", f"the features of blobs ({BLOB_DIMS})")] = None
    test: Annotated[str, Declared(TEXT, "FILE|SHARE", "rows to hold out: a file, or a share like 0.2")] = ""


def feature_list(names: Sequence[str]) -> str:
    """Names as the value of `DataOptions.features`, in quotes where they hold a comma or a quote."""
    return ",".join('"' + name.replace('"', '""') + '"' if {*name} & {*',"'} else name for name in names)


class Labels(Enum):
    """What a loss makes of the label. Text is always two classes, and so is any label with a --positive."""

    CLASSES = "two classes, as -1 and +1"
    NUMBERS = "its numbers"
    EITHER = "two classes if it has two values, and else its numbers"


class Ingredient(NamedTuple):
    column: str
    level: str | None  # that it indicates, if the column is text


class Recipe(NamedTuple):
    """How a file's columns became a data set, so that another file's can follow."""

    features: list[Ingredient]
    levels: dict[str, list[str]]  # of each text column, the base first
    label: str
    labels: list[str]  # its values, if it is classes
    as_text: Set[str]
    columns: Sequence[str]  # all that the file has


class Dataset(NamedTuple):
    name: str
    X: Matrix
    y: Vector
    features: Sequence[str]
    classes: tuple[str, str] | None = ("-1", "+1")  # the names of -1 and +1; None if y is a quantity
    notes: Sequence[str] = ()
    label: str = "y"
    recipe: Recipe | None = None
    held_out: Any = None  # a Dataset of rows to test on

    def moments(self) -> tuple[Vector, Vector]:
        """Each column's mean and population standard deviation, which is exactly 0 if it is constant."""
        X, n = self.X, len(self.y)
        # Measured from a value near the middle of each column, so that a large offset cancels first.
        sample = X[:: max(1, n // 255)]
        origin = np.sort(sample, axis=0)[len(sample) // 2]

        def block(rows: slice) -> tuple[Vector, Vector]:
            centred = X[rows] - origin
            return np.dot(np.ones(len(centred)), centred), np.einsum("ij,ij->j", centred, centred)

        offset, square = (total / n for total in sum_blocks(block, X))
        return origin + offset, np.sqrt(np.maximum(square - offset**2, 0))


def as_labels(values: Vector, wanted: Labels) -> tuple[Vector, tuple[str, str] | None]:
    """Numbers as y, and their two classes if they are to be taken as such."""
    low, high = float(values.min()), float(values.max())
    if wanted is Labels.EITHER and low < high and ((values == low) | (values == high)).all():
        return np.where(values == high, 1.0, -1.0), (exact(low), exact(high))
    return values, None


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"the table has {columns:,} columns; the limit is {MAX_COLUMNS:,}")
    if rows * columns > MAX_CELLS:
        raise InputError(f"the table has more than the limit of {MAX_CELLS:,} cells; use fewer rows")
