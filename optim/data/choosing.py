"""Chooses the label and the features among a file's columns."""

import os
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from gdtui.optim.data.cells import number
from gdtui.optim.data.columns import Column
from gdtui.optim.data.dataset import ONE_TABLE, DataOptions, Labels
from gdtui.optim.data.features import why_left_out
from gdtui.optim.data.names import Finder, is_label_name
from gdtui.optim.data.table import Source, Table
from gdtui.optim.data.text import UnclearEncoding
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.progress import Progress
from gdtui.optim.wording import listed, quoted

# In more rows than this, a third value that occurs once is a slip.
_FEW_ROWS = 10


class Choice(NamedTuple):
    table: Table
    named: Set[str]  # the columns that the user asked for by name
    names: Sequence[str]  # all that the file has


def choose(source: Source, options: DataOptions, labels: Labels, progress: Progress) -> Choice:
    find = Finder(source.names)
    dropped, asked, as_text = map(find.several, (options.drop, options.features, options.as_text))
    if options.label not in source.names and "." in options.label and os.path.isfile(options.label):
        raise InputError(f"--label takes a column, and {quoted(options.label)} is a file; {ONE_TABLE}")
    names = [name for name in source.names if name not in dropped]
    if len(names) < 2:
        raise InputError("--drop leaves fewer than the two columns that are needed: a feature and a label")

    def read(label: str, features: Set[str]) -> Table:
        words = {label: True} if labels is Labels.CLASSES or options.positive else {}
        return source.read(
            [name for name in names if name in features and name != label], label, progress, words, as_text
        )

    label = find.one(options.label) if options.label else names[-1]
    if label in dropped:
        raise InputError(f"{quoted(label)} is the label, so it cannot be dropped")
    table = read(label, asked or set(names))
    _refuse_stray_row(table, options.positive)
    if not options.label and not table.label.words:
        _refuse_rivals(label, [name for name in names[:-1] if is_label_name(name) and name not in asked])
    elif not options.label:
        is_usable = _is_usable_label(table, options.positive)
        others = [name for name in names[:-1] if name not in asked and (is_label_name(name) or not is_usable)]
        rivals = read(label, set(others)) if asked and others else table
        if is_usable:
            note = _check_last(rivals, set(others))
        elif labels is Labels.NUMBERS and not options.positive:
            raise _no_quantity(rivals)
        else:
            label, note = _fall_back(rivals, set(others), options.positive)
            del table, rivals  # before the next reading takes as much memory again
            table = read(label, asked or set(names))
        if note:
            table.notes.append(note)
    if label in asked:
        raise InputError(f"{quoted(label)} is the label, so it cannot be a feature too")
    return Choice(table, asked | {label} if options.label else asked, source.names)


def likely_label(source: Source, progress: Progress) -> str:
    """The label that would be chosen by default, or the last column if none would."""
    try:
        return choose(source, DataOptions(), Labels.CLASSES, progress).table.label.name
    except UnclearEncoding:
        raise
    except InputError:
        return next(filter(is_label_name, reversed(source.names)), source.names[-1])


def _refuse_stray_row(table: Table, positive: str) -> None:
    """A third label that occurs once is a total or a second header. With `positive`, it may be a class."""
    label, codes = table.label, table.label_values
    if len(label.levels) != 3 or len(codes) <= _FEW_ROWS:
        return
    for code, level in enumerate(label.levels):
        (rows,) = np.nonzero(codes == code)
        if len(rows) == 1 and (not positive or rows[0] == len(codes) - 1):
            raise InputError(
                f"line {table.lines[rows[0]]:.0f} has {quoted(level)} in {quoted(label.name)}, which "
                "otherwise has two values; mend or remove that line"
            )


def _is_usable_label(table: Table, positive: str) -> bool:
    label = table.label
    return len(label.levels) <= 2 or (bool(positive) and label.key(positive) in map(label.key, label.levels))


def _two_valued(table: Table, among: Set[str]) -> list[str]:
    columns = enumerate(table.columns[:-1])
    return [
        column.name for j, column in columns if column.name in among and _has_two_values(table.values[:, j])
    ]


def _has_two_values(values: Vector) -> bool:
    present = values[~np.isnan(values)]
    others = present[present != present[0]] if len(present) else present
    return len(others) > 0 and bool((others == others[0]).all())


def _check_last(table: Table, rivals: Set[str]) -> str:
    """A note for a last column that can be fitted, if others are named as labels."""
    last = table.label.name
    if not rivals or is_label_name(last):
        return ""
    _refuse_rivals(last, _two_valued(table, rivals))
    return f"the label is the last column, {last}, and not {listed(sorted(rivals))}; see --label"


def _refuse_rivals(last: str, rivals: list[str]) -> None:
    if rivals and not is_label_name(last):
        raise InputError(
            f"the last column is {quoted(last)}, but {quoted(rivals[0])} is named as a label; "
            "say which to predict with --label"
        )


def pointer_to_regression(label: Column) -> str:
    """For the end of a message about a label with many values."""
    is_numeric = all(number(level) is not None for level in label.levels)
    return f"; to predict {label.name} as a number, use --loss squared" if is_numeric else ""


def _no_quantity(table: Table) -> InputError:
    numeric = [column.name for column in table.columns if column.words is False]
    choices = f" ({listed(numeric)})" if numeric else ""
    return InputError(
        f"this loss predicts a number, but the last column, {quoted(table.label.name)}, is text; "
        f"choose a column of numbers with --label{choices}"
    )


def _fall_back(table: Table, others: Set[str], positive: str) -> tuple[str, str]:
    """Another label and a note, for a last column that has more than two values."""
    last = table.label
    candidates = _two_valued(table, others)
    named = [name for name in candidates if is_label_name(name)]
    useful = (each for j, each in enumerate(table.columns[:-1]) if not why_left_out(each, table.values[:, j]))
    first = next(useful, last).name
    leading = [first] if first in candidates and not any(map(is_label_name, others)) else []
    found, pointer = named or leading, pointer_to_regression(last)
    if len(found) == 1 and not is_label_name(last.name):
        (label,) = found
        return (
            label,
            f"the label is {label}, as the last column has more than two values; see --label{pointer}",
        )
    way_out = "choose another column with --label"
    if candidates:
        way_out = f"choose one that has two with --label ({listed(candidates)})"
    count = f"{len(last.levels):,} values" if not last.is_full else "thousands of values"
    if positive:
        raise InputError(
            f"the last column, {quoted(last.name)}, has no value {quoted(positive)}; give --positive one of "
            f"its {count} ({listed(last.levels)}), or {way_out}"
        )
    raise InputError(
        f"the last column, {quoted(last.name)}, has {count} ({listed(last.levels, 4)}); "
        f"{way_out}, or set one value against the rest with --positive{pointer}"
    )
