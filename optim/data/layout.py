"""Finds a table's separator, header and first row from the top of its file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from gdtui.optim.data.cells import is_word, number, tidy, unquoted
from gdtui.optim.data.dataset import ONE_TABLE, check_size
from gdtui.optim.data.header import find_top
from gdtui.optim.errors import InputError

# In order of preference where two fit equally well: 1,5;no is a decimal comma.
SEPARATORS = ("\t", ";", ",", "|", " ")
_REMARK = re.compile(r"[#%] *[^\W\d][\w ]*: ")
_RULE = re.compile(r"[ :]*(?:---|===)[-=: ]*")


class Row(NamedTuple):
    line: int  # where it ends in the file, from 1
    cells: list[str]


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'


class Layout(NamedTuple):
    dialect: Dialect
    names: list[str]  # empty where a column has no name
    header_line: int  # 0 if there is no header
    lines_above: int  # how many lines come before the first row
    titles: int  # how many of those are neither the header nor empty


def split_rows(lines: Iterable[str], dialect: Dialect, lines_above: int = 0) -> Iterator[Row]:
    """Every row, the empty ones too. A rule, such as a Markdown table has, counts as empty."""
    if dialect.separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=dialect.separator, quotechar=dialect.quote, skipinitialspace=True)
    try:
        for cells in reader:
            yield Row(lines_above + reader.line_num, [] if _RULE.fullmatch("".join(cells)) else cells)
    except csv.Error as error:
        line = lines_above + reader.line_num
        raise InputError(f"line {line} cannot be read ({error}); look for an unclosed quote") from None


def find_layout(lines: Sequence[str], header: str, separator: str = "") -> Layout:
    """`separator` is given if it is known."""
    declared = re.match(r'"?sep=([^"\r\n])', lines[0]) if lines else None
    skipped = 1 if declared else 0
    text = "".join(lines)
    if declared:
        separator = declared[1]
    separators = [separator] if separator else SEPARATORS
    tables, remarks = {}, _last_remark(lines)
    for dialect in (Dialect(each, _quote(text, each)) for each in separators if each in text):
        rows = split_rows(lines[skipped:], dialect, skipped)
        tables[dialect] = [row for row in rows if any(map(tidy, row.cells)) and row.line > remarks]
    dialect = max(tables, key=lambda dialect: _fit(tables[dialect]), default=Dialect(","))
    found = tables.get(dialect, [])
    if _fit(found) == 0:
        raise InputError(f"there is no table here: it needs two columns or more; {ONE_TABLE}")
    width = _usual_width(found)
    check_size(1, max(len(row.cells) for row in found))
    first, has_header = find_top([row.cells for row in found], width, header)
    line = found[first].line
    if not has_header:
        return Layout(dialect, [""] * width, header_line=0, lines_above=line - 1, titles=first)
    names = _names(found[first], found[first + 1 :], width, dialect.separator)
    return Layout(dialect, names, header_line=line, lines_above=line, titles=first)


def _last_remark(lines: Sequence[str]) -> int:
    """The last line such as "# rows: 300" among the opening comments, which could pass for a header."""
    opening = list(takewhile(lambda line: line[:1] in "#%" or line.isspace(), lines))
    return max((number for number, line in enumerate(opening, 1) if _REMARK.match(line)), default=0)


def _quote(text: str, separator: str) -> str:
    """A single quote, if some cells are wrapped in those and no cell begins with any other."""
    edge = re.escape(separator) + r"\n"
    begins = rf"(?<![^{edge} ])"
    opened = len(re.findall(rf"{begins}'(?![{edge}]|$)", text))
    wrapped = len(re.findall(rf"{begins}'[^'\n]+(?<![{edge} ])' ?(?![^{edge} ])", text))
    return "'" if 0 < opened == wrapped and '"' not in text else '"'


def _names(header: Row, body: Sequence[Row], width: int, separator: str) -> list[str]:
    """A name for each column, which is empty where the header gives none."""
    names = [unquoted(tidy(cell)) for cell in header.cells]
    names[0] = re.sub("^# (?!of )", "", names[0])  # numpy's savetxt
    if separator == " " and names[0] in ("#", "%") and len(names) > width:
        del names[0]
    while len(names) > width and not names[-1]:
        names.pop()
    # Rows may omit their empty last cells. But a name with a space in it looks the same, if no row is full.
    if len(names) > width and (separator != " " or any(len(row.cells) == len(names) for row in body)):
        width = len(names)
    used = max((j + 1 for row in body for j, cell in enumerate(row.cells[:width]) if tidy(cell)), default=0)
    if len(names) == used - 1 and _are_row_names([row.cells[0] for row in body], separator):
        names.insert(0, "")  # R leaves its column of row names out of the header
    if body and not used <= len(names) <= width:
        raise InputError(
            f"the header on line {header.line} has {len(names)} names, but the rows have {used} cells; "
            "a name or a number that holds the separator needs quotes"
        )
    return names + [""] * (width - len(names))


def _are_row_names(cells: Sequence[str], separator: str) -> bool:
    """With commas they might be the first half of a number instead, unless they are words or a count."""
    counting = any(list(cells) == [str(i + first) for i in range(len(cells))] for first in (0, 1))
    return len(set(cells)) == len(cells) and (separator != "," or counting or all(map(is_word, cells)))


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
