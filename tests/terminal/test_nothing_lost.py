"""Exports, keys and processes are not lost or left behind, and nothing keeps the app from ending."""

import fcntl
import json
import os
import signal
import struct
import subprocess
import sys
import termios
import time

import pytest

from tests.support.pty_terminal import ENTER, ESCAPE, GDTUI, Terminal, opened

# The app, whose JSON exports stop halfway until a file named "go" exists.
GATED = """
import os, time
from gdtui.tui import main
from gdtui.tui.output import records
def gated(file, *rest):
    file.write(" " * 100_000)
    while not os.path.exists("go"):
        time.sleep(0.02)
    records.write_json(file, *rest)
records.WRITERS["json"] = gated
exit(main.main())
"""


def exporting(*names, shell=""):
    command = ["sh", "-c", f'{shell} exec "$@"', "sh", sys.executable, "-c", GATED, "--at", "5"]
    term = Terminal(command, (80, 24), answers=True)
    term.wait_for_step(5)
    for count, name in enumerate(names, 1):
        term.send(f"w{name}{ENTER}")
        term.wait_until(lambda count=count: len(os.listdir()) == count, "a draft")
    return term


def steps_in(path):
    return json.loads(path.read_text())["runs"][0]["step"]


@pytest.mark.parametrize("key", ["q", "\x03", "rq"])
def test_quitting_waits_for_every_export(folder, key):
    with exporting("a.json", "b.json") as term:
        term.send(key)
        term.wait_for("still writing a.json")
        (folder / "go").touch()
        assert term.wait_for_exit() == 0
    assert steps_in(folder / "a.json") == steps_in(folder / "b.json") == [0, 1, 2, 3, 4, 5]
    assert sorted(os.listdir()) == ["a.json", "b.json", "go"]


@pytest.mark.parametrize("shell", ["", "trap '' HUP;"])
def test_a_dropped_link_leaves_nothing_of_an_unfinished_export(folder, shell):
    with exporting("a.json", shell=shell) as term:
        assert term.hang_up() == 129
    assert os.listdir() == []


def test_an_export_can_be_given_up_and_then_leaves_nothing(folder):
    with exporting("a.json") as term:
        term.send("q")
        term.wait_for("still writing")
        term.send("\x03")
        assert term.wait_for_exit() == 130
    with exporting("a.json") as term:
        os.kill(term.pid, signal.SIGTERM)
        assert term.wait_for_exit() == 143
        assert "nothing was written" in term.text
    assert os.listdir() == []


def test_an_export_that_fails_after_quitting_says_so_and_replaces_nothing(folder):
    with exporting("a.json") as term:
        term.send("q")
        term.wait_for("still writing")
        (folder / "a.json").write_text("mine")
        (folder / "go").touch()
        assert term.wait_for_exit() == 2
    assert (folder / "a.json").read_text() == "mine"


SLOW_TO_LOAD = """
import os, time
while not os.path.exists("go"):
    time.sleep(0.02)
def step(w, g, state, lr=0.1):
    return w - lr * g
"""


def test_keys_pressed_while_a_file_loads_act_in_order_once_it_has(folder):
    (folder / "mine.py").write_text(SLOW_TO_LOAD)
    with opened("bowl --at 3") as term:
        term.send(f"omine.py{ENTER}")
        term.wait_for("loading")
        term.send("nnn+npq")
        term.read(quiet=0.3)
        (folder / "go").touch()
        assert term.wait_for_exit() == 0
        assert b"-o mine.py:lr=0.11 --at 6" in term.output


def test_escape_gives_up_a_load_and_the_keys_that_waited_for_it(folder):
    (folder / "mine.py").write_text(SLOW_TO_LOAD)
    with opened("bowl") as term:
        term.send(f"omine.py{ENTER}]")
        term.wait_for("loading")
        term.send(ESCAPE)
        term.wait_for("paused")
        term.send("n")
        term.wait_for_step(1)


WITH_A_CHILD = """
import subprocess
def step(w, g, state):
    if not state:
        state["child"] = subprocess.Popen(["sleep", "600"]).pid
        open("child", "w").write(str(state["child"]))
    return w - 0.1 * g
"""


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("ending", ["q", signal.SIGHUP, signal.SIGKILL], ids=str)
def test_the_children_of_a_users_file_end_with_the_app(folder, ending):
    (folder / "mine.py").write_text(WITH_A_CHILD)
    with opened("bowl -o mine.py --at 2") as term:
        term.wait_for_step(2)
        child = (folder / "child").read_text()
        assert is_running(child)
        term.send(ending) if ending == "q" else os.kill(term.pid, ending)
        term.wait_for_exit()
    for _ in range(200):
        time.sleep(0.05 * is_running(child))
    assert not is_running(child)


def test_a_terminal_that_reports_no_size_gets_a_working_app():
    with Terminal(["sh", "-c", f"read ready; exec '{GDTUI}'"], (80, 25)) as term:
        fcntl.ioctl(term.fd, termios.TIOCSWINSZ, struct.pack("HHHH", 0, 0, 0, 0))
        term.send("\n")
        term.wait_for_step(0)
        term.send("n")
        term.wait_for_step(1)
        term.send("q")
        assert term.wait_for_exit() == 0


@pytest.mark.parametrize(
    ("name", "keys"), [("p.md", f"Lfile{ENTER}p.md"), ("p.py", "op.py"), ("p.csv", "fp.csv")]
)
def test_a_named_pipe_is_refused_wherever_a_file_is_chosen(folder, name, keys):
    os.mkfifo(name)
    with opened() as term:
        term.send(keys + ENTER)
        term.wait_for(f"{name} is not an ordinary file")


STUCK = """
from gdtui.tui import main
from gdtui.tui.state.session import Session
def stuck(*_):
    open("stuck", "w")
    while True:
        pass
Session.go_to = stuck
exit(main.main())
"""


@pytest.mark.parametrize(("ending", "status"), [("\x03", 130), (signal.SIGTERM, 143)])
def test_even_a_stuck_app_obeys_ctrl_c_and_sigterm(folder, ending, status):
    with Terminal([sys.executable, "-c", STUCK], answers=True) as term:
        modes = termios.tcgetattr(term.fd)
        term.wait_for_step(0)
        term.send("n")
        term.wait_until((folder / "stuck").exists, "the endless loop")
        term.send(ending) if isinstance(ending, str) else os.kill(term.pid, ending)
        assert term.wait_for_exit() == status
        assert termios.tcgetattr(term.fd) == modes
        assert term.output.rindex(b"gdtui valley -o gd") > term.output.rindex(b"\x1b[?1049l")
