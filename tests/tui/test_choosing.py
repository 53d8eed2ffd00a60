"""The panes, the sliders and branches."""

import numpy as np
import pytest

from gdtui.optim import minimize
from gdtui.tui.drawing.palettes import MONOCHROME, Ink
from gdtui.tui.state.command_line import command_line
from tests.support.picture import Picture
from tests.support.student import Student

SIZES = [(80, 24), (120, 40)]
TO_PROBLEM, TO_SETTINGS = "<shift+tab>", "<tab>"


@pytest.mark.parametrize("size", SIZES)
def test_tab_moves_a_focus_that_shows_even_without_colour(size):
    student = Student("-o gd -o adam", size, palette=MONOCHROME)
    for word in ["Optimizer", "Settings", "Runs", "Problem", "Optimizer"]:
        assert {*student.reversed_words} & {"Problem", "Optimizer", "Settings", "Runs"} == {word}
        assert {"valley", "gd"} <= {*student.reversed_words}
        student.press("<tab>")


@pytest.mark.parametrize("size", SIZES)
def test_down_replays_with_each_optimizer_of_the_lecture_and_passes_over_sgd_without_data(size):
    student = Student("rosenbrock --at 4", size)
    for optimizer in ["adagrad", "newton", "gd:steps=10 then newton", "momentum"]:
        assert student.press("<down>").optimizers == (optimizer,)
        assert student.w == minimize("rosenbrock", optimizer).w[4].tolist()
    assert Student("iris", size).press("<down>" * 4).optimizers == ("sgd",)


def test_the_step_comes_back_after_an_optimizer_that_ended_sooner():
    assert Student("--at 12").press("<down><down>").session.step == 2
    assert Student("--at 12").press("<down><down><up><up>").session.step == 12


@pytest.mark.parametrize("size", SIZES)
def test_problems_that_the_runs_cannot_take_are_passed_over(size):
    student = Student("blobs -o sgd:batch=50", size).press(TO_PROBLEM)
    assert student.press("<down>").scene.problem == "engel"
    assert student.press("<up>" * 3).scene.problem == "iris"
    assert "23 rows of challenger" in student.press("<up>").text
    assert (student.scene.problem, student.optimizers) == ("iris", ("sgd:batch=50",))


def test_an_entry_keeps_its_settings_and_the_users_own_stays_in_the_list():
    student = Student("x^2+y^4 -o gd:lr=0.03,schedule=1/t --start 2,1")
    before = student.scene
    assert student.press("<down><up>").scene == before
    assert student.press(TO_PROBLEM + "<down><down>").scene.problem == "tilted-valley"
    assert student.press("<up><up>").scene == before


def test_a_budget_of_passes_is_there_again_after_a_problem_that_has_none():
    student = Student("challenger --passes 5")
    before = student.scene
    assert student.press(TO_PROBLEM + "<up><down>").scene == before


def test_a_chosen_rate_survives_a_change_of_problem_and_a_default_does_not():
    assert Student().press("--fbowl<enter>").session.run.steppers[0].lr == 0.7
    assert Student().press("fbowl<enter>").session.run.steppers[0].lr == 0.2


def test_a_menu_lies_over_its_pane_so_that_no_list_shows_twice():
    assert Student(size=(120, 40)).press("o").text.count("nesterov") == 1
    assert Student(size=(120, 40)).press("f").text.count("himmelblau") == 1


def test_the_footer_can_be_clicked():
    student = Student().click_on("n step").click_on("step  p").click_on("+ rate")
    assert (student.session.step, student.optimizers) == (2, ("gd:lr=1",))
    assert "On the charts" in student.click_on("help").text


@pytest.mark.parametrize(
    ("scene", "keys", "line"),
    [
        ("valley", "--", "valley -o gd:lr=0.7"),
        ("valley -o momentum", TO_SETTINGS + "<down>+", "valley -o momentum:beta=0.95"),
        ("valley", TO_SETTINGS + "<down>++", "valley -o gd:schedule=1/t"),
        ("valley", TO_SETTINGS + "<up>+", "valley -o gd --tol 1e-7"),
        ("iris -o sgd", TO_SETTINGS + "<down>++", "iris -o sgd:batch=4"),
        ("iris", TO_SETTINGS + "<up><up>+", "iris -o gd --at 7 --l2 0.0001"),
        (
            "beale -o 'gd:steps=5 then newton'",
            TO_SETTINGS + "<up><up>+++",
            "beale -o 'gd:steps=10 then newton'",
        ),
        ("valley", "e0.25<enter>", "valley -o gd:lr=0.25"),
        ("valley", "oadam<enter>", "valley -o adam"),
    ],
)
def test_a_change_replays_the_run_to_the_same_step(scene, keys, line):
    student = Student(f"{scene} --at 7").press(keys)
    assert student.scene == Student(f"{line} --at 7").scene


def test_a_drag_turns_a_slider_with_its_handle_under_the_mouse_and_is_undone_at_once():
    student = Student("--at 5", (120, 40))
    row, line = next((row, line) for row, line in enumerate(student.text.splitlines()) if "━●" in line)
    assert student.hold(line.index("●"), row).optimizers == ("gd",)
    rates = []
    for column in range(line.index("●") - 1, line.index("━") - 1, -1):
        assert student.drag(column, row + 1).text.splitlines()[row].index("●") == column
        rates.append(student.session.run.steppers[0].lr)
    assert rates == sorted(set(rates), reverse=True)
    assert student.w[1] == pytest.approx((1 - 0.02 * rates[-1]) ** 5)
    assert student.press("u").optimizers == ("gd",)


def test_the_wheel_acts_on_the_pane_under_it():
    student = Student(size=(120, 40))
    student.wheel(60, 10, 1)
    assert command_line(student.scene) == "gdtui valley -o gd"
    student.wheel(5, 5, 1)
    assert student.scene.problem == "tilted-valley"


@pytest.mark.parametrize("keys", ["-", "m"])
def test_while_a_slider_or_the_start_moves_the_path_ahead_shows_faintly(keys):
    picture = Picture("bowl --view path", keys=keys)
    assert picture.follows(lambda x: x / 1.5, ink=Ink.FAINT)
    assert picture.shows(0.2, 0.2 / 1.5, ink=Ink.FAINT)
    assert not (picture.student.press("<escape>").grid.inks == Ink.FAINT).any()


def test_the_start_can_be_dragged_over_a_picture_that_holds_still():
    picture = Picture("x^2+3y^2 --view path --at 2", keys="")
    (row,), (column,) = picture.cells("★")
    student = picture.student.hold(column + 10, row).drag(column - 10, row - 4)
    assert student.grid.chars[row - 4, column - 10] == ord("S")
    assert student.grid.chars[row, column] == ord("★")


def test_a_branch_takes_changes_from_its_own_step_and_leaves_its_parent():
    student = Student().press("nnnB--")
    assert student.optimizers == ("gd", "gd:steps=3 then gd:lr=0.7")
    assert student.press("nn<down>").optimizers == ("gd", "gd:steps=3 then adagrad")
    parent, child = student.session.runs
    assert np.array_equal(parent.history.w[:4], child.history.w[:4])
    assert "→ adagrad η=0.5 at 3" in student.text


def test_newton_branches_except_where_there_is_no_past_to_keep():
    assert Student().press("N").optimizers == ("newton",)
    assert Student().press("nnBN").optimizers == ("gd", "gd:steps=2 then newton")


def test_against_passes_the_runs_keep_abreast_whichever_is_selected():
    student = Student("blobs -o gd -o sgd:batch=10 --passes 5").press("nnn")

    def places():
        return [student.session.place(run) for run in student.session.runs]

    assert student.text.startswith(" step 3, 3 passes")
    assert places() == [3, 120]
    student.press("2p")
    assert places() == [2, 119]
    assert "raise or clear passes" in student.press("G1").says("gd")
    assert places() == [5, 200]
    assert Student(command_line(student.press("tt").scene)[6:]).scene == student.scene


def test_past_the_selected_runs_end_the_cursor_goes_on_to_the_others_end_and_no_further():
    assert (
        Student("blobs -o newton -o gd --passes 20")
        .press("Gn")
        .text.startswith(" step 7; others at 20 passes")
    )


def test_against_time_no_run_has_had_more_of_it_than_the_selected_one():
    session = Student("blobs --dims 40 -o newton -o sgd --x-axis time --at 3").session
    newton, sgd = session.runs
    k = session.place(sgd)
    assert sgd.history.seconds[k] <= newton.history.seconds[3] < sgd.history.seconds[k + 1]
