"""A dialog with a list, which typing narrows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from gdtui.tui.app.widgets.dialog import Chosen, Deed, Dialog
from gdtui.tui.app.widgets.text import TextField, spelled

_MOST_SHOWN, _WIDEST_LABEL = 300, 34


class Item(NamedTuple):
    label: str
    detail: str
    deed: Deed


class Menu(Dialog):
    """With `typed`, text that matches no item is a choice of its own."""

    BINDINGS = [
        Binding("enter", "list('select')", "choose", priority=True),
        Binding("up,ctrl+p", "list('cursor_up')", show=False),
        Binding("down,ctrl+n", "list('cursor_down')", show=False),
        Binding("pageup", "list('page_up')", show=False),
        Binding("pagedown", "list('page_down')", show=False),
    ]

    def __init__(
        self,
        title: str,
        items: Sequence[Item],
        chosen: str = "",
        prompt: str = "type to narrow the list",
        typed: Callable[[str], Item] | None = None,
    ) -> None:
        self._items, self._matches, self._typed = items, items, typed
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        super().__init__(title, [TextField(placeholder=prompt), self._list])
        self._offer(items, next((i for i, item in enumerate(items) if item.label == chosen), 0))

    def on_input_changed(self, event: TextField.Changed) -> None:
        text = event.value.strip()
        found = [item for item in self._items if item.label.casefold().startswith(text.casefold())]
        found.sort(key=lambda item: item.label != text)
        if text and self._typed and not found:
            found = [self._typed(text)]
        self._offer(found or [item for item in self._items if text.casefold() in item.label.casefold()])
        self.refuse("")

    def _offer(self, matches: Sequence[Item], chosen: int = 0) -> None:
        self._matches = matches[:_MOST_SHOWN]
        labels = [spelled(self, item.label) for item in self._matches]
        width = min(_WIDEST_LABEL, max((label.cell_length for label in labels), default=0))
        options = [
            Option(Content.assemble(" ", label.pad_right(max(0, width - label.cell_length) + 2), detail))
            for label, detail in zip(labels, (spelled(self, item.detail) for item in matches), strict=False)
        ]
        if not matches or len(matches) > _MOST_SHOWN:
            options.append(Option(" type to find the rest" if matches else " nothing matches", disabled=True))
        self._list.set_options(options).highlighted = chosen

    async def action_list(self, action: str) -> None:
        await self._list.run_action(action)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.post_message(Chosen(self._matches[event.option_index].deed))
