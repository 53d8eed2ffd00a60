"""From a table as read to a data set: two classes, numbers only, no gaps, and a note of each change."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.data.cells import category, number
from gdtui.optim.data.columns import MAX_WORDS, Column
from gdtui.optim.data.dataset import MAX_VALUE, DataOptions, Dataset, check_size
from gdtui.optim.data.reader import Table, read_table
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.linalg import Vector
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.wording import counted, listed, quoted

MAX_CATEGORIES = 200
Mask = NDArray[np.bool_]


def read_dataset(
    path: Path, options: DataOptions, progress: Progress = unwatched, without: str = ""
) -> Dataset:
    """Reads a file. `without` names a class whose rows are not wanted."""
    try:
        return _recode(path.name, read_table(path, options, progress), options, without)
    except InputError as error:
        raise error if path.name in str(error) else InputError(f"{path.name}: {error}") from None


def _recode(name: str, table: Table, options: DataOptions, without: str) -> Dataset:
    *columns, label = table.columns
    values, notes = table.values, table.notes
    if not len(values):
        raise InputError("there are no rows below the header")
    labels, lines = values[:, -2], values[:, -1]
    gaps = np.isnan(values)
    empty = np.asarray(gaps.all(axis=0))
    used = [j for j, column in enumerate(columns) if _is_useful(column, values[:, j], empty[j], notes)]
    kept = ~np.asarray(gaps[:, [*used, -2]].any(axis=1))
    if not kept.any():
        worst = table.columns[max([*used, len(columns)], key=lambda j: gaps[:, j].sum())].name
        raise InputError(f"every row has a gap, most often in {quoted(worst)}; see --label and --features")
    if not kept.all():
        places = listed([f"{line:.0f}" for line in lines[~kept][:6]], 6) + ", …" * int((~kept).sum() > 6)
        notes.append(
            f"left out {counted(int((~kept).sum()), 'row')} with an empty or NA cell (line {places})"
        )
    if without:
        kept &= labels != label.code(without)
    _refuse_typos(table, used, kept)

    y, classes = _two_classes(label, labels[kept], options.positive)
    notes.append(f"{label.name}: +1 is {classes[1]}, -1 is {classes[0]}")
    features: list[tuple[str, int, int | None]] = []  # name, column, and the level that it indicates
    for j in used:
        column = columns[j]
        if not column.words:
            features.append((column.name, j, None))
            notes += [f"{column.name} is read as numbers, without its {column.unit}"] * bool(column.unit)
            continue
        base, *others = column.in_order(values[kept, j])
        if len(others) >= MAX_CATEGORIES:
            raise InputError(
                f"column {quoted(column.name)} holds more than the limit of {MAX_CATEGORIES} categories; "
                "leave it out with --features"
            )
        features += [(f"{column.name}={column.levels[level]}", j, level) for level in others]
        change = (
            f"is text, and became {counted(len(others), 'indicator')} against"
            if others
            else "was left out: it is always"
        )
        notes.append(f"{column.name} {change} {column.levels[base]}")
    if not features:
        raise InputError(f"no feature is left ({'; '.join(notes)})")
    check_size(len(y), len(features))
    X = values[np.ix_(np.flatnonzero(kept), np.array([j for _, j, _ in features]))]
    for place, (_, _, level) in enumerate(features):
        if level is not None:
            X[:, place] = X[:, place] == level
    return Dataset(name, X, y, [feature for feature, _, _ in features], classes, notes)


def _is_useful(column: Column, values: Vector, empty: bool, notes: list[str]) -> bool:
    if empty:
        notes.append(f"left out {column.name}: it is empty")
        return False
    if column.words:
        codes = values[values < MAX_WORDS]
        if 1 < len(codes) == len(np.unique(codes)):
            notes.append(f"left out {column.name}: its text is different in every row")
            return False
    return True


def _refuse_typos(table: Table, used: list[int], kept: Mask) -> None:
    bad = np.argwhere(np.isinf(table.values)[:, used] & kept[:, None])
    if len(bad):
        column, line = table.columns[used[bad[0, 1]]], int(table.values[bad[0, 0], -1])
        cell = column.typos.get(line, "")
        value, fault = number(cell), "not a number"
        if value is not None:
            fault = (
                f"beyond the limit of {MAX_VALUE:g}" if abs(value) > MAX_VALUE else "unlike the rest in its %"
            )
        raise InputError(f"line {line}: {quoted(cell)} in column {quoted(column.name)} is {fault}")


def _two_classes(label: Column, codes: Vector, positive: str) -> tuple[Vector, tuple[str, str]]:
    levels = label.in_order(codes)
    names = [label.levels[level] for level in levels]
    if len(levels) == 1:
        raise InputError(
            f"the label {quoted(label.name)} has one class, {names[0]}, and needs two; see --label"
        )
    if len(label.levels) == MAX_WORDS:
        raise InputError(f"the label {quoted(label.name)} has {MAX_WORDS:,} classes or more; see --label")
    if len(levels) > 2 and not positive:
        raise InputError(
            f"the label {quoted(label.name)} has {len(levels):,} classes ({listed(names)}); set one against "
            "the rest with --positive, or choose another column with --label"
        )
    keys = [category(name) for name in names]
    if positive and category(positive) not in keys:
        raise unknown(f"class of {label.name} called", positive, names)
    chosen = keys.index(category(positive)) if positive else 1
    other = names[1 - chosen] if len(names) == 2 else "the rest"
    return np.where(codes == levels[chosen], 1.0, -1.0), (other, names[chosen])
