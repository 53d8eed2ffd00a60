"""The app: the workspace on the main screen, and what happens as time passes."""

import gc
from contextlib import AbstractContextManager
from functools import partial

from textual.binding import Binding
from textual.driver import Driver

from gdtui.optim.errors import InputError
from gdtui.optim.wording import listed
from gdtui.tui.app.main_screen import MainScreen
from gdtui.tui.app.predicting import predict
from gdtui.tui.app.themes import PALETTES, theme_of
from gdtui.tui.app.widgets.dialog import Chosen
from gdtui.tui.app.workspace import Action, Workspace
from gdtui.tui.drawing.gate import blank_figure
from gdtui.tui.drawing.look import Look
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.state.race import Race

_BUSY_INTERVAL = 0.1  # seconds between frames that only show progress


class Debugger(Workspace):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = ALLOW_SELECT = False  # the palette's keys are in the table of commands

    def __init__(
        self,
        race: Race,
        look: Look,
        tutor: Tutor,
        begin: Action | None = None,
        driver_class: type[Driver] | None = None,
    ) -> None:
        """`begin` is its first action."""
        super().__init__(race, look, tutor, driver_class)
        self._begin = predict if tutor.practice else begin
        self.animation_level = "none"
        for palette in PALETTES:
            self.register_theme(theme_of(palette))
        self.theme = look.palette.name

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self.arrangement.classes)
        return self.main

    def on_mount(self) -> None:
        if self._begin:
            self.session.catch_up()
            self.perform(partial(self._begin, self))

    def on_chosen(self, message: Chosen) -> None:
        self.perform(message.deed)

    def action_command_palette(self) -> None:
        from gdtui.tui.app.search import Search

        self.show(Search())

    def get_key_display(self, binding: Binding) -> str:
        """In words, which every terminal has."""
        shown = super().get_key_display(binding)
        return shown if shown.isascii() else binding.key

    def restyle(self, look: Look) -> None:
        super().restyle(look)
        self.theme = look.palette.name

    def warm_up(self) -> None:
        blank_figure()
        gc.freeze()  # what is here by now is never garbage, and looking through it would stall a key

    def undisturbed(self) -> AbstractContextManager[None]:
        return self.session.jobs.held()

    def is_catching_up(self) -> bool:
        return self.session.is_behind and not self.playback.is_playing

    def advance(self) -> float | None:
        session, tutor, seconds = self.session, self.tutor, None
        try:
            if written := self.exports.collect():
                self.tell(f"Wrote {listed(written)}.")
        except InputError as error:
            self.tell(str(error), is_error=True)
            self.wake()
        try:
            seconds = self.playback.tick()
            session.catch_up()
        except InputError as error:  # out of memory: stay here, with the runs as they are
            self.stop()
            self.tell(str(error), is_error=True)
        if not self.is_loading:
            tutor.notice(session)
        if tutor.is_locked:
            self.playback.pause()
        if trouble := tutor.record.take_trouble():
            self.tell(trouble, is_error=True)
        self.main.follow()
        return min(seconds or _BUSY_INTERVAL, _BUSY_INTERVAL) if session.jobs.running else seconds

    def draw(self) -> None:
        self.main.draw()
