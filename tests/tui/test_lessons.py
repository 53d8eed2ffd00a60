"""Reading a lesson, and its goals and questions."""

import pytest

from gdtui.optim import InputError
from gdtui.tui.lessons.latex import as_mathematics
from gdtui.tui.lessons.reading import read_lesson
from tests.support.command import REFERENCE, SETS, gdtui, refusal
from tests.support.course import finish, opened
from tests.support.student import Student

STORED = sorted((REFERENCE / "lessons_1").glob("*.md"))


@pytest.fixture
def page(folder):
    """Opens a lesson of one page, from its scene and its text."""

    def open_it(scene, text):
        (folder / "l.md").write_text(f"# T\n\n## P\n\n```\ngdtui {scene}\n```\n\n{text}\n", encoding="utf-8")
        return opened(folder / "l.md")

    return open_it


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_lesson_of_format_1_opens_and_each_solution_meets_its_goal(path):
    student = opened(path)
    study = student.study
    for page in study.lesson.pages:
        assert study.page is page and not study.met
        finish(student)
        assert study.met, page.title
        student.press(".")


@pytest.mark.parametrize(
    ("number", "keys"),
    [
        (1, ["nnn", "G", "n", "-" * 4 + "n", "]ge0.4<enter>]", "+++]]"]),
        (2, ["]", "G", "e2/23<enter>G", "}", "]]", "e" + "<tab>" * 6 + "0.01<enter>G"]),
        (4, ["]]", "e10<enter>nnn", "++++G", "e0.9<enter>}}}}", "<enter>lr=0.98<enter>G"]),
        (6, ["n", "nnnnn", "nn", "G", "mkkkkkk"]),
        (7, ["m" + "l" * 5 + "<enter>nn", "nnnN]", "odamped<enter>G", "nnnnn"]),
    ],
)
def test_the_keys_that_a_page_of_format_1_names_still_meet_its_goal(number, keys):
    student = opened(STORED[number - 1])
    for presses in keys:
        assert student.press(presses).study.met, student.text
        student.press(".")


@pytest.mark.parametrize(
    "text", ["**Question:** What does `n` do?", "Question: why?\n\n- [ ] think\n- [ ] step"]
)
def test_a_question_that_names_no_answer_is_text_as_in_format_1(page, text):
    student = page("bowl", f"{text}\n\n{text}\n\nGoal: `step > 0`")
    assert "Question: " in student.text
    assert student.press("n").study.is_done


@pytest.mark.parametrize(
    ("scene", "formulas", "answer"),
    [
        ("bowl -o gd:lr=0.2", "g", "(3, 2)"),
        ("bowl -o gd:lr=0.2", "w1 at 2", "1.5 × 0.6²"),
        ("bowl -o gd:lr=0.2 --at 1", "next, loss", "0.54 0.36 1.17"),
        ("bowl -o adagrad:lr=0.2 --at 1", "z2", "z = 4 + 1.6^2"),
        ("'x^2 + 3x y' -o newton", "H", "[[2, 3], [3, 0]]"),
        ("valley", "lambda1/lambda2", "100"),
        ("challenger -o newton --at 9", "accuracy", "87.0%"),
    ],
)
def test_a_numeric_answer_comes_from_the_scene(page, scene, formulas, answer):
    assert page(scene, f"**Question:** What? `{formulas}`").press(f"<enter>{answer}<enter>").study.is_done


def test_a_wrong_number_gets_the_authors_reply_or_the_slip_and_the_scene_stays_locked(page):
    student = page(
        "bowl -o gd:lr=0.2", "**Question:** Next? `next`\n\n- `w`\n  - It moves.\n\n**Why:** By {{s}}."
    )
    assert "It moves." in student.press("1.5, 1<enter>").text
    assert "The sign is wrong" in student.press("2.1, 1.4<enter>").text
    assert "your guess" in student.text
    assert "give 2 numbers" in student.press("7<enter>").text
    assert student.press("<escape>n]G<escape>").click_on("●").scene == student.study.page.scene
    assert "By (-0.6, -0.4)." in student.press("0.9, 0.6<enter>").text


def test_a_question_after_a_goal_waits_for_it(page):
    student = page(
        "bowl", "**Goal:** Go. `step > 1`\n\n**Question:** Well?\n\n- [x] Yes\n- [ ] No\n  - Look again."
    )
    assert "Well?" not in student.text
    assert "Look again." in student.press("nn<up><enter>").text
    assert student.click_on("1) Yes").study.is_done


@pytest.mark.parametrize(
    ("scene", "goal", "keys"),
    [
        ("valley -o momentum", "beta > 0.9", "<tab><tab><tab><down>+"),
        ("iris -o sgd", "batch = 8 and sampling != replace", "osgd:batch=8<enter>"),
        ("valley", "schedule = 1/t", "ogd:schedule=t^-1<enter>"),
        ("iris", "accuracy >= 95%", "}"),
        ("iris", "l2 > 0", "<tab><tab><tab><up><up>+"),
        ("iris --test 0.3", "test_accuracy > 0.8 and test_loss < 0.4", "}"),
    ],
)
def test_a_goal_can_test_any_parameter_and_accuracy(page, scene, goal, keys):
    student = page(scene, f"Goal: `{goal}`")
    assert not student.study.met
    assert student.press(keys).study.met


def test_the_reply_is_about_the_students_own_run(page):
    student = page(
        "bowl", "Goal: `loss > 100`\n\nWhy: {{optimizer}} passed it at {{step}}, from {{w1 at 1}}. {{oops}}"
    )
    assert "gd η=2 passed it at 2, from -4.5. {{oops}}" in student.press("e2<enter>]").text


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"w_{t+1} = w_t - \eta \nabla \ell(w_t)", "w_(t+1) = w_t - η ∇ ℓ(w_t)"),
        (r"\frac{\eta}{\sqrt{z + \epsilon}}", "η/√(z + ε)"),
        (r"\frac{1}{2} w_1^2 + \frac{a+b}{2c}", "(1/2) w1² + (a+b)/(2c)"),
        (r"\log\left(1 + e^{-y \mathbf{w}^\top x}\right)", "log(1 + e^(-y wᵀ x))"),
        (r"\hat{m}_1 \hat g \|w\|_2^2 \sqrt[3]{x}", "hat(m)_1 ĝ ‖w‖_2² x^(1/3)"),
        (r"\begin{bmatrix} 2 & 0 \\ 0 & 6 \end{bmatrix}", "[2 0; 0 6]"),
        (r"\|g\|^2 \le H^{-1} \unheard", "‖g‖² ≤ H⁻¹ \\unheard"),
    ],
)
def test_latex_shows_as_mathematics(latex, shown):
    assert as_mathematics(latex) == shown


def test_eta_is_that_of_the_next_move_and_is_filled_in_within_mathematics(page):
    student = page("valley -o gd:lr=0.1,schedule=1/t --at 2", r"Question: $\frac{{{lr}}}{t}$ is? `eta`")
    assert "0.1/t is?" in student.text
    assert student.press("1/30<enter>").study.is_done


def test_a_question_on_accuracy_hides_it(page):
    assert "accuracy ?" in page("challenger --at 9 --view data", "Question: How many? `accuracy`").text


def test_a_question_that_ends_in_other_code_opens_as_text_and_check_says_why(page):
    assert "Question: Why run this? gdtui list" in page("bowl", "Question: Why run this? `gdtui list`").text
    done = gdtui("lesson l.md --check")
    assert (done.status, "is only text" in done.out) == (2, True)


def test_latex_is_found_in_a_page_and_money_is_left_alone(page):
    student = page("bowl", r"Pay $5 or $6 for $a*b_1*\eta$, \(x^2\) and $$\alpha$$ but `$x^2$`.")
    assert "Pay $5 or $6 for a*b1*η, x² and α but $x^2$." in student.text


def test_check_plays_every_solution_for_the_author(page):
    solved = "Goal: `loss < 1e-6`\n\nSolution: So.\n\n```\ngdtui bowl --at {}\n```"
    page("bowl", solved.format(50))
    assert gdtui("lesson l.md --check").status == 0
    page("bowl", solved.format(5))
    done = gdtui("lesson l.md --check")
    assert (done.status, "misses its goal" in done.err) == (2, True)
    page("bowl", "It is {{los}}.")
    assert "did you mean 'loss'" in gdtui("lesson l.md --check").err


def test_a_goal_does_not_count_on_another_problem():
    student = opened(STORED[4]).press(".fbowl<enter>G")
    assert not student.study.met
    assert "counts only" in student.text


def test_a_page_says_when_it_is_too_late_and_can_be_reset():
    student = opened(STORED[3]).press(".]")
    assert "missed the goal by step" in student.text
    assert student.press(",").text.startswith(" step 0")
    assert "2/5" in student.text
    assert "1/5" in student.press(",").text


@pytest.mark.parametrize(
    "goal",
    ["- **Goal:** Go. `step > 0`", "### Goal\n\nGo. `step > 0`", "```python\nw = 1\n```\n_Goal_: `step > 0`"],
)
def test_a_goal_may_be_written_in_other_markdown(folder, goal):
    (folder / "l.md").write_text(f"# Title\n## Page\n```sh\ngdtui\n```\n{goal}\n")
    assert opened(folder / "l.md").press("n").study.met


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
    assert student.press("nn").study.met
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
        ("```\ngdtui valley\n```\n**Goal:** `accuracy > 0.5`", "line 7: accuracy needs data"),
        ("```\ngdtiu valley\n```", "line 5: .*is not a scene"),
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
    assert not student.study.met
    assert "Only steps by adagrad or gd count here" in student.text
    assert student.press(",nBoadagrad<enter>}").study.met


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
        "1. Take 2*w1 + 3*w2, a *star* & \ue001stress\ue001.",
        "  - Go on",
        "    - and on",
        "A sentence above a rule.",
    ]
    assert (page.scene.problem, page.texts["goal"]) == ("bowl", ["Go."])


def test_a_scene_may_have_a_prompt_and_a_comment_and_a_goal_may_name_a_key_last(folder):
    page = "# T\n## P\n```zsh\n% gdtui bowl  # round\n```\nGoal: reach `loss < 2` by pressing `n`.\n"
    (folder / "l.md").write_text(page)
    assert opened(folder / "l.md").press("n").study.met


SCENE = "```\ngdtui bowl\n```"


@pytest.mark.parametrize(
    ("body", "shown", "flaw"),
    [
        (f"{SCENE}\n\n```zsh\npip install gdtui\n```", "pip install gdtui", ""),
        (f"```fish\npip install it\n## a remark\n```\n\n{SCENE}", "pip install it", ""),
        (f"```sh\ngdtui run valley\n```\n\n{SCENE}", "gdtui run valley", ""),
        (f"```zsh\ngdtui valley\n```\n\n{SCENE}", "gdtui valley", ""),
        (f"{SCENE}\n\n```\ngdtui valley\n```", "gdtui valley", ""),
        ("```zsh\ngdtui yours.csv\n```", "gdtui yours.csv", "there is no file"),
        ("> ```\n> ls -l\n> ```", "ls -l", ""),
        (">     ```\n>     ls -l\n>     ```", "ls -l", ""),
        ("Look.\n\n    ```\n    gdtui bowl\n    ```", "Look.", ""),
        ("1. Goal: understand η\n2. Why: it matters", "1. Goal: understand η", ""),
        ("Question: Done?\n\n- [x] notes\n- [ ] run it", "[ ] run it", "line 15 needs a reply"),
        ("Question: Done?\n\n" + "".join(f"- [x] {i}\n" for i in range(12)), "[x] 0", "at most 9"),
        ("Question: What? `nxt`\n- `w`\n  - No.", "Question: What? nxt", "did you mean 'next'"),
        ("Question: Limit? `2/L`\n\nQuestion: Best? `1/L`", "Question: Best? 1/L", "is only text"),
    ],
)
def test_what_format_1_showed_as_text_is_text_and_check_names_any_flaw(folder, body, shown, flaw):
    opening = f"# T\n\nNotes\n---\n## One\n{SCENE}\n\n## Two\n\n"
    (folder / "l.md").write_text(f"{opening}{body}\n\n**Goal:** Go. `step > 0`\n", encoding="utf-8")
    student = opened(folder / "l.md").press(".")
    assert shown in student.text
    assert student.scene.problem == "bowl"
    assert student.press("n").study.is_done
    checked = gdtui("lesson l.md --check")
    assert (checked.status, flaw in checked.out) == (2 if flaw else 0, True)


def test_playing_stops_at_a_question_that_locks_the_scene(page):
    student = page("bowl", "Goal: `step > 0`\n\nQuestion: What is g at first? `g`").press(" ")
    assert student.study.is_asking
    assert not student.app.playback.is_playing
