"""What the app lives through, and how it leaves."""

import os
import signal
import sys
import termios

import pytest

from tests.support.pty_terminal import ENTER, GDTUI, Terminal, opened

RACE = "-o gd -o adagrad --at 3"
PROSE = "quit; x marks the spot, f or o, 1 + 2 = G\n" * 20_000


def assert_goes_on(term):
    term.send("n")
    term.wait_for_step(4)
    assert "adagrad" in term.text
    assert "0.1764" in term.text  # the valley's loss at step 4, with η = 0.9


@pytest.mark.parametrize(
    "noise",
    [
        b"\xe9",
        b"\xff\xfe\xc3",
        b"\x1b[M#\x90!",
        b"\x1b[M#qx",
        f"\x1b[200~{PROSE}\x1b[201~".encode(),
        PROSE[:50_000].encode(),
    ],
    ids=[
        "Latin-1",
        "broken UTF-8",
        "old mouse",
        "old mouse that spells keys",
        "large paste",
        "unmarked paste",
    ],
)
def test_it_survives_stray_bytes(noise):
    with opened(RACE) as term:
        term.send(noise)
        term.read(quiet=0.5)
        assert_goes_on(term)


def test_it_survives_a_resize_to_nothing_and_back():
    with opened(RACE) as term:
        before = term.text
        term.resize(40, 8)
        term.wait_for("too small")
        term.resize(1, 1)
        term.read(quiet=0.3)
        term.resize(80, 24)
        term.wait_until(lambda: term.text == before, "the same screen")
        assert_goes_on(term)


def test_it_survives_ctrl_z_and_fg():
    with Terminal(["bash", "--norc", "-i"], (80, 24), answers=True, PS1="ready> ", HISTFILE="") as term:
        term.send(f"'{GDTUI}' {RACE}{ENTER}")
        term.wait_for_step(3)
        term.send("\x1a")
        term.wait_for("Stopped")
        assert term.output.rindex(b"\x1b[?1049l") > term.output.rindex(b"\x1b[?1049h")
        term.send(f"fg{ENTER}")
        term.wait_for_step(3)
        assert_goes_on(term)
        term.send("q")
        term.wait_for("--at 4")


def test_ctrl_z_with_no_shell_does_not_freeze_it():
    with opened(RACE) as term:
        term.send("\x1a")
        term.wait_for("no shell")
        assert_goes_on(term)


CRASH = "from gdtui.tui import main; import gdtui.tui.state.session as s; s.Session.go_to = 0\n"
CRASH += "exit(main.main())"


@pytest.mark.parametrize(
    ("command", "ending", "status"),
    [
        ([GDTUI], "q", 0),
        ([GDTUI], "e\x03", 0),
        ([GDTUI], signal.SIGTERM, 143),
        ([sys.executable, "-c", CRASH], "n", 1),
    ],
    ids=["q", "Ctrl-C", "SIGTERM", "crash"],
)
def test_the_terminal_is_left_as_it_was_found(command, ending, status):
    with Terminal(command, answers=True) as term:
        modes = termios.tcgetattr(term.fd)
        term.wait_for_step(0)
        assert termios.tcgetattr(term.fd) != modes
        term.send(ending) if isinstance(ending, str) else os.kill(term.pid, ending)
        assert term.wait_for_exit() == status
        assert termios.tcgetattr(term.fd) == modes
        for on, off in (
            ("1049h", "1049l"),
            ("25l", "25h"),
            ("1000h", "1000l"),
            ("1006h", "1006l"),
            ("2004h", "2004l"),
            ("7l", "7h"),
        ):
            assert term.output.rindex(f"\x1b[?{off}".encode()) > term.output.rindex(f"\x1b[?{on}".encode())
        assert b"Traceback" not in term.output
        assert b"gdtui valley -o gd" in term.output


@pytest.mark.parametrize("trap", ["", "trap '' HUP;"])
def test_it_ends_when_the_link_drops(trap):
    with Terminal(["sh", "-c", f"{trap} exec '{GDTUI}' challenger -o sgd"]) as term:
        term.wait_for_step(0)
        term.send(">>>>> ")
        term.wait_for("playing")
        assert term.hang_up() in (129, -signal.SIGHUP)


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="needs Linux's /proc")
def test_it_starts_no_thread_for_each_core(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    with opened("challenger -o newton --at 3") as term:
        assert len(os.listdir(f"/proc/{term.pid}/task")) == 3  # the loop, the reader and the writer
