"""The Settings pane: a list of sliders."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from gdtui.tui.app.sliders import Slider
from gdtui.tui.app.widgets.side import ChoiceList
from gdtui.tui.app.widgets.text import spelled

_LABEL_COLUMNS, _LONGEST_LABEL, _VALUE_COLUMNS = 3, 9, 7
_ADJUST = Binding.Group("turn")


class SliderList(ChoiceList):
    """Without the focus it rests on the first slider, which is η, since + and - move that."""

    BINDINGS = [
        Binding("minus,underscore", "nudge(False)", "lower", group=_ADJUST),
        Binding("plus,equals_sign", "nudge(True)", "raise", group=_ADJUST),
    ]

    @dataclass
    class Turned(Message):
        slider: Slider
        value: float

    _sliders: Sequence[Slider] = ()
    _chosen = ""  # by name, since the sliders change with the optimizer
    _dragged: tuple[Slider, range] | None = None  # as it was when it was pressed, with its track's columns

    def show_sliders(self, sliders: Sequence[Slider]) -> None:
        self._sliders = sliders
        names = [slider.name for slider in sliders]
        chosen = names.index(self._chosen) if self._chosen in names else 0
        self.show([(self._row(slider, slider is sliders[chosen]), True) for slider in sliders], chosen)

    def _label(self, slider: Slider) -> Content:
        return spelled(self, slider.label).truncate(_LONGEST_LABEL, ellipsis=True)

    def _track(self, slider: Slider) -> range:
        label, value = self._label(slider).cell_length + 1, spelled(self, slider.shown).cell_length + 1
        return range(max(_LABEL_COLUMNS, label), self.content_size.width - max(_VALUE_COLUMNS, value))

    def _row(self, slider: Slider, is_chosen: bool) -> Content:
        track, label, value = self._track(slider), self._label(slider), spelled(self, slider.shown)
        handle = round(slider.share * (len(track) - 1))
        passed = ("━" if is_chosen else "─") * handle + "●" if track else ""
        return Content.assemble(
            label,
            " " * (track.start - label.cell_length),
            spelled(self, passed, "$key" if is_chosen else ""),
            spelled(self, "─" * (len(track) - handle - 1), "$frame"),
            value.pad_left(max(0, self.content_size.width - track.stop - value.cell_length)),
        )

    def _choose(self, name: str) -> None:
        self._chosen = name
        self.show_sliders(self._sliders)

    def on_resize(self) -> None:
        self._choose(self._chosen)

    def on_blur(self) -> None:
        self._choose("")

    def action_move(self, by: int) -> None:
        self.focus()
        self._choose(self._sliders[((self.highlighted or 0) + by) % len(self._sliders)].name)

    def action_nudge(self, up: bool) -> None:
        slider = self._sliders[self.highlighted or 0]
        self.post_message(self.Turned(slider, slider.next_stop(up)))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1 and (row := event.y + self.scroll_offset.y) < len(self._sliders):
            slider = self._sliders[row]
            self._choose(slider.name)
            if event.x in (track := self._track(slider)) and len(track) > 1:
                self._dragged = slider, track
                self.capture_mouse()
                self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._dragged:
            slider, track = self._dragged
            place, last = event.x - track.start, len(track) - 1
            value = slider.value if place == round(slider.share * last) else slider.stop_at(place / last)
            self.post_message(self.Turned(slider, value))

    def on_mouse_up(self) -> None:
        self._dragged = None
        self.release_mouse()
