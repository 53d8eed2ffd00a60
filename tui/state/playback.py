"""Playing: the cursor moves by itself, slowly at first, and then fast enough to see a long run out."""

import math
from time import monotonic

from gdtui.tui.state.session import Session

_FIRST_SPEED = 3  # steps a second
_WHOLE_RUN = 20  # seconds
_SHORTEST_FRAME = 1 / 30  # seconds
_SLOWEST, _FASTEST = 1 / 8, 64  # times the usual speed


def usual_speed(step: int, length: int) -> float:
    """Steps a second. It grows in proportion to the step, so that a run of this length takes _WHOLE_RUN."""
    growth = 1.0
    for _ in range(30):  # solves length = _FIRST_SPEED (exp(growth _WHOLE_RUN) - 1) / growth
        growth = math.log1p(growth * length / _FIRST_SPEED) / _WHOLE_RUN
    return _FIRST_SPEED + growth * step


class Playback:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.haste = 1.0  # times the usual speed
        self._stop = 0  # the step at which it pauses, if the runs do not end before
        self._played: float | None = None  # the time up to which playing has been turned into steps

    @property
    def is_playing(self) -> bool:
        return self._played is not None

    @property
    def length(self) -> int | None:
        """The step at which it will pause. None until the runs have been computed that far."""
        pace = self._session.pace
        return None if pace.lagging(self._stop) else min(self._stop, pace.end)

    def hasten(self, factor: float) -> None:
        self.haste = min(max(self.haste * factor, _SLOWEST), _FASTEST)

    def play(self) -> None:
        self._stop, self._played = self._session.next_stop, monotonic()
        self._session.go_to(self._session.step + 1, self._stop)

    def pause(self) -> None:
        if self.is_playing:
            self._played = None
            self._session.halt()

    def tick(self) -> float | None:
        """Takes the steps that are due. Returns the seconds until more are, if it goes on."""
        if self._played is None:
            return None
        session = self._session
        speed = self.haste * usual_speed(session.step, self.length or self._stop)
        due = int((monotonic() - self._played) * speed)
        self._played += due / speed
        if due:  # from the step shown, so that slow steps do not build up a debt
            session.go_to(min(session.step + due, self._stop), self._stop)
        if session.at_end or session.step >= self._stop:
            self.pause()
            return None
        return max(_SHORTEST_FRAME, self._played + 1 / speed - monotonic())
