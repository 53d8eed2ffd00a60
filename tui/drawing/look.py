"""Chooses glyphs and colours from the terminal's name and the locale."""

import locale
import os
import re
import sys
from typing import NamedTuple

from gdtui.tui.drawing.glyphs import ASCII, BRAILLE, CONSOLE, Glyphs
from gdtui.tui.drawing.palettes import DARK, LIGHT, MONOCHROME, SIXTEEN, Palette

_UTF8 = re.compile("utf-?8", re.IGNORECASE)
_ANCIENT = re.compile(r"vt\d+.*|dumb|unknown")
_FEW_COLOURS = re.compile(r"linux.*|screen|screen\.linux|ansi|cons25|rxvt|.*-(8|16)?color")


class Look(NamedTuple):
    glyphs: Glyphs = BRAILLE
    palette: Palette = DARK


def reads_utf8() -> bool:
    """Whether the user's locale is UTF-8. Its name counts if it is not installed, as is common over SSH."""
    env = os.environ
    # Python itself replaces the C locale, and a missing one, with C.UTF-8.
    replaced = sys.flags.utf8_mode and env.get("LC_CTYPE") == "C.UTF-8"
    name = env.get("LC_ALL") or (not replaced and env.get("LC_CTYPE")) or env.get("LANG") or ""
    codeset = "" if replaced else locale.nl_langinfo(locale.CODESET)
    return bool(_UTF8.search(name + codeset) and _UTF8.search((sys.__stdout__ or sys.stdout).encoding))


def detect_look(force_ascii: bool = False) -> Look:
    term = os.environ.get("TERM", "")
    glyphs, palette = BRAILLE, DARK
    if force_ascii or _ANCIENT.fullmatch(term) or not reads_utf8():
        glyphs = ASCII
    elif "linux" in term:
        glyphs = CONSOLE
    if os.environ.get("NO_COLOR") or _ANCIENT.fullmatch(term) or term.endswith(("-m", "-mono")):
        palette = MONOCHROME
    elif _FEW_COLOURS.fullmatch(term):
        palette = SIXTEEN
    elif os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15"):
        palette = LIGHT
    return Look(glyphs, palette)
