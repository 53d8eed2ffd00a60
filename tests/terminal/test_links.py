"""Through real OpenSSH, tmux and GNU screen, and the pacing that a slow link needs."""

import os
import shutil
import subprocess

import pytest

from gdtui.tui.terminal.incoming import Incoming
from gdtui.tui.terminal.pacing import QUESTION, Pacer
from tests.support import ssh
from tests.support.programs import needs
from tests.support.pty_terminal import ENTER, GDTUI, RIGHT, Terminal


def use(term):
    term.wait_for_step(0)
    term.send(f"{RIGHT}n]aadagrad{ENTER}")
    term.wait_for("adagrad η")
    assert term.step == 12
    term.send("q")


@needs(ssh.AVAILABLE, "OpenSSH's server")
def test_it_works_over_ssh_and_explains_a_missing_t(tmp_path):
    with ssh.ssh_server(tmp_path) as (port, client):
        with Terminal(client(port, GDTUI), (80, 24), answers=True) as term:
            use(term)
            assert term.wait_for_exit() == 0
            assert "gdtui valley -o gd -o adagrad --at 12" in term.text
        done = subprocess.run(
            client(port, GDTUI, terminal=False), input="", capture_output=True, text=True, timeout=60
        )
        assert done.returncode == 2
        assert "ssh -t" in done.stderr


@needs(shutil.which("tmux"), "tmux")
def test_it_works_inside_tmux(tmp_path):
    tmux = ["tmux", "-S", str(tmp_path / "socket"), "-f", os.devnull]
    try:
        with Terminal([*tmux, "new-session", GDTUI], (80, 25), answers=True) as term:
            use(term)
            assert term.wait_for_exit() == 0
    finally:
        subprocess.run([*tmux, "kill-server"], capture_output=True)


@needs(shutil.which("screen"), "GNU screen")
def test_it_works_inside_gnu_screen(tmp_path):
    tmp_path.chmod(0o700)
    with Terminal(["screen", "-c", os.devnull, GDTUI], (80, 24), SCREENDIR=str(tmp_path)) as term:
        use(term)
        assert term.wait_for_exit() == 0


def test_frames_wait_until_the_terminal_has_caught_up():
    pacer = Pacer()
    assert pacer.send(10_000) == QUESTION
    pacer.answered()
    assert pacer.wait() == 0
    pacer.send(10_000)
    assert pacer.wait() > 0
    assert pacer.owed
    pacer.answered()
    assert (pacer.wait(), pacer.owed) == (0, False)


@pytest.mark.parametrize("cut", range(1, 40))
def test_input_means_the_same_wherever_the_link_cuts_it(cut):
    data, pastes = "é\x1b[C\x1b[M !!\x1b[200~q\x1b[201~\x1b]11;rgb:00/00/00\x07n".encode(), []
    incoming = Incoming("utf-8", pastes.append, pastes.append)
    assert incoming.feed(data[:cut]) + incoming.feed(data[cut:]) == "é\x1b[C\x1b[<0;1;1Mn"
    assert sorted(map(str, pastes)) == ["False", "q"]
