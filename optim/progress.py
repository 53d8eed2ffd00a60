"""How long work reports to its caller, and how it is cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Called with the share that is done, from 0 to 1. It may raise in order to cancel the work.
Progress = Callable[[float], None]

_check: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


def unwatched(share: float) -> None:
    """The progress report of work that nobody watches."""


def stop_if_cancelled() -> None:
    """Every costly evaluation begins with this, so that work with no reports can be cancelled too."""
    if check := _check.get():
        check()


@contextmanager
def cancelled_by(check: Callable[[], None] | None) -> Iterator[None]:
    """Within this, `stop_if_cancelled` calls `check`, which raises to cancel. With None nothing does."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def part_of(progress: Progress, place: int, count: int) -> Progress:
    """The report of one of so many equal parts of the work, counted from 0."""
    return lambda share: progress((place + share) / count)
