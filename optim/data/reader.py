"""Chooses the wanted columns of a file, and reads them into one matrix."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gdtui.optim.data.body import Body, by_column
from gdtui.optim.data.cells import number, tidy
from gdtui.optim.data.columns import Column, settle_marks
from gdtui.optim.data.dataset import DataOptions, check_size
from gdtui.optim.data.layout import Layout, find_layout, split_rows
from gdtui.optim.data.text import limited_lines, open_text
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.linalg import Matrix
from gdtui.optim.progress import Progress
from gdtui.optim.wording import counted, quoted

_TOP_LINES = 200
# A name that repeats gets a prime each time, and after this many a number: a, a', a'', a''', a'4.
_MOST_PRIMES = 3


class Table(NamedTuple):
    columns: list[Column]  # the features, then the label
    values: Matrix  # a column for each of those, then each row's line in the file
    notes: list[str]


def column_names(path: Path, options: DataOptions) -> list[str]:
    """The columns that could be the label or a feature."""
    with open_text(path) as (file, _):
        top = list(islice(limited_lines(file), _TOP_LINES))
        layout = find_layout(top, options.header)
        return list(_offered(layout, _sample(top, layout), []))


def read_table(path: Path, options: DataOptions, progress: Progress) -> Table:
    with open_text(path) as (file, size):
        lines = limited_lines(file)
        top = list(islice(lines, _TOP_LINES))
        layout = find_layout(top, options.header)
        sample = _sample(top, layout)
        notes = [f"left out {counted(layout.titles, 'line')} above the table"] * bool(layout.titles)
        if not layout.header_line:
            notes.append("there is no header, so the columns are numbered")
        elif not options.header and any(number(name) is not None for name in layout.names):
            notes.append(f"line {layout.header_line} is read as the header; --header no makes it data")
        chosen = _choose(_offered(layout, sample, notes), options)
        columns = [Column(name) for name in chosen]
        columns[-1].words = True
        for column, j in zip(columns, chosen.values(), strict=True):
            column.settle_kind(sample[j])
        if options.decimal:
            for column in columns:
                column.mark = "," if options.decimal == "comma" else "."
        else:
            settle_marks(columns, [sample[j][-60:] for j in chosen.values()], layout.separator)

        values, count = np.empty((0, len(columns) + 1)), 0
        body = Body(lines, layout, dict(zip(chosen.values(), columns, strict=True)))
        for block in body.blocks(top[layout.lines_above :]):
            check_size(count + len(block), len(columns))
            # In place: a large block of memory grows without a copy, so the peak stays at one table.
            values.resize((count + len(block), values.shape[1]), refcheck=False)
            values[count:], count = block, len(values)
            progress(min(1.0, body.characters / size))
    return Table(columns, values, notes)


def _sample(top: list[str], layout: Layout) -> list[Sequence[str]]:
    return by_column(list(split_rows(top[layout.lines_above :], layout.separator)), len(layout.names))


def _offered(layout: Layout, sample: list[Sequence[str]], notes: list[str]) -> dict[str, int]:
    """The usable columns' places, each under a name of its own."""
    offered: dict[str, int] = {}
    repeats: Counter[str] = Counter()
    for j, name in enumerate(layout.names):
        if not name and not any(map(tidy, sample[j])):
            continue
        if layout.header_line and not offered and re.fullmatch(r"|Unnamed: 0(\.\d)?|rownames|\.\.\.1", name):
            notes.append("left out the unnamed index column")
            continue
        stem = name = name or f"column{j + 1}"
        while name in offered or name == "intercept":
            repeats[stem] += 1
            name = _primed(stem, repeats[stem])
        offered[name] = j
    if len(offered) < 2:
        raise InputError("the table needs at least two columns: a feature and a label")
    return offered


def _primed(stem: str, count: int) -> str:
    return stem + ("'" * count if count <= _MOST_PRIMES else f"'{count}")


def _choose(offered: dict[str, int], options: DataOptions) -> dict[str, int]:
    """The places of the features, in file order, and then of the label."""
    by_fold: dict[str, list[str]] = {}
    for name in offered:
        by_fold.setdefault(name.casefold(), []).append(name)

    def find(word: str) -> str:
        if word in offered:
            return word
        # A stored command line may spell a'5 with five primes.
        stem = tidy(word).rstrip("'")
        alike = by_fold.get(_primed(stem, len(tidy(word)) - len(stem)).casefold(), [])
        if len(alike) != 1:
            raise unknown("column", word, offered)
        return alike[0]

    label = find(options.label) if options.label else list(offered)[-1]
    features = set(offered) - {label}
    if options.features:
        features = {find(word) for word in next(split_rows([options.features], ",")).cells if word}
    if label in features:
        raise InputError(f"{quoted(label)} is the label, so it cannot be a feature too")
    return {name: j for name, j in offered.items() if name in features} | {label: offered[label]}
