"""Takes a lesson as a student would."""

from gdtui.tui.lessons.progress import Study
from gdtui.tui.lessons.reading import check_lesson, read_lesson
from gdtui.tui.lessons.tutor import Tutor
from tests.support.student import Student


def opened(path, record=None, index=None, **settings):
    lesson = read_lesson(path)
    check_lesson(lesson)
    study = Study(lesson, record, index)
    return Student(tutor=Tutor(study.record, study), **settings)


def right_keys(question):
    """The keys of the right answer, to three digits."""
    if question.choices:
        return f"{[each.is_right for each in question.choices].index(True) + 1}<enter>"
    return ", ".join(f"{number:.3g}" for number in question.expected.truth) + "<enter>"


def finish(student):
    """Answers the page's question and plays its solution. Returns the screens on the way."""
    study, screens = student.study, [student.text]
    for _ in range(2):
        if not study.is_done:
            screens.append(
                student.press(right_keys(study.page.question) if study.is_asking else "!<enter><enter>").text
            )
    return screens
