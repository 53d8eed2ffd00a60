"""Figures for a handout."""

import sys

import numpy as np
import pytest
from matplotlib.image import imread

from gdtui.optim import InputError, minimize
from tests.support.command import gdtui, refusal
from tests.support.student import Student


def test_a_figure_has_the_path_and_the_loss_with_the_terminals_window_and_levels():
    result = minimize("valley", "gd", steps=12)
    path, loss, key = result.plot().axes
    assert np.array_equal(path.lines[0].get_xydata(), result.w)
    assert np.array_equal(loss.lines[0].get_ydata(), result.loss)
    assert (path.get_xlabel(), path.get_ylabel(), loss.get_xlabel(), loss.get_yscale()) == (
        "w1",
        "w2",
        "steps",
        "log",
    )
    student = Student("--at 12 --view path", (120, 40))
    corners = student.app.cameras()[0].shot.window.corners
    assert pytest.approx(corners) == np.array([path.get_xlim(), path.get_ylim()]).T
    line = next(line for line in student.text.splitlines() if "╰ loss" in line).partition("loss")[2]
    assert [label.get_text() for label in key.get_yticklabels()] == line.split()[:5]


@pytest.mark.parametrize(
    "scene",
    [
        "valley -o gd:lr=1.1 -o newton",
        "rosenbrock -o gd:lr=0.1",
        "'x - log(x)' -o newton --start 3",
        "'log(x) + y^2' --start 1,1",
        "cancer -o newton -o sgd --test 0.2 --steps 30",
        "bowl --at 0",
    ],
)
def test_plot_writes_a_png_on_white(folder, scene):
    assert gdtui(f"plot {scene} --out a.png").status == 0
    picture = imread(folder / "a.png")
    assert (picture[0, 0] == 1).all()
    assert (np.abs(picture[..., :3] * 255 - [168, 34, 0]).max(axis=2) < 2).any()  # the first run's colour


def test_the_app_writes_a_pdf_and_names_stay_text(folder):
    (folder / "t.csv").write_text(
        "$\\frac$,温,y\n1,1,0\n2,3,1\n3,2,0\n4,2,1\n2,2,0\n3,2,1\n", encoding="utf-8"
    )
    assert "Wrote a.pdf" in Student("t.csv --pair 2,3 --at 5").press("wa.pdf<enter>").text
    assert (folder / "a.pdf").read_bytes().startswith(b"%PDF")
    assert "exists" in refusal("plot valley --out a.pdf")


def test_without_matplotlib_the_error_says_how_to_get_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert "gdtui[figures]" in refusal("plot valley --out a.pdf")
    assert "needs matplotlib" in Student().press("wa.png<enter>").text
    assert not list(folder.iterdir())


def test_a_figure_says_how_a_run_ended_and_where_it_left_the_chart():
    figure = minimize("valley", "gd:lr=1.5", steps=100).plot(minimize("valley", "gd", steps=100))
    assert [text.get_text() for text in figure.legends[0].get_texts()[:2]] == [
        "1: gd η=1.5, diverged at 100",
        "2: gd η=0.9",
    ]
    assert "1 above the chart" in figure.axes[1].get_title()


def test_results_on_different_problems_are_not_drawn_together():
    with pytest.raises(InputError, match="same problem"):
        minimize("valley").plot(minimize("bowl"))
