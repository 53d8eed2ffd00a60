"""The loss over a window of a plane, and the levels that cut it into bands."""

import math
from typing import NamedTuple

import numpy as np

from gdtui.optim.charts.axes import LIMIT, Axis, linear
from gdtui.optim.charts.scales import Extent
from gdtui.optim.charts.window import Shot
from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import Progress, unwatched

# Where a loss is dear, it is sampled this many times each way and interpolated.
_COARSE = 24
_GRAPH_POINTS = 161
# The levels are chosen from so many samples each way.
_DEAR_SURVEY, _CHEAP_SURVEY = 15, 47
_CHEAP_ROWS, _CHEAP_COST = 30, 30
# The share of the window that lies below each level. They crowd towards the minimum, where the path ends.
_SHARES = (0.035, 0.16, 0.37, 0.63, 0.88)
BANDS = len(_SHARES) + 1


class Relief(NamedTuple):
    heights: Matrix  # from the top left, and NaN where the loss is undefined
    levels: Vector  # round numbers, rising. There are fewer than usual where much of the window is level


class Graph(NamedTuple):
    """The loss of one weight."""

    weights: Vector
    losses: Vector
    y: Axis


def find_graph(problem: Objective, x: Axis) -> Graph:
    weights = np.linspace(x.low, x.high, _GRAPH_POINTS)
    losses = problem.losses(weights[:, None])
    low, high, _ = Extent.of(losses)
    if np.isfinite(losses).any():  # a pole must not flatten the rest
        lower, upper = np.percentile(losses[np.isfinite(losses)], [15, 85])
        low, high = max(low, lower - 10 * (upper - lower)), min(high, upper + 10 * (upper - lower))
    return Graph(weights, losses, linear(low, high))


def find_relief(
    problem: Objective, shot: Shot, x: Axis, y: Axis, shape: tuple[int, int], progress: Progress = unwatched
) -> Relief:
    """The heights are in the middle of each of so many rows and columns.

    The levels are those of the shot, whatever the canvas, so that a shade means the same in every picture.
    """
    losses = problem.plane(shot.plane.origin, shot.plane.axes)
    is_dear = problem.rows > _CHEAP_ROWS or problem.cost > _CHEAP_COST

    def sample(x: Axis, y: Axis, down: Vector, across: Vector, report: Progress) -> Matrix:
        xs, ys = x.low + across * (x.high - x.low), y.high - down * (y.high - y.low)
        points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
        blocks, done = np.array_split(points, 3 * len(down) if is_dear else 1), []
        for block in blocks:
            done.append(losses(block))
            report(len(done) / len(blocks))
        return np.concatenate(done).reshape(len(down), len(across))

    survey = _middles(_DEAR_SURVEY if is_dear else _CHEAP_SURVEY)
    surveyed = sample(
        *shot.window.axes(shot.window.shape, 1), survey, survey, lambda share: progress(share / 3)
    )
    down, across = map(_middles, shape)
    if is_dear:
        coarse = np.linspace(0, 1, _COARSE)
        samples = sample(x, y, coarse, coarse, lambda share: progress((1 + 2 * share) / 3))
        return Relief(_interpolated(samples, down, across), round_levels(surveyed))
    return Relief(sample(x, y, down, across, progress), round_levels(surveyed))


def _middles(count: int) -> Vector:
    return (np.arange(count) + 0.5) / count


def round_levels(heights: Matrix) -> Vector:
    ordered = np.sort(heights[np.isfinite(heights)])
    if not len(ordered):
        return np.empty(0)
    levels = np.unique(ordered[(np.array(_SHARES) * len(ordered)).astype(int)])
    gaps = np.diff([ordered[0], *levels, ordered[-1]]).tolist()
    rounded = []
    for level, below, above in zip(levels.tolist(), gaps, gaps[1:], strict=False):
        # To the coarsest decimal place that still keeps it well apart from its neighbours.
        gap = min(below or above, above or below)
        if 0 < gap < math.inf and abs(level) < LIMIT:
            rounded.append(round(level, -math.floor(math.log10(gap) - 0.2)))
    return np.array(sorted(set(rounded)))


def _interpolated(samples: Matrix, down: Vector, across: Vector) -> Matrix:
    if not np.isfinite(samples).all():  # a cubic would spread the gaps, so the nearest sample stands in
        rows, columns = (np.round(shares * (_COARSE - 1)).astype(int) for shares in (down, across))
        nearest: Matrix = samples[np.ix_(rows, columns)]
        return nearest
    smooth: Matrix = _cubic_weights(down) @ samples @ _cubic_weights(across).T
    # Beside a steep wall a cubic swings low, and must not make up a loss of another sign.
    return np.maximum(smooth, 0) if samples.min() >= 0 else smooth


def _cubic_weights(shares: Vector) -> Matrix:
    """Weights that interpolate even samples with the cubic through the nearest four."""
    places = shares * (_COARSE - 1)
    first = np.clip(places.astype(int) - 1, 0, _COARSE - 4)
    weights = np.zeros((len(places), _COARSE))
    for i in range(4):
        factors = [(places - first - j) / (i - j) for j in range(4) if j != i]
        weights[np.arange(len(places)), first + i] = np.prod(factors, axis=0)
    return weights
