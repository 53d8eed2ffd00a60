"""Cleans what a terminal sends before Textual's parser sees it."""

import codecs
import re
from collections.abc import Callable

# Three raw bytes follow, which need not be UTF-8 and are no keys.
_OLD_MOUSE = re.compile(rb"\x1b\[M(.)(.)(.)", re.DOTALL)
_BACKGROUND = re.compile(
    rb"\x1b\]11;rgba?:([\da-fA-F]{2})\w*/([\da-fA-F]{2})\w*/([\da-fA-F]{2})[\w/]*(?:\x07|\x1b\\)"
)
_UNFINISHED = re.compile(
    rb"(?:\x1b(?:\[M.{0,2}|\]1?1?(?:;[\w:/]{0,30}\x1b?)?|\[[0-9;<]{0,20})?)\Z", re.DOTALL
)
_PASTE_BEGINS, _PASTE_ENDS = b"\x1b[200~", b"\x1b[201~"
# What holding a key, or typing ahead, could send in one piece.
_REPEATABLE = re.compile(rb"\x1b[\[O][0-9;<]*[A-Za-z~]|[np\[\]{}\x7f\x08]")
_MOST_TYPED = 150
_PASTE_GAP = 0.05
MAX_PASTE = 1 << 16


class Incoming:
    def __init__(
        self, encoding: str, on_paste: Callable[[str], None], on_background: Callable[[bool], None]
    ) -> None:
        """`on_background` is told whether the terminal's background is light."""
        self._encoding, self._on_paste, self._on_background = encoding, on_paste, on_background
        self._decode = codecs.getincrementaldecoder(encoding)("ignore").decode
        self._held = b""
        self._paste: bytes | None = None
        self._bracketed = False

    @property
    def patience(self) -> float | None:
        """How many seconds of silence end what has begun to arrive, if anything has."""
        if self._paste is not None:
            return 2.0 if self._bracketed else _PASTE_GAP
        return None if not self._held else 0.03 if self._held == b"\x1b" else 0.5

    def feed(self, data: bytes) -> str:
        """The keys in these bytes. An empty `data` means that the patience ran out."""
        if not data:
            self._end_paste()
            lone_escape, self._held = self._held == b"\x1b", b""
            return "\x1b" * lone_escape
        data, keys = self._held + data, b""
        unfinished = _UNFINISHED.search(data[-48:])
        self._held = unfinished[0] if unfinished else b""
        data = data[: len(data) - len(self._held)]
        while data:
            if self._paste is not None:
                text, ended, data = data.partition(_PASTE_ENDS)
                self._paste = (self._paste + text)[:MAX_PASTE]
                if ended:
                    self._end_paste()
                continue
            typed, begun, data = data.partition(_PASTE_BEGINS)
            typed = _OLD_MOUSE.sub(_as_modern_mouse, _BACKGROUND.sub(self._note_background, typed))
            if len(_REPEATABLE.sub(b"", typed)) > _MOST_TYPED:  # a paste from a terminal that marks none
                self._paste, self._bracketed = typed[:MAX_PASTE], False
            else:
                keys += typed
            if begun:
                self._paste, self._bracketed = b"", True
        return self._decode(keys)

    def _end_paste(self) -> None:
        if self._paste is not None:
            self._on_paste(self._paste.decode(self._encoding, "ignore"))
        self._paste = None

    def _note_background(self, found: re.Match[bytes]) -> bytes:
        self._on_background(sum(int(part, 16) for part in found.groups()) > 384)
        return b""


def _as_modern_mouse(found: re.Match[bytes]) -> bytes:
    button, x, y = (part[0] - 32 for part in found.groups())
    return b"\x1b[<%d;%d;%dM" % (button, x, y) if button in (0, 64, 65) and x > 0 and y > 0 else b""
