"""Tells the header from the titles above it and the data below it."""

from collections.abc import Sequence

from gdtui.optim.data.cells import category, is_word, number, tidy
from gdtui.optim.errors import InputError

Cells = Sequence[str]


class UnclearHeader(InputError):
    pass


def find_top(rows: Sequence[Cells], width: int, header: str) -> tuple[int, bool]:
    """Which row begins the table, and whether it is a header. `header` is the user's yes or no, if any."""
    body = _Body(rows, width)
    full = [i for i, row in enumerate(rows) if _named(row) >= max(2, len(body.filled) - 1)]
    if header == "no" or not full:
        return (full or [0])[0], False
    first = next((i for i, row in enumerate(rows) if body.holds(row, header)), None)
    if first is None:  # too few rows to have anything in common
        return full[0], True
    above = [i for i in full if i < first]
    # The row just above the data may have only one name, if it has a cell for each column.
    nearest = first - 1
    if first and nearest not in above:
        row = rows[nearest]
        if len(row) == width and _named(row) >= len(body.filled) - 1:
            above.append(nearest)
    # A known label or a number marks a row as data with a slip in it, if there is any other choice.
    above = [i for i in above if not body.has_known_label(rows[i])] or above[:1]
    above = [i for i in above if all(is_word(cell) for cell in rows[i] if tidy(cell))] or above[:1]
    if not above:
        return first, header == "yes"

    def fitness(i: int) -> tuple[int, bool, int]:
        names = min(_named(rows[i]), len(body.filled))
        # Titles come before the header. But in a table of words alone, a row with rare words looks the same.
        place = i if body.numeric else -i
        return names, len(rows[i]) >= width, place

    return max(above, key=fitness), True


def _named(row: Cells) -> int:
    return sum(bool(tidy(cell)) for cell in row)


class _Body:
    """What the rows of data look like, judged from the later ones."""

    def __init__(self, rows: Sequence[Cells], width: int) -> None:
        whole = [row for row in rows if len(row) == width]
        self.width, self.top = width, whole[0]
        late = whole[len(whole) // 2 :][-20:]
        self.filled = [j for j in range(width) if any(tidy(row[j]) for row in late)]
        self.numeric = [
            j for j in self.filled if 2 * sum(number(row[j]) is not None for row in late) > len(late)
        ]
        self.rows = [row for row in whole if not self.numeric or number(row[self.numeric[0]]) is not None]

    def has_known_label(self, row: Cells) -> bool:
        last = self.filled[-1]
        labels = (category(other[last]) for other in self.rows if other is not row)
        return last < len(row) and category(row[last]) in labels

    def holds(self, row: Cells, header: str) -> bool:
        """Whether a row near the top is data."""
        if _named(row) < 2 or row[0].startswith("#"):
            return False
        cells, last = [*row, *[""] * self.width], self.filled[-1]
        others = [other for other in self.rows if other is not row]
        familiar = self.has_known_label(row)
        if not self.numeric:
            return familiar
        words = [tidy(cells[j]) for j in self.numeric if is_word(cells[j])]
        numbers = {j: value for j in self.numeric if (value := number(cells[j])) is not None}
        if words:  # a typo begins like a number, or has numbers around it
            return familiar and (len(numbers) > len(words) or all(word[0].isdigit() for word in words))
        if not numbers:
            return familiar
        if len(row) != self.width:  # a ragged row of data, or a title with a year in it
            return familiar or not any(map(is_word, row))
        if [tidy(cell) for cell in row if tidy(cell)] == [str(j) for j in range(_named(row))]:
            if familiar and not header and row is self.top:
                raise UnclearHeader(
                    "the first row could be data, or the header that pandas gives unnamed columns; "
                    "say which with --header no or --header yes"
                )
            return familiar
        # Years over columns of scores, say.
        apart = all(
            _far(value, [number(other[j]) or 0.0 for other in others]) for j, value in numbers.items()
        )
        labels = {category(other[last]) for other in others}
        return familiar or len(labels) < 2 or not is_word(cells[last]) or not apart


def _far(value: float, others: Sequence[float]) -> bool:
    low, high = min(others, default=value), max(others, default=value)
    return not low - 10 * (high - low) <= value <= high + 10 * (high - low)
