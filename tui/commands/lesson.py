"""gdtui lesson: offers the lessons, opens one, or checks one for its author."""

from gdtui.optim.errors import InputError
from gdtui.optim.wording import counted
from gdtui.tui.commands.app import has_terminal, open_app
from gdtui.tui.lessons.lesson import Lesson, Page
from gdtui.tui.lessons.library import built_in_lessons, find_lesson
from gdtui.tui.lessons.progress import Study
from gdtui.tui.lessons.reading import check_lesson, read_lesson
from gdtui.tui.lessons.record import Record, open_record
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request
from gdtui.tui.state.scene import Scene


def main(request: Request, console: Console) -> int:
    if request.subject is None:
        if request("check") or request("page"):
            raise InputError("name a lesson too, as in: gdtui lesson week3.md --check")
        return _offer(open_record(request("record")), request("full"), console)
    lesson = read_lesson(find_lesson(request.subject))
    check_lesson(lesson)
    if request("check"):
        return _check(lesson, console)
    page = request("page")
    if page and page > len(lesson.pages):
        raise InputError(f"--page must be from 1 to {len(lesson.pages)}, the lesson's pages")
    study = Study(lesson, open_record(request("record")), page and page - 1)
    return open_app(study.page.scene._replace(full=request("full")), console, Tutor(study.record, study))


def _offer(record: Record, full: bool, console: Console) -> int:
    if has_terminal():
        from gdtui.tui.app.studying import lesson_menu

        return open_app(Scene(full=full), console, Tutor(record), lesson_menu)
    contents, rows = record.read(), []
    for number, (name, path) in enumerate(built_in_lessons().items(), 1):
        lesson = read_lesson(path)
        rows.append((str(number), name, lesson.title, contents.ticks(lesson)))
    console.table(rows)
    console.say("", "Open one with gdtui lesson NAME, or a teacher's with gdtui lesson FILE.md.")
    return 0


def _check(lesson: Lesson, console: Console) -> int:
    from gdtui.tui.lessons.grading import Grader

    found = list(Grader(lesson).faults())
    console.table(
        [(str(number), page.title, fault or _summary(page)) for number, (page, fault) in enumerate(found, 1)]
    )
    faulty = [(page, fault) for page, fault in found if fault]
    if faulty:
        page, fault = faulty[0]
        raise InputError(
            f"{lesson.path}, line {page.line}: {fault} ({counted(len(faulty), 'page')} at fault)"
        )
    return 0


def _summary(page: Page) -> str:
    parts = []
    if page.question:
        parts.append(f"the answer is {page.question.right_answer}")
    if page.goal:
        parts.append("its solution meets its goal" if page.solution else "its goal has no scene to play")
    if page.unasked_line:
        parts.append(f"the question on line {page.unasked_line} names no answer, so it is only text")
    return "; ".join(parts) or "only text"
