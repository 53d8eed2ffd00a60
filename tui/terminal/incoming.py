"""Cleans what a terminal sends before Textual's parser sees it."""

import codecs
import re
from collections.abc import Callable

# Three raw bytes follow, which need not be UTF-8 and are no keys.
_OLD_MOUSE = re.compile(rb"\x1b\[M(.)(.)(.)", re.DOTALL)
# What a terminal says in answer to a query, gdtui's or an earlier program's: a string, or a report.
# A string ends in BEL, ST or a bare ESC. A slow link can part it from its first ESC.
_STRING = rb"(?:\x1b\]\d+;|\]1\d;(?=rgb|#)|\x1bP(?:[>!]\||\d[$+]r)|\x1b_G)[^\x07\x1b\x9c]{0,2000}"
_REPLY = re.compile(
    _STRING + rb"(?:\x07|\x9c|\x1b\\|\x1b(?!\[)|(?=\x1b)|\Z)|\x1b\[(?:[?>=][\d;]*\$?[a-zA-Z]|[\d;]+[cntx])"
)
_BACKGROUND = re.compile(rb"\]11;rgba?:([\da-fA-F]{1,4})/([\da-fA-F]{1,4})/([\da-fA-F]{1,4})")
_UNFINISHED = re.compile(
    rb"(?:%s\x1b?|\x1b(?:\[M.{0,2}|\]\d*|P[>!\d$+]{0,2}|_|\[[0-9;<?>=$]{0,60})?)\Z" % _STRING, re.DOTALL
)
_PASTE_BEGINS, _PASTE_ENDS = b"\x1b[200~", b"\x1b[201~"
# What holding a key, or typing ahead, could send in one piece.
_REPEATABLE = re.compile(rb"\x1b[\[O][0-9;<]*[A-Za-z~]|[np\[\]{}\x7f\x08]")
_MOST_TYPED = 150
_PASTE_GAP = 0.05
MAX_PASTE = 1 << 16
_LONGEST_UNFINISHED = 2100  # bytes: more than _UNFINISHED can match
_MOUSE_BUTTONS = (0, 32, 64, 65)  # the left one pressed and dragged, and the wheel up and down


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
        if not self._held:
            return None
        if self._held.endswith(b"\x1b"):  # the Escape key, or all that some terminals end a reply with
            return 0.03 if self._held == b"\x1b" else 0.1
        return 2.0 if _REPLY.match(self._held) else 0.5

    def feed(self, data: bytes) -> str:
        """The keys in these bytes. An empty `data` means that the patience ran out."""
        if not data:
            self._end_paste()
            held, self._held = self._held, b""
            _REPLY.sub(self._note_reply, held)
            return "\x1b" if held == b"\x1b" else ""
        data, keys = self._held + data, b""
        unfinished = _UNFINISHED.search(data[-_LONGEST_UNFINISHED:])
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
            typed = _OLD_MOUSE.sub(_as_modern_mouse, _REPLY.sub(self._note_reply, typed))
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

    def _note_reply(self, reply: re.Match[bytes]) -> bytes:
        if found := _BACKGROUND.search(reply[0]):
            red, green, blue = (int(part, 16) / (16 ** len(part) - 1) for part in found.groups())
            self._on_background((red + green + blue) / 3 > 0.5)
        return b""


def _as_modern_mouse(found: re.Match[bytes]) -> bytes:
    button, x, y = (part[0] - 32 for part in found.groups())
    return b"\x1b[<%d;%d;%dM" % (button, x, y) if button in _MOUSE_BUTTONS and x > 0 and y > 0 else b""
