"""gdtui lesson: lists the lessons, or opens one."""

from gdtui.tui.commands.app import open_app
from gdtui.tui.lessons.lesson import check_lesson, read_lesson
from gdtui.tui.lessons.library import built_in_lessons, find_lesson
from gdtui.tui.lessons.progress import Study
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request


def main(request: Request, console: Console) -> int:
    if request.subject is None:
        lessons = built_in_lessons().items()
        console.table(
            [(str(number), name, read_lesson(path).title) for number, (name, path) in enumerate(lessons, 1)]
        )
        console.say("", "Open one with gdtui lesson NAME, or a teacher's with gdtui lesson FILE.md.")
        return 0
    lesson = read_lesson(find_lesson(request.subject))
    check_lesson(lesson)
    return open_app(lesson.pages[0].scene, console, Study(lesson))
