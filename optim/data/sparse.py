"""Reads LIBSVM's format: on each line a label, and then index:value for each feature that is not 0."""

import re
import sys
from array import array
from collections.abc import Mapping, Sequence, Set
from typing import TextIO

import numpy as np

from gdtui.optim.data.columns import Column
from gdtui.optim.data.dataset import MAX_VALUE, check_size
from gdtui.optim.data.table import Table
from gdtui.optim.data.text import limited_lines
from gdtui.optim.errors import InputError
from gdtui.optim.progress import Progress
from gdtui.optim.wording import quoted

LABEL = "label"
_LINE = re.compile(r"[^\s:]+(?: qid:\d+)?(?: \d+:[^\s:]+)*")


def _fields(line: str) -> list[str]:
    return line.partition("#")[0].split()


def is_sparse(top: Sequence[str]) -> bool:
    """Whether most lines have that form. A slip in the others is then reported by its line."""
    rows = [fields for fields in map(_fields, top) if fields]
    fitting = [fields for fields in rows if _LINE.fullmatch(" ".join(fields))]
    # A column of times, such as 12:30, looks like it too, but seldom has the index 0 or 1 beside another.
    has_pairs = any(len(fields) > 2 or fields[-1].startswith(("0:", "1:")) for fields in fitting)
    return has_pairs and 2 * len(fitting) > len(rows) and _LINE.fullmatch(" ".join(rows[0])) is not None


class SparseFile:
    """An index that never occurs gives no column."""

    def __init__(self, text: TextIO) -> None:
        self._labels: list[str] = []
        self._lines = array("q")
        self._rows, self._indices, self._values = array("q"), array("q"), array("d")
        seen: set[int] = set()
        for number, line in enumerate(limited_lines(text), 1):
            if fields := _fields(line):
                seen.update(self._add_row(number, fields))
                check_size(len(self._labels), len(seen))
        self._places = {f"x{index}": place for place, index in enumerate(sorted(seen))}
        self._order = np.array(sorted(seen))
        self.names = [*self._places, LABEL]

    def _add_row(self, number: int, fields: list[str]) -> dict[int, float]:
        label, *pairs = fields
        row: dict[int, float] = {}
        for pair in pairs[1:] if pairs and pairs[0].startswith("qid:") else pairs:
            index, _, text = pair.partition(":")
            try:
                place, value = int(index), float(text)
            except ValueError:
                place, value = -1, 0.0
            if not 0 <= place < 2**31 or abs(value) > MAX_VALUE or place in row:
                fault = "repeats an index" if place in row else "is not index:number"
                raise InputError(f"line {number}: {quoted(pair)} {fault}, in what looks like a LIBSVM file")
            row[place] = value
        if ":" in label:
            raise InputError(f"line {number} has no label, in what looks like a LIBSVM file")
        self._rows.extend([len(self._labels)] * len(row))
        self._indices.extend(row)
        self._values.extend(row.values())
        self._labels.append(sys.intern(label))
        self._lines.append(number)
        return row

    def numbering_note(self, fitted: Sequence[str]) -> str:
        """For a file to test on. Raises InputError if its indices and the fitted file's are one apart."""
        has_zero, fitted_has_zero = "x0" in self.names, "x0" in fitted
        if has_zero == fitted_has_zero:
            return ""
        if not has_zero and set(self.names) <= set(fitted):
            return "it has no index 0, which the file to fit has; both must count from the same number"
        raise InputError(
            f"its indices count from {int(not has_zero)}, and those of the file to fit from "
            f"{int(has_zero)}; write both files alike"
        )

    def read(
        self,
        features: Sequence[str],
        label: str,
        progress: Progress,
        words: Mapping[str, bool],
        as_text: Set[str],
    ) -> Table:
        if label != LABEL:
            raise InputError("the label of a LIBSVM file is the first number on each line; leave out --label")
        if as_text - {LABEL}:
            raise InputError("the features of a LIBSVM file are numbers; leave out --as-text")
        values = np.zeros((len(self._labels), len(features) + 2))
        last = Column(LABEL, words.get(LABEL), LABEL in as_text)
        last.is_settled = True  # its decimal mark is a point
        values[:, -2], values[:, -1] = last.convert(self._labels, self._lines), self._lines
        columns = np.full(len(self._order), -1)
        for place, name in enumerate(features):
            if name in self._places:  # a file to test on may never use an index
                columns[self._places[name]] = place
        targets = columns[np.searchsorted(self._order, self._indices)]
        wanted = targets >= 0
        values[np.asarray(self._rows)[wanted], targets[wanted]] = np.asarray(self._values)[wanted]
        notes = ["it is read as LIBSVM, in which a value that is left out is 0"]
        return Table([*(Column(name, words=False) for name in features), last], values, notes)
