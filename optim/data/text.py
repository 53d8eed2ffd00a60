"""Opens a user's text file, however it was encoded."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from gdtui.optim.errors import InputError, nearest
from gdtui.optim.wording import quoted

_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_BLOCK = 1 << 16
MAX_PIPED = 1 << 30
MAX_LINE = 1 << 20
MAX_SMALL = 1 << 20


@contextmanager
def open_text(path: Path) -> Iterator[tuple[io.TextIOWrapper, int]]:
    """The file as text, and its size in bytes. Any failure to read it becomes an InputError."""
    name = quoted(str(path))
    try:
        with path.open("rb") as file:
            raw: BinaryIO = file if file.seekable() else io.BytesIO(file.read(MAX_PIPED + 1))
            size = raw.seek(0, io.SEEK_END)
            if raw is not file and size > MAX_PIPED:
                raise InputError(f"{name} sends more than the limit of 1 GiB; save it as a file")
            with io.TextIOWrapper(raw, _encoding(raw, size, name)) as text:
                yield text, size
    except FileNotFoundError:
        close = nearest(path.name, os.listdir(path.parent)) if os.access(path.parent, os.R_OK) else None
        way_out = f"did you mean {quoted(str(path.with_name(close)))}?" if close else "check the path"
        raise InputError(f"there is no file {name}: {way_out}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{name} mixes encodings; save it again as UTF-8") from None


def read_small(path: Path) -> str:
    """The whole of a lesson or an optimizer. A pipe is refused, since opening one can wait for ever."""
    require_ordinary(path)
    with open_text(path) as (file, size):
        if size > MAX_SMALL:
            raise InputError(f"{path} is larger than the limit of 1 MiB")
        return file.read()


def require_ordinary(path: Path) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path} is not an ordinary file")


def limited_lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise InputError(f"line {number} is longer than the limit of {MAX_LINE:,} characters")
        yield line


def _encoding(raw: BinaryIO, size: int, name: str) -> str:
    """Asks charset-normalizer about the first block that is not ASCII, as the whole can be huge."""
    raw.seek(0)
    while (block := raw.read(_BLOCK)).isascii() and b"\0" not in block and raw.tell() < size:
        pass
    if b"\0" not in block:
        block += raw.readline(_BLOCK)
    raw.seek(0)
    if block.isascii() and b"\0" not in block:
        return "ascii"
    from charset_normalizer import from_bytes

    matches = from_bytes(
        block, cp_isolation=_WIDE if 20 * block.count(0) > len(block) else _NARROW, threshold=10
    )
    # Its ranking favours prose, and takes UTF-8 that is full of symbols for Windows-1252.
    match = min(matches, key=lambda match: (match.encoding != "utf_8", match), default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{name} is not a text file, or holds NUL bytes; save it as CSV or plain text")
    return match.encoding.replace("utf_8", "utf_8_sig")
