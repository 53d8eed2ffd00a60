"""Ranges that hold still from step to step, and round numbers to mark them with."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gdtui.optim.linalg import Vector
from gdtui.optim.wording import brief

LIMIT = 1e300  # differences of larger numbers overflow
_DECADES = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100, 150, 200, 300, 400, 700)
# An axis is at least this share of its ends' size long, or rounding would run its ticks together.
NARROWEST = 1e-11
# A value within this share of a step from a round number is that number, but for rounding.
_SLACK = 1e-9

Ticks = tuple[tuple[float, str], ...]


class Axis(NamedTuple):
    """On a log axis, `low` and `high` are powers of ten."""

    low: float
    high: float
    log: bool = False
    whole: bool = False

    def shares(self, values: ArrayLike) -> Vector:
        """From 0 at the low end to 1 at the high one. On a log axis, zero and less lie at 0."""
        values = np.asarray(values, float)
        if self.log:
            values = np.where(values <= 0, self.low, np.log10(values))
        bounded: Vector = np.minimum(np.maximum(values, -1.5 * LIMIT), 1.5 * LIMIT)
        return (bounded - self.low) / (self.high - self.low)

    def limit(self, top: bool) -> float:
        """The value at one end, for pinning what lies beyond it."""
        end = self.high if top else self.low
        return float(10.0 ** min(end, 308)) if self.log else end

    def value(self, share: float) -> float:
        return self.low + share * (self.high - self.low)


def round_up(size: float) -> float:
    """The least of 1, 2, 5, 10, 20… or their tenths that is at least `size`."""
    exponent = math.floor(math.log10(size))
    steps = (float(f"{factor}e{exponent}") for factor in (1, 2, 5, 10, 20))
    return next(step for step in steps if step >= size * (1 - _SLACK))


def tight(low: float, high: float) -> Axis:
    """Any two floats as an axis that has some length."""
    ends = [min(LIMIT, max(-LIMIT, float(end))) for end in (low, high) if not math.isnan(end)]
    if not ends or low > high:
        return Axis(0.0, 1.0)
    low, high = min(ends), max(ends)
    size = max(abs(low), abs(high))
    least_length = max(NARROWEST * size, 1 / LIMIT)
    if high - low >= least_length:
        return Axis(low, high)
    if size < 1 / LIMIT:
        pad = 1.0
    elif low == high:
        pad = size / 4
    else:
        pad = least_length
    return Axis(low - pad, high + pad)


def linear(low: float, high: float) -> Axis:
    """An axis that holds the range and ends on round numbers."""
    axis = tight(low, high)
    step = round_up((axis.high - axis.low) / 8)
    return Axis(math.floor(axis.low / step + _SLACK) * step, math.ceil(axis.high / step - _SLACK) * step)


def logarithmic(low: float, high: float) -> Axis:
    """An axis for a range of positive numbers, which grows downwards in jumps."""
    if not 0 < low <= high < math.inf:
        return Axis(-1.0, 0.0, log=True)
    top: float = math.ceil(3 * (math.log10(high) - 0.01)) / 3
    span = next(span for span in _DECADES if top - span <= math.log10(low))
    if span > 8:
        top = math.ceil(top / (span // 4)) * (span // 4)
        span = next(span for span in _DECADES if top - span <= math.log10(low))
    return Axis(top - span, top + 0.011, log=True)


def counting(count: float, least: float = 10, whole: bool = True) -> Axis:
    """An axis from 0 that grows in jumps."""
    return Axis(0.0, round_up(max(least, count) if count < LIMIT else least), whole=whole)


@lru_cache(maxsize=256)
def ticks(axis: Axis, most: int) -> Ticks:
    """At most about `most` round values, each as its share of the axis and its label."""
    span = axis.high - axis.low
    step = round_up(span / max(1, most))
    if axis.log or axis.whole:
        step = max(1.0, step)
    while True:
        first, last = math.ceil(axis.low / step - _SLACK), math.floor(axis.high / step + _SLACK)
        values = [i * step for i in range(first, last + 1)]
        if len(values) > 1 or ((axis.log or axis.whole) and step == 1):
            break
        step = round_up(step / 2.6)  # the next round step down, as they are 2 or 2.5 times apart
    if axis.log and len(values) < 3 and span < 2.5:  # too few powers of ten to read a value by
        factors = (1, 2, 5) if span < 1.5 else (1, 3)
        powers = range(math.floor(axis.low), math.ceil(axis.high) + 1)
        named = {power + math.log10(factor): f"{factor}e{power}" for power in powers for factor in factors}
        values = [value for value in named if axis.low <= value <= axis.high]
        labels = [brief(float(named[value])) if -3 <= value < 4 else named[value] for value in values]
    elif axis.log:
        is_short = all(-3 <= value <= 3 for value in values)  # all in one notation
        labels = [brief(10.0**value) if is_short or not value else f"1e{value:.0f}" for value in values]
    else:
        digits = 2 + max(0, math.ceil(math.log10(max(abs(axis.low), abs(axis.high), step) / step)))
        labels = [brief(value, digits) for value in values]
    return tuple(((value - axis.low) / span, label) for value, label in zip(values, labels, strict=True))
