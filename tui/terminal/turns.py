"""The input that has come and is not yet handled."""

from time import monotonic
from typing import NamedTuple

from textual import events

_ESCAPE_PATIENCE = 0.2  # seconds for which an Escape waits its turn


class Turn(NamedTuple):
    event: events.Event
    time: float = 0.0  # when it came
    is_early: bool = False  # it came before the last one had had its effect, and is no repeat of that


def key_of(event: events.Event) -> str:
    return event.key if isinstance(event, events.Key) else type(event).__name__


class Turns(list[Turn]):
    """The first stays here while it is being handled."""

    def add(self, event: events.Event, is_loading: bool) -> None:
        # A slow link can deliver Escape and a key together, which reads as Alt with that key.
        if isinstance(event, events.Key) and event.key.startswith("alt+"):
            self.add(events.Key("escape", None), is_loading)
            event = events.Key(event.character or event.key.removeprefix("alt+"), None)
        is_early = key_of(event) != key_of(self[-1].event) if self else is_loading
        self.append(Turn(event, monotonic(), is_early))

    def repeat(self, event: events.Key | events.Paste) -> None:
        """Takes what is being handled again, once that is done."""
        if isinstance(event, events.Key):
            self.insert(1, Turn(events.Key(event.key, event.character)))
        else:
            self.insert(1, Turn(events.Paste(event.text)))

    def skip_to_escape(self) -> bool:
        """Drops the input before an Escape that has waited long enough. False if there is none."""
        for place, (event, time, _) in enumerate(self):
            if key_of(event) == "escape" and monotonic() > time + _ESCAPE_PATIENCE:
                self[: place + 1] = [Turn(event)]
                return True
        return False
