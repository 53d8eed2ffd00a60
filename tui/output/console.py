"""Lines for standard output and standard error, spelled for the terminal that will show them."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gdtui.optim.progress import Progress
from gdtui.tui.drawing.glyphs import Glyphs
from gdtui.tui.drawing.tables import Columns


class Console:
    def __init__(self, glyphs: Glyphs) -> None:
        self.glyphs = glyphs

    def say(self, *lines: str) -> None:
        for line in lines or [""]:
            print(self.glyphs.spell(line))

    def warn(self, line: str) -> None:
        print(self.glyphs.spell(f"gdtui: {line}"), file=sys.stderr)

    def table(self, rows: Sequence[Sequence[str]], indent: str = "") -> None:
        """Columns aligned to the left."""
        columns = Columns.fitting(rows, self.glyphs, left=max(map(len, rows)))
        for row in rows:
            print(indent + columns.line(row).rstrip())

    @contextmanager
    def progress(self, label: str) -> Iterator[Progress]:
        """Shows a percentage on standard error, if that is a terminal and the work is slow."""
        due, shown = time.monotonic() + 0.5, ""

        def report(share: float) -> None:
            nonlocal due, shown
            if time.monotonic() > due and sys.stderr.isatty():
                due, shown = time.monotonic() + 0.1, f"{label} {share:4.0%}"
                print(f"\r{shown}", end="", file=sys.stderr, flush=True)

        try:
            yield report
        finally:
            if shown:
                print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
