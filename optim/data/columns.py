"""Turns the cells of one column into numbers, and remembers what did not fit."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gdtui.optim.data.cells import (
    ERRORS,
    GAPS,
    NUMBER_GAPS,
    category,
    decimal_mark,
    is_word,
    number,
    tidy,
    unit,
)
from gdtui.optim.data.dataset import MAX_VALUE
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.wording import listed, quoted

# Past this many different words a column can only be names or notes, so no more are kept.
MAX_WORDS = 10_000


class OtherMark(Exception):
    """A number holds the sign that was guessed not to be the decimal mark."""


class Column:
    """A gap becomes NaN, a word its place in `levels`, and a typo among numbers infinity."""

    def __init__(self, name: str, words: bool | None = None, as_written: bool = False) -> None:
        """`as_written` makes it text in which case counts, and only an empty cell is a gap."""
        self.name, self.as_written = name, as_written
        self.words = as_written or words  # None until a cell with something in it has been seen
        self.mark = "."  # the decimal mark; empty if nothing settles it
        self.is_settled = False  # the mark is a guess until then
        self.proof = ""  # the cell that shows the mark, and where it is
        self._has_seen_cells = False
        self.unit = ""  # that follows its numbers
        self.percent = False
        self.levels: list[str] = []
        self.typos: dict[int, str] = {}  # by line
        self._by_spelling: dict[str, float] = {}
        self._by_key: dict[str, float] = {}

    def settle_kind(self, cells: Sequence[str]) -> None:
        """Numbers or words, by the majority of the first cells that are not gaps."""
        if self._has_seen_cells or self.words:
            return
        present = [cell for cell in cells if tidy(cell).casefold() not in NUMBER_GAPS][:60]
        if not present:
            return
        self._has_seen_cells = True
        self.percent = 2 * sum("%" in cell for cell in present) > len(present)
        is_text = 2 * sum(map(is_word, present)) > len(present)
        if is_text:
            ((common, count),) = Counter(map(unit, present)).most_common(1)
            if common and 2 * count > len(present):
                is_text, self.unit = False, common
        if self.words is None:
            self.words = is_text

    @property
    def is_full(self) -> bool:
        return len(self.levels) == MAX_WORDS

    def bare(self, cell: str) -> str:
        """A cell without the column's unit."""
        return tidy(cell).removesuffix(self.unit) if self.unit else cell

    def key(self, cell: str) -> str:
        """What makes two of its cells the same value."""
        return tidy(cell) if self.as_written else category(cell)

    def code(self, cell: str) -> float:
        """A word's place in `levels`."""
        known = self._by_spelling.get(cell)
        if known is None:
            if self.is_full:
                return float(MAX_WORDS)
            key = self.key(cell)
            is_gap = not key if self.as_written else key in GAPS
            known = math.nan if is_gap else self._by_key.get(key)
            if known is None:
                known = self._by_key[key] = float(len(self.levels))
                self.levels.append(tidy(cell))
            self._by_spelling[cell] = known
        return known

    def doubts(self) -> list[str]:
        """A note for each way in which its words were not taken as written."""
        spellings: dict[float | None, dict[str, None]] = {}  # by code, and those of a gap under None
        for cell, code in self._by_spelling.items():
            if tidy(cell) and number(cell) is None and category(cell) not in ERRORS:
                spellings.setdefault(None if math.isnan(code) else code, {})[tidy(cell)] = None
        gaps, notes = list(spellings.pop(None, ())), []
        if merged := next((list(each) for each in spellings.values() if len(each) > 1), None):
            notes.append(f"{listed(merged, 4)} in {self.name} are one value; --as-text keeps them apart")
        if gaps:
            notes.append(f"{listed(gaps, 4)} in {self.name} is a gap; --as-text makes it a value")
        return notes

    def in_order(self, codes: Vector) -> list[int]:
        """The levels that occur among these codes: numbers by value, text without case."""
        present = np.flatnonzero(np.bincount(codes.astype(int))[:MAX_WORDS]).tolist()
        numbers = {level: number(self.levels[level]) for level in present}
        present.sort(key=self.levels.__getitem__)  # which settles a tie, whatever the order of the rows
        if None not in numbers.values():
            return sorted(present, key=lambda level: numbers[level] or 0.0)
        return sorted(present, key=lambda level: self.levels[level].casefold())

    def convert(self, cells: Sequence[str], lines: Sequence[int]) -> Vector:
        self.settle_kind(cells)
        if self.words:
            return np.array(list(map(self.code, cells)))
        return np.array(
            [self._number(self.bare(cell), line) for cell, line in zip(cells, lines, strict=True)]
        )

    def _number(self, cell: str, line: int) -> float:
        if tidy(cell).casefold() in NUMBER_GAPS:
            return math.nan
        if ("," in cell and self.mark != ",") or ("." in cell and self.mark != "."):
            self._check_mark(cell, line)
        value = number(cell, self.mark or ".")
        if value is not None and abs(value) <= MAX_VALUE and (not value or self.percent == ("%" in cell)):
            return value
        if len(self.typos) < MAX_WORDS:
            self.typos[line] = cell
        return math.inf

    def _check_mark(self, cell: str, line: int) -> None:
        if not self.is_settled:
            raise OtherMark
        shown, place = decimal_mark(cell), f"line {line}: {quoted(cell)} in column {quoted(self.name)}"
        if not self.mark and shown.startswith("?"):
            raise InputError(
                f"{place} could have a decimal mark or a thousands mark; "
                "say which with --decimal point or --decimal comma"
            )
        if self.proof and shown in (".", ",") and shown != self.mark:
            raise InputError(f"{place} has another decimal mark than {self.proof}; give the column one mark")
