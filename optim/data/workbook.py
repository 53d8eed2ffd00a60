"""An Excel workbook's first table, as the CSV that Excel would save."""

import csv
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from typing import BinaryIO, NamedTuple
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, SheetTypeEnum, SheetVisibleEnum, load_workbook

from gdtui.optim.data.cells import decimal_mark
from gdtui.optim.data.text import MAX_HELD
from gdtui.optim.errors import InputError
from gdtui.optim.progress import stop_if_cancelled
from gdtui.optim.wording import listed, quoted

# About six million cells.
MAX_UNPACKED = 256 << 20
# calamine sets aside 32 bytes for each cell from A1 to a sheet's last value, empty or not.
MAX_SPAN = 30_000_000
# The column and the row of a cell that holds more than a style.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^<>]{0,99}? )?r="([A-Za-z]{1,9})(\d{1,12})"[^<>/]{0,99}><(?!/)')
_BLOCK_BYTES = 1 << 20
# The last calamine for Python 3.10 has no such option, and always loads them.
_WITH_MERGES = {"load_merged_cells": True} if sys.version_info >= (3, 11) else {}
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    EOFError,
    OSError,
    LookupError,
    RuntimeError,
    ValueError,
)


class Sheet(NamedTuple):
    text: io.StringIO
    size: int
    notes: list[str]


def read_workbook(raw: BinaryIO, refusal: Callable[[str], InputError]) -> Sheet:
    """`refusal` makes the error for another kind of zip file."""
    try:
        with zipfile.ZipFile(raw) as archive:
            _check_archive(archive, refusal)
            return _first_table(archive, raw)
    except InputError:  # which is a ValueError too
        raise
    except _DAMAGE as error:
        raise InputError(
            f"this is not a text file, but a damaged workbook or zip ({error!s:.80}); save it again"
        ) from None


def _check_archive(archive: zipfile.ZipFile, refusal: Callable[[str], InputError]) -> None:
    names = archive.namelist()
    if "xl/workbook.xml" not in names:
        if any(name.endswith(".npy") for name in names):
            raise refusal("a NumPy .npz file")
        raise refusal(
            "an OpenDocument file" if "content.xml" in names else "a zip archive, to be unpacked first"
        )
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
        raise InputError("it unpacks to more than the limit of 256 MiB for a workbook; save it as CSV")


def _parts_by_sheet(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is, by its name."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"].lstrip("/").removeprefix("xl/") for link in links}
    names = {name.lower(): name for name in archive.namelist()}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*"):
        (link,) = (value for key, value in sheet.attrib.items() if key.endswith("}id"))
        parts[sheet.attrib["name"]] = names.get(f"xl/{targets.get(link)}".lower(), "")
    return parts


def _beyond_the_limit(xml: bytes) -> str:
    """How far a sheet's values reach, if calamine would need too much memory for that."""
    letters, last_row = b"A", 1
    for first in range(0, len(xml), _BLOCK_BYTES):
        stop_if_cancelled()
        if cells := _FILLED_CELL.findall(xml, first, first + _BLOCK_BYTES + 300):
            columns, rows = (set(each) for each in zip(*cells, strict=True))
            letters, last_row = max(letters, *columns, key=_column_number), max(last_row, *map(int, rows))
    is_too_far = _column_number(letters) * last_row > MAX_SPAN
    return f"column {letters.decode()} and row {last_row:,}" if is_too_far else ""


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _first_table(archive: zipfile.ZipFile, raw: BinaryIO) -> Sheet:
    raw.seek(0)
    book, parts = load_workbook(raw), _parts_by_sheet(archive)
    first, others = None, []
    for about in book.sheets_metadata:
        stop_if_cancelled()
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            continue
        if corner := _beyond_the_limit(archive.read(parts[about.name])):
            if first is not None:
                continue
            raise InputError(
                f"the sheet {quoted(about.name)} has values as far as {corner}, which spans more than the "
                f"limit of {MAX_SPAN:,} cells; delete what lies beyond its table"
            )
        sheet = book.get_sheet_by_name(about.name, **_WITH_MERGES)
        if sheet.width < 2 or sheet.height < 2:
            continue
        if first is None:
            first = sheet
        else:
            others.append(quoted(sheet.name))
    if first is None:
        raise InputError("no sheet has a table: it needs a column of features and a column of labels")
    note = f"the sheet {quoted(first.name)} is used; to use {listed(others, 3)}, move it to the front"
    text = _as_csv(first)
    return Sheet(text, text.tell(), [note] if others else [])


def _as_csv(sheet: CalamineSheet) -> io.StringIO:
    """With a line for each row. A merged cell's value is in each of its rows, and an error is empty."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        stop_if_cancelled()
        writer.writerow(map(_cell, row) if row.count("") < len(row) else ())
        if text.tell() > MAX_HELD:
            raise InputError("the sheet holds more than the limit of 1 GiB of text")
    return text


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return " ".join(str(value).splitlines())
    text = repr(value).removesuffix(".0")
    # One more digit, so that 1.125 cannot be taken for 1125.
    return f"{text}0" if text[-4:-3] == "." and decimal_mark(text) == "?." else text
