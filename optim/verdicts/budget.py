"""The work that may follow a run. It is counted and never timed, so the answer is the same on any machine."""

from __future__ import annotations

from gdtui.optim.progress import Progress

# In microseconds, as problems and runs estimate their costs. A run that cost more is allowed as much again.
USUAL_ALLOWANCE = 300_000


class Budget:
    def __init__(self, allowance: float, progress: Progress, whole: Budget | None = None) -> None:
        self.left, self.progress, self._whole = allowance, progress, whole

    @property
    def is_spent(self) -> bool:
        return self.left <= 0

    def spend(self, cost: float) -> None:
        """It reports too, which lets the work be cancelled."""
        self.left -= cost
        if self._whole:
            self._whole.spend(cost)
        else:
            self.progress(0.0)

    def buys(self, cost: float) -> bool:
        """Spends so much if that much is left."""
        is_affordable = cost <= self.left
        if is_affordable:
            self.spend(cost)
        return is_affordable

    def part(self, share: float) -> Budget:
        """A share of what is left, for one piece of work. What that does not spend is still there."""
        return Budget(share * self.left, self.progress, self)
