"""Copies a user's file to a scratch folder, with what it may need, so that it can replace no original."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

# No more than this is copied.
MOST_FILES, MOST_BYTES = 200, 50 << 20
_WORD = re.compile(r"\w+")


def copy_for_running(file: Path, scratch: Path) -> None:
    """Copies the file, each file or folder beside it that it names, and those that these name in turn.

    A class's files may all be in one folder, which would take too long to copy for each of them.
    """
    files_left, bytes_left = MOST_FILES, MOST_BYTES
    others: set[Path] = set()
    with suppress(OSError):  # reading the file will say what is wrong
        others = set(file.parent.iterdir()) - {file}
    wanted = [file]
    while wanted:
        for source in islice(_files_in(wanted.pop(0)), files_left):
            files_left -= 1
            with suppress(OSError):
                size = source.stat().st_size
                if size > bytes_left or not source.is_file():
                    continue
                bytes_left -= size
                copy = scratch / source.relative_to(file.parent)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
                if source.suffix.lower() == ".py":
                    named = _named_in(f"{source.stem} {copy.read_text('utf-8', errors='ignore')}", others)
                    wanted += sorted(named)
                    others -= named


def _files_in(path: Path) -> Iterator[Path]:
    yield path
    for folder, _, names in os.walk(path):
        yield from (Path(folder, name) for name in names)


def _named_in(source: str, paths: set[Path]) -> set[Path]:
    """Those whose names, less their endings, are made of the source's words."""
    words = set(_WORD.findall(source))
    return {path for path in paths if words.issuperset(_WORD.findall(path.stem))}
