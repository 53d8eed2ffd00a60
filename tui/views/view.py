"""What a view is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gdtui.optim.errors import InputError
from gdtui.optim.runs.explain import Explanation
from gdtui.tui.drawing.chart import TooSmall
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.trace import Traces
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session


class NotHere(Exception):
    """The view does not apply. The message says why."""


class Pick(NamedTuple):
    """What a click, or a choice from a view's menu, asks for."""

    step: int | None = None
    start: tuple[float, ...] | None = None
    optimizer: str | None = None
    select: int | None = None
    settings: Mapping[str, Any] = {}  # of the scene


class Clickable(NamedTuple):
    """Attached to a part of the picture. It is told a click's column and row on the whole picture."""

    pick: Callable[[int, int], Pick | None]
    drags: bool = False  # and again at each place that the mouse is then dragged to


class Offer(NamedTuple):
    label: str
    detail: str
    pick: Pick


class Offers(NamedTuple):
    """Attached by a view that has something for Enter to choose from."""

    purpose: str  # what a choice does
    make: Callable[[], Sequence[Offer]]


class View(ABC):
    """Draws a pane from the session. Drawing changes nothing but caches."""

    name: ClassVar[str]  # on the command line and in the menu
    title: ClassVar[str]
    about: ClassVar[str]
    order: ClassVar[int] = 99  # in the menu
    is_in_menu: ClassVar[bool] = True
    has_tab: ClassVar[bool] = False
    is_discreet: ClassVar[bool] = False  # it tells nothing of the next move

    def __init__(self) -> None:
        self.traces = Traces()

    @abstractmethod
    def draw(self, pane: Grid, session: Session) -> None: ...

    @np.errstate(all="ignore")
    def show(self, pane: Grid, session: Session) -> None:
        """Draws the view, or says in its pane why it cannot."""
        self.traces.begin_frame()
        try:
            self.draw(pane, session)
        except (NotHere, Pending, TooSmall, InputError) as reason:
            pane.clear()
            pane.framed(self.title).paragraph(0, str(reason), Ink.DIM)


def move_of(session: Session) -> Explanation:
    """The selected run's move from the cursor, for a view that needs one."""
    move = session.explanation(session.run)
    if move is None:
        raise NotHere("This run ended before its first step.")
    return move


def verdict_ink(name: str) -> int:
    if name == "converged":
        return Ink.GOOD
    return Ink.TEXT if name in ("max-steps", "separable") else Ink.BAD
