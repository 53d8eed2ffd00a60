"""The three sets of characters that terminals can show, and how any text is spelled in each.

Everything is written in Unicode and passes through `spell`, so a new screen works on every terminal.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from gdtui.optim.formula.tokens import GREEK

_WORDS = {
    **{letter: name for name, letter in GREEK.items() if not name.startswith("var")},
    **{letter.upper(): name.title() for name, letter in GREEK.items() if not name.startswith("var")},
    "ε": "eps",
    "µ": "u",
    "Σ": "sum ",
    "∇": "grad ",
    "∂": "d",
    "√": "sqrt",
    "ĝ": "g~",
    "‖": "|",
    "ᵀ": "'",
    "∞": "inf",
    "≥": ">=",
    "≤": "<=",
    "≈": "~",
    "±": "+/-",
    "×": "x",
    "·": "*",
    "−": "-",
    "°": " deg",
    "…": "...",
    "»": ">>",
    "→": "->",
    "←": "<-",
    "↑": "up",
    "↓": "down",
    "✓": "ok",
    "’": "'",
    "‘": "'",
    "“": '"',
    "”": '"',
    "–": "-",
    "—": "--",
    "‹": "<",
    "›": ">",
    "■": "#",
    "●": "O",
    "•": "*",
    "▲": "^",
    "▼": "v",
    "▴": "^",
    "▾": "v",
    "◂": "<",
    "▸": ">",
    **dict.fromkeys("┌┐└┘├┤┬┴┼", "+"),
    "─": "-",
    "━": "=",
    "╌": "-",
    "│": "|",
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_POWER, _ROOT = re.compile("[⁰¹²³⁴-⁹⁻]+"), re.compile(r"√(\w+)")
_GREEK_FACTOR = re.compile("([α-ω])(?=[A-Za-zα-ω])")
_ASCII_TEXTURES = str.maketrans("·░▒█", "..:;")
# Stands for a space at which no line may break. Python and Textual both break at the usual no-break space.
TIE = "\ue000"


class Glyphs(NamedTuple):
    name: str
    repertoire: str | None  # what it has beyond ASCII; None for all of Unicode
    markers: str  # one for each run
    minimum: str
    corners: str  # of a frame

    @property
    def has_fine_dots(self) -> bool:
        """Whether it has braille and quarter blocks, to draw finer than a cell."""
        return self.repertoire is None

    def texture(self, characters: str) -> str:
        return characters.translate(_ASCII_TEXTURES) if self.repertoire == "" else characters

    def spell(self, text: str) -> str:
        """Text that is safe to send: no control characters, and nothing that this set lacks."""
        return text if text.isascii() and text.isprintable() else _spell(text, self.repertoire)


# What code page 437 shares with every one of Debian's Lat15 console fonts.
_CONSOLE = "¡¢£¥ª«¬°±²µ·º»¼½¿ÄÅÆÇÉÑÖÜßàáâäåæçèéêëìíîïñòóôö÷ùúûüÿƒπⁿ≈≤≥─│┌┐└┘├┤┬┴┼█░▒■"
BRAILLE = Glyphs("braille", None, "•×+▪▴◆▾#", "★", "╭╮╰╯")
CONSOLE = Glyphs("console", _CONSOLE, "ox+■#%&@", "*", "┌┐└┘")
ASCII = Glyphs("ascii", "", "ox+$#%&@", "*", "++++")
GLYPH_SETS = (BRAILLE, CONSOLE, ASCII)


@lru_cache(maxsize=4096)
def _spell(text: str, repertoire: str | None) -> str:
    text = unicodedata.normalize("NFC", text).replace("ℓ", "L")  # common terminal fonts lack ℓ
    if repertoire is not None:
        text = text.replace("∇²L", "Hessian").replace("λm", "λ_m")
        text = _GREEK_FACTOR.sub(r"\1 ", text)
        text = _POWER.sub(lambda power: _power(power[0], repertoire), text)
        text = _ROOT.sub(r"√(\1)", text)
    return "".join(_character(character, repertoire) for character in text)


def _power(digits: str, repertoire: str) -> str:
    return digits if digits in [*repertoire] else "^" + digits.translate(_RAISED)


@lru_cache(maxsize=4096)
def _character(character: str, repertoire: str | None) -> str:
    if character.isprintable() and (repertoire is None or character.isascii() or character in repertoire):
        return character
    if character in _WORDS:
        return _WORDS[character]
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return bare if bare and bare.isprintable() else character.encode("unicode_escape").decode()


def tied(text: str) -> str:
    """So that no line ends between a name and its value."""
    return text.replace(" = ", f"{TIE}={TIE}")


def cells(character: str) -> int:
    """How many cells of a terminal a character takes."""
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


@lru_cache(maxsize=4096)
def width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(cells, text))
