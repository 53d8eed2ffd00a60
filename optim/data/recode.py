"""From a table as read to a data set: a label, numbers only, no gaps, and a note of each change."""

from collections.abc import Set
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gdtui.optim.data.cells import number
from gdtui.optim.data.choosing import Choice, choose, pointer_to_regression
from gdtui.optim.data.columns import Column
from gdtui.optim.data.dataset import (
    MAX_VALUE,
    DataOptions,
    Dataset,
    Ingredient,
    Labels,
    Recipe,
    as_labels,
    check_size,
)
from gdtui.optim.data.features import Feature, features_of, why_left_out
from gdtui.optim.data.formats import open_table
from gdtui.optim.data.names import is_id_name
from gdtui.optim.data.table import Table
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.linalg import Vector
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.wording import counted, listed, quoted

Mask = NDArray[np.bool_]
_LINES_LISTED = 6


def read_dataset(
    path: Path, options: DataOptions, labels: Labels, progress: Progress = unwatched, without: str = ""
) -> Dataset:
    """Reads a file. `without` names a class whose rows are not wanted."""
    with open_table(path, options) as source:
        return _recode(
            path.name, choose(source, options, labels, progress), labels, options.positive, without
        )


def _recode(name: str, choice: Choice, wanted: Labels, positive: str, without: str) -> Dataset:
    table, named, names = choice
    *columns, label = table.columns
    values, notes, labels = table.values, table.notes, table.label_values
    used = []
    has_gaps = np.asarray(np.isnan(values).any(axis=0))
    for j, column in enumerate(columns):
        may_go = has_gaps[j] or column.words or is_id_name(column.name)  # the rest need no closer look
        reason = why_left_out(column, values[:, j], column.name in named) if may_go else ""
        if reason:
            notes.append(f"left out {column.name}: {reason}")
        else:
            used.append(j)
    with_label = [*used, len(columns)]
    for j in with_label:
        notes += table.columns[j].doubts()
    kept = whole_rows(table, [j for j in with_label if has_gaps[j]], named)
    if without:
        kept &= labels != label.code(without)
    refuse_typos(table, with_label, kept)

    y, classes, label_values = _labels(label, labels[kept], wanted, positive)
    if classes:
        notes.append(f"{label.name}: +1 is {classes[1]}, -1 is {classes[0]}")
    else:
        notes.append(f"{label.name} is the label, and keeps its numbers")
    features: list[Feature] = []
    for j in used:
        codes = values[kept, j] if columns[j].words else values[:0, j]
        features += features_of(columns[j], j, codes, columns[j].name in named, notes)
    if not features:
        raise InputError(f"no feature is left ({'; '.join(notes)})")
    check_size(len(y), len(features))
    X = values[np.ix_(np.flatnonzero(kept), np.array([feature.column for feature in features]))]
    for place, feature in enumerate(features):
        if feature.level is not None:
            X[:, place] = X[:, place] == feature.level
    levels = {}
    for j in dict.fromkeys(feature.column for feature in features):
        column = columns[j]
        if column.words:
            levels[column.name] = [column.levels[level] for level in column.in_order(values[kept, j])]
    ingredients = [_ingredient(columns[feature.column], feature.level) for feature in features]
    as_text = {column.name for column in table.columns if column.as_written}
    recipe = Recipe(ingredients, levels, label.name, label_values, as_text, names)
    return Dataset(name, X, y, [feature.name for feature in features], classes, notes, label.name, recipe)


def _ingredient(column: Column, level: int | None) -> Ingredient:
    return Ingredient(column.name, None if level is None else column.levels[level])


def _labels(
    label: Column, values: Vector, wanted: Labels, positive: str
) -> tuple[Vector, tuple[str, str] | None, list[str]]:
    """y, the names of -1 and +1 if it is classes, and then all the values that those stand for."""
    if label.words:
        y, classes = _two_classes(label, values, positive)
        return y, classes, [label.levels[level] for level in label.in_order(values)]
    y, numbers = as_labels(values, wanted)
    return y, numbers, list(numbers or ())


def whole_rows(table: Table, gappy: list[int], named: Set[str]) -> Mask:
    """The rows with no gap in these columns. Only columns that the user named may cost most of the rows."""
    if not len(table.values):
        raise InputError("there are no rows below the header")
    gaps = {table.columns[j].name: np.isnan(table.values[:, j]) for j in gappy}
    gaps = {name: found for name, found in gaps.items() if found.any()}
    names = sorted(gaps, key=lambda name: -int(gaps[name].sum()))
    kept, accepted = np.ones(len(table.values), bool), np.ones(len(table.values), bool)
    for name in names:
        kept &= ~gaps[name]
        if name in named:
            accepted &= ~gaps[name]
    lost = int((~kept).sum())
    if 2 * kept.sum() < accepted.sum() or not kept.any():
        worst = next((name for name in names if name not in named), names[0])
        way_out = "leave it out with --drop, or name it in --features to keep it"
        if worst == table.label.name:
            way_out = "it is the label, so choose a column with --label"
        doubts = next(column for column in table.columns if column.name == worst).doubts()
        way_out = "; ".join([way_out, *doubts])
        raise InputError(
            f"gaps would cost {lost:,} of the {len(kept):,} rows, and {int(gaps[worst].sum()):,} are in "
            f"{quoted(worst)}; {way_out}"
        )
    if lost:
        lines = [f"{line:.0f}" for line in table.lines[~kept][:_LINES_LISTED]]
        places = ", ".join([*lines, "…"] if lost > _LINES_LISTED else lines)
        cause = f"an empty, NA or error cell in {listed(names, 6)}"
        table.notes.append(f"left out {counted(lost, 'row')} with {cause} (line {places})")
    return kept


def refuse_typos(table: Table, used: list[int], kept: Mask) -> None:
    bad = np.argwhere(np.isinf(table.values)[:, used] & kept[:, None])
    if len(bad):
        row, place = bad[0]
        column = table.columns[used[place]]
        line = int(table.lines[row])
        cell = column.typos.get(line, "")
        value, fault = (
            number(cell),
            "not a number; if the column holds codes or dates, see --as-text or --drop",
        )
        if value is not None and abs(value) > MAX_VALUE:
            fault = f"beyond the limit of {MAX_VALUE:g}"
        elif value is not None:
            fault = "unlike the rest in its %"
        raise InputError(f"line {line}: {quoted(cell)} in column {quoted(column.name)} is {fault}")


def _two_classes(label: Column, codes: Vector, positive: str) -> tuple[Vector, tuple[str, str]]:
    levels = label.in_order(codes)
    names = [label.levels[level] for level in levels]
    if len(levels) == 1:
        way_out = "; ".join(label.doubts()) or "see --label"
        raise InputError(
            f"the label {quoted(label.name)} has one class, {names[0]}, and needs two; {way_out}"
        )
    if label.is_full:
        raise InputError(f"the label {quoted(label.name)} has thousands of classes; see --label")
    if len(levels) > 2 and not positive:
        raise InputError(
            f"the label {quoted(label.name)} has {len(levels):,} classes ({listed(names)}); set one against "
            f"the rest with --positive, or choose another column with --label{pointer_to_regression(label)}"
        )
    keys = [label.key(name) for name in names]
    if positive and label.key(positive) not in keys:
        raise unknown(f"class of {label.name} called", positive, names)
    chosen = keys.index(label.key(positive)) if positive else 1
    other = names[1 - chosen] if len(names) == 2 else "the rest"
    return np.where(codes == levels[chosen], 1.0, -1.0), (other, names[chosen])
