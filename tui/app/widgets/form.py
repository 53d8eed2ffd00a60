"""A dialog of fields."""

from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Label, Select, SelectionList, Static

from gdtui.tui.app.widgets.dialog import Chosen, Deed, Dialog
from gdtui.tui.app.widgets.text import TextField, spelled


class Dial(Select[str], inherit_bindings=False):
    """It turns with the arrows or space, and jumps by a first letter. A click opens its list."""

    BINDINGS = [Binding("right,space", "turn(1)", "change"), Binding("left", "turn(-1)", show=False)]

    def __init__(self, text: str, choices: Sequence[str], placeholder: str) -> None:
        self._choices = list(choices) if text in choices else [text, *choices]
        options = [(spelled(self, choice or placeholder), choice) for choice in self._choices]
        super().__init__(options, allow_blank=False, value=text, compact=True)

    def action_turn(self, by: int) -> None:
        self.value = self._choices[(self._choices.index(str(self.value)) + by) % len(self._choices)]

    def on_key(self, event: events.Key) -> None:
        after = self._choices.index(str(self.value)) + 1
        onward = [*self._choices[after:], *self._choices[:after]]
        self.value = next((each for each in onward if each[:1].casefold() == event.character), self.value)


class Field(Horizontal):
    def __init__(
        self, name: str, text: str, about: str, choices: Sequence[str] = (), placeholder: str = ""
    ) -> None:
        self.about = about
        self._entry = Dial(text, choices, placeholder) if choices else TextField(text, placeholder)
        super().__init__(Label(spelled(self, name)), self._entry)

    @property
    def text(self) -> str:
        return str(self._entry.value).strip()


class TickField(Horizontal):
    """A field in which any number of things are chosen."""

    def __init__(self, name: str, things: dict[str, str], ticked: Sequence[str], about: str) -> None:
        """`things` has a label for each name."""
        self.about = about
        rows = ((spelled(self, label), thing, thing in ticked) for thing, label in things.items())
        self._list = SelectionList[str](*rows, compact=True)
        super().__init__(Label(name), self._list)

    @property
    def ticked(self) -> set[str]:
        return set(self._list.selected)


class Form(Dialog):
    BINDINGS = [
        Binding("enter", "submit", "apply", priority=True),
        Binding("tab,down", "app.focus_next", "next", key_display="tab"),
        Binding("shift+tab,up", "app.focus_previous", show=False),
    ]

    def __init__(self, title: str, fields: Sequence[Field | TickField], submit: Deed) -> None:
        """`submit` reads the fields that it needs."""
        self._submit, self._about = submit, Static(id="about")
        super().__init__(title, [Vertical(*fields, id="fields"), self._about])

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        field = next(each for each in event.widget.ancestors if isinstance(each, Field | TickField))
        self._about.update(spelled(self, field.about))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a dial's list is open, enter chooses from that."""
        return action != "submit" or not any(dial.expanded for dial in self.query(Dial))

    def action_submit(self) -> None:
        self.post_message(Chosen(self._submit))
