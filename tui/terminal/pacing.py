"""Decides when the next frame may go, so that frames never queue up in a slow link's buffers.

SSH hides how far behind the terminal is. So every so often a frame ends with a question, the cursor's
position, and the answer proves that all before it has been shown. A terminal that never answers is
assumed to take 24 kB a second over SSH, and ten times that otherwise.
"""

import os
from collections import deque
from time import monotonic
from typing import NamedTuple

QUESTION = "\x1b[6n"
_WINDOW = 4000  # bytes that may be on their way
_ASK_EVERY = 1000
_GIVE_UP = 3.0  # seconds after which an answer counts as lost
_SLOWEST_LINK = 900  # bytes a second; an answer also gets the time that such a link would need
_PAUSE = 0.1  # seconds with no frame, after which the next is not part of a stream
_FIRST_ANSWER = 1.0  # seconds from the start, in which a terminal that has never answered still may


class _Question(NamedTuple):
    time: float
    sent: int  # the bytes sent by then


class Pacer:
    def __init__(self) -> None:
        self._questions: deque[_Question] = deque(maxlen=64)  # those not yet answered
        self._sent = self._shown = self._asked = 0  # bytes: in all, known to be shown, at the last question
        self._answers = False  # whether the terminal does
        self._rate = 24_000 if "SSH_CONNECTION" in os.environ else 240_000
        self._drained = 0.0  # when the assumed link will be idle
        self._last_frame, self._held_back = 0.0, False
        self._began = monotonic()

    def send(self, size: int) -> str:
        """Counts a frame, and returns what to send after it."""
        now = monotonic()
        self._sent += size
        # One new screen after a pause is no stream, and must not hold up the key after it.
        alone = not self._held_back and now - self._last_frame > _PAUSE
        self._drained = max(self._drained, now) + (min(size, _WINDOW // 2) if alone else size) / self._rate
        self._last_frame, self._held_back = now, False
        if self._sent - self._asked < _ASK_EVERY:
            return ""
        self._asked = self._sent
        self._questions.append(_Question(now, self._sent))
        return QUESTION

    def answered(self) -> bool:
        """Returns whether a frame may have been waiting for this."""
        was_behind, self._answers = self.wait() > 0, True
        if self._questions:
            self._shown = self._questions.popleft().sent
        return was_behind

    def wait(self) -> float:
        """Seconds until a frame may go. An answer may cut that short."""
        now = monotonic()
        if not self._answers:
            wait = max(0.0, self._drained - now - _WINDOW / self._rate)
            self._held_back |= wait > 0
            return wait
        if self._sent - self._shown < _WINDOW or not self._questions:
            return 0.0
        patience = self._questions[0].time + _GIVE_UP + (self._sent - self._shown) / _SLOWEST_LINK - now
        if patience <= 0:
            self._answers = False
            self._questions.clear()
        return max(0.0, patience)

    @property
    def owed(self) -> bool:
        """Whether an answer is on its way, which the shell would get if the app left now."""
        if not self._questions:
            return False
        now = monotonic()
        if self._answers:
            return now - self._questions[-1].time < _GIVE_UP
        return now - self._began < _FIRST_ANSWER
