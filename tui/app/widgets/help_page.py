"""The help: what the charts' marks mean, and the keys."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from rich.text import Text
from textual.containers import ItemGrid
from textual.content import Content
from textual.widgets import Static

from gdtui.tui.app.widgets.chart_pane import style_of
from gdtui.tui.app.widgets.dialog import TextPage
from gdtui.tui.app.widgets.text import look_of, spelled
from gdtui.tui.drawing.palettes import Ink

_KEY_COLUMNS, _GROUP_COLUMNS = 8, 36


class HelpPage(TextPage):
    def __init__(self, groups: Mapping[str, Iterable[tuple[str, str]]]) -> None:
        """Each group has its keys, with their titles."""
        glyphs, palette = look_of(self)
        marks = [
            ("1", Ink.HEAD, "Run 1's weights, now"),
            ("───", Ink.RUN, "The way that it came"),
            ("───", Ink.FAINT, "Where it will go next"),
            ("S", Ink.MARK, "The start"),
            (glyphs.minimum, Ink.MARK, "A known minimum"),
            (">", Ink.HEAD, "A change of optimizer"),
            ("shades", Ink.TEXT, "The loss, as in the key"),
        ]
        drawn = [(Text(glyphs.spell(mark), style_of(palette, ink, 0)), about) for mark, ink, about in marks]
        blocks = [
            self._block("On the charts", [(Content.from_rich_text(mark), about) for mark, about in drawn])
        ]
        for title, commands in groups.items():
            rows = [(spelled(self, keys, "bold $key"), about) for keys, about in _lines(commands)]
            blocks.append(self._block(title, rows))
        super().__init__("Help", ItemGrid(*blocks, min_column_width=_GROUP_COLUMNS), classes="-wide")

    def _block(self, title: str, rows: Iterable[tuple[Content, str]]) -> Static:
        lines = [
            Content.assemble(key, " " * (_KEY_COLUMNS - len(key)), spelled(self, about))
            for key, about in rows
        ]
        return Static(Content("\n").join([spelled(self, title, "bold $strong"), *lines]))


def _lines(commands: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Neighbours whose titles are alike up to a colon share a line."""
    for shared, family in groupby(commands, lambda command: command[1].partition(":")[0]):
        keys, titles = zip(*family, strict=True)
        about = f"{titles[0]},{titles[1].removeprefix(f'{shared}:')}" if len(keys) == 2 else shared
        yield " ".join(keys) if len(keys) <= 4 else f"{keys[0]} to {keys[-1]}", about
