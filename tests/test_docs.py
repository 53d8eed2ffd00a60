"""The manual's examples run, and its picture is true."""

import shlex

import pytest

from gdtui.optim import minimize
from gdtui.tui.app.keys import GROUPS
from gdtui.tui.state.command_line import COMMANDS
from gdtui.tui.views.registry import all_views
from tests.support.command import ROOT, gdtui
from tests.support.course import finish, opened
from tests.support.manual import code_blocks
from tests.support.student import Student

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
LINES = [line for page in PAGES for block in code_blocks(page, "sh") for line in block.splitlines()]
LINES += [
    line.strip()
    for command in ("", *COMMANDS)
    for line in gdtui(f"{command} --help").out.partition("examples:")[2].splitlines()
]


@pytest.fixture
def examples(folder):
    for name in ("docs", "records", "homework"):
        (folder / name).mkdir()
    (folder / "records" / "empty.jsonl").touch()
    (folder / "homework" / "a.py").write_text(code_blocks("docs/optimizers.md", "python")[0])
    (folder / "mine.py").write_text(code_blocks("docs/optimizers.md", "python")[0])
    (folder / "week3.md").write_text(code_blocks("docs/teaching.md", "markdown")[0])
    problems = code_blocks("docs/problems.md", "python")
    for name, code in zip(("quadratic", "softmax", "network"), problems, strict=True):
        (folder / f"{name}.py").write_text(code)
    return folder


def test_the_example_problems_reach_their_minima(examples):
    quadratic = minimize("quadratic.py", "cg")
    assert quadratic.w[-1] == pytest.approx([0.2, 0.6])
    weights = minimize("softmax.py", "lbfgs").w[-1].reshape(2, 3)
    assert [([1, x] @ weights).argmax() for x in (-2, -1, 0, 0.5, 1, 2)] == [0, 0, 1, 1, 2, 2]
    assert minimize("network.py", "bfgs").loss[-1] < 1e-10


@pytest.mark.parametrize("line", dict.fromkeys(line for line in LINES if line.startswith("gdtui")))
def test_every_command_runs(examples, line):
    words = shlex.split(line)[1:]
    if not words or words[0] not in COMMANDS:
        assert Student(shlex.join(words)).text.startswith(" step ")
    else:
        done = gdtui(words)
        assert done.status == 0 or "the app needs a terminal" in done.err


@pytest.mark.parametrize("code", code_blocks("docs/python.md", "python"))
def test_every_python_example_holds(code):
    assert "assert" in code
    exec(code, {})


def test_the_example_lesson_can_be_won(examples):
    student = opened(examples / "week3.md")
    for _ in student.study.lesson.pages:
        assert not student.press("}<escape>").study.is_done
        finish(student)
        assert student.study.is_done
        student.press("<enter>")


def test_the_readmes_picture_is_what_its_command_makes(examples):
    (line,) = [line for line in LINES if "docs/picture.svg" in line]
    assert gdtui(shlex.split(line)[1:]).status == 0
    # The words and where they stand. A dot may differ with the last bits of the arithmetic.
    made, stored = (path / "docs" / "picture.svg" for path in (examples, ROOT))
    assert made.read_text("utf-8").partition("<g ")[2] == stored.read_text("utf-8").partition("<g ")[2]


def test_the_manual_names_every_key_and_view():
    page = (ROOT / "docs" / "app.md").read_text(encoding="utf-8")
    keys = [command.key for group in GROUPS.values() for command in group]
    keys = [key for key in keys if len(key) == 1 and key not in "234567"]
    assert [name for name in (*keys, *all_views()) if f"`{name}`" not in page] == []
