"""Colours are legible on any background and through tmux, and a terminal's replies press no keys."""

import os
import shutil
import subprocess

import pytest

from gdtui.tui.drawing.shading import QUADRANTS
from tests.support.colours import contrast, luminance
from tests.support.programs import needs
from tests.support.pty_terminal import GDTUI, Terminal, opened

RACE = "himmelblau -o gd -o adam -o adagrad -o newton -o momentum -o rmsprop -o bfgs -o cg --at 5"


def cells(term, rows=24):
    return [term.screen.buffer[y][x] for y in range(rows) for x in range(80)]


@pytest.mark.parametrize("name", ["screen", "linux", "xterm-256color"])
def test_every_cell_sets_both_colours_so_the_terminals_background_cannot_matter(name):
    with opened(RACE, TERM=name) as term:
        term.wait_for_step(5)
        assert all(cell.bg != "default" for cell in cells(term))
        for cell in cells(term):
            if cell.data.isalnum():
                assert contrast(cell.fg.replace("bfight", "bright"), cell.bg) > 2, cell


@needs(shutil.which("tmux"), "tmux")
@pytest.mark.parametrize("prefix", ["", "env -u TMUX"], ids=["locally", "as over SSH"])
def test_in_tmux_on_the_console_frames_runs_and_shading_show(tmp_path, prefix):
    tmux = ["tmux", "-S", str(tmp_path / "socket"), "-f", os.devnull]
    try:
        with Terminal([*tmux, "new-session", f"{prefix} '{GDTUI}' {RACE}"], (80, 25), TERM="linux") as term:
            term.wait_for("q quit")
            term.read(quiet=0.5)
            assert [
                cell
                for cell in cells(term)
                if cell.data not in QUADRANTS and cell.fg == cell.bg and not cell.bold
            ] == []
            assert {cell.bg for cell in cells(term)} >= {"black", "blue"}
            assert prefix or "".join(term.screen.display).encode("cp437")
    finally:
        subprocess.run([*tmux, "kill-server"], capture_output=True)


@pytest.mark.parametrize(
    ("pieces", "is_light"),
    [
        (["\x1b]11;rgb:ffff/ffff/ffff\x1b"], True),
        (["\x1b]11;rgb:f/f/f\x07"], True),
        (["\x1b]11;rgb:fff/f", "ff/fff\x1b\\"], True),
        (["\x1b", "]11;rgb:0000/0000/1b1b\x1b\\"], False),
        (["\x1b]10;rgb:ffff/ffff/ffff\x1b\x1b]11;#ffffff\x07"], False),
        (["\x1b[?62;4;22c\x1b[>41;390;0c\x1b[?2026;2$y\x1b[8;24;80t\x1b[0n"], False),
        (["\x1bP>|XTerm(390) [bright]\x1b\\"], False),
    ],
)
def test_a_reply_is_never_taken_for_keys(pieces, is_light):
    with opened("--at 3") as term:
        before = term.text
        for piece in pieces:
            term.send(piece)
            term.read(quiet=0.3)
        assert term.text == before
        term.send("n")
        term.wait_for_step(4)
        assert (luminance(term.screen.buffer[0][0].bg) > 0.5) == is_light


def test_the_app_takes_its_table_from_a_pipe_and_its_keys_from_the_terminal():
    with Terminal(["sh", "-c", f"printf 'x,y\\n1,0\\n2,1\\n3,0\\n' | '{GDTUI}' -"], (80, 24)) as term:
        term.wait_for_step(0)
        term.send("nRn")
        term.wait_for_step(2)
