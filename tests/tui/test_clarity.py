"""No picture misleads: colours, races, the data's planes, warnings and the use of room."""

import re

import numpy as np
import pytest

from gdtui.optim import load, minimize
from gdtui.optim.charts.figure import BAND_COLOURS, RUN_COLOURS
from gdtui.optim.charts.relief import BANDS
from gdtui.tui.drawing.glyphs import ASCII, BRAILLE
from gdtui.tui.drawing.palettes import DARK, LIGHT, MONOCHROME, PAPERS, RUNS, SIXTEEN, Ink, Paper
from tests.support.colours import contrast, luminance, shown
from tests.support.picture import Picture, plotted
from tests.support.student import Student

BAND_PAPERS = range(Paper.BAND, Paper.BAND + BANDS)
END_PAPERS = range(Paper.DIVERGED, PAPERS)


@pytest.mark.parametrize(
    ("palette", "least"), [(DARK, 3), (LIGHT, 3), (SIXTEEN, 2.3)], ids=lambda each: str(each)[:22]
)
def test_every_run_stands_out_on_every_band(palette, least):
    pens = [palette.pens[Ink.RUN + index].colour for index in range(RUNS)]
    assert len(set(pens)) == RUNS
    for pen in [*pens, palette.pens[Ink.MARK].colour]:
        for paper in (Paper.PLAIN, *BAND_PAPERS, *(END_PAPERS if palette is not SIXTEEN else ())):
            assert contrast(*shown(pen, palette.papers[paper])) >= least, (pen, paper)


def test_so_does_every_run_in_a_figure():
    assert min(contrast(run[1:], band[1:]) for run in RUN_COLOURS for band in BAND_COLOURS) >= 3


@pytest.mark.parametrize("palette", [DARK, LIGHT], ids=["dark", "light"])
def test_low_ground_is_dark_and_no_run_shares_a_colour_with_anything_else(palette):
    lightness = [luminance(shown("39", palette.papers[paper])[1]) for paper in BAND_PAPERS]
    assert lightness == sorted(set(lightness))
    runs = {pen.colour for pen in palette.pens[Ink.RUN : Ink.FILL]}
    assert not runs & {pen.colour for pen in (*palette.pens[: Ink.RUN], *palette.pens[Ink.FILL : Ink.CHOSEN])}


@pytest.mark.parametrize("scene", ["iris -o gd --at 30", "iris -o newton --at 9", "cancer -o gd --at 20"])
@pytest.mark.parametrize("size", [(100, 44), (81, 24)])
def test_with_many_features_a_mark_is_on_the_wrong_side_only_if_it_is_marked_wrong(scene, size):
    picture = Picture(f"{scene} --view data", size=size)
    _, boundary = picture.cells(ink=Ink.RUN)
    edge = np.flatnonzero((picture.grid.papers[picture.top : picture.bottom] >= Paper.CLASS + 3).any(axis=0))[
        0
    ]
    assert np.abs(boundary - edge).max() <= 1
    for glyph, is_right_of_it in (("+", True), ("o", False)):
        assert ((picture.cells(glyph, Ink.MARK)[1] >= edge) == is_right_of_it).all()
        assert ((picture.cells(glyph, Ink.WRONG)[1] >= edge) != is_right_of_it).all()


def test_each_row_is_at_its_true_distance_in_the_shade_of_its_probability_and_the_wrong_ones_are_marked():
    picture = Picture("iris -o gd --at 30 --view data", size=(109, 70))
    data, w = load("iris").model.data, minimize("iris", "gd", steps=30).w[-1]
    scores = w[0] + (data.X - data.X.mean(axis=0)) / data.X.std(axis=0) @ w[1:]
    for score, label in zip(scores, data.y, strict=True):
        distances = picture.points("+" if label > 0 else "o")[:, 0]
        assert np.abs(distances - score / np.linalg.norm(w[1:])).min() <= 1.5 * picture.cell[0]
    assert len(picture.cells(ink=Ink.WRONG)[0]) == np.count_nonzero(data.y * scores < 0) == 5
    is_sure = picture.grid.papers[picture.cells("+", Ink.MARK)] == Paper.CLASS + 5
    odds = np.exp(picture.points("+", Ink.MARK)[:, 0] * np.linalg.norm(w[1:]))
    assert odds[is_sure].min() > 8 and odds[~is_sure].max() < 10


@pytest.mark.parametrize(("glyphs", "palette"), [(BRAILLE, DARK), (ASCII, MONOCHROME)])
@pytest.mark.parametrize("view", ["path", "loss", "surface"])
def test_runs_that_coincide_all_stay_visible(view, glyphs, palette):
    grid = plotted(f"bowl {'-o gd ' * 8} --at 9 --view {view}", (100, 44), glyphs, palette)
    for index in range(8):
        assert (grid.inks[:30] == Ink.RUN + index).any()
        assert grid.chars[:30][grid.inks[:30] == Ink.HEAD + index].tolist() == [ord(str(index + 1))]


def test_a_run_that_lands_exactly_does_not_flatten_the_others():
    picture = Picture("tilted-valley -o gd -o newton --at 20 --view loss", log=True)
    assert np.ptp(picture.cells(ink=Ink.RUN)[0]) > (picture.bottom - picture.top) / 4
    assert "2 below the chart" in picture.text


@pytest.mark.parametrize(
    ("runs", "words"),
    [
        ("-o sgd:batch=4 -o sgd:batch=4,sampling=replace", ["sampling=replace"]),
        ("-o 'gd:steps=3 then newton' -o 'gd:steps=8 then newton'", ["newton at 3", "newton at 8"]),
        ("-o gd:lr=0.9801 -o gd:lr=0.9802", ["0.9801", "0.9802"]),
        (
            "-o adam:beta1=0.5,beta2=0.99 -o adam:beta1=0.5,beta2=0.9 -o gd -o sgd",
            ["beta2=0.99", "beta2=0.9 "],
        ),
    ],
)
def test_labels_keep_what_differs(runs, words):
    said = Student(f"iris {runs}").text.partition(" Runs ")[2]
    assert [word for word in words if word not in said] == [], said


def test_in_along_the_three_curves_have_their_own_inks_and_only_marks_lie_on_the_canvas():
    picture = Picture("x^4 -o gd:lr=0.1 --view along")
    assert set(re.findall("[A-Za-z]+", "".join(picture.text.splitlines()[picture.top : picture.bottom]))) == {
        "X"
    }
    assert all(len(picture.cells(ink=ink)[0]) > 10 for ink in (Ink.RUN, Ink.FIRST, Ink.SECOND))


@pytest.mark.parametrize("size", [(60, 24), (80, 24), (110, 28)])
@pytest.mark.parametrize(
    "scene", ["cancer -o newton:steps=60", "valley -o gd:lr=1,schedule=1/t --tol 1e-4", "beale -o gd:lr=1"]
)
def test_a_verdict_is_never_cut_short(scene, size):
    student = Student(scene, size, ASCII).press("G")
    session = student.session
    reason = ASCII.spell(session.reason(session.run, session.verdict(session.run)))
    assert reason.replace(" ", "") in student.says("[a-z]+: ").replace(" ", "")


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 55)])
@pytest.mark.parametrize("scene", ["valley", "rosenbrock -o newton", "iris -o sgd --view data,along"])
def test_the_panes_fill_the_width(scene, size):
    student = Student(f"{scene} --at 2", size)
    for line in student.text.splitlines():
        if line.count("│") >= 2:
            assert len(line) == size[0], student.text
    assert student.pane("[a-z]+: ")[0].startswith(" w ")
