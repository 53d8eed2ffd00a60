"""How long work reports to its caller."""

from collections.abc import Callable

# Called with the share that is done, from 0 to 1. It may raise in order to cancel the work.
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """The progress report of work that nobody watches."""
