"""Finds a table's separator, header and first row from the top of its file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gdtui.optim.data.cells import category, is_word, number, tidy
from gdtui.optim.errors import InputError

# In order of preference where two fit equally well: 1,5;no is a decimal comma.
SEPARATORS = ("\t", ";", ",", "|", " ")


class Row(NamedTuple):
    line: int  # where it ends in the file, from 1
    cells: list[str]


class Layout(NamedTuple):
    separator: str
    names: list[str]  # empty where a column has no name
    has_header: bool
    lines_above: int  # how many lines come before the first row
    titles: int  # how many of those are neither the header nor empty


def split_rows(lines: Iterable[str], separator: str, lines_above: int = 0) -> Iterator[Row]:
    """Every row, the empty ones too."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield Row(lines_above + reader.line_num, cells)
    except csv.Error as error:
        line = lines_above + reader.line_num
        raise InputError(f"line {line} cannot be read ({error}); look for an unclosed quote") from None


def find_layout(lines: Sequence[str]) -> Layout:
    declared = re.match(r'"?sep=([^"\r\n])', lines[0]) if lines else None
    tables = {
        separator: [row for row in split_rows(lines, separator) if any(map(tidy, row.cells))][
            bool(declared) :
        ]
        for separator in ([declared[1]] if declared else SEPARATORS)
        if separator in "".join(lines)
    }
    separator = max(tables, key=lambda separator: _fit(tables[separator]), default=",")
    rows = tables.get(separator, [])
    if _fit(rows) == 0:
        raise InputError("there is no table here: it needs a column of features and a column of labels")
    width = _usual_width(rows)
    first, header = _find_top(rows, width)
    names = [tidy(cell) for cell in rows[first].cells] if header else []
    if names and names[0].startswith("# "):  # numpy's savetxt
        names[0] = names[0][2:]
    if separator == " " and names[:1] == ["#"] and len(names) > width:
        del names[0]
    if len(names) == width - 1 and any(row.cells[width - 1 :] not in ([], [""]) for row in rows[first:]):
        names.insert(0, "")  # R leaves its column of row names out of the header
    names += [""] * (width - len(names))
    above = rows[first].line if header else rows[first - 1].line if first else int(bool(declared))
    return Layout(separator, names, header, above, first)


def _usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Later rows count for more, since titles come first."""
    widths: Counter[int] = Counter()
    for position, row in enumerate(rows):
        widths[len(row.cells)] += len(rows) + 2 * position
    return widths.most_common(1)[0][0]


def _fit(rows: Sequence[Row]) -> float:
    """How much the rows look like a table: equally long, and full of numbers."""
    if not rows or (width := _usual_width(rows)) < 2:
        return 0.0
    full = [row.cells for row in rows if len(row.cells) == width]
    cells = [cell for row in full[-12:] for cell in row[:12]]
    # A cell that holds another separator counts against this one, as "5;no" does against the comma.
    mixed = sum(bool({*cell} & {*";\t,"}) and number(cell) is None for cell in cells) / len(cells)
    numbers = sum(number(cell) is not None for cell in cells) / len(cells)
    return 1 + len(full) / len(rows) + numbers / 2 - mixed / 2


def _find_top(rows: Sequence[Row], width: int) -> tuple[int, bool]:
    """Which row begins the table, and whether it is a header."""
    body = [row.cells for row in rows if len(row.cells) == width]
    body = body[len(body) // 2 :][-20:]
    filled = [j for j in range(width) if any(tidy(cells[j]) for cells in body)]
    numeric = [j for j in filled if 2 * sum(number(cells[j]) is not None for cells in body) > len(body)]

    def named(row: Row) -> int:
        return sum(bool(tidy(cell)) for cell in row.cells)

    def holds_data(row: Row) -> bool:
        cells = row.cells
        if len(cells) != width or named(row) < 2 or cells[0].startswith("#"):
            return False
        others = [other.cells for other in rows if other is not row and len(other.cells) == width]
        others = [other for other in others if not numeric or number(other[numeric[0]]) is not None]
        label = category(cells[filled[-1]])
        familiar = any(category(other[filled[-1]]) == label for other in others)
        words = sum(is_word(cells[j]) for j in numeric)
        if filled[-1] in numeric:
            # pandas names its columns 0, 1, 2 when it has no better.
            counting = [tidy(cell) for cell in cells if tidy(cell)] == [str(j) for j in range(named(row))]
            return not is_word(cells[filled[-1]]) and not (counting and not familiar)
        return familiar or (bool(numeric) and not words and len(rows) < 4)

    first = next((i for i, row in enumerate(rows) if holds_data(row)), len(rows))
    fitting = [i for i in range(first) if len(rows[i].cells) >= width - 1 and named(rows[i]) >= 1]
    headers = [i for i in fitting if all(is_word(cell) for cell in rows[i].cells if tidy(cell))] or fitting[
        :1
    ]
    headers = [i for i in headers if named(rows[i]) >= max(2, len(filled) - 1) or i == first - 1]
    if not headers:
        return min(first, len(rows) - 1), False
    return max(
        headers, key=lambda i: (min(named(rows[i]), len(filled)), len(rows[i].cells) == width, i)
    ), True
