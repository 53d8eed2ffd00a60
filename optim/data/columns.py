"""Turns the cells of one column into numbers, and remembers what did not fit."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gdtui.optim.data.cells import GAPS, NUMBER_GAPS, category, decimal_mark, is_word, number, tidy, unit
from gdtui.optim.data.dataset import MAX_VALUE
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.wording import quoted

# Past this many different words a column can only be names or notes, so no more are kept.
MAX_WORDS = 10_000


class Column:
    """A gap becomes NaN, a word its place in `levels`, and a typo among numbers infinity."""

    def __init__(self, name: str, words: bool | None = None) -> None:
        self.name = name
        self.words = words  # None until a cell with something in it has been seen
        self.mark = "."  # the decimal mark of a number such as 1,234; empty if nothing settles it
        self.unit = ""  # that follows its numbers
        self.percent = False
        self.levels: list[str] = []
        self.typos: dict[int, str] = {}  # by line
        self._codes: dict[str, float] = {}  # by spelling, and by category

    def settle_kind(self, cells: Sequence[str]) -> None:
        """Numbers or words, by the majority of the first cells that are not gaps."""
        if self.words is None:
            present = [cell for cell in cells if tidy(cell).casefold() not in NUMBER_GAPS][:60]
            if present:
                self.words = 2 * sum(map(is_word, present)) > len(present)
                self.percent = 2 * sum("%" in cell for cell in present) > len(present)
            if self.words:
                ((common, count),) = Counter(map(unit, present)).most_common(1)
                if common and 2 * count > len(present):
                    self.words, self.unit = False, common

    def code(self, cell: str) -> float:
        """A word's place in `levels`."""
        known = self._codes.get(cell)
        if known is None:
            if len(self.levels) == MAX_WORDS:
                return float(MAX_WORDS)
            key = category(cell)
            known = math.nan if key in GAPS else self._codes.get(key)
            if known is None:
                known = self._codes[key] = float(len(self.levels))
                self.levels.append(tidy(cell))
            self._codes[cell] = known
        return known

    def in_order(self, codes: Vector) -> list[int]:
        """The levels that occur among these codes: numbers by value, text without case."""
        present = np.flatnonzero(np.bincount(codes.astype(int))[:MAX_WORDS]).tolist()
        numbers = {level: number(self.levels[level]) for level in present}
        if None not in numbers.values():
            return sorted(present, key=lambda level: numbers[level] or 0.0)
        return sorted(present, key=lambda level: self.levels[level].casefold())

    def convert(self, cells: Sequence[str], lines: Sequence[int]) -> Vector:
        self.settle_kind(cells)
        if self.words:
            return np.array(list(map(self.code, cells)))
        if self.unit:
            cells = [tidy(cell).removesuffix(self.unit) for cell in cells]
        return np.array([self._number(cell, line) for cell, line in zip(cells, lines, strict=True)])

    def _number(self, cell: str, line: int) -> float:
        if tidy(cell).casefold() in NUMBER_GAPS:
            return math.nan
        if not self.mark and decimal_mark(cell).startswith("?"):
            raise InputError(
                f"line {line}: {quoted(cell)} in column {quoted(self.name)} could have a decimal mark or a "
                "thousands mark; say which with --decimal point or --decimal comma"
            )
        value = number(cell, self.mark or ".")
        if value is not None and abs(value) <= MAX_VALUE and (not value or self.percent == ("%" in cell)):
            return value
        if len(self.typos) < MAX_WORDS:
            self.typos[line] = cell
        return math.inf


def settle_marks(columns: Sequence[Column], samples: Sequence[Sequence[str]], separator: str) -> None:
    """Gives each column the decimal mark that its own cells prove, or else those of the other columns."""
    if separator != ";" and not any("," in "".join(sample) for sample in samples):
        return
    seen = [
        set(map(decimal_mark, sample)) if not column.words else set()
        for column, sample in zip(columns, samples, strict=True)
    ]
    anywhere = set().union(*seen)
    # A semicolon goes with decimal commas, and any other separator with points.
    usual = "," if separator == ";" else "."
    for column, own in zip(columns, seen, strict=True):
        proven = own & {".", ","} or anywhere & {".", ","}
        if len(proven) == 1:
            column.mark = proven.pop()
        else:
            column.mark = usual if own <= {"", usual, "?" + usual} else ""
