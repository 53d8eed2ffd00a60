"""gdtui grade: a row for each record that a class hands in."""

import os
import sys
from pathlib import Path

from gdtui.optim.errors import InputError
from gdtui.optim.wording import counted
from gdtui.tui.commands.loading import files_in
from gdtui.tui.lessons.grading import HALF, NOT_TRIED, PASSED, TOO_LONG, WITH_SOLUTION, WRONG, Grade, Grader
from gdtui.tui.lessons.library import find_lesson
from gdtui.tui.lessons.reading import check_lesson, read_lesson
from gdtui.tui.output.console import Console
from gdtui.tui.output.records import write_rows
from gdtui.tui.state.command_line import Request

_LETTERS = {PASSED: "+", WITH_SOLUTION: "s", HALF: "h", WRONG: "x", NOT_TRIED: ".", TOO_LONG: "?"}


def main(request: Request, console: Console) -> int:
    if len(request.subjects) < 2:
        raise InputError("name a lesson and its records, as in: gdtui grade descent handed-in/")
    lesson = read_lesson(find_lesson(request.subjects[0]))
    check_lesson(lesson)
    grader, grades = Grader(lesson), {}
    files = [
        name
        for name in files_in(request.subjects[1:])
        if os.path.realpath(name) != os.path.realpath(lesson.path)
    ]
    if not any(map(os.path.exists, files)):
        raise InputError(f"there is no record at {request.subjects[1]}")
    with console.progress(f"grading {counted(len(files), 'record')}") as progress:
        for name in files:
            grades[name] = grader.grade(Path(name))
            progress(len(grades) / len(files))
    if request("format") == "table":
        rows = [
            [
                *map(str, _summary(name, grade).values()),
                "".join(map(_LETTERS.__getitem__, grade.marks)),
                grade.remark,
            ]
            for name, grade in grades.items()
        ]
        console.table([["record", "passed", "of", "with solution", "tries", "by page", ""], *rows])
        console.say("", "+ passed   s with the solution shown   h half done   x wrong   . not tried")
    else:
        columns = [f"page_{lesson.pages.index(page) + 1}" for page in grader.pages]
        table = [
            _summary(name, grade) | dict(zip(columns, grade.marks, strict=True)) | {"remark": grade.remark}
            for name, grade in grades.items()
        ]
        write_rows(sys.stdout, request("format"), table, console.glyphs)
    return 0


def _summary(name: str, grade: Grade) -> dict[str, str | int]:
    helped = grade.marks.count(WITH_SOLUTION)
    passed = grade.marks.count(PASSED) + helped
    return {
        "record": name,
        "passed": passed,
        "pages": len(grade.marks),
        "with_solution": helped,
        "tries": grade.tries,
    }
