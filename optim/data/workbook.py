"""An Excel workbook's first table, as the CSV that Excel would save."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Sequence
from typing import Any, BinaryIO, NamedTuple

from gdtui.optim.data.cells import decimal_mark
from gdtui.optim.data.dataset import check_size
from gdtui.optim.data.text import MAX_HELD
from gdtui.optim.errors import InputError
from gdtui.optim.wording import listed, quoted

# About six million cells, which take openpyxl a minute.
MAX_UNPACKED = 256 << 20
_MAX_ROWS = 1 << 20  # Excel's own limit


class Sheet(NamedTuple):
    text: io.StringIO
    size: int
    notes: list[str]


def read_workbook(raw: BinaryIO, refusal: Callable[[str], InputError]) -> Sheet:
    """`refusal` makes the error for another kind of zip file."""
    try:
        _check_archive(raw, refusal)
        import openpyxl

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not used
            book = openpyxl.load_workbook(raw, read_only=True, data_only=True, keep_links=False)
            return _first_table(book.worksheets)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # A damaged workbook fails in zipfile, in the XML parser or anywhere in openpyxl.
        raise InputError(
            f"this is not a text file, but a damaged workbook or zip ({error!s:.80}); save it again"
        ) from None


def _check_archive(raw: BinaryIO, refusal: Callable[[str], InputError]) -> None:
    with zipfile.ZipFile(raw) as archive:
        names, size = archive.namelist(), sum(entry.file_size for entry in archive.infolist())
    if "xl/workbook.xml" not in names:
        if any(name.endswith(".npy") for name in names):
            raise refusal("a NumPy .npz file")
        raise refusal(
            "an OpenDocument file" if "content.xml" in names else "a zip archive, to be unpacked first"
        )
    if size > MAX_UNPACKED:
        raise InputError("it unpacks to more than the limit of 256 MiB for a workbook; save it as CSV")


def _first_table(sheets: Sequence[Any]) -> Sheet:
    for sheet in sheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs state them wrongly
        text, width = _as_csv(sheet.iter_rows(values_only=True))
        if width > 1:
            others = [quoted(other.title) for other in sheets if other is not sheet]
            notes = []
            if others:
                way_out = f"to use {listed(others, 3)}, move it to the front"
                notes.append(f"the sheet {quoted(sheet.title)} is used; {way_out}")
            return Sheet(io.StringIO(text), len(text), notes)
    raise InputError("no sheet has a table: it needs a column of features and a column of labels")


def _as_csv(rows: Iterable[Sequence[Any]]) -> tuple[str, int]:
    """The text, with a line for each row, and the width of the table."""
    lines: list[tuple[str, int]] = []
    width = size = 0
    for row in rows:
        cells = [_cell(value) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(cells)
        lines.append((line.getvalue(), len(cells)))
        width, size = max(width, len(cells)), size + len(row) + line.tell()
        check_size(len(lines), width)
        if len(lines) > _MAX_ROWS or size > MAX_HELD:
            raise InputError("the sheet holds more than the limit of 1 GiB of text or 1,048,576 rows")
    return "".join(f"{line}{',' * (width - count) if count else ''}\n" for line, count in lines), width


def _cell(value: object) -> str:
    text = "" if value is None else " ".join(str(value).splitlines())
    # One more digit, so that 1.125 cannot be taken for 1125.
    return f"{text}0" if isinstance(value, float) and decimal_mark(text) == "?." else text
