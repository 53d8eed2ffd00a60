"""Where a chart looks as a path grows. The window changes in jumps, and only for a reason.

It depends on the path up to the step shown and on nothing else, so it gives no later move away, and going
back shows what was shown before.
"""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from gdtui.optim.charts.planes import Plane
from gdtui.optim.charts.window import FURTHEST, Window
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.runs.run import Run

# A path is flat if it is this many times longer than it is tall.
_FLAT = 3.0
# It zigzags if it has gone this much further, to and fro, than its length.
_TO_AND_FRO = 1.3
# Small swings must add up to more, as they could be noise.
_RIPPLES = 3.0
# A close-up leaves room for the drift of so many steps, or of as many again as have been taken.
_CLOSE_UP_STEPS = 13
# A close-up must magnify at least this much to be worth leaving the rest of the landscape.
_WORTHWHILE = 2.2
# A window that is this many times the size of home has lost sight of it.
_FAR_OUT = 4.0
# The room left beyond a path, as a share of its size. One that has left the window before may do so again.
_CLOSE_MARGIN, _FIRST_MARGIN, _LATER_MARGIN = 0.05, 0.12, 0.4
_STEPS_AT_ONCE = 4096


class Framing:
    """The windows on one run. It is looked at again when it leaves one, and at steps 1, 2, 4, 8 and so on."""

    def __init__(self, run: Run, plane: Plane, home: Window) -> None:
        self._run, self._plane, self.home = run, plane, home
        self._firsts, self._windows = [0], [home]  # each window, and the step from which it holds
        self._seen = 0
        self._low = self._high = self._points(0, 0)[0]  # of the path up to that step
        self._travelled = np.zeros(2)
        self._has_drawn_back = False

    def window(self, step: int) -> Window:
        while self._seen < step:
            self._look_on(step)
        return self._windows[bisect_right(self._firsts, step) - 1]

    def near_window(self, step: int) -> Window:
        """The latest window, by this step, in which home can still be made out."""
        known = self._windows[: bisect_right(self._firsts, step)]
        return next(window for window in reversed(known) if not self.is_far_out(window))

    def last_near_step(self, step: int) -> int:
        """`step`, or the last one before the run flies far out."""
        self.window(step)
        jumps = zip(self._firsts, self._windows, strict=True)
        return min(step, next((first - 1 for first, window in jumps if self.is_far_out(window)), step))

    def is_far_out(self, window: Window) -> bool:
        return window.size > _FAR_OUT * self.home.size

    def _points(self, first: int, last: int) -> Matrix:
        points: Matrix = self._plane.project(self._run.history.w[first : last + 1])[:, [0, -1]]
        return points

    def _look_on(self, step: int) -> None:
        """Follows the path to `step`, or to the next place at which the window may change."""
        review = 1 << self._seen.bit_length()
        points = self._points(self._seen, min(step, review, self._seen + _STEPS_AT_ONCE))
        is_drawable = np.abs(points).max(axis=1) < FURTHEST / 10
        exits = np.flatnonzero(is_drawable[1:] & ~self._windows[-1].holds(points[1:]))
        count = int(exits[0]) + 1 if len(exits) else len(points) - 1
        taken = points[: count + 1][is_drawable[: count + 1]]
        self._seen += count
        if len(taken):
            self._low = np.minimum(self._low, taken.min(axis=0))
            self._high = np.maximum(self._high, taken.max(axis=0))
            self._travelled = self._travelled + np.abs(np.diff(taken, axis=0)).sum(axis=0)
        if len(exits):
            self._jump(self._close_up() or self._drawn_back())
        elif self._seen == review:
            self._review()

    def _review(self) -> None:
        window = self._windows[-1]
        if self.is_far_out(window):
            recent = self._points(self._seen // 2, self._seen)
            if self.home.holds(recent).all():  # the overshoot is long over
                self._low, self._high, self._travelled = recent.min(axis=0), recent.max(axis=0), np.zeros(2)
                self._jump(self.home)
        elif not window.is_stretched and (close_up := self._close_up()):
            self._jump(close_up)

    def _jump(self, window: Window) -> None:
        self._firsts.append(self._seen)
        self._windows.append(window)

    def _drawn_back(self) -> Window:
        """Home and the whole path, with room on each side at which the path has left home."""
        home_low, home_high = self.home.corners
        margin = _LATER_MARGIN if self._has_drawn_back else _FIRST_MARGIN
        low, high = np.minimum(self._low, home_low), np.maximum(self._high, home_high)
        room = margin * (high - low)
        self._has_drawn_back |= bool((low < home_low).any() or (high > home_high).any())
        window = Window.around(np.array([low - room * (low < home_low), high + room * (high > home_high)]))
        is_flat = window.size > _FLAT * max(self.home.size, min(window.across, window.up))
        return window._replace(is_stretched=is_flat or self.home.is_stretched)

    def _close_up(self) -> Window | None:
        """A window that pulls a flat zigzag apart, if the path is one."""
        lengths = self._high - self._low
        long = int(lengths.argmax())
        return self._across_swings(lengths, long, 1 - long) or self._along_ripples(lengths, long, 1 - long)

    def _along_ripples(self, lengths: Vector, drift: int, swing: int) -> Window | None:
        """For a path that goes a long way, in small swings."""
        is_flat = 1e-9 * np.abs(self._high[swing]) < lengths[swing] < lengths[drift] / _FLAT
        wanted = 2 * lengths[swing]
        is_worthwhile = wanted * _WORTHWHILE**2 < np.ptp(self.home.corners[:, swing])
        if not (is_flat and is_worthwhile and self._travelled[swing] > _RIPPLES * lengths[swing]):
            return None
        corners = self._drawn_back().corners
        corners[:, swing] = self._low[swing] - wanted / 4, self._high[swing] + wanted / 4
        return Window.around(corners)._replace(is_stretched=True)

    def _across_swings(self, lengths: Vector, swing: int, drift: int) -> Window | None:
        """For a path that swings widely, and drifts a little."""
        is_flat = 1e-9 * np.abs(self._high[drift]) < lengths[drift] < lengths[swing] / _FLAT
        if not is_flat or self._travelled[swing] < _TO_AND_FRO * lengths[swing]:
            return None
        wanted = lengths[drift] * max(2, _CLOSE_UP_STEPS / self._seen)
        home_lengths = np.ptp(self.home.corners, axis=0)
        if wanted * _WORTHWHILE > home_lengths[drift]:
            return None
        corners = self._drawn_back().corners
        if lengths[swing] * _WORTHWHILE**2 < home_lengths[swing]:
            corners[:, swing] = self._low[swing] - lengths[swing] / 2, self._high[swing] + lengths[swing] / 2
        # The room goes on the side that the path is drifting to.
        start, now = self._points(0, 0)[0, drift], self._points(self._seen, self._seen)[0, drift]
        low = self._low[drift] if now > start else self._high[drift] - wanted
        corners[:, drift] = low - _CLOSE_MARGIN * wanted, low + (1 + _CLOSE_MARGIN) * wanted
        return Window.around(corners)._replace(is_stretched=True)


def race_window(framings: Sequence[Framing], steps: Sequence[int]) -> Window:
    """A window on all the runs. One that flies off is let go, if following it would lose the others."""
    windows = [framing.window(step) for framing, step in zip(framings, steps, strict=True)]
    if not all(map(Framing.is_far_out, framings, windows)):
        windows = list(map(Framing.near_window, framings, steps))
    return Window.union(windows)
