import re

import pytest

from gdtui.optim import InputError
from gdtui.tui.drawing.glyphs import ASCII
from gdtui.tui.lessons.lesson import check_lesson, read_lesson
from gdtui.tui.lessons.library import built_in_lessons
from gdtui.tui.lessons.progress import Study
from tests.support import lesson_claims
from tests.support.command import SETS, refusal
from tests.support.student import Student

LESSONS = built_in_lessons()
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?")


def opened(path, **settings):
    lesson = read_lesson(path)
    check_lesson(lesson)
    return Student(study=Study(lesson), **settings)


@pytest.mark.parametrize("name", LESSONS)
def test_each_goal_is_unmet_at_first_and_met_by_its_solution(name):
    student = opened(LESSONS[name], glyphs=ASCII)
    study = student.desk.study
    for page in study.lesson.pages:
        assert study.page is page
        assert not study.met, page.title
        screens = [student.text, student.press("!<enter><enter>").text]
        assert study.met, page.title
        for text in screens:  # all of it shows at 80 × 24 in ASCII
            assert text.isascii()
            assert not re.search(r"down more|larger window|\\[ux][0-9a-f]{2}", text), text
        student.press(".")
    assert "Lessons" in student.text


@pytest.mark.parametrize("name", LESSONS)
def test_each_quoted_number_is_what_the_core_computes(name):
    text = LESSONS[name].read_text(encoding="utf-8")
    code = re.compile(r"```.*?```|`[^`]*`", re.DOTALL)
    commands = [span for span in code.findall(text) if span.startswith("```") or re.search(" [<>=]+ ", span)]
    given = {float(number) for span in commands for number in NUMBER.findall(span.replace(",", " "))}
    computed = getattr(lesson_claims, name.replace("-", "_"))()
    for quoted in NUMBER.findall(code.sub("", text)):
        value = float(quoted.replace(",", ""))
        digits = len(re.sub(r"e.*|\D", "", quoted).lstrip("0")) or 1
        assert value in given | {1} or any(float(f"{each:.{digits}g}") == value for each in computed), quoted


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("descent", ["nnn", "G", "n", "-" * 4 + "n", "]ge0.4<enter>]", "+++]]"]),
        ("logistic", ["]", "G", "e2/23<enter>G", "}", "]]", "e" + "<tab>" * 6 + "0.01<enter>G"]),
        ("valley", ["]]", "e10<enter>nnn", "++++G", "e0.9<enter>}}}}", "<enter>lr=0.98<enter>G"]),
        ("newton", ["n", "nnnnn", "nn", "G", "mkkkkkk"]),
        ("warm-start", ["m" + "l" * 5 + "<enter>nn", "nnnN]", "odamped<enter>G", "nnnnn"]),
    ],
)
def test_the_keys_that_a_page_names_meet_its_goal(name, keys):
    student = opened(LESSONS[name])
    for presses in keys:
        assert student.press(presses).desk.study.met, student.text
        student.press(".")


def test_a_goal_does_not_count_on_another_problem():
    student = opened(LESSONS["adagrad"]).press(".fbowl<enter>G")
    assert not student.desk.study.met
    assert "counts only" in student.text


def test_a_page_says_when_it_is_too_late_and_can_be_reset():
    student = opened(LESSONS["valley"]).press(".]")
    assert "Past the goal's last step" in student.text
    assert student.press(",").text.startswith(" step 0")
    assert "2/5" in student.text
    assert "1/5" in student.press(",").text


@pytest.mark.parametrize(
    "goal",
    ["- **Goal:** Go. `step > 0`", "### Goal\n\nGo. `step > 0`", "```python\nw = 1\n```\n_Goal_: `step > 0`"],
)
def test_a_goal_may_be_written_in_other_markdown(folder, goal):
    (folder / "l.md").write_text(f"# Title\n## Page\n```sh\ngdtui\n```\n{goal}\n")
    assert opened(folder / "l.md").press("n").desk.study.met


def test_a_lesson_opens_from_the_first_screen():
    assert "1/5 Two scales" in Student().press("Lvalley<enter>").text


def test_a_teachers_file_finds_its_data_however_it_was_saved(folder):
    (folder / "week3").mkdir()
    (folder / "week3" / "my data.csv").write_bytes((SETS / "challenger.csv").read_bytes())
    text = "# Mine\n\n## Fit\n\nSome *bold* **text** with [bold]x.\n\n"
    text += "    $ gdtui “my data.csv” \\\n      -o newton\n\nGoal: Fit it. `loss ≤ 0.45`\n\n## Again\n"
    (folder / "week3" / "mine.md").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    student = opened(folder / "week3" / "mine.md")
    assert "Some bold text with [bold]x." in student.text
    assert student.press("nn").desk.study.met
    assert student.press(".").session.problem.rows == 23


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("```\ngdtui vally\n```", "line 5: .*did you mean 'valley'"),
        ("```\ngdtui valley -o gd:lr=-1\n```", "line 5: lr must be"),
        ("```\ngdtui valley --view nothing\n```", "line 5: there is no view"),
        ("```\ngdtui valley\n", "line 4: .*never closed"),
        ("```\ngdtui 'valley\n```", "line 5: no closing quotation"),
        ("Only text.", "line 3: the first page needs a scene"),
        ("```\ngdtui valley\n```\n**Goal:** Win.", "line 7: .*backticks"),
        ("```\ngdtui valley\n```\n**Goal:** `los < 1`", "line 7: .*did you mean 'loss'"),
        ("```\ngdtui valley\n```\n**Goal:** `w3 < 1`", "line 7: .*no w3"),
        ("```\ngdtui valley\ngdtui bowl\n```", "line 6: .*already has a scene"),
    ],
)
def test_a_mistake_is_reported_by_line(folder, body, cause):
    (folder / "l.md").write_text(f"# Title\n\n## Page\n{body}\n")
    with pytest.raises(InputError, match=cause):
        opened(folder / "l.md")


@pytest.mark.parametrize(
    "line",
    [
        "gdtui valley -o evil.py",
        "gdtui valley -o 'gd:steps=1 then ./evil.PY :lr=1'",
        "gdtui valley; touch ran",
        "gdtui '$(touch ran)'",
        "gdtui plot valley --out ran.svg",
        "python evil.py",
    ],
)
def test_a_lesson_never_runs_code_or_writes_a_file(folder, line):
    for name in ("evil.py", "evil.PY"):
        (folder / name).write_text("open('ran', 'w')")
    (folder / "l.md").write_text(f"# Title\n\n## Page\n```\n{line}\n```\n")
    assert "line 5" in refusal("lesson l.md")
    assert not list(folder.glob("ran*"))


def test_a_goal_for_one_optimizer_is_not_met_by_the_work_of_another(folder):
    page = "# T\n## P\n```\ngdtui valley -o gd\n```\nGoal: `loss < 1e-6 and optimizer = adagrad`\n"
    (folder / "l.md").write_text(page)
    student = opened(folder / "l.md").press("NnBoadagrad<enter>]")
    assert student.session.run.loss(2) < 1e-6
    assert not student.desk.study.met
    assert "Only steps by adagrad or gd count here" in student.text
    assert student.press(",nBoadagrad<enter>}").desk.study.met


def test_a_lesson_is_read_as_markdown(folder):
    (folder / "l.md").write_text(
        "Week 3\n======\n\nFirst page\n----------\n\n"
        "1. Take 2*w1 + 3*w2, a \\*star\\* &amp; *stress*.\n    - Go on\n        - and on\n\n"
        "```zsh\n# the scene\ngdtui bowl\n```\n\nA sentence above a rule.\n---\n**Goal:** Go. `step > 0`\n"
        "##Tight\n"
    )
    lesson = read_lesson(folder / "l.md")
    page = lesson.pages[0]
    assert (lesson.title, [each.title for each in lesson.pages]) == ("Week 3", ["First page", "Tight"])
    assert page.texts[""] == [
        "1. Take 2*w1 + 3*w2, a *star* & stress.",
        "  - Go on",
        "    - and on",
        "A sentence above a rule.",
    ]
    assert (page.scene.problem, page.texts["goal"]) == ("bowl", ["Go."])


def test_a_scene_may_have_a_prompt_and_a_comment_and_a_goal_may_name_a_key_last(folder):
    page = "# T\n## P\n```zsh\n% gdtui bowl  # round\n```\nGoal: reach `loss < 2` by pressing `n`.\n"
    (folder / "l.md").write_text(page)
    assert opened(folder / "l.md").press("n").desk.study.met
