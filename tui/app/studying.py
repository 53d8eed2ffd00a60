"""Taking a lesson: its menu, its pages and their hints."""

import math
from functools import partial
from pathlib import Path

from gdtui.optim.errors import InputError
from gdtui.tui.app.desk import Desk, Focus
from gdtui.tui.app.dialogs import Item, Menu, Pager
from gdtui.tui.app.menus import file_menu
from gdtui.tui.lessons.lesson import Lesson
from gdtui.tui.lessons.library import built_in_lessons
from gdtui.tui.lessons.progress import Study
from gdtui.tui.lessons.reading import check_lesson, read_lesson
from gdtui.tui.lessons.record import Contents
from gdtui.tui.state.command_line import command_line
from gdtui.tui.state.scene import Scene


def lesson_menu(desk: Desk) -> None:
    lessons = {name: read_lesson(path) for name, path in built_in_lessons().items()}
    contents = desk.record.read()
    ticks = [contents.ticks(lesson) for lesson in lessons.values()]
    items = [
        Item(f"{number} {name}", f"{tick:4}{lesson.title}", partial(_begin, desk, lesson))
        for number, ((name, lesson), tick) in enumerate(zip(lessons.items(), ticks, strict=True), 1)
    ]
    items.append(
        Item(
            "file…",
            "    a lesson from your teacher",
            partial(file_menu, desk, ".", (".md",), partial(_open, desk)),
        )
    )
    chosen = _lesson_to_go_on_with(list(lessons.values()), contents, desk.study)
    if desk.study:
        items.append(Item("leave", "    close the lesson and keep the scene", partial(_leave, desk)))
    desk.dialog = Menu("Lessons", items, items[chosen].label)


def _lesson_to_go_on_with(lessons: list[Lesson], contents: Contents, study: Study | None) -> int:
    """The first unfinished one, counting from the one that is open or, on its last page, from the next."""
    paths = [lesson.path for lesson in lessons]
    first = 0
    if study and study.lesson.path in paths:
        first = paths.index(study.lesson.path)
        if study.page is study.lesson.pages[-1]:
            first += 1
    in_turn = [*range(first, len(lessons)), *range(first)]
    return next((index for index in in_turn if not contents.is_finished(lessons[index])), 0)


def _leave(desk: Desk) -> None:
    desk.study, desk.focus = None, Focus.OPTIMIZER


def _open(desk: Desk, path: str) -> None:
    _begin(desk, read_lesson(Path(path)))


def _begin(desk: Desk, lesson: Lesson) -> None:
    def open_it(_: None) -> None:
        study = Study(lesson, desk.record)
        _show(desk, study, None)

    desk.undertake(lambda _: check_lesson(lesson), math.inf, "checking", open_it)


def _show(desk: Desk, study: Study, index: int | None) -> None:
    """With no index, the page that the study is at."""
    # A reset puts the scene back first, and only then takes the answer back.
    afresh = index == study.index and desk.scene == study.page.scene

    def arrive() -> None:
        desk.study = study
        desk.session.limit = None
        desk.focus = Focus.LESSON
        desk.slider = "lr"
        if index is not None:
            study.turn_to(index, afresh)
        desk.panes.reset()

    desk.cancel()
    desk.session.jobs.retry()
    desk.change(study.lesson.pages[study.index if index is None else index].scene, then=arrive)


def _current(desk: Desk) -> Study:
    if not desk.study:
        raise InputError("no lesson is open; L lists them")
    return desk.study


def turn_page(desk: Desk, by: int) -> None:
    """Turning back first sets the page up again, if it was changed. Past the last page come the lessons."""
    study = _current(desk)
    if by < 0 and (desk.scene != study.page.scene or study.answer):
        by = 0
    if study.index + by == len(study.lesson.pages):
        lesson_menu(desk)
    else:
        _show(desk, study, max(0, study.index + by))


def _plain(texts: list[str]) -> list[str]:
    return [text.replace("`", "") for text in texts]


def show_hint(desk: Desk) -> None:
    study = _current(desk)
    hint, has_solution = study.page.texts.get("hint"), study.is_asking or "solution" in study.page.texts
    onward = partial(_show_solution, desk, study) if has_solution else None
    if hint or onward:
        # Seeing a solution goes on the record, so it never comes at the first key.
        desk.dialog = Pager("Hint", _plain(hint or ["This page has no hint."]), onward, "shows the solution")
    else:
        desk.tell("This page has no hint.")


def _show_solution(desk: Desk, study: Study) -> None:
    page = study.page
    study.note_solution_shown()
    lines, scene = _plain(page.texts.get("solution", [])), page.solution
    if study.is_asking and page.question:
        working = [] if page.goal else lines  # with a goal, they are about that
        desk.dialog = Pager("Solution", [*working, f"The answer: {page.question.right_answer}"])
    elif scene is None:
        desk.dialog = Pager("Solution", lines)
    else:
        lines = [*lines, "", command_line(scene._replace(view=Scene().view))]
        desk.dialog = Pager(
            "Solution", lines, partial(desk.change, scene._replace(view=desk.scene.view)), "plays it"
        )
