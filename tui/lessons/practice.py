"""A series of exercises, each a scene with one move to predict."""

from gdtui.optim.teaching.exercises import exercise
from gdtui.tui.state.scene import Scene


class Practice:
    def __init__(self, optimizer: str, seed: int) -> None:
        self._optimizer, self._seed = optimizer, seed
        self._number = self._flawless = 0  # the exercises so far, and those that were right at the first try

    @property
    def command_line(self) -> str:
        return " ".join(filter(None, ["gdtui practice", self._optimizer, f"--seed {self._seed}"]))

    @property
    def scene(self) -> Scene:
        spec, optimizer, start, step, seed = exercise(self._optimizer, self._seed, self._number)
        view = ("path", "data" if spec.name == "challenger" else "loss")
        return Scene(spec.name, (optimizer,), start, seed=seed, at=step, shape=spec.shape, view=view)

    @property
    def remark(self) -> str:
        score = f", {self._flawless} of {self._number} flawless" if self._number else ""
        return f"exercise {self._number + 1}, seed {self._seed}{score}"

    def count(self, was_flawless: bool) -> None:
        self._number += 1
        self._flawless += was_flawless
