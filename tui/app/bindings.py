"""The table of commands as Textual's bindings, and which of them the footer offers."""

from collections.abc import Iterator

from textual.binding import Binding

from gdtui.tui.app.keys import COMMANDS, Command, command_for
from gdtui.tui.app.widgets.exercise_pane import DECLINED
from gdtui.tui.app.workspace import Workspace

# An answer's field would take even the keys that it declines, and a list those that move the start.
_PRIORITY = [*DECLINED, "up", "down"]
# Where the footer has no room for all that works, it keeps any not named here, and then the first of these.
_NEEDED = ["hint", "step", "back", "rate", "find", "skip", "play", "reset", "pane", "edit", "view", "lessons"]
_NEEDED += ["full", "add run"]
_MOST_OFFERED = 13


def bindings() -> Iterator[Binding]:
    """A key that the footer can show has a second binding, so that it still answers while it is not shown."""

    def bound(key: str, action: str, label: str = "") -> Binding:
        name, group = key.replace(",", "comma"), Binding.Group(label)
        return Binding(name, action, label, show=bool(label), priority=key in _PRIORITY, group=group)

    for index, command in enumerate(COMMANDS):
        if command.label:
            yield bound(command.key, f"offered({index})", command.label)
    for key in dict.fromkeys(key for command in COMMANDS for key in command.keys.split()):
        yield bound(key, f"press({key!r})")


def offered_commands(app: Workspace) -> list[Command]:
    """Those that work now, as far as they fit."""
    labelled = [each for each in COMMANDS if each.label and (each.is_free or not app.tutor.is_locked)]
    able = [each for each in labelled if each.works(app) and command_for(app, each.key) is each]
    able.sort(key=lambda each: _NEEDED.index(each.label) if each.label in _NEEDED else -1)
    room, fitting = app.size.width, []
    if app.tutor.awaits_typing:
        room -= len(" enter check ")  # which the field offers
    for command in able[:_MOST_OFFERED]:
        fitting.append(command)
        labels = {each.label for each in fitting}  # keys that share one stand together
        if sum(len(each.key) + 1 for each in fitting) + sum(len(label) + 2 for label in labels) > room:
            return fitting[:-1]
    return fitting
