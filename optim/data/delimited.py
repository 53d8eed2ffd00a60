"""Reads a table whose cells are set apart by commas, tabs or the like, into one matrix."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import islice, pairwise
from typing import TextIO

import numpy as np

from gdtui.optim.data import marks
from gdtui.optim.data.body import Body, by_column
from gdtui.optim.data.cells import number, tidy
from gdtui.optim.data.columns import Column, OtherMark
from gdtui.optim.data.dataset import DataOptions, check_size
from gdtui.optim.data.layout import find_layout, split_rows
from gdtui.optim.data.names import Finder, distinct
from gdtui.optim.data.table import Table
from gdtui.optim.data.text import UnclearEncoding, limited_lines
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Matrix
from gdtui.optim.progress import Progress
from gdtui.optim.wording import counted, quoted

# What pandas and R call a column of row numbers that they saved.
_INDEX_NAME = re.compile(r"|Unnamed: 0(\.\d)?|rownames|\.\.\.1")


class DelimitedFile:
    def __init__(
        self,
        text: TextIO,
        size: int,
        top: list[str],
        options: DataOptions,
        notes: list[str],
        separator: str = "",
        is_encoding_assumed: bool = False,
    ) -> None:
        """`top` is its first lines, from which the layout is judged, and `size` about its length."""
        self._text, self._size, self._notes = text, size, notes
        self._is_encoding_assumed = is_encoding_assumed
        if is_encoding_assumed:
            notes.append("it is read as Windows-1252; if its letters look wrong, see --encoding")
        self._chosen_mark = {"": "", "point": ".", "comma": ","}[options.decimal]
        self._layout = layout = find_layout(top, options.header, separator)
        rows = list(split_rows(top[layout.lines_above :], layout.dialect))
        self._sample = by_column(rows, len(layout.names))
        if layout.titles:
            notes.append(f"left out {counted(layout.titles, 'line')} above the table")
        if not layout.header_line:
            notes.append("there is no header, so the columns are numbered")
        elif not options.header and any(number(name) is not None for name in layout.names):
            notes.append(f"line {layout.header_line} is read as the header; --header no makes it data")
        places = self._usable_places()
        self.names = distinct([layout.names[j] or f"column{j + 1}" for j in places])
        self._places = dict(zip(self.names, places, strict=True))

    def _usable_places(self) -> list[int]:
        places: list[int] = []
        for j, name in enumerate(self._layout.names):
            if not name and not any(map(tidy, self._sample[j])):
                continue
            if self._layout.header_line and not places and _INDEX_NAME.fullmatch(name):
                self._notes.append("left out the unnamed index column")
            else:
                places.append(j)
        if len(places) < 2:
            raise InputError("the table needs at least two columns: a feature and a label")
        return places

    def read(
        self,
        features: Sequence[str],
        label: str,
        progress: Progress,
        words: Mapping[str, bool],
        as_text: Set[str],
    ) -> Table:
        """Most files have one decimal mark throughout. Any other is surveyed, and then read again."""
        columns, dialect = self._columns([*features, label], words, as_text), self._layout.dialect
        marks.guess(columns, self._sample, self._chosen_mark, dialect.separator)
        try:
            values = self._values(columns, progress)
        except OtherMark:
            columns = self._columns([*features, label], words, as_text)
            rows = split_rows(self._lines(), dialect, self._layout.lines_above)
            marks.settle(columns, rows, self._chosen_mark, dialect.separator, progress)
            values = self._values(columns, progress)
        notes = list(self._notes)
        if not self._chosen_mark and (cell := marks.doubtful_cell(columns, self._sample)):
            sign, other = ("comma", "point") if "," in cell else ("point", "comma")
            notes.append(
                f"the {sign} in {cell} is read as a decimal mark; --decimal {other} makes it thousands"
            )
        table = Table(list(columns.values()), values, notes)
        if self._is_encoding_assumed:
            _require_sure_order(table.label)
        return table

    def _columns(
        self, names: Sequence[str], words: Mapping[str, bool], as_text: Set[str]
    ) -> dict[int, Column]:
        find = Finder(self.names)
        columns = {
            self._places[find.one(name)]: Column(name, words.get(name), name in as_text) for name in names
        }
        for j, column in columns.items():
            column.settle_kind(self._sample[j])
        return columns

    def _lines(self) -> Iterator[str]:
        return islice(limited_lines(self._text), self._layout.lines_above, None)

    def _values(self, columns: dict[int, Column], progress: Progress) -> Matrix:
        values, count = np.empty((0, len(columns) + 1)), 0
        body = Body(self._lines(), self._layout, columns)
        for block in body.blocks():
            check_size(count + len(block), len(columns))
            # In place: a large block of memory grows without a copy, so the peak stays at one table.
            values.resize((count + len(block), values.shape[1]), refcheck=False)
            values[count:], count = block, len(values)
            progress(min(1.0, body.characters / self._size))
        return values


def _require_sure_order(label: Column) -> None:
    """Which class is +1 must not rest on an encoding that is only assumed."""
    for one, other in pairwise(sorted(label.levels)):
        deciding = next((mine for mine, theirs in zip(one, other, strict=False) if mine != theirs), "")
        if not deciding.isascii():  # nor then is the other's letter, which sorts after it
            raise UnclearEncoding(
                f"it is not UTF-8, and as Windows-1252 its classes read {quoted(one)} and {quoted(other)}; "
                "name its encoding with --encoding, such as gbk, cp1251 or cp1252"
            )
