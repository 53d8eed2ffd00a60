"""Lays out the charts and the panes below them, for the app and for gdtui plot."""

from collections.abc import Sequence
from contextlib import suppress

from gdtui.optim.errors import InputError
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.state.jobs import Pending
from gdtui.tui.state.session import Session
from gdtui.tui.views.registry import all_views
from gdtui.tui.views.scenery import SceneryView
from gdtui.tui.views.view import View

_LOWER = ("step", "runs")
_LEFT_SHARE = 0.58
# A pane of text needs this many columns, and gains nothing from more than this many.
_NARROWEST, _WIDEST_TEXT = 34, 72
_SHORTEST_CHART, _CRAMPED = 8, 11


class Panes:
    def __init__(self) -> None:
        self._views: dict[str, View] = {}
        self._needs = dict.fromkeys(_LOWER, 7)  # the rows that each last asked for

    def view(self, name: str) -> View:
        if name not in self._views:
            self._views[name] = all_views()[name]()
        return self._views[name]

    def reset(self) -> None:
        """Forgets every zoom, pan and turn."""
        self._views.clear()

    def release_cameras(self) -> None:
        for view in self._views.values():
            if isinstance(view, SceneryView):
                view.aim.release()

    def split(self, width: int, names: Sequence[str]) -> int:
        """The column at which the left panes end and the right ones begin."""
        right = max(_NARROWEST, width - round(width * _LEFT_SHARE))
        if len(set(names)) > 1:
            left_view, right_view = map(self.view, names)
            if names[-1] == "step":
                right = max(44, right)
            if right_view.is_text:
                right = min(right, _WIDEST_TEXT)
            elif left_view.is_text:
                right = max(right, width - _WIDEST_TEXT)
            elif not isinstance(left_view, SceneryView) or names[-1] != "loss":
                right = max(right, min(width // 2, width - 46))
        return width - min(right, width * 6 // 10)

    def draw_row(self, area: Grid, session: Session, names: Sequence[str], split: int) -> dict[str, Grid]:
        """Returns each view's pane."""
        panes = _abreast(area, names, split)
        for name, pane in panes.items():
            self.view(name).show(pane, session)
        return panes

    def rows_needed(self, name: str, ruler: Grid, session: Session) -> int:
        with suppress(Pending, InputError):  # until it knows better, it holds still
            self._needs[name] = self.view(name).rows_needed(ruler, session)
        return self._needs[name]

    def draw_all(self, area: Grid, session: Session, names: Sequence[str], least: int = 0) -> dict[str, Grid]:
        """The step and the runs take the rows that they need, or `least`. The charts get the rest."""
        split = self.split(area.width, names)
        lower = [name for name in _LOWER if name not in names]
        rulers = _abreast(area, lower, split)
        low = max([least, *(self.rows_needed(name, ruler, session) for name, ruler in rulers.items())])
        top = max(area.height - low, min(_SHORTEST_CHART, area.height // 2))
        if top < _CRAMPED and len(lower) == len(set(names)) == 2:
            return self._draw_columns(area, session, names, split, top)
        panes = self.draw_row(area.part(0, 0, area.width, top), session, names, split)
        return panes | self.draw_row(area.part(0, top, area.width, area.height), session, lower, split)

    def _draw_columns(
        self, area: Grid, session: Session, names: Sequence[str], split: int, top: int
    ) -> dict[str, Grid]:
        """Beside a long step, the right chart takes the rows that the runs do not need."""
        panes: dict[str, Grid] = {}
        tops = top, max(top, area.height - self._needs["runs"])
        for (name, column), below, rows in zip(
            _abreast(area, names, split).items(), _LOWER, tops, strict=True
        ):
            panes |= self.draw_row(column.part(0, 0, column.width, rows), session, [name], 0)
            panes |= self.draw_row(column.part(0, rows, column.width, column.height), session, [below], 0)
        return panes


def _abreast(area: Grid, names: Sequence[str], split: int) -> dict[str, Grid]:
    if len(set(names)) < 2:
        return dict.fromkeys(names, area)
    left, right = names
    return {left: area.part(0, 0, split, area.height), right: area.part(split, 0, area.width, area.height)}
