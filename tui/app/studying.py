"""Taking a lesson: its menu, its pages and their hints."""

from functools import partial
from pathlib import Path

from gdtui.optim.errors import InputError
from gdtui.tui.app.desk import Desk, Focus
from gdtui.tui.app.dialogs import Item, Menu, Pager
from gdtui.tui.app.menus import file_menu
from gdtui.tui.lessons.lesson import Lesson, check_lesson, read_lesson
from gdtui.tui.lessons.library import built_in_lessons
from gdtui.tui.lessons.progress import Study
from gdtui.tui.state.command_line import command_line
from gdtui.tui.state.scene import Scene


def lesson_menu(desk: Desk) -> None:
    lessons = {name: read_lesson(path) for name, path in built_in_lessons().items()}
    items = [
        Item(f"{number} {name}", lesson.title, partial(_begin, desk, lesson))
        for number, (name, lesson) in enumerate(lessons.items(), 1)
    ]
    items.append(
        Item(
            "file…",
            "a lesson from your teacher",
            partial(file_menu, desk, ".", (".md",), partial(_open, desk)),
        )
    )
    paths, chosen = [lesson.path for lesson in lessons.values()], 0
    if desk.study:
        items.append(Item("leave", "close the lesson and keep the scene", partial(_leave, desk)))
        if desk.study.lesson.path in paths:
            chosen = paths.index(desk.study.lesson.path) + (desk.study.page is desk.study.lesson.pages[-1])
        chosen = -1 if chosen == len(paths) else chosen
    desk.dialog = Menu("Lessons", items, items[chosen].label)


def _leave(desk: Desk) -> None:
    desk.study, desk.focus = None, Focus.OPTIMIZER


def _open(desk: Desk, path: str) -> None:
    lesson = read_lesson(Path(path))
    desk.undertake(lambda _: check_lesson(lesson), float("inf"), "checking", lambda _: _begin(desk, lesson))


def _begin(desk: Desk, lesson: Lesson) -> None:
    _show(desk, Study(lesson), 0)


def _show(desk: Desk, study: Study, index: int) -> None:
    def arrive() -> None:
        desk.study, desk.session.limit, desk.focus, desk.slider = study, None, Focus.LESSON, "lr"
        study.turn_to(index)
        desk.panes.reset()

    desk.cancel()
    desk.session.jobs.retry()
    desk.change(study.lesson.pages[index].scene, then=arrive)


def _current(desk: Desk) -> Study:
    if not desk.study:
        raise InputError("no lesson is open; L lists them")
    return desk.study


def turn_page(desk: Desk, by: int) -> None:
    """Turning back first sets the page up again, if it was changed. Past the last page come the lessons."""
    study = _current(desk)
    by = 0 if by < 0 and desk.scene != study.page.scene else by
    if study.index + by == len(study.lesson.pages):
        lesson_menu(desk)
    else:
        _show(desk, study, max(0, study.index + by))


def show_hint(desk: Desk) -> None:
    page = _current(desk).page
    solved = "solution" in page.texts
    if page.texts.get("hint"):
        desk.dialog = Pager(
            "Hint",
            page.texts["hint"],
            partial(_show_solution, desk) if solved else None,
            "shows the solution",
        )
    elif solved:
        _show_solution(desk)
    else:
        desk.tell("This page has no hint.")


def _show_solution(desk: Desk) -> None:
    page = _current(desk).page
    lines, scene = page.texts["solution"], page.solution
    if scene is None:
        desk.dialog = Pager("Solution", lines)
    else:
        lines = [*lines, "", command_line(scene._replace(view=Scene().view))]
        desk.dialog = Pager(
            "Solution", lines, partial(desk.change, scene._replace(view=desk.scene.view)), "plays it"
        )
