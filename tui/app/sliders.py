"""The settings that can be turned like knobs: their stops, and the scene that each stop gives."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from gdtui.optim.methods.stage import SYMBOLS, usual_name
from gdtui.optim.parameters import DECAY, NUMBER, Parameter
from gdtui.optim.wording import brief, exact
from gdtui.tui.app import edits
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.state.scene import Scene
from gdtui.tui.state.session import Session

_RUNGS = (1, 1.1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8, 9)  # times a power of ten
_DECAYS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.999, 0.9999)
_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1000)
_DECADES = tuple(float(f"1e{power}") for power in range(-12, 1))
_PENALTIES = (0, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_SCHEDULES = ("", "1/sqrt(t)", "1/t")
# The track of a rate spans these powers of ten, and more if its value is beyond them.
_LOWEST_POWER, _HIGHEST_POWER = -3, 1
_LAST_FINITE_POWER = 308
_TINY = 1e-5  # a default below this, as of ε, matters only by its power of ten


class Slider(NamedTuple):
    name: str
    value: float
    stops: Sequence[float]  # rising
    scene_at: Callable[[float], Scene]
    text: str = ""  # the value in words, if it is no number
    track: Sequence[float] = ()  # the stops that the mouse can reach, if not all of them

    @property
    def label(self) -> str:
        return SYMBOLS.get(self.name, self.name)

    @property
    def shown(self) -> str:
        return self.text or brief(self.value, 4)

    @property
    def share(self) -> float:
        """Where its handle is, from 0 to 1."""
        track = self.track or self.stops
        return min(1.0, bisect_left(track, self.value) / max(1, len(track) - 1))

    def next_stop(self, up: bool) -> float:
        """Its own value, if it is at or past the end."""
        index = bisect_right(self.stops, self.value) if up else bisect_left(self.stops, self.value) - 1
        return self.stops[index] if 0 <= index < len(self.stops) else self.value

    def stop_at(self, share: float) -> float:
        track = self.track or self.stops
        return track[round(min(max(share, 0), 1) * (len(track) - 1))]


def sliders(session: Session) -> list[Slider]:
    """Those of the selected run's stage in force, and then those that all runs share."""
    problem = session.problem
    index = edits.stage_in_force(session)
    stepper, found = session.run.steppers[index], []
    stage, values = stepper.stage, stepper.values

    def setting(name: str, spell: Callable[[float], str], value: float, at: int = index) -> Scene:
        return edits.with_stage(session, at, session.run.plan[at].changed({name: spell(value)}))

    def shared(name: str, value: float) -> Scene:
        return edits.replayed(session).changed({name: float(value)})

    if stepper.lr > 0:
        found.append(_on_rungs("lr", stepper.lr, partial(setting, "lr", exact)))
    for parameter in stage.method.own:
        scene_at = partial(setting, parameter.name, exact)
        if slider := _own_slider(parameter, values[parameter.name], scene_at):
            found.append(slider)
    # A user's file may have a parameter of its own by either of these names.
    has_batch = "batch" in values and all(each.name != "batch" for each in found)
    has_schedule = "schedule" in values and all(each.name != "schedule" for each in stage.method.own)
    if has_batch and problem.rows and stepper.search == "none":
        found.append(_batch_slider(values["batch"], problem.rows, partial(setting, "batch", exact)))
    if has_schedule:
        found.append(_schedule_slider(stage.text("schedule"), partial(setting, "schedule", _schedule_at)))
    if len(session.run.plan) > 1:
        before_switch = max(0, index - 1)
        steps = session.run.steppers[before_switch].values["steps"]
        if steps is not None:
            found.append(Slider("switch", steps, _COUNTS, partial(setting, "steps", exact, at=before_switch)))
    if problem.model:
        found.append(Slider("l2", problem.options.l2, _PENALTIES, partial(shared, "l2")))
    return [*found, Slider("tol", session.run.tol, (0, *_DECADES[:-1]), partial(shared, "tol"))]


def _batch_slider(batch: int | None, rows: int, scene_at: Callable[[float], Scene]) -> Slider:
    """Its stops are the powers of two below the number of rows, and then all rows."""
    sizes = [2**power for power in range((rows - 1).bit_length())]
    size = batch or rows
    return Slider("batch", size, [*sizes, rows], scene_at, "all" if size == rows else str(size))


def _schedule_slider(text: str, scene_at: Callable[[float], Scene]) -> Slider:
    """Its value is a place in _SCHEDULES. Any other schedule lies between the first two."""
    place = _SCHEDULES.index(text) if text in _SCHEDULES else 0.5
    shown = text.replace("sqrt(t)", "√t") or "none"
    return Slider("schedule", place, range(len(_SCHEDULES)), scene_at, shown)


def _schedule_at(place: float) -> str:
    return _SCHEDULES[int(place)]


def _own_slider(parameter: Parameter, value: object, scene_at: Callable[[float], Scene]) -> Slider | None:
    """For one of a rule's own parameters. Its default tells which stops suit it."""
    name, usual = parameter.name, parameter.default
    if isinstance(value, bool) or not isinstance(value, int | float) or usual_name(name) == "lr":
        return None
    is_users_decay = parameter.kind is NUMBER and isinstance(usual, float) and 0.5 <= usual < 1
    if parameter.kind is DECAY or is_users_decay:
        return Slider(name, value, _DECAYS, scene_at)
    if isinstance(usual, int):
        return Slider(name, value, _COUNTS, scene_at)
    if usual == 0:
        return Slider(name, value, _PENALTIES, scene_at)
    if not isinstance(usual, float) or not usual > 0 or not value > 0:
        return None
    return Slider(name, value, _DECADES, scene_at) if usual < _TINY else _on_rungs(name, value, scene_at)


def _on_rungs(name: str, value: float, scene_at: Callable[[float], Scene]) -> Slider:
    power = math.log10(value)
    lowest, highest = min(_LOWEST_POWER, math.floor(power)), max(_HIGHEST_POWER, math.ceil(power))
    stops = _ladder(lowest - 1, min(_LAST_FINITE_POWER, highest + 1))  # keys can go past the track's ends
    return Slider(name, value, stops, scene_at, track=_ladder(lowest, highest))


@lru_cache(maxsize=16)
def _ladder(lowest: int, highest: int) -> list[float]:
    """From one power of ten to another."""
    rungs = [float(f"{rung}e{power}") for power in range(lowest, highest) for rung in _RUNGS]
    return [*rungs, float(f"1e{highest}")]


async def nudge_rate(app: Workspace, up: bool) -> None:
    """Or the first setting, if a user's file has no rate."""
    slider = sliders(app.session)[0]
    await turn(app, slider, slider.next_stop(up))


async def turn(app: Workspace, slider: Slider, value: float) -> None:
    app.begin_gesture(slider.name)
    if any(each.name == slider.name and each.value != value for each in sliders(app.session)):
        await app.change(slider.scene_at(value))
