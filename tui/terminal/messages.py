"""What the driver tells the app, besides its input."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message


@dataclass
class Attached(Message):
    """The driver has taken over the terminal, at the start or after Ctrl-Z, and the screen is unknown."""

    write: Callable[[str], None]
    is_first: bool


@dataclass
class Background(Message):
    light: bool


@dataclass
class Signalled(Message):
    status: int  # to exit with
