"""The lists of problems and optimizers, and moving through them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gdtui.optim.charts.labels import method_name
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stages import WARM_START, plan_text
from gdtui.optim.problems.catalog import BUILT_IN, is_data, is_file
from gdtui.tui.app import edits
from gdtui.tui.app.desk import Desk
from gdtui.tui.state.scene import Scene

# These come first, and stand apart from the rest.
_LECTURES_PROBLEMS = ("valley", "tilted-valley", "bowl", "challenger", "iris", "cancer", "blobs")
_LECTURES_OPTIMIZERS = ("gd", "adagrad", "newton", "warm start", "sgd")
_OWN, _LECTURE, _OTHER = range(3)


class ListEntry(NamedTuple):
    label: str
    text: str  # as on the command line
    about: str
    group: int


def _in_groups(choices: Iterable[tuple[str, str, str]], first: tuple[str, ...]) -> list[ListEntry]:
    found = {label: ListEntry(label, text, about, _OTHER) for label, text, about in choices}
    return [*(found.pop(label)._replace(group=_LECTURE) for label in first), *found.values()]


PROBLEMS = _in_groups(((name, name, about) for name, about in BUILT_IN.items()), _LECTURES_PROBLEMS)
OPTIMIZERS = _in_groups(
    [
        *((name, name, method.about) for name, method in METHODS.items()),
        ("warm start", WARM_START, "ten steps of gd, and then newton"),
    ],
    _LECTURES_OPTIMIZERS,
)


class Listing(NamedTuple):
    """A list as it stands. It has the user's own entry on top, even after they have moved off it."""

    choices: list[ListEntry]
    current: int
    can_run: Callable[[ListEntry], bool]  # as far as can be told without trying
    scene_with: Callable[[ListEntry], Scene]
    remember: Callable[[], None]  # the current entry's settings, for when the user comes back to it


def problems(desk: Desk) -> Listing:
    scene, left = desk.scene, desk.left_problems
    own = [name for name in (*left, scene.problem) if name not in BUILT_IN][-1:]
    choices = [ListEntry(name.rpartition("/")[2] if is_file(name) else name, name, "", _OWN) for name in own]
    choices += PROBLEMS
    needs_rows = any(map(edits.samples, scene.optimizer))

    def remember() -> None:
        left.pop(scene.problem, None)  # so that it comes last
        left[scene.problem] = scene

    return Listing(
        choices,
        [choice.text for choice in choices].index(scene.problem),
        lambda choice: not needs_rows or is_data(choice.text),
        lambda choice: edits.with_problem(scene, left.get(choice.text, Scene(choice.text))),
        remember,
    )


def optimizers(desk: Desk) -> Listing:
    session = desk.session
    run, shared = session.run, edits.shared_stages(session)
    left = desk.left_optimizers.setdefault(session.selected, {})
    methods = list(dict.fromkeys(map(method_name, run.steppers[shared:])))
    label = "warm start" if methods == ["gd", "newton"] else "→".join(methods)
    usual = {choice.label for choice in OPTIMIZERS}
    own = [name for name in (*left, label) if name not in usual][-1:]
    choices = [*(ListEntry(name, "", "", _OWN) for name in own), *OPTIMIZERS]

    def remember() -> None:
        left.pop(label, None)
        left[label] = plan_text(run.plan[shared:])

    return Listing(
        choices,
        [choice.label for choice in choices].index(label),
        lambda choice: bool(session.problem.rows) or not choice.text or not edits.samples(choice.text),
        lambda choice: edits.with_optimizer(session, left.get(choice.label, choice.text)),
        remember,
    )


def move(desk: Desk, listing: Listing, by: int) -> None:
    """To the nearest entry above or below that can run."""
    onward = listing.choices[listing.current + 1 :] if by > 0 else listing.choices[: listing.current][::-1]
    _go(desk, listing, [choice for choice in onward if listing.can_run(choice)] or onward[:1])


def choose(desk: Desk, listing: Listing, index: int) -> None:
    _go(desk, listing, [listing.choices[index]] if index != listing.current else [])


def _go(desk: Desk, listing: Listing, choices: list[ListEntry]) -> None:
    desk.begin_gesture(desk.focus.value)
    if choices:
        listing.remember()
        first, *others = map(listing.scene_with, choices)
        desk.change(first, otherwise=others)
