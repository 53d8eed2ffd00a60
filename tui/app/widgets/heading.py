"""The top line, and the tabs of the charts."""

from dataclasses import dataclass

from textual.content import Content
from textual.message import Message
from textual.widgets import Static, Tab, Tabs

from gdtui.tui.app.widgets.text import spelled
from gdtui.tui.state.playback import Playback
from gdtui.tui.state.session import Session
from gdtui.tui.views.registry import all_views
from gdtui.tui.views.runs import standing

_BAR, _LONGEST_NAME = 10, 24
_OTHER_VIEWS = "other"  # the last tab


class TextLine(Static):
    """Text that is laid out again only when its length changes. While it is empty, it takes no room."""

    _text = Content()

    def say(self, text: Content) -> None:
        if not text.is_same(self._text):
            needs_layout = self.styles.auto_dimensions and len(text) != len(self._text)
            self._text, self.display = text, bool(text)
            self.update(text, layout=needs_layout)


class Heading(TextLine):
    def show(self, session: Session, playback: Playback, names_problem: bool) -> None:
        problem, (loss, verdict) = session.problem, standing(session.run, session)
        parts = [spelled(self, f"{session.whereabouts:8}  ", "bold $strong")]
        if len(session.runs) == 1 and not session.hides_move:
            parts += [spelled(self, "loss ", "$dim"), spelled(self, f"{loss:8}  ")]
        if problem.title and names_problem:  # a long name gives way, so that the loss in use stays in view
            name = spelled(self, problem.title.rpartition("/")[2], "bold")
            parts += [name.truncate(_LONGEST_NAME, ellipsis=True), Content(": ")]
        left = Content.assemble(*parts, spelled(self, problem.description))

        jobs, length = session.jobs.running, playback.length if playback.is_playing else None
        if length:
            done = round(_BAR * session.step / length)
            status = f"playing {'━' * done}{'─' * (_BAR - done)} of {length}"
        elif playback.is_playing:
            status = "playing"
        elif jobs:
            job = next((job for job in jobs if job.label), jobs[0])
            status = f"{job.label or 'working'}{f' {job.share:.0%}' if job.share > 0 else ''}, esc cancels"
        elif verdict and len(session.runs) == 1:
            status = verdict
        elif session.hides_move:  # the question needs all of the formula
            status = ""
        else:
            status = "ended" if session.at_end else "paused"
        right = spelled(self, f"  {status}", "$dim" if status in ("ended", "paused") else "$key")
        self.say(left.truncate(max(1, self.size.width - len(right)), ellipsis=True, pad=True) + right)


class ChartTabs(Tabs, can_focus=False):
    """The views that say most have a tab. The last one names any other that is shown, and offers them all."""

    @dataclass
    class Asked(Message):
        name: str

    def __init__(self) -> None:
        tabs = [Tab(name.title(), id=name) for name, view in all_views().items() if view.has_tab]
        self._other = Tab("More", id=_OTHER_VIEWS)
        super().__init__(*tabs, self._other)

    def show_view(self, name: str) -> None:
        has_tab = all_views()[name].has_tab
        if (label := "More" if has_tab else name.title()) != self._other.label_text:
            self._other.label = label
        if self.active != (active := name if has_tab else _OTHER_VIEWS):
            self.active = active

    def on_tab_clicked(self, event: Tab.Clicked) -> None:
        self.post_message(self.Asked(event.tab.id or ""))
