"""A data set from a Python caller's arrays."""

import numpy as np
from numpy.typing import ArrayLike

from gdtui.optim.arguments import numbers
from gdtui.optim.blocks import sum_blocks
from gdtui.optim.data.columns import Column
from gdtui.optim.data.dataset import MAX_VALUE, Dataset, check_size
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.wording import listed


def from_arrays(X: ArrayLike, y: ArrayLike) -> Dataset:
    table = numbers("X", X)
    table = table[:, None] if table.ndim == 1 else table
    signs, classes = _classes(y)
    signs = signs[:, 0] if signs.shape[1:] == (1,) else signs
    if table.ndim != 2 or not table.size or signs.shape != table.shape[:1]:
        raise InputError(
            f"X needs a row for each label in y, but their shapes are {table.shape} and {signs.shape}"
        )
    check_size(*table.shape)
    (squares,) = sum_blocks(lambda rows: [np.einsum("ij,ij->", table[rows], table[rows])], table)
    if not squares <= MAX_VALUE**2 * table.size:
        row, column = np.argwhere(~(np.abs(table) <= MAX_VALUE))[0]
        raise InputError(f"X[{row}, {column}] is {table[row, column]}; every value must be a finite number")
    if len(classes) != 2:
        raise InputError(f"y must hold two values, not {listed(classes)}")
    names = [f"x{j + 1}" for j in range(table.shape[1])]
    return Dataset("arrays", table, signs, names, (classes[0], classes[1]))


def _classes(y: ArrayLike) -> tuple[Vector, list[str]]:
    """+1 for each label of the last class and -1 for the rest, and the classes, ordered as in a file."""
    try:
        labels = np.asanyarray(y)
    except ValueError:
        raise InputError("y must be a flat list of labels") from None
    if np.ma.is_masked(labels):
        raise InputError("y must hold two values, but some of it is masked")
    if labels.dtype.kind == "O" and any(label is None for label in labels.flat):
        raise InputError("y must hold two values, and no gap such as None")
    # As text, since an object such as pandas' NA refuses to be compared.
    labels = labels.astype(str) if labels.dtype.kind in "OS" else labels
    values = np.unique(labels)
    column = Column("y", words=True)
    codes = np.array([column.code(str(value)) for value in values.tolist()])
    is_gap = np.isnan(codes)
    if is_gap.any():
        raise InputError(f"y must hold two values, and no gap such as {values[is_gap][0]!s:.20}")
    levels = column.in_order(codes)
    is_positive = np.isin(labels, values[codes == levels[-1]] if levels else [])
    return np.where(is_positive, 1.0, -1.0), [column.levels[level] for level in levels]
