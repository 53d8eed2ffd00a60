"""The pane of a lesson's page or a prediction: text, with choices or a field for the answer."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Label

from gdtui.tui.app.exercises import Blank, Choices, Worksheet
from gdtui.tui.app.widgets.side import UP_AND_DOWN, ChoiceList, Moved
from gdtui.tui.app.widgets.text import TextField, spelled
from gdtui.tui.drawing.look import Look

# No answer has these keys in it, and none begins with those. So they keep their own meaning.
_NEVER_TYPED, _NEVER_FIRST = "!?:", "q,"
DECLINED = [*_NEVER_TYPED, *_NEVER_FIRST]


class AnswerField(TextField):
    BINDINGS = [Binding("enter", "submit", "check")]

    def check_consume_key(self, key: str, character: str | None) -> bool:
        is_new = self.selected_text == self.value
        is_command = character in [*_NEVER_TYPED] or (is_new and character in [*_NEVER_FIRST])
        return super().check_consume_key(key, character) and not is_command

    def key_escape(self) -> None:
        self.select_all()


class ExercisePane(VerticalScroll, inherit_bindings=False):
    BINDINGS = [
        *UP_AND_DOWN,
        Binding("pageup", "page_up", show=False),
        Binding("pagedown", "page_down", show=False),
    ]

    sheet, _look = Worksheet(), Look()

    def show(self, sheet: Worksheet, choice: int | None, look: Look) -> None:
        if (sheet, look) != (self.sheet, self._look) and (sheet.title or self.sheet.title):
            is_turned, self.sheet, self._look = sheet.title != self.sheet.title, sheet, look
            self.run_worker(self._fill(is_turned, choice))
        elif isinstance(sheet.entry, Choices):
            for choices in self.query(ChoiceList):
                if choices.highlighted != choice:
                    choices.highlighted = choice
                    self.scroll_end(animate=False)

    async def _fill(self, is_turned: bool, choice: int | None) -> None:
        had_focus = self.has_focus_within
        self.watch_show_vertical_scrollbar()
        await self.recompose()
        self.show(self.sheet, choice, self._look)
        self.can_focus = not isinstance(self.sheet.entry, Blank)
        if self.sheet.title and (is_turned or had_focus or self.sheet.entry):
            (self if self.can_focus else self.query_one(AnswerField)).focus(scroll_visible=False)
        if is_turned:
            self.scroll_home(animate=False)
        elif news := self.query(".news"):  # a reply must be in view, whatever gives way
            self.call_after_refresh(self.scroll_to_widget, news.last(), animate=False)

    def watch_show_vertical_scrollbar(self) -> None:
        marks = " ✓" * self.sheet.is_done + " (page up and page down scroll)" * self.show_vertical_scrollbar
        self.border_title = spelled(self, f" {self.sheet.title}{marks} ")

    def compose(self) -> ComposeResult:
        for part in self.sheet.parts:
            if isinstance(part, Choices):
                choices = ChoiceList()
                choices.can_focus = False
                texts = [f"{number}) {text.replace('`', '')}" for number, text in enumerate(part.texts, 1)]
                choices.show([(spelled(self, text), True) for text in texts], None)
                yield choices
            elif isinstance(part, Blank):
                yield Horizontal(Label(spelled(self, part.label)), AnswerField(part.text, part.placeholder))
            else:
                from gdtui.tui.app.widgets.prose import Prose  # only here, as Markdown is slow to import

                yield Prose(part.paragraphs, part.classes)

    def action_move(self, by: int) -> None:
        if isinstance(self.sheet.entry, Choices):
            self.post_message(Moved(self, by))
        else:
            self.scroll_relative(y=by)

    def on_input_changed(self, event: TextField.Changed) -> None:
        if isinstance(self.sheet.entry, Blank) and event.value != self.sheet.entry.text:
            self.scroll_to_widget(event.input, animate=False)
            self.refresh_bindings()
