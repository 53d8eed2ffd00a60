"""The steps that several commands begin with."""

import os
from collections.abc import Sequence

from gdtui.optim.errors import InputError
from gdtui.optim.problems.catalog import is_file
from gdtui.optim.wording import listed
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request
from gdtui.tui.state.race import Race, build_race
from gdtui.tui.state.scene import Scene

MAX_FILES = 10_000


def open_race(scene: Scene, console: Console) -> Race:
    """Builds a scene, and states on standard error what was left out of a file or recoded."""
    with console.progress("reading") as progress:
        race = build_race(scene, progress=progress)
    if is_file(scene.problem) or scene.test:
        for note in race.problem.notes:
            console.warn(note)
    return race


def named_race(request: Request, command: str, console: Console) -> Race:
    if request.subject is None:
        raise InputError(f"name a problem, as in: gdtui {command} valley; gdtui list shows them all")
    return open_race(request.scene, console)


def run_to_the_end(race: Race, steps: int | None, console: Console) -> None:
    for run in race.runs:
        with console.progress("running") as progress:
            run.complete(run.step_limit(steps), progress)


def exit_status(race: Race, console: Console) -> int:
    """1 if a user's optimizer failed."""
    failures = [run.ending.reason for run in race.runs if run.ending and run.ending.cause == "failed"]
    for reason in failures:
        console.warn(reason)
    return int(bool(failures))


def files_in(paths: Sequence[str], ending: str = "") -> list[str]:
    """Each file named, and each that has this ending in a folder named or below it, except hidden ones."""
    found = []
    for path in paths:
        if not os.path.isdir(path):
            found.append(path)
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
            wanted = (name for name in sorted(names) if name.lower().endswith(ending) and name[0] != ".")
            found += (os.path.join(folder, name) for name in wanted)
            if len(found) > MAX_FILES:
                raise InputError(f"that is more than the limit of {MAX_FILES:,} files; name a smaller folder")
    if not found:
        raise InputError(f"there is no {ending} file in {listed(paths)}".replace("  ", " "))
    return list(dict.fromkeys(found))
