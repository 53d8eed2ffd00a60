"""Menus, forms and pages of text. They are drawn on the grid, so they suit every terminal that it does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from typing import NamedTuple

from gdtui.tui.app.textline import TextLine
from gdtui.tui.drawing.grid import Box, Grid, Scroll, first_shown
from gdtui.tui.drawing.palettes import Ink

_MOVES = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, "ctrl+p": -1, "ctrl+n": 1}
Action = Callable[[], None]


def close() -> None:
    """Any action closes its dialog, so this one has nothing left to do."""


class Button(NamedTuple):
    """Attached to a part of the picture that can be clicked."""

    action: Action
    keeps_dialog: bool = False
    is_answer: bool = False  # so it works while a question locks the scene


class Handle(NamedTuple):
    """Attached to a part that can be dragged. It is told the mouse's column and row on the whole screen."""

    move: Callable[[int, int], None]


class Wheel(NamedTuple):
    """Attached to a part that the mouse's wheel acts on. It is told 1 for down, and -1 for up."""

    turn: Callable[[int], None]


class Place(Enum):
    OVER = "over the panes"
    BELOW = "below the charts, in place of the step pane, which would give its answers away"
    IN_LESSON = "a line of the lesson's pane"


class Dialog(ABC):
    title: str
    hint = remark = ""  # in its bottom edge, and in its top one
    place = Place.OVER
    error = ""
    columns = 76
    unfolds = ""  # the title of a pane whose list it shows in full, and so lies over

    @abstractmethod
    def press(self, key: str, scroll: Scroll | None) -> Action | None:
        """Returns what to do if the key ends the dialog. `scroll` is what it last attached, if anything."""

    @abstractmethod
    def height(self, inside: Grid) -> int: ...

    @abstractmethod
    def draw_body(self, inside: Grid) -> None: ...

    def paste(self, text: str) -> None:
        return None

    @property
    def keys(self) -> list[tuple[str, str]]:
        """For the footer, if the dialog has no hint of its own."""
        return []

    def draw_below(self, pane: Grid) -> None:
        self.draw_body(pane.framed(self.title, Ink.KEY))
        pane.subtitle(self.title, [self.remark])

    def draw(self, area: Grid, over: Box | None) -> None:
        columns = area.width if area.width < self.columns + 8 else self.columns
        ruler = Grid.blank(columns - 4, 1, area.look)
        errors = ruler.wrap(self.error) if self.error else ()
        rows = min(area.height, self.height(ruler) + len(errors) + 2)
        x, y = (area.width - columns) // 2, 1
        if over:
            x, y, rows = over.x - area.box.x, over.y - area.box.y, max(rows, over.height)
        outside = area.part(x, min(y, area.height - rows), columns, rows)
        outside.clear()
        # These lie over whatever could be clicked behind the dialog.
        area.attach(Button(close))
        outside.attach(Button(close, keeps_dialog=True))
        inside = outside.framed(self.title, Ink.KEY)
        outside.write_right(columns - 1, rows - 1, f" {self.hint} ", Ink.DIM)
        self.draw_body(inside.part(0, 0, inside.width, inside.height - len(errors)))
        for row, line in enumerate(errors, inside.height - len(errors)):
            inside.write(0, row, line, Ink.BAD)


def _visible(grid: Grid, count: int, chosen: int) -> range:
    """The stretch of a list that keeps `chosen` in view. A last row says if there is more."""
    is_cut = count > grid.height
    room = max(1, grid.height - 1 if is_cut else grid.height)
    first = first_shown(count, chosen, room)
    if is_cut:
        grid.write_right(grid.width, room, f"{first + 1} to {first + room} of {count}", Ink.DIM)
    return range(first, min(count, first + room))


class Item(NamedTuple):
    label: str
    detail: str
    action: Action


class Menu(Dialog):
    """Typing narrows the list. With `typed`, text that matches no item is a choice of its own."""

    hint = "enter chooses, esc closes"

    def __init__(
        self,
        title: str,
        items: Sequence[Item],
        chosen: str = "",
        prompt: str = "",
        typed: Callable[[str], Item] | None = None,
    ) -> None:
        self.title, self._items, self._typed = title, items, typed
        self._prompt, self._line = prompt or "type to narrow the list", TextLine()
        self._index = next((i for i, item in enumerate(items) if item.label == chosen), 0)

    def _matches(self) -> list[Item]:
        text = self._line.text.strip()
        found = [item for item in self._items if item.label.casefold().startswith(text.casefold())]
        found.sort(key=lambda item: item.label != text)
        if text and self._typed and not found:
            return [self._typed(text)]
        return found or [item for item in self._items if text.casefold() in item.label.casefold()]

    def press(self, key: str, scroll: Scroll | None) -> Action | None:
        matches, before = self._matches(), self._line.text
        if key == "enter":
            return matches[self._index].action if matches else None
        if key in _MOVES:
            self._index = max(0, min(self._index + _MOVES[key], len(matches) - 1))
        self._line.press(key)
        if self._line.text != before:
            self._index, self.error = 0, ""
        return None

    def paste(self, text: str) -> None:
        self._line.insert(text)
        self._index = 0

    def height(self, inside: Grid) -> int:
        return 1 + max(1, len(self._matches()))

    def draw_body(self, inside: Grid) -> None:
        self._line.draw(inside.part(0, 0, inside.width, 1), self._prompt)
        matches, body = self._matches(), inside.part(0, 1, inside.width, inside.height)
        shown = _visible(body, len(matches), self._index)
        left = min(body.width // 2, max((body.measure(matches[i].label) for i in shown), default=0)) + 4
        for row, i in enumerate(shown):
            chosen = i == self._index
            body.part(0, row, body.width, 1).attach(Button(matches[i].action))
            body.write(
                0,
                row,
                f"{'>' if chosen else ' '} {matches[i].label} ",
                Ink.CHOSEN if chosen else Ink.TEXT,
                left - 1,
            )
            body.write(left, row, matches[i].detail, Ink.TEXT if chosen else Ink.DIM)
        if not matches:
            body.write(2, 0, "nothing matches", Ink.DIM)


class Field:
    def __init__(
        self, name: str, text: str, help: str, choices: Sequence[str] = (), placeholder: str = ""
    ) -> None:
        self.name, self.help, self.choices, self.placeholder = name, help, choices, placeholder
        self.line = TextLine(text)

    @property
    def text(self) -> str:
        return self.line.text.strip()

    def press(self, key: str) -> None:
        """A choice turns with the arrows or space, and jumps by its first letter."""
        if not self.choices:
            self.line.press(key)
            return
        at = self.choices.index(self.line.text) if self.line.text in self.choices else -1
        onward = [*self.choices[at + 1 :], *self.choices[: at + 1]]
        turns = {"right": onward[0], " ": onward[0], "left": self.choices[max(at, 0) - 1]}
        jumps = (choice for choice in onward if choice[:1].casefold() == key.casefold())
        self.line = TextLine(turns.get(key) or next(jumps, self.line.text))


class Form(Dialog):
    hint = "tab moves, enter applies, esc closes"

    def __init__(self, title: str, fields: Sequence[Field], submit: Action) -> None:
        """`submit` reads the fields that it needs."""
        self.title, self._fields, self._submit, self._index = title, fields, submit, 0

    def press(self, key: str, scroll: Scroll | None) -> Action | None:
        if key == "enter":
            return self._submit
        if move := (_MOVES | {"tab": 1, "shift+tab": -1}).get(key):
            self._index = (self._index + move) % len(self._fields)
        else:
            self._fields[self._index].press(key)
        return None

    def paste(self, text: str) -> None:
        if not self._fields[self._index].choices:
            self._fields[self._index].line.insert(text)

    def _focus(self, index: int) -> None:
        self._index = index

    def height(self, inside: Grid) -> int:
        return len(self._fields) + 2

    def draw_body(self, inside: Grid) -> None:
        body = inside.part(0, 0, inside.width, inside.height - 2)
        left = min(body.width // 2, max(body.measure(field.name) for field in self._fields) + 4)
        for row, i in enumerate(_visible(body, len(self._fields), self._index)):
            field, chosen = self._fields[i], i == self._index
            body.part(0, row, body.width, 1).attach(Button(partial(self._focus, i), keeps_dialog=True))
            body.write(
                0, row, f"{'>' if chosen else ' '} {field.name}", Ink.BOLD if chosen else Ink.TEXT, left - 1
            )
            text = field.line.text
            if chosen and field.choices:
                body.write(left, row, f"‹ {text or field.placeholder} ›", Ink.CHOSEN)
            elif chosen:
                field.line.draw(body.part(left, row, body.width, 1), field.placeholder)
            else:
                body.write(left, row, text or field.placeholder, Ink.TEXT if text else Ink.DIM)
        inside.write(0, inside.height - 1, self._fields[self._index].help, Ink.DIM)


class Pager(Dialog):
    """Text to read. A paragraph is wrapped; a line that begins with a space is kept as it is."""

    def __init__(self, title: str, lines: Sequence[str], then: Action | None = None, offer: str = "") -> None:
        self.title, self._lines, self._then = title, lines, then
        self.hint = f"enter {offer}, esc closes" if then else "esc closes"
        self._top = 0

    def _wrapped(self, grid: Grid) -> list[str]:
        rows: list[str] = []
        for line in self._lines:
            if line.startswith(" "):
                rows.append(line[1:])
            else:
                rows += grid.wrap(line)
        return rows

    def press(self, key: str, scroll: Scroll | None) -> Action | None:
        if key == "enter":
            return self._then or close
        if key in ("q", "?"):
            return close
        if scroll:
            moves = _MOVES | {"j": 1, "k": -1, " ": scroll.page, "home": -scroll.most, "end": scroll.most}
            self._top = scroll.clamped(scroll.clamped(self._top) + moves.get(key, 0))
        return None

    def height(self, inside: Grid) -> int:
        return len(self._wrapped(inside))

    def draw_body(self, inside: Grid) -> None:
        lines = self._wrapped(inside)
        is_cut = len(lines) > inside.height
        room = inside.height - 1 if is_cut else inside.height
        scroll = Scroll(max(0, len(lines) - room), room)
        inside.attach(scroll)
        top = scroll.clamped(self._top)
        for row, line in enumerate(lines[top : top + room]):
            inside.write(0, row, line)
        if is_cut:
            inside.write_right(
                inside.width, room, f"j and k scroll: {top + 1} to {top + room} of {len(lines)}", Ink.DIM
            )
