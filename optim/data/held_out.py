"""Rows that are kept out of the fit, to test it on."""

from pathlib import Path

import numpy as np

from gdtui.optim.data.columns import Column
from gdtui.optim.data.dataset import DataOptions, Dataset
from gdtui.optim.data.formats import open_table
from gdtui.optim.data.recode import refuse_typos, whole_rows
from gdtui.optim.data.sparse import SparseFile
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.progress import Progress
from gdtui.optim.wording import counted, listed, quoted


def split(data: Dataset, share: float, seed: int) -> Dataset:
    """With a seeded share of its rows held out. Both parts keep the order of the file."""
    rows, count = len(data.y), round(share * len(data.y))
    if not 0 < share < 1:
        raise InputError(f"the share to test on must be between 0 and 1, such as 0.2, not {share:g}")
    if not 0 < count < rows:
        raise InputError(
            f"the share to test on must leave rows on both sides, and {share:g} of {rows:,} does not"
        )
    is_held = np.zeros(rows, bool)
    is_held[np.random.default_rng([seed, rows]).choice(rows, count, replace=False)] = True
    held, kept = (data._replace(X=data.X[part], y=data.y[part]) for part in (is_held, ~is_held))
    if data.classes and np.ptp(kept.y) == 0:
        raise InputError(
            "the rows that are left to fit have one class; test on a smaller share, or change --seed"
        )
    return kept._replace(held_out=held, notes=[*data.notes, f"held out {counted(count, 'row')} to test on"])


def with_test_file(data: Dataset, path: Path, options: DataOptions, progress: Progress) -> Dataset:
    """With another file's rows held out. Its columns are found by name, and recoded like the first's."""
    recipe = data.recipe
    if recipe is None:
        raise InputError(
            f"{data.name} has no columns to match a file's with; give a share, such as --test 0.2"
        )
    words = {feature.column: feature.level is not None for feature in recipe.features}
    with_label = words | {recipe.label: data.classes is not None}
    with open_table(path, options) as source:
        table = source.read(list(words), recipe.label, progress, with_label, recipe.as_text)
        if isinstance(source, SparseFile) and (note := source.numbering_note(recipe.columns)):
            table.notes.append(note)
        every = list(range(len(table.columns)))
        kept = whole_rows(table, every, {column.name for column in table.columns})
        refuse_typos(table, every, kept)
        columns = {column.name: (column, table.values[kept, j]) for j, column in enumerate(table.columns)}
        y = _labels(*columns[recipe.label], data)
    features = []
    for name, level in recipe.features:
        column, values = columns[name]
        features.append(values if level is None else values == column.code(level))
    for name, known in recipe.levels.items():
        column, codes = columns[name]
        if unseen := _others(column, codes, known):
            table.notes.append(
                f"{name} has values that the fit never saw ({listed(unseen, 4)}), taken as {known[0]}"
            )
    notes = [f"{path.name}: {note}" for note in [*table.notes, f"{counted(len(y), 'row')} to test on"]]
    held = data._replace(X=np.column_stack(features).astype(float), y=y)
    return data._replace(held_out=held, notes=[*data.notes, *notes])


def _others(column: Column, codes: Vector, known: list[str]) -> list[str]:
    keys = set(map(column.key, known))
    return [text for level in column.in_order(codes) if column.key(text := column.levels[level]) not in keys]


def _labels(label: Column, values: Vector, data: Dataset) -> Vector:
    if not data.classes:
        return values
    assert data.recipe
    if unseen := _others(label, values, data.recipe.labels):
        raise InputError(f"{quoted(label.name)} has {listed(unseen, 4)}, which the rows to fit do not have")
    return np.where(values == label.code(data.classes[1]), 1.0, -1.0)
