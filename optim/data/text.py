"""Opens a user's file, or standard input, and turns its bytes into text."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO, TextIO

from gdtui.optim.errors import InputError, nearest
from gdtui.optim.wording import quoted

STANDARD_INPUT = "-"
MAX_FILE = 4 << 30
# For what has to be held in memory: a pipe's bytes, or those that a packed file unpacks to.
MAX_HELD = 1 << 30
MAX_LINE = 1 << 20
MAX_SMALL = 1 << 20
_USUAL_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


class UnclearEncoding(InputError):
    pass


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file in a form that can be read twice. Any failure to read it becomes an InputError."""
    name = quoted(str(path))
    if "\0" in name:
        raise InputError(f"{name} is no path: it holds a NUL")
    try:
        if str(path) == STANDARD_INPUT:
            yield io.BytesIO(_standard_input())
            return
        with path.open("rb") as file:
            yield file if os.path.isfile(path) else io.BytesIO(read_held(file, f"{name} sends"))
    except FileNotFoundError:
        beside = os.listdir(path.parent) if os.access(path.parent, os.R_OK) else []
        close = nearest(path.name, (other for other in beside if other != path.name))  # as a dead link is
        way_out = f"did you mean {quoted(str(path.with_name(close)))}?" if close else "check the path"
        raise InputError(f"there is no file {name}: {way_out}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None


@cache
def _standard_input() -> bytes:
    if sys.stdin.isatty():
        raise InputError(
            "- stands for a table on standard input; pipe one in, as in: cat x.csv | gdtui run -"
        )
    return read_held(sys.stdin.buffer, "standard input sends")


def read_held(file: io.BufferedIOBase | BinaryIO, subject: str) -> bytes:
    held = io.BytesIO()
    while block := file.read(1 << 20):
        held.write(block)
        if held.tell() > MAX_HELD:
            raise InputError(f"{subject} more than the limit of 1 GiB; save it as a plain file")
    return held.getvalue()


def size_of(raw: BinaryIO) -> int:
    size = raw.seek(0, io.SEEK_END)
    raw.seek(0)
    return size


def as_text(raw: BinaryIO, encoding: str = "") -> io.TextIOWrapper:
    """With no `encoding`, chardet chooses among the usual ones."""
    size = size_of(raw)
    if size > MAX_FILE:
        raise InputError("it is larger than the limit of 4 GiB")
    if not encoding:
        import chardet

        found = chardet.detect(raw.read(), max_bytes=size or 1, include_encodings=_USUAL_ENCODINGS)
        encoding = found["encoding"] or "utf-8"
        raw.seek(0)
    try:
        return io.TextIOWrapper(raw, "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding)
    except (LookupError, ValueError):
        raise UnclearEncoding(f"there is no encoding {quoted(encoding)}; give one such as cp1251") from None


def read_small(path: Path) -> str:
    """The whole of a lesson or an optimizer. A pipe is refused, since opening one can wait for ever."""
    require_ordinary(path)
    with open_bytes(path.absolute() if str(path) == STANDARD_INPUT else path) as raw:
        if size_of(raw) > MAX_SMALL:
            raise InputError(f"{path} is larger than the limit of 1 MiB")
        try:
            return as_text(raw).read()
        except UnicodeError:
            raise InputError(f"{path} is not a text file; save it as UTF-8") from None


def require_ordinary(path: Path) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path} is not an ordinary file")


def limited_lines(file: TextIO) -> Iterator[str]:
    """The lines from the top of the file."""
    file.seek(0)
    try:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise InputError(f"line {number} is longer than the limit of {MAX_LINE:,} characters")
            yield line
    except UnicodeError:
        raise UnclearEncoding(
            f"it is not a text file in {file.encoding.removesuffix('-sig')}; if it is text, name its "
            "encoding with --encoding, such as cp1251 or shift_jis"
        ) from None
