"""The built-in course, played page by page."""

import re

import numpy as np
import pytest

from gdtui.optim import load, minimize
from gdtui.tui.app.widgets.exercise_pane import ExercisePane
from gdtui.tui.drawing.glyphs import ASCII
from gdtui.tui.lessons.library import built_in_lessons
from gdtui.tui.lessons.reading import read_lesson
from tests.support.command import gdtui
from tests.support.course import finish, opened
from tests.support.picture import NUMBER

LESSONS = built_in_lessons()


def wrong_keys(question):
    if question.choices:
        return [f"{i}<enter>" for i, each in enumerate(question.choices, 1) if not each.is_right]
    return [", ".join(f"{1.02 * number + 1e-9:.3g}" for number in question.expected.truth) + "<enter>"]


@pytest.mark.parametrize("name", LESSONS)
def test_right_answers_pass_each_page_and_wrong_ones_or_stepping_alone_do_not(name):
    student = opened(LESSONS[name], glyphs=ASCII)
    study = student.study
    for page in study.lesson.pages:
        assert study.page is page
        assert not student.press("nnn]}}}}}}<escape>").study.is_done, page.title
        student.press("," if student.scene != page.scene else "")
        for keys in wrong_keys(page.question) if page.question else []:
            assert not student.press(keys).study.is_answered
            assert ASCII.spell(study.marking.sentence).split()[-1].replace("`", "") in student.text
        student.press("," if study.answer else "")
        for key in re.findall("`(.)`", " ".join(page.texts.get("goal", []))) if not study.is_asking else ():
            assert f" {key}" in student.text.partition("Goal:")[2]
        assert student.app.main.query_one(ExercisePane).max_scroll_y == 0, student.text
        for text in finish(student):  # all of it shows at 80 × 24 in ASCII
            assert text.isascii()
            assert not re.search(r"larger window|off view|\\[ux][0-9a-f]{2}|\{\{", text), text
        assert study.is_done, page.title
        assert ASCII.spell(study.why[-1]).split()[-1].replace("`", "") in student.text
        student.press("<enter>")
    assert re.search(f"{name} +ok ", student.text)
    assert gdtui(f"lesson {name} --check").status == 0


def test_at_least_25_pages_ask_a_question():
    assert sum(bool(page.question) for path in LESSONS.values() for page in read_lesson(path).pages) >= 25


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
@pytest.mark.parametrize("name", LESSONS)
def test_no_answer_is_on_the_screen_before_it_is_given(name, size):
    student = opened(LESSONS[name], size=size)
    study = student.study
    for page in study.lesson.pages:
        if page.question and page.question.expected:
            for keys in ("", "n<right>]", "d<escape>", "i<escape>", "!"):
                numbers = np.array(
                    re.findall(
                        NUMBER,
                        student.press(keys).text.replace(". ", " ").replace("...", " ").replace(".\n", " "),
                    ),
                    str,
                )
                seen = np.array(
                    [float(each) for each in numbers if re.fullmatch(r"-?\d+\.?\d*(e-?\d+)?", each)]
                )
                truth = page.question.expected.truth
                # A round number may be a tick's label, so it counts only beside the rest of its answer.
                rows = np.lib.stride_tricks.sliding_window_view(seen, len(truth))
                is_round = len(truth) == 1 and float(f"{truth[0]:.1g}") == pytest.approx(truth[0])
                assert is_round or not np.isclose(rows, truth, rtol=2e-3, atol=0).all(axis=1).any(), (
                    student.text
                )
            student.press("<escape>")
        student.press("<ctrl+n>")


@pytest.mark.parametrize(
    ("name", "number", "keys"),
    [
        ("descent", 6, "------n"),
        ("descent", 7, "+" * 19),
        ("descent", 8, "1<enter>++++"),
        ("logistic", 5, "2/23<enter>e2/23<enter>G"),
        ("logistic", 8, "e" + "<down>" * 6 + "0.01<enter>"),
        ("schedules", 3, "e<down>1/t<enter>"),
        ("valley", 2, "+" * 18),
        ("valley", 3, "-0.6, 0.984<enter>++G"),
        ("valley", 5, "2<enter><enter>lr=0.98<enter>G"),
        ("newton", 7, "mkkkkkk"),
        ("warm-start", 2, "m" + "<right>" * 7),
        ("warm-start", 4, "nnnN]"),
        ("warm-start", 5, "owarm<enter>G"),
        ("warm-start", 6, "odamped<enter>G"),
        ("sgd", 3, "200<enter>}}"),
        ("sgd", 5, "-" * 14),
    ],
)
def test_the_keys_that_a_page_names_finish_it(name, number, keys):
    student = opened(LESSONS[name], index=number - 1).press(keys)
    assert student.study.is_done, student.text


@pytest.mark.parametrize("keys", ["]]", "G", "}}}"])
def test_the_winner_of_a_race_is_the_run_that_met_the_goal_first_however_far_one_jumps(keys):
    student = opened(LESSONS["adagrad"], index=3).press(f"3<enter>{keys}")
    assert "The winner, adagrad η=0.5, took 13 steps" in student.text


def test_a_reset_keeps_the_answer_while_there_is_a_scene_to_put_back():
    student = opened(LESSONS["valley"], index=2).press("-0.6, 0.984<enter>-n,")
    assert student.study.is_answered
    assert student.scene == student.study.page.scene
    assert not student.press(",").study.is_answered


def first_below(problem, optimizer):
    return np.flatnonzero(minimize(problem, optimizer).loss < 1e-6)[0]


def test_the_numbers_that_the_course_quotes_in_words_are_true():
    assert first_below("bowl", "gd:lr=0.01") == 372
    assert first_below("valley", "gd:lr=0.9") == 254
    assert first_below("tilted-valley", "adagrad:lr=0.5") == 683
    assert (load("challenger").model.data.y > 0).sum() == 7
    assert load("cancer").model.rows.accuracies(minimize("cancer", "newton", steps=14).w[-1:]) == 1
    assert np.prod(1 - 0.02 / np.arange(1, 1_000_001)) == pytest.approx(0.75, abs=0.005)
    assert minimize("blobs", "newton").loss[-1] == pytest.approx(0.3455, abs=5e-5)
    before, now, after = minimize("challenger", "newton").grad_norm[2:5]
    assert round(before / now) == 15 and now / after > 100
    assert minimize("challenger", "newton", start=[2, 2]).verdict == "diverged"
    assert minimize("blobs", "sgd:lr=1,batch=32", steps=500).loss[-1] < 0.35
    assert minimize("challenger", "sgd:lr=1", steps=214, tol=0.005).step_norm[-1] < 0.005
    assert minimize(load("blobs", rows=2000), "sgd:lr=0.5,batch=10", passes=1).loss[-1] < 0.37
