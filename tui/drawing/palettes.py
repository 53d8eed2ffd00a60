"""Inks and papers by role, and the colour that each kind of terminal gives them.

Each palette paints its own background, so it is legible whatever the terminal's is. Each of the 256 colours
is one that stays legible when tmux reduces it to eight, where dark greys turn black and sky blues navy.
The runs' hues follow Okabe and Ito's set for colour-blind readers.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple


class Ink(IntEnum):
    TEXT = 0
    DIM = 1
    BOLD = 2
    FRAME = 3
    KEY = 4
    GOOD = 5
    BAD = 6
    CHOSEN = 7
    CONTOUR = 8
    MARK = 9  # on a shaded paper
    RUN = 10  # and the seven after it
    HEAD = 18  # a run's current iterate, likewise


BANDS = 8


class Paper(IntEnum):
    PLAIN = 0
    BAND = 1  # the lowest loss, and the seven after it
    NEGATIVE = 9
    POSITIVE = 10


class Pen(NamedTuple):
    """SGR parameters."""

    effect: str = ""
    colour: str = ""


class Palette(NamedTuple):
    name: str
    pens: tuple[Pen, ...]  # by Ink
    papers: tuple[str, ...]  # by Paper


def _palette(name: str, roles: Sequence[str], runs: Sequence[str], papers: Sequence[str]) -> Palette:
    text, dim, frame, key, good, bad, contour, mark = roles
    pens = [
        Pen("", text),
        Pen("", dim),
        Pen("1", text),
        Pen("", frame),
        Pen("1", key),
        Pen("", good),
        Pen("1", bad),
        Pen("7", text),
    ]
    pens += [
        Pen("", contour),
        Pen("1", mark),
        *(Pen("", run) for run in runs),
        *(Pen("7", run) for run in runs),
    ]
    return Palette(name, tuple(pens), tuple(papers))


def _indexed(name: str, roles: Sequence[int], runs: Sequence[int], papers: Sequence[int]) -> Palette:
    roles_, runs_ = ([f"38;5;{index}" for index in group] for group in (roles, runs))
    return _palette(name, roles_, runs_, [f"48;5;{index}" for index in papers])


DARK = _indexed(
    "dark",
    (252, 247, 244, 73, 35, 203, 66, 231),
    (208, 44, 77, 176, 184, 203, 219, 249),
    (16, 24, 19, 18, 17, 234, 233, 232, 16, 17, 235),
)
LIGHT = _indexed(
    "light",
    (16, 241, 243, 25, 28, 160, 103, 16),
    (166, 26, 29, 127, 94, 160, 55, 240),
    (231, 250, 251, 252, 253, 254, 255, 255, 231, 195, 230),
)
SIXTEEN = _palette(
    "sixteen",
    ("37", "37", "37", "36", "32", "91", "36", "97"),
    ("93", "96", "92", "95", "91", "97", "33", "32"),
    ("40", "44", "44", "44", "40", "40", "40", "40", "40", "44", "40"),
)
_BARE = _palette("monochrome", [""] * 8, [""] * 8, [""] * 11)
# Without colour, weight sets the paths off from the contours.
_WEIGHTS = {Ink.CONTOUR: Pen("2"), **{Ink.RUN + index: Pen("1") for index in range(8)}}
MONOCHROME = _BARE._replace(pens=tuple(_WEIGHTS.get(ink, pen) for ink, pen in enumerate(_BARE.pens)))
