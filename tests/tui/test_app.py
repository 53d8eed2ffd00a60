"""What the keys do."""

import json
import shlex
import shutil
import subprocess

import numpy as np
import pytest

from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.command_line import command_line, read_line, read_request
from gdtui.tui.state.scene import Scene
from tests.support.command import REFERENCE, gdtui
from tests.support.programs import needs
from tests.support.student import Student, key_events


@pytest.mark.parametrize(
    ("keys", "step"),
    [
        ("n<right>", 2),
        ("nnp<left>p", 0),
        ("]]n[", 11),
        ("}}{", 100),
        ("G", 794),
        ("Gnnp", 793),
        ("}g", 0),
        ("}r", 0),
    ],
)
def test_keys_move_the_cursor(keys, step):
    assert Student().press(keys).text.startswith(f" step {step} ")


def test_runs_that_had_ended_replay_to_their_end():
    assert "saddle" in Student("himmelblau -o newton").press("Gmkkkk").text


def test_a_branch_leaves_the_other_runs_alone_even_twins():
    student = Student("-o gd -o adam -o adam")
    twins = student.session.runs[1:]
    assert student.press("}N").session.runs[1:3] == twins


def test_descend_then_finish_with_newton():
    student = Student("himmelblau -o gd:lr=0.001", size=(120, 40)).press("]]]]]Nnn")
    assert student.optimizers == ("gd:lr=0.001", "gd:lr=0.001,steps=50 then newton")
    assert (
        student.w
        == gdtui("run himmelblau -o 'gd:lr=0.001,steps=50 then newton' --format json").runs[0]["w"][52]
    )
    student.press("]]]")
    switches = (student.grid.chars == ord(">")) & (student.grid.inks >= Ink.HEAD)
    assert np.count_nonzero(switches) == 2


def test_eight_runs_race_and_a_ninth_is_refused():
    student = Student().press("aadam<enter>" * 8)
    assert len(student.optimizers) == 8
    assert "8 runs already" in student.text
    assert len(student.press("<escape>3x").optimizers) == 7
    assert len(student.press("u").optimizers) == 8


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("e-1<enter>", "above 0"),
        ("e<up><up>1,2,3<enter>", "needs 2 numbers"),
        ("osgd<enter>", "data"),
        ("fx+(<enter>", "missing"),
        ("fnone.csv<enter>", "no file"),
    ],
)
def test_bad_input_gets_a_message_and_loses_nothing(keys, cause):
    student = Student("-o gd -o adam --at 5")
    before = student.text
    assert cause in student.press(keys).text
    assert student.press("<escape>").text == before


def test_changing_the_problem_keeps_the_optimizers_that_still_apply():
    assert Student("iris -o gd:lr=3 -o sgd -o adam:beta1=0.5 --l2 1").press("fros<enter>").optimizers == (
        "gd:lr=3",
        "adam:beta1=0.5",
    )


def test_the_sidebar_can_be_clicked():
    student = Student(size=(120, 40)).click_on("challenger").click_on("warm start")
    assert command_line(student.scene) == "gdtui challenger -o 'gd:steps=10 then newton'"


def test_moving_the_start_replays_to_the_same_step():
    student = Student("bowl --at 2").press("m<left><left>j<enter>")
    start = student.scene.start
    assert start[0] < 1.5
    assert start[1] < 1
    assert student.w == pytest.approx(0.6**2 * np.array(start))
    row, column = np.argwhere(student.grid.chars == ord("★"))[-1]
    assert np.abs(student.click(column, row).scene.start).max() < 0.2


def test_zoom_pan_and_fit():
    student = Student("rosenbrock -o newton --at 2")
    assert "off view" not in student.text
    assert "off view" not in student.press("0").text
    assert "off view" not in student.press("zzz").text
    assert "off view" in student.press("l" * 12).text
    assert "off view" not in student.press("0").text
    assert student.press("v<tab>data<enter>").scene.view == ("data", "loss")
    assert "needs the path chart" in student.press("z").text


def test_keys_typed_ahead_of_the_frames_act_on_the_new_scene():
    student = Student("iris")
    student.send(*key_events("fbowl<enter>zm<left>"))
    assert len(student.scene.start) == 2


def test_a_history_row_moves_the_cursor():
    student = Student("--view path,history").press("nnnn")
    assert student.click_on("0.4189").session.step == 2


def test_picking_from_a_sweep_adds_a_run():
    assert Student("--view sweep --vary lr=0.5,0.99").press("<enter><down><enter>").optimizers == (
        "gd",
        "gd:lr=0.99",
    )


def test_a_formula_can_be_pasted():
    student = Student().press("f")
    student.paste("x² + 3y²")
    assert student.press("<enter>").session.run.loss(0) == 4


def test_a_file_is_picked_with_its_label_and_features(folder):
    (folder / "birds.csv").write_bytes((REFERENCE / "penguins.csv").read_bytes())
    student = Student().press("ffile<enter><enter><left><tab><tab><tab> <enter>")
    assert student.scene.label == "sex"
    assert not any(name.startswith("species") for name in student.session.problem.weights)
    assert "+1 is male" in student.text


def test_a_users_file_shows_its_state_and_reloads(folder):
    source = (
        "def step(w, g, state, lr={}):\n    state['seen'] = state.get('seen', 0) + g\n    return w - lr * g\n"
    )
    (folder / "mine.py").write_text(source.format(0.25))
    student = Student("bowl").press("ofile<enter><enter>nnp")
    assert student.w == [0.75, 0.5]
    assert any("state['seen']" in line and "4.5" in line for line in student.text.splitlines()), student.text
    (folder / "mine.py").write_text("def step(:")
    assert "SyntaxError" in student.press("R").text
    assert student.w == [0.75, 0.5]
    (folder / "mine.py").write_text(source.format(0.1))
    assert student.press("R").w == pytest.approx([1.2, 0.8])


def test_export_writes_the_runs_and_asks_before_replacing(folder):
    student = Student("--at 3").press("wa.json<enter>")
    assert json.loads((folder / "a.json").read_text())["runs"][0]["w"][-1] == student.w
    (folder / "a.txt").write_text("mine")
    student.press("wa.txt<enter><enter><escape>")
    assert (folder / "a.txt").read_text() == "mine"
    student.press("wa.txt<enter><down><enter>")
    assert (folder / "a.txt").read_text().startswith(" step 3")
    assert "cannot write" in student.press("wnowhere/a.csv<enter>").text


@pytest.mark.parametrize(
    "text", ["-x^2", "it's $HOME; `x`.csv", "größe\x1b[1m\n.csv", "x² + π", "5%41 é", "a\\\\b\\", "$x$"]
)
@pytest.mark.parametrize("seven_bit", [False, True])
@pytest.mark.parametrize(
    "shell", ["bash", "sh", pytest.param("fish", marks=needs(shutil.which("fish"), "fish"))]
)
def test_a_real_shell_and_a_lesson_read_the_line_back(text, seven_bit, shell):
    scene = Scene(text, label=text, start=(-1.2, 1e-9))
    line = command_line(scene, seven_bit)
    assert line.isprintable()
    assert line.isascii() or not seven_bit
    words = subprocess.run([shell, "-c", f"printf '%s\\0' {line}"], capture_output=True, check=True).stdout
    assert read_request("app", words.decode().split("\0")[1:-1]).scene == read_line(line) == scene


def test_a_stored_line_with_dollar_quotes_opens():
    assert read_line("gdtui $'x\\302\\262 + y\\047' -o gd").problem == "x² + y'"


def test_a_file_in_another_encoding_asks_for_it(folder):
    (folder / "t.csv").write_bytes("Ѓ,y\n1,0\n2,1\n3,0\n".encode("cp1251"))
    student = Student().press("ft.csv<enter>")
    assert "Encoding of t.csv" in student.text
    assert student.press("cp1251<enter><enter>").session.problem.weights == ["intercept", "Ѓ"]


def test_a_formula_is_shown_as_it_was_understood():
    student = Student().press("fe^2x + y")
    assert "L(x, y) = e²·x + y" in student.text
    assert "L(x, y) = e²·x + y" in student.press("<enter>").text.splitlines()[0]


def test_share_shows_and_copies_the_line():
    student = Student().press("nnNs")
    assert shlex.split(student.app.clipboard)[:6] == [
        "gdtui",
        "valley",
        "-o",
        "gd",
        "-o",
        "gd:steps=2 then newton",
    ]
    assert student.app.clipboard in student.text


def test_a_branch_runs_its_parents_code_until_the_files_are_read_again(folder):
    (folder / "rate.py").write_text("SHARE = 1")
    (folder / "mine.py").write_text(
        "import rate\ndef step(w, g, state, lr=0.1): return w - rate.SHARE * lr * g"
    )
    student = Student("bowl -o mine.py --at 2")
    before = student.w
    (folder / "rate.py").write_text("SHARE = 2")
    (folder / "mine.py").write_text(
        "import rate\ndef step(w, g, state, lr=0.1): return w - rate.SHARE * lr * w"
    )
    assert student.press("B+").w == before
    assert len(student.optimizers) == 2
    (folder / "rate.py").write_text("SHARE = 5")
    assert student.press("R").w == pytest.approx([1.5 / 4, 1 / 4])


@pytest.mark.parametrize(
    ("scene", "advice", "keys"),
    [
        ("valley -o gd:lr=1.1", "Press e and set lr to 0.9", "e<ctrl+u>0.9<enter>"),
        ("himmelblau -o newton", "Press o and choose damped-newton", "odamped-newton<enter>"),
        ("cancer -o newton", "Press e and set l2 to 0.01", "e" + "<tab>" * 6 + "0.01<enter>"),
    ],
)
def test_a_remedy_names_keys_that_lead_to_the_minimum(scene, advice, keys):
    student = Student(scene).press("G")
    pane = student.says(r"[a-z]+: ")
    assert advice in pane
    assert "--" not in pane
    assert "converged" in student.press(keys + "G").text


@pytest.mark.parametrize("problem", ["challenger --start 2,2", "tanh(x)^2+y^2", "(x-10)^2+exp(-y)"])
def test_newtons_zero_step_is_not_shown_as_a_small_one(problem):
    student = Student(f"{problem} -o newton").press("Gp")
    assert "H is 0 along g" in student.text or "H has a row of 0s" in student.text
    assert "< δ" not in student.text
