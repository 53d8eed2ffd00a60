"""Gives each column one decimal mark, whatever the order of the rows."""

from collections.abc import Iterable, Sequence

from gdtui.optim.data.cells import decimal_mark
from gdtui.optim.data.columns import Column
from gdtui.optim.data.layout import Row
from gdtui.optim.progress import Progress

_MARKS = {".", ","}
_GUESS_CELLS, _REPORT_LINES = 20, 1000


def _usual(separator: str) -> str:
    """A semicolon goes with decimal commas, and any other separator with points."""
    return "," if separator == ";" else "."


def guess(columns: dict[int, Column], sample: Sequence[Sequence[str]], chosen: str, separator: str) -> None:
    """One mark for all. A column raises OtherMark if the other sign then turns up among its numbers."""
    cells = (
        column.bare(cell)
        for j, column in columns.items()
        if not column.words
        for cell in sample[j][:_GUESS_CELLS]
    )
    proven = next((mark for mark in map(decimal_mark, cells) if mark in _MARKS), "")
    for column in columns.values():
        column.mark = chosen or proven or _usual(separator)


def settle(
    columns: dict[int, Column], rows: Iterable[Row], chosen: str, separator: str, progress: Progress
) -> None:
    """The mark that a column's own cells prove, or else the user's, or else that of the other columns."""
    seen: dict[int, set[str]] = {j: set() for j, column in columns.items() if not column.words}
    unproven = set(seen)
    for row in rows:
        if row.line % _REPORT_LINES == 0:
            progress(0.0)
        for j in list(unproven):
            cell = row.cells[j] if j < len(row.cells) else ""
            if "." in cell or "," in cell:
                mark = decimal_mark(columns[j].bare(cell))
                seen[j].add(mark)
                if mark in _MARKS:
                    columns[j].proof = f"'{cell.strip()}' on line {row.line}"
                    unproven.remove(j)
        if not unproven:
            break
    anywhere, usual = _MARKS & set().union(*seen.values()), _usual(separator)
    for j, own in seen.items():
        proven = own & _MARKS
        if not proven:
            proven = {chosen} if chosen else anywhere
        if len(proven) == 1:
            (columns[j].mark,) = proven
        else:
            columns[j].mark = usual if own <= {"", f"?{usual}"} else ""
        columns[j].is_settled = True


def doubtful_cell(columns: dict[int, Column], sample: Sequence[Sequence[str]]) -> str:
    """A cell such as 2.450 whose sign is read as a decimal mark, though no cell near the top shows that."""
    doubtful = ""
    for j, column in columns.items():
        if column.words or not column.mark:
            continue
        for cell in sample[j]:
            mark = decimal_mark(column.bare(cell)) if column.mark in cell else ""
            if mark == column.mark or column.proof:
                return ""
            if mark and not doubtful:
                doubtful = cell.strip()
    return doubtful
