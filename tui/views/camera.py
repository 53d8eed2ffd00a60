"""Where a path chart looks, and what a place on it stands for."""

import numpy as np

from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.problems.objective import Objective
from gdtui.optim.wording import brief
from gdtui.tui.drawing.axes import round_up
from gdtui.tui.drawing.chart import Chart
from gdtui.tui.state.session import Session
from gdtui.tui.views.planes import Plane, Window


class Aim:
    """Where the user has pointed a path chart. That holds until the problem or the plane changes."""

    def __init__(self) -> None:
        self.window: Window | None = None
        self.subject: object = None

    def over(self, problem: Objective, plane: Plane) -> Window | None:
        return self.window if self.subject == (problem, plane.key) else None


class Camera:
    """Attached by a path chart. Its actions move the aim."""

    def __init__(self, aim: Aim, plane: Plane, home: Window, chart: Chart, session: Session) -> None:
        self.plane, self.home, self.chart = plane, home, chart
        self._target, self._session = aim, session

    @property
    def window(self) -> Window:
        return self._target.over(self._session.problem, self.plane) or self.home

    def _aim(self, window: Window | None) -> None:
        self._target.window, self._target.subject = window, (self._session.problem, self.plane.key)

    def zoom(self, factor: float) -> None:
        """About the selected run's iterate if that is in view, so that it stays in view."""
        run, zoomed = self._session.run, self.window.zoomed(factor)
        here = self.plane.axes @ run.history.w[self._session.place(run)]
        in_view = all(
            axis.low <= value <= axis.high
            for axis, value in zip((self.chart.view.x, self.chart.view.y), here, strict=False)
        )
        if in_view and zoomed != self.window:
            x, y = (here[[0, -1]] * (1 - factor) + np.array(zoomed[:2]) * factor).tolist()
            zoomed = zoomed._replace(x=x, y=y)
        self._aim(zoomed)

    def pan(self, right: int, up: int) -> None:
        window = self.window
        stride = max(window.across, window.up) / 3
        self._aim(window._replace(x=window.x + right * stride, y=window.y + up * stride))

    def fit(self) -> None:
        """To the paths so far, or back to the problem's own window if they are fitted already."""
        session = self._session
        paths: list[Matrix] = [run.history.w[: session.place(run) + 1] for run in session.runs]
        paths += [w[None] for w in session.minima_so_far()[:1]]
        fitted = Window.around(np.vstack([self.plane.project(path) for path in paths]), 1.2, 0)
        size = max(fitted.across, fitted.up)
        fitted = fitted._replace(across=max(fitted.across, size / 20), up=max(fitted.up, size / 20))
        if fitted == self.window or not size or not session.step:
            self._aim(None)
        else:
            self._aim(fitted)

    def nudged_start(self, right: int, up: int) -> tuple[float, ...]:
        here, grain = self.plane.axes @ self._session.run.start, self._grain(2)
        return self._start_at(here + grain * np.array([right, up])[: len(here)], grain)

    def clicked_start(self, column: int, row: int) -> tuple[float, ...]:
        return self._start_at(np.array(self.chart.value_at(column, row)), self._grain(0.2))

    def _grain(self, cells: float) -> float:
        """A round distance of about so many cells."""
        view = self.chart.view
        return round_up(cells / 2 * (view.x.high - view.x.low) / view.columns)

    def _start_at(self, place: Vector, grain: float) -> tuple[float, ...]:
        self._aim(self.window)  # the view holds still while the start moves over it
        axes, start = self.plane.axes, self._session.run.start
        place = np.round(place[: len(axes)] / grain) * grain
        return tuple(float(brief(value, 12)) for value in start + (place - axes @ start) @ axes)
