"""What each view says, held against arithmetic that is done here."""

import re

import numpy as np
import pytest

from gdtui.optim import load, minimize
from gdtui.tui.drawing.ansi import plain
from gdtui.tui.drawing.palettes import Ink, Paper
from gdtui.tui.views.registry import all_views
from tests.support.picture import Picture, plotted
from tests.support.student import Student


def test_the_path_passes_through_each_iterate():
    picture = Picture("bowl -o gd:lr=0.2 --at 3 --view path")
    assert picture.shows(1.5, 1, "S")
    assert picture.shows(0, 0, "★")
    assert picture.shows(1.5 * 0.6**3, 0.6**3, "1", Ink.HEAD)
    assert picture.follows(lambda x: x / 1.5, ink=Ink.RUN)


def test_the_landscape_is_lowest_at_the_minimum_and_rises_outwards():
    picture = Picture("bowl --view path")
    (row,), (column,) = picture.cells("★")
    bands = picture.grid.papers[row, column : column + 40].astype(int)
    assert bands[0] == Paper.BAND
    assert (np.diff(bands) >= 0).all()
    assert bands[-1] > bands[0] + 3


@pytest.mark.parametrize("start", [(1.5, 1), (-1, 1), (-1.5, -0.5)])
def test_the_arrow_of_minus_g_points_downhill(start):
    picture = Picture(f"bowl --start={start[0]},{start[1]} --show gradient --view path")
    shaft = picture.points(ink=Ink.FIRST).mean(axis=0) - start
    assert shaft @ start < -0.9 * np.linalg.norm(shaft) * np.linalg.norm(start)


def test_the_arrow_of_s_ends_at_the_next_iterate_and_the_ellipse_is_the_models_contour():
    assert Picture("bowl -o gd:lr=0.3 --show step --view path").shows(0.6, 0.4, ink=Ink.MARK)
    picture = Picture("bowl --start 0.6,0.8 --show ellipse --view path")
    ellipse = picture.points(ink=Ink.SECOND)[picture.grid.chars[picture.cells(ink=Ink.SECOND)] > 0x2800]
    assert np.linalg.norm(ellipse, axis=1) == pytest.approx(1, abs=0.15)


def test_the_loss_chart_is_the_loss_against_the_step():
    picture = Picture("bowl -o gd:lr=0.2 --at 9 --view loss", log=True)
    assert picture.follows(lambda t: np.log10(3.25 * 0.36**t), ink=Ink.RUN)
    assert picture.shows(9, np.log10(3.25 * 0.36**9), "1", Ink.HEAD)
    slope = Picture("bowl -o gd:lr=0.2 --at 9 --view loss --y-axis gradient", log=True)
    assert slope.follows(lambda t: np.log10(2 * 3.25**0.5 * 0.6**t), ink=Ink.RUN)


def test_along_shows_the_loss_its_tangent_and_its_parabola():
    # From x = 1 on x⁴, s = -0.4.
    picture = Picture("x^4 -o gd:lr=0.1 --view along")
    assert picture.follows(lambda a: (1 - 0.4 * a) ** 4, ink=Ink.RUN)
    assert picture.follows(lambda a: 1 - 1.6 * a, ink=Ink.FIRST)
    assert picture.follows(lambda a: 1 - 1.6 * a + 0.96 * a**2, "+")
    assert picture.shows(1, 0.6**4, "X")


def test_the_boundary_is_where_the_score_is_zero_and_each_side_has_its_class():
    picture = Picture("blobs -o newton --at 9 --view data")
    constant, a, b = minimize("blobs", "newton").coefficients.values()
    assert picture.follows(lambda x: -(constant + a * x) / b, ink=Ink.RUN)
    assert (picture.grid.papers[picture.cells("+", Ink.MARK)] >= Paper.CLASS + 3).all()
    assert (picture.grid.papers[picture.cells("o", Ink.MARK)] < Paper.CLASS + 3).all()


def test_with_one_feature_the_curve_is_the_probability():
    picture = Picture("challenger -o newton --at 9 --view data")
    assert picture.follows(lambda x: 1 / (1 + np.exp(0.2322 * x - 15.04)), ink=Ink.RUN)
    assert picture.shows(53, 1, "+")
    assert picture.shows(81, 0, "o")


def test_each_row_stands_at_its_margin():
    picture = Picture("challenger -o newton --at 9 --view margins")
    data = load("challenger").model.data
    margins = data.y * (15.04 - 0.2322 * data.X[:, 0])
    for margin, label in zip(margins, data.y, strict=True):
        gaps = np.abs(picture.points("+" if label > 0 else "o")[:, 0] - margin)
        assert abs(margin) > 3 or gaps.min() <= 1.5 * picture.cell[0]
    assert len(picture.cells(ink=Ink.WRONG)[0]) == np.count_nonzero(margins < 0)


def test_coordinates_shows_each_weight():
    picture = Picture("bowl -o gd:lr=0.1 --at 10 --view coordinates")
    for place, start in enumerate([1.5, 1]):
        assert picture.points(ink=Ink.WEIGHT + place)[:, 1].max() == pytest.approx(
            start, abs=2 * picture.cell[1]
        )


def test_the_main_directions_keep_a_straight_paths_length():
    picture = Picture("x^2+y^2+z^2 -o gd:lr=0.1 --at 7 --view directions")
    length = np.linalg.norm(picture.points("S")[0] - picture.points("1", Ink.HEAD)[0])
    assert length == pytest.approx(3**0.5 * (1 - 0.8**7), rel=0.1)


def numbers_after(label, text):
    line = next(line for line in text.splitlines() if line.startswith(f"│ {label} "))
    return list(map(float, re.split("││|│$", line)[0].split()[-2:]))


def test_history_and_runs_give_the_iterates():
    text = plain(plotted("bowl -o gd:lr=0.2 --at 2 --view history", (100, 40)))
    row = next(line for line in text.splitlines() if line.startswith("│ 2 ")).split()[1:-1]
    slope = 2 * 3.25**0.5
    assert list(map(float, row)) == pytest.approx(
        [2, 0.2, 0.4212, 0.54, 0.36, 0.36 * slope, 0.12 * slope], 1e-3
    )
    assert re.search(r"gd η=0.2 +0.4212", text)


G1, W2 = np.array([3.0, 2.0]), np.array([1.2, 0.8])  # on the bowl, with η = 0.1
A2 = np.array([1.4, 0.9])  # AdaGrad and Adam first move each weight by η


@pytest.mark.parametrize(
    ("optimizer", "w", "lines"),
    [
        ("gd", W2, {"s": -0.2 * W2}),
        ("momentum", W2, {"b": 0.9 * G1 + 2 * W2, "s": -0.09 * G1 - 0.2 * W2}),
        (
            "adagrad",
            A2,
            {
                "z": G1**2 + 4 * A2**2,
                "rate": 0.1 / np.hypot(G1, 2 * A2),
                "s": -0.2 * A2 / np.hypot(G1, 2 * A2),
            },
        ),
        ("adam", A2, {"m": 0.09 * G1 + 0.2 * A2, "v": 0.000999 * G1**2 + 0.004 * A2**2}),
        ("newton", 0.9 * G1 / 2, {"H": [2, 0], "s": -0.09 * G1 / 2}),
    ],
)
def test_each_number_of_the_second_step(optimizer, w, lines):
    text = plain(plotted(f"bowl -o {optimizer}:lr=0.1 --at 1", (100, 50)))
    for label, wanted in {"w": w, "g": 2 * w, **lines}.items():
        assert numbers_after(label, text) == pytest.approx(wanted, rel=1e-3), label
    s = np.array(numbers_after("s", text))
    size, promised, achieved = map(
        float, re.search(r"‖s‖ = (\S+).*promised (\S+), achieved (\S+)", text, re.S).groups()
    )
    bend = s @ s if optimizer == "newton" else 0  # ½ sᵀHs, with H = 2I
    assert [size, promised, achieved] == pytest.approx(
        [np.hypot(*s), -2 * w @ s - bend, -2 * w @ s - s @ s], rel=1e-2
    )


def test_a_regression_shows_its_line_and_residuals_that_reach_the_rows():
    picture = Picture("engel -o newton --at 1 --view data")
    data = load("engel").model.data
    slope, constant = np.polyfit(data.X[:, 0], data.y, 1)
    assert picture.follows(lambda x: constant + slope * x, ink=Ink.RUN)
    income, spent = data.X[:, 0].max(), data.y[data.X[:, 0].argmax()]
    assert picture.shows(income, spent, "o")
    assert picture.shows(income, (spent + constant + slope * income) / 2, ink=Ink.BAD)


def test_the_held_out_curve_marks_where_to_stop_early():
    picture = Picture("cancer --test 0.3 -o gd:lr=5 --at 1000 --view loss", log=True)
    run = minimize(load("cancer", test=0.3), "gd:lr=5")
    assert picture.shows(900, np.log10(run.test_loss[900]), ink=Ink.TEXT)
    assert picture.shows(900, np.log10(run.loss[900]), ink=Ink.RUN)
    best, step = re.search(r"Best (\S+) at (\d+)", picture.text).groups()
    assert float(best) == pytest.approx(run.test_loss[int(step)], rel=5e-3)
    assert float(best) == pytest.approx(run.test_loss.min(), rel=0.02)


@pytest.mark.parametrize("view", all_views())
@pytest.mark.parametrize("problem", ["engel --test 0.2", "iris --loss hinge", "iris --loss 'exp(-y z)'"])
def test_any_view_of_any_loss_is_the_same_when_it_is_drawn_again(problem, view):
    student = Student(f"{problem} -o sgd:batch=4 -o bfgs --at 3 --view {view}")
    before = student.session.scene, student.text
    student.look()
    assert (student.session.scene, student.text) == before
