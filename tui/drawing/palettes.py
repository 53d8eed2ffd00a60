"""Inks and papers by role, and the colour that each kind of terminal gives them.

A colour has one meaning: blues are the loss, teal and purple the two classes, red a fault, and each run has
its own. The maps have papers of their own, and a key.

Every run's colour has a contrast of 3 to 1 with every band of the loss. Each palette paints its own
background, so it is legible whatever the terminal's is, and the 256 colours stay so when tmux cuts them down.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from gdtui.optim.charts.relief import BANDS

RUNS, WEIGHTS, CLASS_SHADES, MINIMA = 8, 6, 6, 6


class Paper(IntEnum):
    PLAIN = 0
    WALL = 1  # the side of a surface
    WRONG = 2  # behind a misclassified row
    BAND = 3  # the lowest loss, and the bands above it
    CLASS = BAND + BANDS  # surely the negative class, and so on to surely the positive one
    HEAT = CLASS + CLASS_SHADES  # the best of a sweep, and the bands after it
    # How a run ends.
    DIVERGED = HEAT + BANDS
    UNFINISHED = DIVERGED + 1
    STUCK = DIVERGED + 2
    CYCLE = DIVERGED + 3
    SADDLE = DIVERGED + 4
    MAXIMUM = DIVERGED + 5
    MINIMUM = DIVERGED + 6  # and one for each further minimum


PAPERS = Paper.MINIMUM + MINIMA


class Ink(IntEnum):
    TEXT = 0
    DIM = 1
    BOLD = 2
    FRAME = 3
    KEY = 4
    GOOD = 5
    BAD = 6
    MARK = 7  # on a shaded paper
    FAINT = 8  # the path ahead
    FIRST = 9  # what the gradient says: -g and the tangent
    SECOND = 10  # what the Hessian says: the ellipse and the parabola
    WRONG = 11  # a misclassified row
    WEIGHT = 12  # and one for each further weight
    RUN = WEIGHT + WEIGHTS  # and one for each further run
    FILL = RUN + RUNS  # plus a paper: its colour as an ink, or that of its texture
    # From here on they are reversed.
    CHOSEN = FILL + PAPERS
    HEAD = CHOSEN + 1  # a run's current iterate, and one for each further run


class Pen(NamedTuple):
    """SGR parameters."""

    effect: str = ""
    colour: str = ""


class Palette(NamedTuple):
    name: str
    pens: tuple[Pen, ...]  # by Ink
    papers: tuple[str, ...]  # by Paper
    # By Paper, where colours are too few: the character that fills it. With none, every paper is solid.
    textures: tuple[str, ...] = ()

    def __hash__(self) -> int:
        """By name alone, as it is part of the key of many a cache."""
        return hash(self.name)

    @property
    def has_colour(self) -> bool:
        return bool(self.papers[Paper.PLAIN])


class _Colours(NamedTuple):
    text: int
    dim: int
    frame: int
    key: int
    good: int
    bad: int
    mark: int
    faint: int
    first: int
    second: int
    weights: Sequence[int]
    runs: Sequence[int]
    fills: Sequence[int]  # by Paper


def _pens(colours: _Colours, spelled: str) -> tuple[Pen, ...]:
    def pens(effect: str, *numbers: int) -> list[Pen]:
        return [Pen(effect, spelled.format(number)) for number in numbers]

    return (
        *pens("", colours.text, colours.dim),
        *pens("1", colours.text),
        *pens("", colours.frame),
        *pens("1", colours.key),
        *pens("", colours.good),
        *pens("1", colours.bad, colours.mark),
        *pens("", colours.faint, colours.first, colours.second),
        *pens("1", colours.mark),
        *pens("", *colours.weights, *colours.runs),
        *pens("", *colours.fills),
        *pens("7", colours.text, *colours.runs),
    )


def _of_256(name: str, colours: _Colours) -> Palette:
    return Palette(name, _pens(colours, "38;5;{}"), tuple(f"48;5;{number}" for number in colours.fills))


DARK = _of_256(
    "dark",
    _Colours(
        text=252,
        dim=247,
        frame=244,
        key=80,
        good=78,
        bad=203,
        mark=231,
        faint=103,
        first=117,
        second=48,
        weights=(75, 173, 141, 71, 168, 143),
        runs=(220, 218, 120, 87, 216, 254, 191, 225),
        fills=(
            *(233, 237, 124, 16, 17, 18, 19, 20, 26, 66, 23, 16, 236, 53, 96),
            *(227, 149, 71, 30, 24, 60),
            *(88, 235, 237, 126, 241, 94),
            *(19, 22, 54, 23, 25, 58),
        ),
    ),
)
LIGHT = _of_256(
    "light",
    _Colours(
        text=16,
        dim=241,
        frame=244,
        key=25,
        good=28,
        bad=160,
        mark=16,
        faint=60,
        first=26,
        second=29,
        weights=(32, 166, 98, 64, 162, 101),
        runs=(124, 22, 55, 235, 90, 52, 23, 18),
        fills=(
            *(231, 249, 210, 75, 117, 153, 189, 254, 255, 79, 158, 231, 254, 225, 219),
            *(227, 149, 71, 30, 24, 60),
            *(210, 255, 252, 213, 248, 215),
            *(111, 114, 183, 116, 153, 186),
        ),
    ),
)
# Only eight colours can be a background, so the bands mix three blues with the console's shade characters.
SIXTEEN = Palette(
    "sixteen",
    _pens(
        _Colours(
            text=37,
            dim=37,
            frame=37,
            key=36,
            good=32,
            bad=91,
            mark=97,
            faint=37,
            first=36,
            second=32,
            weights=(36, 33, 35, 32, 31, 37),
            runs=(93, 95, 92, 96, 97, 91, 37, 36),
            fills=(
                *(30, 37, 31, 34, 34, 34, 34, 94, 94, 36, 36, 36, 35, 35, 35),
                *(93, 93, 32, 32, 32, 32),
                *(31, 37, 37, 35, 37, 33),
                *(34, 32, 35, 36, 32, 36),
            ),
        ),
        "{}",
    ),
    papers=(
        *("40", "40", "41"),  # plain, wall and wrong
        *("40", "40", "40", "44", "44", "44"),  # the bands
        *["40"] * CLASS_SHADES,
        *("42", "42", "42", "40", "40", "40"),  # the heat
        *("41", "40", "40", "40", "40", "40"),  # how a run ends
        *("40", "40", "40", "40", "44", "44"),  # the minima
    ),
    textures=(*" ░ ", *" ░▒ ▒█", *"▒░··░▒", *"█▒ ▒░·", *" ·=o░▒", *"█▒▒▒░░"),
)


def _weight_alone(ink: int, pen: Pen) -> Pen:
    """Without colour, paths are bold and the ground is faint."""
    if Ink.RUN <= ink < Ink.FILL:
        return Pen("1")
    if ink == Ink.WRONG:
        return Pen("7")
    return Pen("2" if ink == Ink.FAINT or Ink.FILL <= ink < Ink.CHOSEN else pen.effect)


MONOCHROME = Palette(
    "monochrome",
    tuple(_weight_alone(ink, pen) for ink, pen in enumerate(DARK.pens)),
    ("",) * PAPERS,
    (*" | ", *"  ░░▒▒", *"   ···", *"█▒▒░░·", *"x,=o~^", *"abcdef"),
)
