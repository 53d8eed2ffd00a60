"""The menus: problems, optimizers, files and views."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from gdtui.optim.errors import InputError
from gdtui.optim.problems.catalog import is_code, is_file
from gdtui.optim.problems.formula import FormulaLoss
from gdtui.optim.wording import quoted
from gdtui.tui.app import choices, edits, forms
from gdtui.tui.app.columns_form import open_file
from gdtui.tui.app.desk import Desk, Focus
from gdtui.tui.app.dialogs import Action, Item, Menu
from gdtui.tui.drawing.grid import Scroll
from gdtui.tui.views.registry import all_views
from gdtui.tui.views.view import Offers

_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".xlsx", ".gz", ".svm", ".libsvm", ".py")
_MOST_FILES = 5000
_RIGHT, _LEFT, _WHOLE = "the right pane", "the left pane", "the whole width"


def problem_menu(desk: Desk) -> None:
    def choose(text: str) -> None:
        if is_file(text) and not is_code(text):
            open_file(desk, text)
        else:
            edits.choose_problem(desk, text)

    items = [Item(each.label, each.about, partial(choose, each.text)) for each in choices.PROBLEMS]
    items.append(Item("formula…", "a loss of your own", partial(forms.formula_form, desk)))
    items.append(
        Item(
            "file…",
            "your own table, or your own loss(w) in Python",
            partial(file_menu, desk, ".", _TABLES, choose),
        )
    )

    def typed(text: str) -> Item:
        return Item(text, "open this file" if is_file(text) else _understood(text), partial(choose, text))

    desk.dialog = Menu("Problem", items, desk.scene.problem, "type a name, a formula or a path", typed)
    desk.dialog.unfolds = Focus.PROBLEM.value


def _understood(formula: str) -> str:
    try:
        return FormulaLoss(formula).description
    except InputError:
        return "use this formula"


def optimizer_menu(desk: Desk, add: bool = False) -> None:
    choose = partial(edits.add_run if add else edits.choose_optimizer, desk)
    title = "Add a run" if add else "Optimizer"
    listing = choices.optimizers(desk)
    items = [Item(each.label, each.about, partial(choose, each.text)) for each in choices.OPTIMIZERS]
    items.append(
        Item("file…", "your own step(w, g, state) in Python", partial(file_menu, desk, ".", (".py",), choose))
    )
    current = listing.choices[listing.current].label
    prompt = "type a name, or settings too, as in adam:lr=0.1"
    desk.dialog = Menu(
        title, items, current, prompt, lambda text: Item(text, "as typed", partial(choose, text))
    )
    desk.dialog.unfolds = Focus.OPTIMIZER.value


def file_menu(desk: Desk, folder: str, endings: tuple[str, ...], choose: Callable[[str], None]) -> None:
    def enter(name: str) -> None:
        path = os.path.normpath(os.path.join(folder, os.path.expanduser(name)))
        if os.path.isdir(path):
            file_menu(desk, path, endings, choose)
        else:
            choose(path if "." in Path(path).name else os.path.join(".", path))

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
    items = [Item(name, "", partial(enter, name)) for name in [*names[:_MOST_FILES], "../"]]
    title, prompt = f"Files in {os.path.abspath(folder)}", "type a name or a path"
    desk.dialog = Menu(
        title, items, "", prompt, lambda text: Item(text, "open this path", partial(enter, text))
    )


class ViewMenu(Menu):
    """Tab chooses which pane the view goes in."""

    _PLACES = (_RIGHT, _LEFT, _WHOLE)
    hint = "tab changes the pane, enter chooses, esc closes"

    def __init__(self, desk: Desk) -> None:
        self._desk, self._place = desk, 0
        items = [
            Item(name, view.about, partial(self._show, name))
            for name, view in all_views().items()
            if view.is_in_menu
        ]
        super().__init__(f"Show in {self._PLACES[0]}", items, desk.scene.view[-1])

    def press(self, key: str, scroll: Scroll | None) -> Action | None:
        if key == "tab":
            self._place = (self._place + 1) % len(self._PLACES)
            self.title = f"Show in {self._PLACES[self._place]}"
        return super().press(key, scroll)

    def _show(self, name: str) -> None:
        scene, place = self._desk.scene, self._PLACES[self._place]
        views: tuple[str, ...]
        if place == _RIGHT:
            views = (_companion(name, scene.view), name)
        elif place == _LEFT:
            views = (name, _companion(name, reversed(scene.view)))
        else:
            views = (name,)
        self._desk.display(scene._replace(view=views))


def _companion(name: str, shown: Iterable[str]) -> str:
    """The view for the other pane: the first of those shown, or else of the usual two, that is not `name`."""
    return next(view for view in (*shown, "path", "loss") if view != name)


def view_menu(desk: Desk) -> None:
    desk.dialog = ViewMenu(desk)


def offers_menu(desk: Desk) -> None:
    """What the views on the screen offer to pick."""
    if found := desk.picture.find_all(Offers):
        offers = [offer for each in found for offer in each.make()]
        items = [Item(label, detail, partial(edits.apply, desk, pick)) for label, detail, pick in offers]
        desk.dialog = Menu(", or ".join(each.purpose for each in found).capitalize(), items)
