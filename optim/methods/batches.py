"""Which rows a mini-batch step uses: a function of the seed and t, so any step can be replayed."""

import numpy as np

from gdtui.optim.linalg import Indices

# Rows are drawn about this many at a time, because seeding costs more than a small step.
_DRAW = 4096


class Batches:
    def __init__(self, rows: int, size: int, sampling: str, seed: int) -> None:
        self._rows, self._size, self._sampling, self._seed = rows, size, sampling, seed
        # A draw has a line for each pass. With replacement, a "pass" is one batch.
        self._length = size if sampling == "replace" else rows
        self._steps_a_line = -(-self._length // size)
        self._lines = max(1, _DRAW // self._length)
        self._latest = (0, self._draw(0))  # a draw with its number, in one value, since threads share it

    def at(self, t: int) -> Indices:
        passes, place = divmod(t - 1, self._steps_a_line)
        number, line = divmod(passes, self._lines)
        drawn_number, drawn = self._latest
        if drawn_number != number:
            drawn = self._draw(number)
            self._latest = (number, drawn)
        return drawn[line, place * self._size : (place + 1) * self._size]

    def _draw(self, number: int) -> Indices:
        random = np.random.default_rng([self._seed, number])
        if self._sampling == "replace":
            return random.integers(self._rows, size=(self._lines, self._size), dtype=np.intp)
        order = np.tile(np.arange(self._rows), (self._lines, 1))
        return order if self._sampling == "order" else random.permuted(order, axis=1, out=order)
