"""The camera frames the event, and the landscape and the surface are true."""

import itertools
import re

import numpy as np
import pytest

from gdtui.optim import load, minimize
from gdtui.tui.drawing.glyphs import ASCII, BRAILLE, CONSOLE
from gdtui.tui.drawing.palettes import DARK, MONOCHROME, SIXTEEN, Ink, Paper
from gdtui.tui.drawing.shading import QUADRANTS
from tests.support.picture import NUMBER, Picture
from tests.support.student import Student


def window(student):
    return student.app.cameras()[-1].shot.window


@pytest.mark.parametrize(("glyphs", "palette"), [(BRAILLE, DARK), (CONSOLE, SIXTEEN), (ASCII, MONOCHROME)])
def test_twelve_steps_of_the_first_screen_are_a_zigzag_over_most_of_its_rows(glyphs, palette):
    student = Student(glyphs=glyphs, palette=palette).press("n" * 12)
    rows, columns = np.nonzero(student.grid.inks[:, :37] == Ink.RUN)
    assert np.ptp(rows) >= 8
    assert np.ptp(columns) >= 21
    assert "w2 stretched" in student.text


def test_the_stretch_that_is_said_is_the_stretch_that_is_drawn_and_each_corner_is_on_its_iterate():
    picture = Picture("valley --at 12 --view path")
    factor = float(re.search(r"w2 stretched ×(\d+)", picture.text)[1])
    assert factor == pytest.approx(2 * picture.cell[0] / picture.cell[1], rel=0.25)
    for t in range(1, 12):
        assert picture.shows((-0.8) ** t, 0.982**t, ink=Ink.RUN)


@pytest.mark.parametrize(
    "scene",
    [
        "valley -o gd:lr=1.1",
        "bowl -o gd:lr=1.2",
        "rosenbrock -o newton",
        "rosenbrock -o gd:lr=0.01",
        "challenger -o gd:lr=100",
        "cancer -o newton",
        "'sqrt(1 + x^2)' -o newton --start 1.1",
        "'abs(x)^1.5' -o gd:lr=9",
    ],
)
def test_an_overshoot_a_cycle_or_a_divergence_stays_in_view(scene):
    student = Student(scene)
    for _ in range(40):
        if np.abs(student.press("n").w).max() < 1e100:
            assert "off view" not in student.text


@pytest.mark.parametrize(
    "scene", ["valley", "rosenbrock -o adam", "challenger -o sgd:lr=1", "iris -o momentum"]
)
def test_the_camera_jumps_seldom_and_is_the_same_by_steps_by_jumps_and_backwards(scene):
    student = Student(scene)
    windows = [window(student.press("n")) for _ in range(150)]
    assert sum(one != other for one, other in itertools.pairwise(windows)) <= 5
    for step in (150, 40, 14, 2):
        assert window(Student(f"{scene} --at {step}")) == windows[step - 1]
    assert window(student.press("{")) == windows[49]


def test_small_swings_on_a_long_way_are_stretched_too():
    picture = Picture("x^2+50y^2 -o gd:lr=0.0195 --start 10,0.1 --at 30 --view path")
    assert "y stretched" in picture.text
    assert np.ptp(picture.cells(ink=Ink.RUN)[0]) > 12


def test_a_run_that_is_out_of_view_is_marked_on_the_side_where_it_is():
    picture = Picture("x^4-3x^2+x -o gd:lr=0.3 -o newton --start 2 --at 4 --view path")
    assert picture.cells("1", Ink.HEAD)[1] > 90


def test_once_the_user_has_taken_over_the_camera_stays_until_it_is_handed_back():
    student = Student("bowl -o gd:lr=1.2").press("Z")
    chosen = window(student)
    assert window(student.press("]]")) == chosen
    assert "off view" in student.text
    assert "off view" not in student.press("0").text


def test_one_run_that_flies_off_does_not_take_the_camera_from_the_others():
    student = Student("bowl -o gd:lr=1.5 -o gd:lr=0.1 --at 30")
    assert window(student).size < 10
    assert "1 is off view" in student.text


def key_of(picture):
    """The level written after each swatch, by its paper."""
    row, line = next((row, line) for row, line in enumerate(picture.text.splitlines()) if "╰ loss" in line)
    found = re.finditer(NUMBER, line)
    return {int(picture.grid.papers[row, each.start() - 2]): float(each[0]) for each in found}


def test_each_shade_holds_the_losses_that_the_key_gives_it_and_edges_are_finer_than_a_cell():
    picture = Picture("bowl --view path")
    levels = key_of(picture)
    assert list(levels) == list(range(Paper.BAND, Paper.BAND + 5))
    for paper, level in levels.items():
        radii = np.linalg.norm(picture.points(ink=Ink.FILL + paper + 1), axis=1)
        # The cells that this band shares with the next lie on the circle w1² + w2² = level.
        assert np.median(radii[radii < level**0.5 + 0.15]) == pytest.approx(level**0.5, abs=0.1)
    assert len(set(picture.text) & set(QUADRANTS)) > 8


def test_with_many_weights_start_and_minimum_are_their_true_distance_apart_and_the_run_closes_in():
    best = minimize("iris", "newton").w[-1]
    gaps = []
    for step in (10, 100, 1000):
        picture = Picture(f"iris --view path --at {step}")
        star = picture.points("★")[0]
        assert np.linalg.norm(star - picture.points("S")[0]) == pytest.approx(np.linalg.norm(best), rel=0.05)
        gaps.append(np.linalg.norm(star - picture.points("1", Ink.HEAD)[0]))
        true_gap = np.linalg.norm(best - minimize(load("iris"), "gd", steps=step).w[-1])
        assert gaps[-1] == pytest.approx(true_gap, abs=0.6)
    assert gaps == sorted(gaps, reverse=True)


def spot(student, glyph):
    (row,), (column,) = np.nonzero(student.grid.chars[3:42] == ord(glyph))
    return int(row) + 3, int(column)


def test_the_surface_has_the_minimum_in_its_darkest_band_and_turns_about_the_upright():
    student = Student("bowl --start 1.5,0 --at 2 --view surface --full", (100, 44)).press("hh")
    assert student.grid.papers[spot(student, "★")] == Paper.BAND
    # Seen along w2, the start is to the right of the minimum, and higher.
    (start_row, start_column), (star_row, star_column) = spot(student, "S"), spot(student, "★")
    assert start_column > star_column + 15
    assert start_row < star_row - 3
    row, column = spot(student.press("l" * 18), "S")
    assert row == pytest.approx(start_row, abs=1)
    assert column - star_column == pytest.approx(star_column - start_column, abs=2)


def test_on_the_surface_a_point_lies_on_the_band_that_it_has_from_above():
    for start in ("1.5,1", "0.5,0.4", "-0.9,0.5"):
        above, solid = (
            Student(f"bowl --start={start} --at 1 --view {view} --full", (100, 44))
            for view in ("path", "surface")
        )
        assert abs(int(above.grid.papers[spot(above, "S")]) - int(solid.grid.papers[spot(solid, "S")])) <= 1
