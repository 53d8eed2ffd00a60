"""Chooses glyphs and colours from the terminal's name and the locale."""

import locale
import os
import re
import sys
from contextlib import suppress
from functools import cache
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
    if not _UTF8.search((sys.__stdout__ or sys.stdout).encoding):
        return False
    if not hasattr(locale, "nl_langinfo"):  # Windows, whose output encoding says it all
        return True
    env, codeset = dict(os.environ), locale.nl_langinfo(locale.CODESET)
    # Python replaces the C locale with C.UTF-8, and so it does one that is missing, such as macOS's UTF-8.
    if sys.flags.utf8_mode and env.get("LC_CTYPE") == "C.UTF-8":
        env["LC_CTYPE"], codeset = _as_inherited("LC_CTYPE"), ""
    name = env.get("LC_ALL") or env.get("LC_CTYPE") or env.get("LANG") or ""
    return bool(_UTF8.search(name + codeset))


def _as_inherited(name: str) -> str:
    """A variable as it was when the process began, where the system can tell."""
    with suppress(OSError), open("/proc/self/environ", encoding="latin-1") as file:
        for entry in file.read().split("\0"):
            if entry.startswith(f"{name}="):
                return entry.partition("=")[2]
    return ""


@cache
def _terminal_outside_tmux() -> str:
    """The name of the terminal that tmux is shown on, or "" if it cannot be asked."""
    import subprocess

    with suppress(OSError, subprocess.SubprocessError):
        question = ["tmux", "display-message", "-p", "#{client_termname}"]
        return subprocess.run(question, capture_output=True, text=True, timeout=1).stdout.strip()
    return ""


def detect_look(force_ascii: bool = False) -> Look:
    term = os.environ.get("TERM", "")
    outside = _terminal_outside_tmux() if os.environ.get("TMUX") and os.isatty(1) else ""
    if _FEW_COLOURS.fullmatch(outside):
        term = outside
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
