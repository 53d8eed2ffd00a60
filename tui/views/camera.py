"""Where a picture of the landscape looks, and what a place on it stands for."""

from collections.abc import Sequence

import numpy as np

from gdtui.optim.charts.axes import round_up
from gdtui.optim.charts.window import Shot, Window
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.wording import brief
from gdtui.tui.state.session import Session

# A held shot is given up if one of a run's last so many points is out of it, or it is so many times too wide.
_RECENT, _LOOSEST = 200, 2
# A key moves the start by about this share of the window, and the mouse places it to about this share.
_KEY_GRAIN, _MOUSE_GRAIN = 1 / 40, 1 / 400


class Aim:
    """What the user has asked of a camera. Left alone, it follows the paths."""

    def __init__(self) -> None:
        self._subject: object = None  # what the shots are of
        self._chosen: Shot | None = None  # by zooming or panning
        self._held: Shot | None = None  # for as long as a slider or the start is moving
        self._is_held_fast = False  # even if a path leaves it

    def fixed(self, session: Session) -> Shot | None:
        """The shot to show whatever the paths do, if there is one."""
        if self._subject != _subject(session):
            return None
        return self._chosen or (self._held if self._is_held_fast else None)

    def steadied(self, shot: Shot, session: Session, steps: Sequence[int]) -> Shot:
        """The held shot in place of this one, if it shows the runs as well up to those steps."""
        held = self._held
        if (
            not held
            or self._subject != _subject(session)
            or held.window.is_stretched != shot.window.is_stretched
        ):
            return shot
        recent = [
            run.history.w[max(0, k - _RECENT) : k + 1] for run, k in zip(session.runs, steps, strict=True)
        ]
        is_as_good = held.window.holds(held.plane.project(np.vstack(recent))).all()
        return held if is_as_good and held.window.size < _LOOSEST * shot.window.size else shot

    def choose(self, shot: Shot | None, session: Session) -> None:
        self._subject, self._chosen, self._held = _subject(session), shot, None

    def hold(self, shot: Shot, session: Session, fast: bool) -> None:
        if self._subject != _subject(session):
            self.choose(None, session)
        self._held, self._is_held_fast = shot, fast

    def release(self) -> None:
        self._held = None


def _subject(session: Session) -> object:
    """Another l2 is another problem, but the same plane."""
    scene = session.race.scene
    return scene.spec._replace(shape=scene.shape._replace(l2=0.0)), scene.pair, session.problem.dimension


class Camera:
    """A shot of the landscape, and the actions that move its aim."""

    def __init__(self, aim: Aim, shot: Shot, session: Session) -> None:
        self._aim, self.shot, self._session = aim, shot, session

    def _look_at(self, window: Window) -> None:
        self._aim.choose(self.shot._replace(window=window), self._session)

    def hold(self, fast: bool = False) -> None:
        self._aim.hold(self.shot, self._session, fast)

    def zoom(self, factor: float) -> None:
        """About the selected run's iterate if that is in view, so that it stays in view."""
        run, (plane, window) = self._session.run, self.shot
        zoomed, here = window.zoomed(factor), plane.project(run.history.w[[self._session.place(run)]])
        if window.zoomed(1.01).holds(here)[0] and zoomed != window:
            x, y = (here[0, [0, -1]] * (1 - factor) + np.array([window.x, window.y]) * factor).tolist()
            zoomed = zoomed._replace(x=x, y=y)
        self._look_at(zoomed)

    def pan(self, right: int, up: int) -> None:
        window = self.shot.window
        x, y = np.array([window.x, window.y]) + self._reach() * [right, up] / 3
        self._look_at(window._replace(x=float(x), y=float(y)))

    def fit(self) -> None:
        """Hands the camera back if the user has it, and else closes in on the paths so far."""
        session, plane = self._session, self.shot.plane
        paths: list[Matrix] = [plane.project(run.history.w[: session.place(run) + 1]) for run in session.runs]
        size = Window.around(np.vstack(paths), 1.2).size
        if self._aim.fixed(session) or not size:
            self._aim.choose(None, session)
        else:
            self._look_at(Window.around(np.vstack(paths), 1.2, size / 20))

    def nudged_start(self, right: int, up: int) -> tuple[float, ...]:
        here, grain = self.shot.plane.axes @ self._session.run.start, self._grain(_KEY_GRAIN)
        return self._start_at(here + (grain * [right, up])[: len(here)], grain)

    def keep_in_view(self, start: Sequence[float]) -> None:
        """Slides a held shot along, if the start is moved out of it."""
        plane, window = self.shot
        centre, place = np.array([window.x, window.y]), plane.project(np.array([start]))[0, [0, -1]]
        is_out = np.abs(place - centre) > [window.across, window.up]
        if is_out.any():
            x, y = np.where(is_out, (centre + place) / 2, centre).tolist()
            self._aim.hold(Shot(plane, window._replace(x=x, y=y)), self._session, fast=True)

    def start_at(self, x: float, y: float) -> tuple[float, ...]:
        return self._start_at(np.array([x, y]), self._grain(_MOUSE_GRAIN))

    def _reach(self) -> Vector:
        window = self.shot.window
        return np.array([window.across, window.up] if window.is_stretched else [window.size] * 2)

    def _grain(self, share: float) -> Vector:
        """A round distance along each axis."""
        return np.array([round_up(2 * share * reach) for reach in self._reach()])

    def _start_at(self, place: Vector, grain: Vector) -> tuple[float, ...]:
        axes, start = self.shot.plane.axes, self._session.run.start
        place, grain = place[: len(axes)], grain[: len(axes)]
        place = np.round(place / grain) * grain
        return tuple(float(brief(value, 12)) for value in start + (place - axes @ start) @ axes)
