"""The installed gdtui in a real pseudo-terminal."""

import base64

import pytest

from tests.support.pty_terminal import ENTER, ESCAPE, GDTUI, LEFT, RIGHT, Terminal, opened


@pytest.mark.parametrize("arguments", ["", "challenger -o sgd -o adam:batch=4,sampling=replace --select 2"])
def test_forward_back_and_forward_again_shows_the_same_screens(arguments):
    with opened(arguments) as term:
        screens = {0: term.text}
        for key, steps in ((RIGHT, range(1, 6)), (LEFT, range(4, -1, -1)), ("n", range(1, 6))):
            for step in steps:
                term.send(key)
                term.wait_for_step(step, quiet=0.05)
                assert screens.setdefault(step, term.text) == term.text


@pytest.mark.parametrize("arguments", ["valley -o gd:lr=1.1", "rosenbrock -o gd:lr=0.1"])
def test_a_diverging_run_ends_under_a_memory_cap_and_the_app_lives(arguments):
    with Terminal(["sh", "-c", f"ulimit -v 1500000; exec '{GDTUI}' {arguments}"]) as term:
        term.wait_for_step(0)
        term.send(">>>>> ")
        term.wait_for("diverged at step")
        term.send("0y0yyzZgn")
        term.wait_for_step(1)
        term.send("q")
        assert term.wait_for_exit() == 0


def test_a_bad_value_gets_a_message_and_loses_no_run():
    with opened("-o gd -o adagrad --at 4") as term:
        before = term.text
        term.send(f"efast{ENTER}")
        term.wait_for("lr must be a number above 0")
        term.send(ESCAPE)
        term.wait_until(lambda: term.text == before, "the screen as it was")


def test_long_work_shows_progress_and_can_be_cancelled():
    with opened("blobs --rows 100000 -o gd:lr=1e-6 --tol 0") as term:
        term.send("G" + "}" * 100)
        term.wait_for("esc cancels")
        term.send(ESCAPE)
        term.wait_for("paused")
        step = term.step
        term.send("n")
        term.wait_for_step(step + 1)
        assert step < 100_000


def test_keys_answer_while_a_users_file_is_stuck(folder):
    (folder / "mine.py").write_text("def step(w, g, state):\n    while True:\n        pass\n")
    with opened("-o mine.py") as term:
        term.send("?")
        term.wait_for("On the charts")
        assert "failed" not in term.text
        term.send(ESCAPE)
        term.wait_for("timed out")


def test_an_idle_app_sends_nothing():
    with opened() as term:
        term.read(quiet=0.3)
        assert term.read(quiet=1.0) == 0


def test_the_scene_goes_to_the_clipboard_and_is_printed_on_quitting():
    line = b"gdtui bowl -o gd -o 'gd:steps=2 then newton' --at 2 --select 2"
    with opened("bowl") as term:
        term.send("nnNs")
        term.wait_for("reopens the scene")
        term.send("qq")
        assert term.wait_for_exit() == 0
        assert b"\x1b]52;c;" + base64.b64encode(line) in term.output
        assert term.output.endswith(line + b"\r\n")


def test_the_mouse_drags_a_slider_and_the_wheel_leaves_the_charts_alone():
    with opened("--at 3") as term:
        assert b"\x1b[?1002h" in term.output
        column = term.screen.display[1].index("●") + 1
        term.send(f"\x1b[<65;20;8M\x1b[<0;{column};2M\x1b[<32;{column - 4};2M\x1b[<0;{column - 4};2m")
        term.wait_for(" 0.2 ")
        assert term.step == 3
        term.send("q")
        term.wait_for_exit()
        assert b"\x1b[?1002l" in term.output


def test_bare_lesson_opens_the_picker_and_progress_is_there_the_next_time():
    with opened("lesson") as term:
        term.wait_for("Lessons")
        term.send(f"{ENTER}2{ENTER}q")
        assert term.wait_for_exit() == 0
        assert "your progress is in" in term.text
    with opened("lesson descent") as term:
        term.wait_for("2/8 The gradient")


def test_practice_begins_with_a_question_and_says_how_to_get_it_again():
    with opened("practice newton --seed 4") as term:
        term.wait_for("newton: predict move 1")
        term.send("q")
        assert term.wait_for_exit() == 0
        assert term.output.endswith(b"gdtui practice newton --seed 4\r\n")


def test_a_paste_comes_after_the_key_that_was_sent_with_it():
    with opened("bowl") as term:
        term.send(f"e\x1b[200~0.07\x1b[201~{ENTER}q")
        assert term.wait_for_exit() == 0
        assert b"gd:lr=0.07" in term.output
