"""The files that are written while the user goes on. Nothing but escape stops one."""

import math
import os
from collections.abc import Callable
from typing import NamedTuple

from gdtui.optim.errors import InputError
from gdtui.optim.progress import Progress
from gdtui.tui.state.jobs import Jobs, Pending


class Export(NamedTuple):
    name: str
    work: Callable[[Progress], None]


class Exports:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self.unfinished: dict[str, Export] = {}  # by path, which is also the job's slot

    def begin(self, export: Export) -> None:
        path = os.path.realpath(os.path.expanduser(export.name))
        if path in self.unfinished:
            raise InputError(f"{export.name} is still being written")
        self._jobs.drop(lambda slot: slot == path)
        self.unfinished[path] = export

    def collect(self) -> list[str]:
        """The names of those that are newly written. Raises InputError, once, for one that failed."""
        written = []
        for path, (name, work) in list(self.unfinished.items()):
            try:
                self._jobs.ask(path, (), work, math.inf, f"writing {name}")
            except Pending:
                continue
            except InputError:
                del self.unfinished[path]
                raise
            written.append(self.unfinished.pop(path).name)
        return written

    def give_up(self) -> list[str]:
        """Returns their names."""
        given_up, self.unfinished = self.unfinished, {}
        self._jobs.drop(given_up.__contains__)
        return [export.name for export in given_up.values()]
