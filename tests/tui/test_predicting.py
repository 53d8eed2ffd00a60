"""Predict, then step."""

import re

import pytest

from gdtui.optim.methods.rules import METHODS
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.lessons.practice import Practice
from gdtui.tui.lessons.record import Record
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.views.registry import all_views
from tests.support.command import refusal
from tests.support.picture import Picture
from tests.support.student import Student


def test_it_asks_for_g_the_memory_and_the_next_w_and_then_steps():
    student = Student("bowl -o adagrad:lr=0.5 --at 1").press("P")
    assert "w = (1, 0.5); z so far = (9, 4); η = 0.5" in student.text
    assert "Right." in student.press("2, 1<enter>").text
    assert "forgets the earlier steps" in student.press("4, 1<enter>").text
    assert student.press("13, 5<enter>").session.step == 1
    assert student.press("1 - 1/sqrt(13), 0.276<enter>").session.step == 2
    assert "predict move 3" in student.press("<enter>").text
    assert "adagrad: next move" in student.press("<escape>").text


def test_a_wrong_guess_is_drawn_beside_the_truth():
    picture = Picture("bowl -o gd:lr=0.2 --view path", keys="P<enter>2.1, 1.4<enter><enter>")
    assert picture.shows(2.1, 1.4, "?")
    assert picture.shows(0.9, 0.6, "1", Ink.HEAD)


@pytest.mark.parametrize("view", all_views())
def test_nothing_on_the_screen_gives_the_move_away(view):
    scene = "'x^2 + 1.37 x y + 2 y^2 - x' -o newton --start 1.1,0.7 --show gradient,step,ellipse"
    student = Student(f"{scene} --y-axis gradient --view {view}", (160, 50)).press("+-P")
    # g, its length, H's corner, its eigenvalue, s and the next w
    assert not re.search(r"2\.159|4\.307|4\.818|4\.696|0\.4467|0\.9237|0\.653|0\.2237|★", student.text)
    assert not {Ink.FAINT, Ink.FIRST, Ink.SECOND} & set(student.grid.inks.ravel().tolist())


@pytest.mark.parametrize("problem", ["rosenbrock", "cancer", "x^4"])
@pytest.mark.parametrize("method", METHODS)
def test_any_move_of_any_method_can_be_predicted(method, problem):
    student = Student(
        f"{problem} -o {method if problem == 'cancer' else method.replace('sgd', 'gd')} --at 1"
    ).press("P")
    for ask in student.app.tutor.prediction.quiz.asks:
        assert "Right." in student.press(", ".join(f"{x:.3g}" for x in ask.expected.truth) + "<enter>").text
    assert student.session.step == 2


@pytest.mark.parametrize(
    ("scene", "given", "asked"),
    [
        ("challenger -o sgd:batch=2", "row ", "ĝ"),
        ("challenger -o adagrad", "g = (", "z"),
        ("challenger -o newton", "H = (", "next w"),
        ("iris -o sgd", "ĝ = (", "next w"),
        ("iris -o newton", "give s = (", "next w"),
    ],
)
def test_what_cannot_be_worked_out_from_the_screen_is_given(scene, given, asked):
    student = Student(f"{scene} --at 1").press("P")
    assert given in student.text
    assert f"\n {asked} = " in student.text


def test_a_run_that_has_ended_has_no_move_to_predict():
    assert "has ended" in Student("bowl -o newton").press("GP").text


def test_practice_goes_through_the_lectures_methods_and_keeps_the_score():
    student = Student(tutor=Tutor(Record(), practice=Practice("", 5)))
    for number, method in enumerate(["gd", "adagrad", "newton", "sgd", "gd"]):
        assert f"{method}: predict" in student.text
        assert f"exercise {number + 1}, seed 5" in student.text
        for ask in student.app.tutor.prediction.quiz.asks:
            student.press((", ".join(f"{x:.3g}" for x in ask.expected.truth) if number else "") + "<enter>")
        student.press("<enter>")
    assert "4 of 5 flawless" in student.text
    assert "did you mean 'adagrad'" in refusal("practice adagard")
