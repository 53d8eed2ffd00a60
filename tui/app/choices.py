"""The lists of problems and optimizers, and moving through them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gdtui.optim.charts.labels import method_name
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stages import WARM_START, plan_text
from gdtui.optim.problems.catalog import BUILT_IN, is_data, is_file
from gdtui.tui.app import edits
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.state.scene import Scene

# These come first.
_LECTURES_PROBLEMS = ("valley", "tilted-valley", "bowl", "challenger", "iris", "cancer", "blobs")
_LECTURES_OPTIMIZERS = ("gd", "adagrad", "newton", "warm start", "sgd")


class ListEntry(NamedTuple):
    label: str
    text: str  # as on the command line
    about: str = ""


def _in_order(entries: Iterable[tuple[str, str, str]], first: tuple[str, ...]) -> list[ListEntry]:
    found = {label: ListEntry(label, text, about) for label, text, about in entries}
    return [*map(found.pop, first), *found.values()]


PROBLEMS = _in_order(((name, name, about) for name, about in BUILT_IN.items()), _LECTURES_PROBLEMS)
OPTIMIZERS = _in_order(
    [
        *((name, name, method.about) for name, method in METHODS.items()),
        ("warm start", WARM_START, "ten steps of gd, and then newton"),
    ],
    _LECTURES_OPTIMIZERS,
)


class Listing(NamedTuple):
    """A list as it stands. It has the user's own entry on top, even after they have moved off it."""

    name: str
    entries: list[ListEntry]
    current: int
    can_run: Callable[[ListEntry], bool]  # as far as can be told without trying
    scene_with: Callable[[ListEntry], Scene]
    remember: Callable[[], None]  # the current entry's settings, for when the user comes back to it

    @property
    def rows(self) -> list[tuple[str, bool]]:
        """Each entry's text, and whether it can run."""
        lack = " needs data" if self.name == "optimizers" else ""
        able = list(map(self.can_run, self.entries))
        return [
            (f" {entry.label}{'' if can else lack}", can)
            for entry, can in zip(self.entries, able, strict=True)
        ]


def problems(app: Workspace) -> Listing:
    scene, left = app.scene, app.left_problems
    own = [name for name in (*left, scene.problem) if name not in BUILT_IN][-1:]
    entries = [ListEntry(name.rpartition("/")[2] if is_file(name) else name, name) for name in own]
    entries += PROBLEMS
    needs_rows = any(map(edits.samples, scene.optimizer))

    def remember() -> None:
        left.pop(scene.problem, None)  # so that it comes last
        left[scene.problem] = scene

    return Listing(
        "problems",
        entries,
        [entry.text for entry in entries].index(scene.problem),
        lambda entry: not needs_rows or is_data(entry.text),
        lambda entry: edits.with_problem(scene, left.get(entry.text, Scene(entry.text))),
        remember,
    )


def optimizers(app: Workspace) -> Listing:
    session = app.session
    run, shared = session.run, edits.shared_stages(session)
    left = app.left_optimizers.setdefault(session.selected, {})
    methods = list(dict.fromkeys(map(method_name, run.steppers[shared:])))
    label = "warm start" if methods == ["gd", "newton"] else "→".join(methods)
    usual = {entry.label for entry in OPTIMIZERS}
    own = [name for name in (*left, label) if name not in usual][-1:]
    entries = [*(ListEntry(name, "") for name in own), *OPTIMIZERS]

    def remember() -> None:
        left.pop(label, None)
        left[label] = plan_text(run.plan[shared:])

    return Listing(
        "optimizers",
        entries,
        [entry.label for entry in entries].index(label),
        lambda entry: bool(session.problem.rows) or not entry.text or not edits.samples(entry.text),
        lambda entry: edits.with_optimizer(session, left.get(entry.label, entry.text)),
        remember,
    )


async def move(app: Workspace, listing: Listing, by: int) -> None:
    """To the nearest entry above or below that can run."""
    onward = listing.entries[listing.current + 1 :] if by > 0 else listing.entries[: listing.current][::-1]
    await _go(app, listing, [entry for entry in onward if listing.can_run(entry)] or onward[:1])


async def choose(app: Workspace, listing: Listing, index: int) -> None:
    await _go(app, listing, [listing.entries[index]] if index != listing.current else [])


async def _go(app: Workspace, listing: Listing, entries: list[ListEntry]) -> None:
    app.begin_gesture(listing.name)
    if entries:
        listing.remember()
        first, *others = map(listing.scene_with, entries)
        await app.change(first, otherwise=others)
