"""The panes of the main screen, which the app and gdtui plot both draw."""

from collections.abc import Sequence

from gdtui.tui.drawing.grid import Grid
from gdtui.tui.state.session import Session
from gdtui.tui.views.registry import all_views
from gdtui.tui.views.view import View


class Panes:
    def __init__(self) -> None:
        self._views: dict[str, View] = {}

    def view(self, name: str) -> View:
        if name not in self._views:
            self._views[name] = all_views()[name]()
        return self._views[name]

    def reset(self) -> None:
        """Forgets every zoom and pan."""
        self._views.clear()

    def draw(
        self, charts: Grid, step: Grid | None, runs: Grid, session: Session, names: Sequence[str]
    ) -> None:
        names = list(dict.fromkeys(names))
        split = (
            charts.width
            if len(names) == 1
            else charts.width * (55 if names[0] == "path" and "step" not in names else 50) // 100
        )
        if names[-1] == "step" and len(names) > 1:
            split = charts.width - max(44, charts.width // 2)
        areas = [charts.part(0, 0, split, charts.height), charts.part(split, 0, charts.width, charts.height)]
        for name, area in [*zip(names, areas, strict=False), ("step", step), ("runs", runs)]:
            if area:
                self.view(name).show(area, session)

    def draw_all(self, area: Grid, session: Session, names: Sequence[str]) -> None:
        """The charts above, and the step and the runs below them."""
        low = min(area.height // 2, 10 if area.height < 30 else 12 if area.height < 44 else 15)
        top, split = area.height - low, area.width - max(34, area.width * 42 // 100)
        step, runs = area.part(0, top, split, low), area.part(split, top, area.width, low)
        self.draw(area.part(0, 0, area.width, top), step, runs, session, names)
