"""What the sweep and the basins say, read from their colours."""

import re
import threading
from contextlib import nullcontext

import numpy as np
import pytest

from gdtui.optim import minimize
from gdtui.tui.drawing.palettes import MONOCHROME, Ink, Paper
from tests.support.picture import Picture
from tests.support.student import Student


def ground(picture, paper):
    """The x and the y of each cell that is wholly of this paper."""
    rows, columns = np.nonzero((picture.grid.papers == paper) & (picture.grid.chars == ord(" ")))
    is_inside = rows < picture.bottom
    return picture.values_at(rows[is_inside], columns[is_inside])


def share(text, name):
    found = re.search(rf"{name} [<>]?(\d+)%", text)
    return int(found[1]) if found else 0


def test_a_curve_marks_the_steps_that_each_value_takes_and_the_fewest():
    picture = Picture("bowl -o gd:lr=0.05 --view sweep --vary lr=0.1,0.2,0.3,0.4")
    # The loss is 3.25 (1 - 2η)^(2t).
    steps = np.ceil(np.log(1e-6 / 3.25) / (2 * np.log(1 - 2 * np.array([0.1, 0.2, 0.3, 0.4]))))
    _, columns = picture.cells("o")
    assert picture.points("o")[np.argsort(columns), 1] == pytest.approx(steps[:3], abs=1.5 * picture.cell[1])
    assert f"★ {steps[-1]:.0f} at η=0.4" in picture.text


def test_the_heat_map_is_red_just_where_momentum_is_unstable_and_stars_the_quickest():
    picture = Picture("bowl -o momentum --view sweep --vary lr=0.2..2.2 --vary beta=0..0.8")
    eta, beta = ground(picture, Paper.DIVERGED).T
    assert (eta > 1 + beta - 0.08).all()  # η λ < 2 (1 + β), with λ = 2
    for band in range(Paper.HEAT, Paper.DIVERGED):
        eta, beta = ground(picture, band).T
        assert (eta < 1 + beta + 0.08).all()
    steps, eta, beta = re.search(r"★ (\d+) steps at η=(\S+) β=(\S+)", picture.text).groups()
    assert picture.shows(float(eta), float(beta), "★")
    assert np.argmax(minimize("bowl", f"momentum:lr={eta},beta={beta}").loss < 1e-6) == int(steps) <= 2


@pytest.mark.parametrize(("column", "row"), [(20, 8), (35, 20), (60, 12), (80, 25)])
def test_a_click_on_the_heat_map_adds_the_run_that_its_colour_stands_for(column, row):
    student = Student("valley -o momentum --view sweep --vary lr=0.1..3 --vary beta=0..0.9", (100, 44))
    levels = [0, *map(float, re.findall(r"\d+", re.search("╰ steps.*", student.text)[0])), 1000]
    paper = student.grid.papers[row, column]
    run = minimize("valley", student.click(column, row).optimizers[-1])
    if paper == Paper.DIVERGED:
        assert run.verdict == "diverged"
    elif paper == Paper.UNFINISHED:
        assert run.loss.min() > 1e-6
    else:
        band = paper - Paper.HEAT
        assert levels[band] < np.argmax(run.loss < 1e-6) <= levels[band + 1]


def test_a_sweep_of_l2_stars_the_least_test_loss():
    values = ["1e-5", "0.002", "0.1", "1"]
    text = Student(f"iris --test 0.3 -o newton --view sweep --vary l2={','.join(values)}", (100, 44)).text
    assert re.search(r"Final test loss.*★ [\d.]+ at l2=0.002", text)


def test_newtons_safe_ground_on_two_rows_ends_where_sinh_w_is_2w():
    picture = Picture("'log(1 + e^-w) + log(1 + e^w)' -o newton --start 3 --view basins")
    edge = 2.1773  # its step is -sinh w
    assert np.abs(ground(picture, Paper.MINIMUM)[:, 0]).max() == pytest.approx(edge, abs=2 * picture.cell[0])
    assert np.abs(ground(picture, Paper.DIVERGED)[:, 0]).min() == pytest.approx(edge, abs=2 * picture.cell[0])


def test_each_minimum_has_its_own_colour_and_keeps_it_for_another_optimizer():
    papers = []
    for optimizer in ("gd", "newton"):
        picture = Picture(f"himmelblau -o {optimizer} --view basins")
        papers.append(picture.grid.papers[picture.cells("★")].tolist())
    assert papers[0] == papers[1]
    assert sorted(papers[0]) == list(range(Paper.MINIMUM, Paper.MINIMUM + 4))


@pytest.mark.parametrize(("problem", "name"), [("himmelblau", "a minimum"), ("challenger", "minimum")])
def test_ten_steps_of_descent_widen_newtons_safe_ground(problem, name):
    student = Student(f"{problem} -o newton --view basins")
    assert share(student.text, name) < 70
    assert share(student.press("owarm<enter>").text, name) >= 95


@pytest.mark.parametrize(
    "scene", ["himmelblau -o newton", "challenger -o newton", "'x^4 - 3x^2 + y^2' -o gd"]
)
def test_a_click_on_the_basins_starts_a_run_that_ends_as_its_colour_says(scene):
    names = {Paper.SADDLE: "saddle", Paper.MAXIMUM: "maximum", Paper.DIVERGED: "diverged"}
    names |= {Paper.UNFINISHED: "max-steps", Paper.CYCLE: "oscillating"}
    student = Student(f"{scene} --view basins", (100, 44))
    papers = student.grid.papers.copy()
    for column, row in np.random.default_rng(0).integers((8, 4), (90, 26), (12, 2)).tolist():
        session = student.click(column, row).session
        assert session.verdict(session.run).name == names.get(papers[row, column], "converged")


def test_enter_offers_a_start_for_each_way_to_end():
    student = Student("himmelblau -o newton --view basins").press("<enter>")
    assert len(re.findall("a minimum +from", student.text)) == 4
    assert "saddle" in student.press("saddle<enter>").text.splitlines()[0]


def test_a_picked_run_that_is_cut_off_gets_its_verdict():
    assert "diverged" in Student("saddle -o gd:lr=0.004 --view basins").press("<enter>diverges<enter>").text


def test_a_pick_does_not_turn_a_slice():
    student = Student("iris -o newton --view basins")
    before = student.pane("Where")[-1]
    assert student.click(50, 6).press("s<escape>").pane("Where")[-1] == before


def test_the_title_tells_the_target_from_the_least_loss():
    assert "loss < -1.999999 " in Student("'x^2 - 2' --view sweep").text


def test_each_click_is_undone_by_itself():
    student = Student("himmelblau -o newton --view basins")
    first = student.click(20, 5).scene.start
    assert student.click(60, 6).press("u").scene.start == first


def test_a_periodic_loss_is_shown_around_its_start_and_not_around_a_far_minimum():
    assert Picture("'sin(x) cos(y)' --view basins").cell.max() < 1


def test_a_curve_on_which_no_run_gets_to_the_target_shows_the_loss_alone():
    text = Student("rosenbrock --view sweep").text
    assert "no run reaches the target" in text
    assert "Steps to" not in text


def test_starts_outside_the_domain_are_hatched_and_a_key_without_colour_names_each_texture():
    text = Student("'x - log(x) + y^2' -o newton --view basins", palette=MONOCHROME).press("ZZZ").text
    assert "// undefined" in text
    assert "aa minimum" in text


def test_a_map_follows_a_slider_and_keeps_the_old_one_up_meanwhile():
    student = Student("bowl -o gd:lr=0.9 --view basins", threads=True).wait()
    assert share(student.text, "minimum") == 100
    jobs, parked = student.session.jobs, threading.Event()
    jobs._may_run, jobs.held = parked, nullcontext
    assert "updating" in student.press("++").text
    assert share(student.text, "minimum") == 100
    parked.set()
    student.wait()
    assert share(student.text, "diverges") == 100
    assert (student.grid.inks == Ink.HEAD).any()
