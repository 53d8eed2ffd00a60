"""Reads the wanted columns of a file into one matrix, a block of lines at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from gdtui.optim.data.cells import number, tidy
from gdtui.optim.data.columns import Column, settle_marks
from gdtui.optim.data.dataset import MAX_VALUE, DataOptions, check_size
from gdtui.optim.data.layout import Layout, Row, find_layout, split_rows
from gdtui.optim.data.text import open_text
from gdtui.optim.errors import InputError, unknown
from gdtui.optim.linalg import Matrix
from gdtui.optim.progress import Progress
from gdtui.optim.wording import counted, quoted

MAX_LINE = 1 << 20
_BLOCK_CHARACTERS = 1 << 18
_TOP_LINES = 200


class Table(NamedTuple):
    columns: list[Column]  # the features, then the label
    values: Matrix  # a column for each of those, then each row's line in the file
    notes: list[str]


def column_names(path: Path, options: DataOptions) -> list[str]:
    """The columns that could be the label or a feature."""
    with open_text(path) as (file, _):
        top = _top(file)
        layout = find_layout(top, options.header)
        return list(_offered(layout, _sample(top, layout), []))


def read_table(path: Path, options: DataOptions, progress: Progress) -> Table:
    with open_text(path) as (file, size):
        top = _top(file)
        layout = find_layout(top, options.header)
        check_size(1, len(layout.names))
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
        body = _Body(file, layout, dict(zip(chosen.values(), columns, strict=True)))
        for block in body.blocks(top[layout.lines_above :]):
            check_size(count + len(block), len(columns))
            # In place: a large block of memory grows without a copy, so the peak stays at one table.
            values.resize((count + len(block), values.shape[1]), refcheck=False)
            values[count:], count = block, len(values)
            progress(min(1.0, body.characters / size))
    return Table(columns, values, notes)


def _top(file: TextIO) -> list[str]:
    lines: list[str] = []
    while len(lines) < _TOP_LINES and (line := file.readline(MAX_LINE)):
        if len(line) == MAX_LINE:
            raise InputError(f"line {len(lines) + 1} is longer than the limit of {MAX_LINE:,} characters")
        lines.append(line)
    return lines


def _by_column(rows: Sequence[Row], width: int) -> list[Sequence[str]]:
    padded = [(row.cells + [""] * width)[:width] if len(row.cells) != width else row.cells for row in rows]
    return list(zip(*padded, strict=True)) or [()] * width


def _sample(top: list[str], layout: Layout) -> list[Sequence[str]]:
    return _by_column(list(split_rows(top[layout.lines_above :], layout.separator)), len(layout.names))


def _offered(layout: Layout, sample: list[Sequence[str]], notes: list[str]) -> dict[str, int]:
    """The usable columns' places, each under a name of its own."""
    offered: dict[str, int] = {}
    for j, name in enumerate(layout.names):
        if not name and not any(map(tidy, sample[j])):
            continue
        if layout.header_line and not offered and re.fullmatch(r"|Unnamed: 0(\.\d)?|rownames|\.\.\.1", name):
            notes.append("left out the unnamed index column")
            continue
        name = name or f"column{j + 1}"
        while name in offered or name == "intercept":
            name += "'"
        offered[name] = j
    if len(offered) < 2:
        raise InputError("the table needs at least two columns: a feature and a label")
    return offered


def _choose(offered: dict[str, int], options: DataOptions) -> dict[str, int]:
    """The places of the features, in file order, and then of the label."""

    def find(word: str) -> str:
        alike = [name for name in offered if name.casefold() == tidy(word).casefold()]
        if word not in offered and len(alike) != 1:
            raise unknown("column", word, offered)
        return word if word in offered else alike[0]

    label = find(options.label) if options.label else list(offered)[-1]
    features = set(offered) - {label}
    if options.features:
        features = {find(word) for word in next(split_rows([options.features], ",")).cells if word}
    if label in features:
        raise InputError(f"{quoted(label)} is the label, so it cannot be a feature too")
    return {name: j for name, j in offered.items() if name in features} | {label: offered[label]}


class _Body:
    """The rows below the header."""

    def __init__(self, file: TextIO, layout: Layout, columns: dict[int, Column]) -> None:
        self.file, self.separator, self.width = file, layout.separator, len(layout.names)
        self.columns = columns
        self.line = layout.lines_above
        self.characters = 0

    def blocks(self, lines: list[str]) -> Iterator[Matrix]:
        while lines := lines or self.file.readlines(_BLOCK_CHARACTERS):
            text = "".join(lines)
            self.characters += len(text)
            quick = self._quickly(lines) if text.count('"') % 2 == 0 and text.strip() else None
            yield self._carefully(lines) if quick is None else quick
            lines = []

    def _quickly(self, lines: list[str]) -> Matrix | None:
        """Uses numpy's parser, and gives up on anything but one clean row a line."""
        if any(
            not column.words and (column.mark != "." or column.words is None or column.percent)
            for column in self.columns.values()
        ):
            return None
        if '"' in lines[0] and f'{self.separator} "' in lines[0]:
            return None
        converters: dict[int | str, Callable[[str], float]] = {
            j: len for j in range(self.width) if j not in self.columns
        }
        converters |= {j: column.code for j, column in self.columns.items() if column.words}
        separator = None if self.separator == " " else self.separator
        try:
            block = np.loadtxt(
                lines,
                delimiter=separator,
                quotechar='"',
                comments=None,
                converters=converters,
                ndmin=2,
                encoding=None,
            )
        except ValueError:
            return None
        if block.shape != (len(lines), self.width) or (np.abs(block) > MAX_VALUE).any():
            return None
        self.line += len(lines)
        return np.column_stack([block[:, list(self.columns)], np.arange(1 - len(lines), 1) + self.line])

    def _carefully(self, lines: list[str]) -> Matrix:
        rows, last = [], self.line + len(lines)
        # A quoted cell may run on past the block, and then takes its lines from the file.
        for row in split_rows(chain(lines, self.file), self.separator, self.line):
            if any(map(tidy, row.cells[self.width :])):
                raise InputError(
                    f"line {row.line} has {len(row.cells)} cells, but the table has {self.width} columns; "
                    "a cell that holds the separator needs quotes"
                )
            if row.line > self.line + 1 and any(
                cell.count(self.separator) > self.width and cell.count("\n") > 1 for cell in row.cells
            ):
                raise InputError(f"line {self.line + 1} opens a quote that takes in the rows after it")
            if any(map(tidy, row.cells)):
                rows.append(row)
            self.line = row.line
            if row.line >= last:
                break
        cells, numbers = _by_column(rows, self.width), [row.line for row in rows]
        return np.column_stack(
            [*(column.convert(cells[j], numbers) for j, column in self.columns.items()), numbers]
        )
