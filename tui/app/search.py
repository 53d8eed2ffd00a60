"""The command palette, which finds every command, view, problem, optimizer and lesson by name."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.command import CommandInput, CommandPalette, Hit, Hits, Provider
from textual.content import Content
from textual.widgets import Footer

from gdtui.tui.app import choices, edits, keys, menus, studying
from gdtui.tui.app.keys import Command
from gdtui.tui.app.widgets.text import spelled
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.lessons.library import built_in_lessons
from gdtui.tui.views.registry import all_views

_KEY_COLUMNS = 8
# Other words for what some keys do.
_ALSO = {"w": "save or export csv, json, pdf, png or svg", "-": "learning rate", "+": "learning rate"}


def _everything() -> Iterator[tuple[Command, str]]:
    """Each with more words about it. A choice shows the key of its menu."""
    yield from ((command, _ALSO.get(command.key, "")) for command in keys.COMMANDS if command.title)
    for name, view in all_views().items():
        yield Command("v", f"View: {name}", partial(menus.show_view, name=name)), view.about
    for entry in choices.PROBLEMS:
        yield (
            Command("f", f"Problem: {entry.label}", partial(edits.choose_problem, problem=entry.text)),
            entry.about,
        )
    for entry in choices.OPTIMIZERS:
        act = partial(edits.choose_optimizer, optimizer=entry.text)
        yield Command("o", f"Optimizer: {entry.label}", act), entry.about
    for name, path in built_in_lessons().items():
        yield Command("L", f"Lesson: {name}", partial(studying.open_lesson, path=path), is_free=True), ""


def _score(query: str, title: str, about: str) -> float:
    """Best is a whole name, then the start of one, then words of a title, and then words about it."""
    name, words = title.rpartition(": ")[2], query.split()
    if not words:
        return 1
    tests = [name == query, name.startswith(query), title.startswith(query)]
    tests += [all(word in text for word in words) for text in (title, f"{title} {about}")]
    return 1 / (1 + tests.index(True)) if any(tests) else 0


class Everything(Provider):
    async def discover(self) -> Hits:
        async for hit in self.search(""):
            yield hit

    async def search(self, query: str) -> Hits:
        app = cast(Workspace, self.app)
        for command, about in _everything():
            score = _score(query.casefold(), command.title.casefold(), about.casefold())
            if score and (command.is_free or not app.tutor.is_locked):
                key = spelled(app, f" {command.key:{_KEY_COLUMNS}}", "bold")
                prompt = Content.assemble(
                    key, spelled(app, command.title), spelled(app, about and f" - {about}")
                )
                yield Hit(score, prompt, partial(keys.run, app, command), command.title)


class Search(CommandPalette):
    BINDINGS = [
        Binding("enter", "command_list('select')", "choose", priority=True),
        Binding("escape", "escape", "close"),
    ]

    def __init__(self) -> None:
        super().__init__(
            [Everything], placeholder="Find a command, a view, a problem, an optimizer or a lesson"
        )

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.query_one(CommandInput).cursor_blink = False
