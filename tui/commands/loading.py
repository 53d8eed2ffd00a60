"""The steps that several commands begin with."""

from gdtui.optim.errors import InputError
from gdtui.optim.problems.catalog import is_file
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request
from gdtui.tui.state.race import Race, build_race
from gdtui.tui.state.scene import Scene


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
