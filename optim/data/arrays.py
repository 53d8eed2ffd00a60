"""A data set from a Python caller's arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gdtui.optim.arguments import numbers
from gdtui.optim.blocks import sum_blocks
from gdtui.optim.data.cells import category
from gdtui.optim.data.columns import Column
from gdtui.optim.data.dataset import MAX_VALUE, Dataset, Labels, as_labels, check_size
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.wording import listed


def from_arrays(X: ArrayLike, y: ArrayLike, wanted: Labels) -> Dataset:
    table = numbers("X", X)
    table = table[:, None] if table.ndim == 1 else table
    signs, classes = _labels(y, wanted)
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
    if classes is not None and len(classes) != 2:
        raise InputError(f"y must hold two values, not {listed(classes)}")
    names = [f"x{j + 1}" for j in range(table.shape[1])]
    return Dataset("arrays", table, signs, names, (classes[0], classes[1]) if classes else None)


def with_test_arrays(data: Dataset, X: ArrayLike, y: ArrayLike) -> Dataset:
    """With other rows held out. Their labels may be of one class only."""
    signs = y
    if data.classes:
        keys = [category(str(label)) for label in np.ravel(y)]
        negative, positive = map(category, data.classes)
        if not set(keys) <= {negative, positive}:
            raise InputError(f"the labels to test on must be {listed(data.classes)}, like those to fit")
        signs = [1.0 if key == positive else -1.0 for key in keys]
    held = from_arrays(X, signs, Labels.NUMBERS)
    if len(held.features) != len(data.features):
        raise InputError(f"the rows to test on have {len(held.features)} columns, not {len(data.features)}")
    return data._replace(held_out=held)


def _labels(y: ArrayLike, wanted: Labels) -> tuple[Vector, Sequence[str] | None]:
    if wanted is Labels.CLASSES:
        return _classes(y)
    try:
        values = numbers("y", y)
    except InputError:  # text, or a gap that `_classes` will name
        return _classes(y)
    if not (values.size and (np.abs(values) <= MAX_VALUE).all()):
        raise InputError("every value of y must be a finite number")
    return as_labels(values, wanted)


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
