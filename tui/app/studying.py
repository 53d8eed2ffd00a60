"""Taking a lesson: its menu, its pages, their answers and their hints."""

import math
from functools import partial
from pathlib import Path

import numpy as np
from textual.content import Content

from gdtui.optim.errors import InputError
from gdtui.tui.app import predicting
from gdtui.tui.app.menus import file_menu
from gdtui.tui.app.widgets.aside import Aside
from gdtui.tui.app.widgets.menu import Item, Menu
from gdtui.tui.app.widgets.text import spelled
from gdtui.tui.app.workspace import Workspace
from gdtui.tui.lessons.lesson import Lesson, Page
from gdtui.tui.lessons.library import built_in_lessons
from gdtui.tui.lessons.progress import Study
from gdtui.tui.lessons.reading import check_lesson, read_lesson
from gdtui.tui.lessons.record import Contents
from gdtui.tui.state.command_line import command_line
from gdtui.tui.state.scene import Scene


def welcome(app: Workspace) -> Content:
    if not app.tutor.welcomes:
        return Content()
    sentence = "The block marked 1 is gradient descent in a valley, and n takes its next step. "
    offer = f" {'continues' if app.tutor.has_begun else 'starts'} the course."
    return Content.assemble(sentence, spelled(app, "Enter", "bold $key"), offer)


async def go_on_with_course(app: Workspace) -> None:
    lessons = list(map(read_lesson, built_in_lessons().values()))
    await _begin(app, lessons[_lesson_to_go_on_with(lessons, app.tutor.record.read(), None)])


def lesson_menu(app: Workspace) -> None:
    lessons = {name: read_lesson(path) for name, path in built_in_lessons().items()}
    contents = app.tutor.record.read()
    ticks = [contents.ticks(lesson) for lesson in lessons.values()]
    items = [
        Item(f"{number} {name}", f"{tick:4}{lesson.title}", partial(_begin, app, lesson))
        for number, ((name, lesson), tick) in enumerate(zip(lessons.items(), ticks, strict=True), 1)
    ]
    items.append(
        Item(
            "file…",
            "    a lesson from your teacher",
            partial(file_menu, app, ".", (".md",), partial(open_lesson, app)),
        )
    )
    chosen = _lesson_to_go_on_with(list(lessons.values()), contents, app.tutor.study)
    if app.tutor.study:
        items.append(Item("leave", "    close the lesson and keep the scene", partial(app.tutor.open, None)))
    app.show(Menu("Lessons", items, items[chosen].label))


def _lesson_to_go_on_with(lessons: list[Lesson], contents: Contents, study: Study | None) -> int:
    """The first unfinished one, counting from the one last seen or, on its last page, from the next."""
    paths = [lesson.path for lesson in lessons]
    latest = contents.entries[-1].lesson if contents.entries else ""
    first = next((index for index, lesson in enumerate(lessons) if lesson.title == latest), 0)
    if study and study.lesson.path in paths:
        first = paths.index(study.lesson.path)
        if study.page is study.lesson.pages[-1]:
            first += 1
    in_turn = [*range(first, len(lessons)), *range(first)]
    return next((index for index in in_turn if not contents.is_finished(lessons[index])), 0)


async def open_lesson(app: Workspace, path: str | Path) -> None:
    await _begin(app, read_lesson(Path(path)))


async def _begin(app: Workspace, lesson: Lesson) -> None:
    await app.wait_for(lambda _: check_lesson(lesson), math.inf, "checking")
    study = Study(lesson, app.tutor.record)
    await _set_up(app, study.page)
    app.tutor.open(study)


async def _set_up(app: Workspace, page: Page) -> None:
    app.start_afresh()
    await app.change(page.scene)
    app.views.clear()


def _is_as_set_up(app: Workspace, page: Page) -> bool:
    return app.scene._replace(full=page.scene.full) == page.scene


def _current(app: Workspace) -> Study:
    if not app.tutor.study:
        raise InputError("no lesson is open; L lists them")
    return app.tutor.study


async def turn_page(app: Workspace, by: int) -> None:
    """Turning back first sets the page up again, and then takes its answer back, if there is need."""
    study = _current(app)
    is_as_set_up = _is_as_set_up(app, study.page)
    index = study.index if by < 0 and (study.answer or not is_as_set_up) else max(0, study.index + by)
    if index == len(study.lesson.pages):
        lesson_menu(app)
        return
    await _set_up(app, study.lesson.pages[index])
    study.turn_to(index, afresh=is_as_set_up and index == study.index)
    app.tutor.open(study)


def highlight(app: Workspace, choice: int) -> None:
    if choice < len(_current(app).choices):
        _current(app).highlight(choice)


def move_highlight(app: Workspace, by: int) -> None:
    study = _current(app)
    study.highlight(min(0, by) if study.choice is None else study.choice + by)


def give_choice(app: Workspace) -> None:
    study = _current(app)
    if study.choice is None:
        raise InputError(f"choose first, with 1 to {len(study.choices)} or up and down")
    study.give(study.choices[study.choice])


async def give(app: Workspace, answer: str) -> None:
    """A typed answer, to a prediction or a page. A full stop by itself is none, and still skips the page."""
    try:
        if app.tutor.prediction:
            predicting.give(app, app.tutor.prediction, answer)
        elif answer == ".":
            await turn_page(app, 1)
        elif answer:
            _give_to_page(app, _current(app), answer)
    except InputError as error:
        raise InputError(f"That cannot be read: {error}.") from None


def _give_to_page(app: Workspace, study: Study, answer: str) -> None:
    marking, question = study.give(answer), study.page.question
    if question and question.formulas == "next" and _is_as_set_up(app, study.page):
        app.session.guess = np.array(marking.numbers)
        if marking.is_right:
            app.session.go_to(app.session.step + 1)


def show_hint(app: Workspace) -> None:
    """Seeing a solution goes on the record, so it never comes at the first key."""
    study = _current(app)
    has_solution = study.is_asking or "solution" in study.page.texts
    hint = study.page.texts.get("hint") or ["This page has no hint."]
    onward = partial(_show_solution, app, study) if has_solution else None
    app.show(Aside("Hint", hint, study.is_asking, onward))


def _show_solution(app: Workspace, study: Study) -> None:
    page, onward = study.page, None
    study.note_solution_shown()
    lines = page.texts.get("solution", [])
    if study.is_asking and page.question:
        working = [] if page.goal else lines  # with a goal, they are about that
        lines = [*working, f"The answer: {page.question.right_answer}"]
    elif page.solution:
        lines = [*lines, command_line(page.solution._replace(view=Scene().view))]
        onward = partial(app.change, page.solution._replace(view=app.scene.view))
    app.show(Aside("Solution", lines, study.is_asking, onward))
