"""What a view is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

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


class Offer(NamedTuple):
    label: str
    detail: str
    pick: Pick


class View(ABC):
    """Draws a pane from the session. An instance keeps only caches, and where it last put things."""

    name: ClassVar[str]  # on the command line and in the menu
    title: ClassVar[str]
    about: ClassVar[str]
    order: ClassVar[int] = 99  # in the menu

    def __init__(self) -> None:
        self.traces = Traces()

    @abstractmethod
    def draw(self, pane: Grid, session: Session) -> None: ...

    def click(self, column: int, row: int, session: Session) -> Pick | None:
        return None

    def offers(self, session: Session) -> Sequence[Offer]:
        """What Enter lets the user choose from."""
        return ()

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
