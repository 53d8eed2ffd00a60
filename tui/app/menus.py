"""The menus: problems, optimizers, files and views."""

import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from textual.binding import Binding

from gdtui.optim.errors import InputError
from gdtui.optim.problems.catalog import is_code, is_file
from gdtui.optim.problems.formula import FormulaLoss
from gdtui.optim.wording import quoted
from gdtui.tui.app import choices, edits, forms
from gdtui.tui.app.columns_form import open_file
from gdtui.tui.app.widgets.chart_pane import ChartPane
from gdtui.tui.app.widgets.menu import Item, Menu
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.views.registry import all_views
from gdtui.tui.views.view import Offers

_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".xlsx", ".gz", ".svm", ".libsvm", ".py")
_RIGHT, _LEFT, _WHOLE = "the right pane", "the left pane", "the whole width"


def problem_menu(app: Workspace) -> None:
    async def choose(text: str) -> None:
        if is_file(text) and not is_code(text):
            await open_file(app, text)
        else:
            await edits.choose_problem(app, text)

    items = [Item(each.label, each.about, partial(choose, each.text)) for each in choices.PROBLEMS]
    items.append(Item("formula…", "a loss of your own", partial(forms.formula_form, app)))
    items.append(
        Item(
            "file…",
            "your own table, or your own loss(w) in Python",
            partial(file_menu, app, ".", _TABLES, choose),
        )
    )

    def typed(text: str) -> Item:
        return Item(text, "open this file" if is_file(text) else _understood(text), partial(choose, text))

    app.show(
        Menu("Problem", items, app.scene.problem, "type a name, a formula or a path", typed).add_class(
            "-unfolds"
        )
    )


def _understood(formula: str) -> str:
    try:
        return FormulaLoss(formula).description
    except InputError:
        return "use this formula"


def optimizer_menu(app: Workspace, add: bool = False) -> None:
    choose = partial(edits.add_run if add else edits.choose_optimizer, app)
    title = "Add a run" if add else "Optimizer"
    listing = choices.optimizers(app)
    items = [Item(each.label, each.about, partial(choose, each.text)) for each in choices.OPTIMIZERS]
    items.append(
        Item("file…", "your own step(w, g, state) in Python", partial(file_menu, app, ".", (".py",), choose))
    )
    current = listing.entries[listing.current].label
    prompt = "type a name, or settings too, as in adam:lr=0.1"
    menu = Menu(title, items, current, prompt, lambda text: Item(text, "as typed", partial(choose, text)))
    app.show(menu.add_class("-unfolds"))


def file_menu(
    app: Workspace, folder: str, endings: tuple[str, ...], choose: Callable[[str], Awaitable[None]]
) -> None:
    async def enter(name: str) -> None:
        path = os.path.normpath(os.path.join(folder, os.path.expanduser(name)))
        if os.path.isdir(path):
            file_menu(app, path, endings, choose)
        else:
            await choose(path if "." in Path(path).name else os.path.join(".", path))

    try:
        with os.scandir(folder) as found:
            entries = [
                (os.path.isdir(entry), entry.name) for entry in found if not entry.name.startswith(".")
            ]
    except OSError as error:
        raise InputError(f"cannot list {quoted(folder)}: {error.strerror}") from None
    names = [
        f"{name}/" if is_folder else name
        for is_folder, name in sorted(entries)
        if is_folder or name.lower().endswith(endings)
    ]
    items = [Item(name, "", partial(enter, name)) for name in [*names, "../"]]
    title, prompt = f"Files in {os.path.abspath(folder)}", "type a name or a path"
    app.show(Menu(title, items, "", prompt, lambda text: Item(text, "open this path", partial(enter, text))))


class ViewMenu(Menu):
    BINDINGS = [Binding("tab", "next_place", "another place")]

    def __init__(self, app: Workspace) -> None:
        self._place = _RIGHT
        items = [
            Item(name, view.about, partial(self._show, app, name))
            for name, view in all_views().items()
            if view.is_in_menu
        ]
        super().__init__(f"Show in {self._place}", items, app.scene.view[-1])

    def action_next_place(self) -> None:
        self._place = {_RIGHT: _LEFT, _LEFT: _WHOLE, _WHOLE: _RIGHT}[self._place]
        self.box.border_title = f"Show in {self._place}"

    def _show(self, app: Workspace, name: str) -> None:
        show_view(app, name, self._place)


def show_view(app: Workspace, name: str, place: str = _RIGHT) -> None:
    """Beside it stays the first of those shown, or else of the usual two, that is another view."""
    shown = app.scene.view if place == _RIGHT else app.scene.view[::-1]
    other = next(view for view in (*shown, "path", "loss") if view != name)
    app.redisplay(view={_RIGHT: (other, name), _LEFT: (name, other), _WHOLE: (name,)}[place])


def show_tab(app: Workspace, name: str) -> None:
    """A view comes beside the left one. The path, and a view that is there already, take the whole width."""
    if name not in all_views():  # the last tab
        view_menu(app)
        return
    is_shown = name in app.arrangement.charts.values()
    show_view(app, name, _WHOLE if is_shown or name == "path" else _RIGHT)


def view_menu(app: Workspace) -> None:
    app.show(ViewMenu(app))


def offers_menu(app: Workspace) -> None:
    """What the maps on the screen offer to pick."""
    app.draw()
    pictures = [pane.picture for pane in app.screen.query(ChartPane)]
    if found := list(filter(None, (picture.find(Offers) for picture in pictures))):
        offers = [offer for each in found for offer in each.make()]
        items = [Item(label, detail, partial(edits.apply, app, pick)) for label, detail, pick in offers]
        app.show(Menu(", or ".join(each.purpose for each in found).capitalize(), items))
