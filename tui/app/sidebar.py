"""The Problem, Optimizer and Settings panes, and the one line that they fold into."""

from collections.abc import Callable, Sequence
from functools import partial

from gdtui.tui.app import choices, forms, menus, sliders
from gdtui.tui.app.choices import Listing
from gdtui.tui.app.desk import Desk, Focus
from gdtui.tui.app.dialogs import Button, Handle, Wheel
from gdtui.tui.app.sliders import Slider
from gdtui.tui.drawing.grid import Grid, first_shown
from gdtui.tui.drawing.palettes import Ink

WIDTH = 26
_MOST_SLIDER_ROWS = 7
_LABEL_COLUMNS, _VALUE_COLUMNS = 2, 6
_FOLDED_TRACK = 14


def settings_height(found: Sequence[Slider]) -> int:
    return 2 + min(len(found), _MOST_SLIDER_ROWS)


def draw_sidebar(area: Grid, desk: Desk, found: Sequence[Slider], low: int) -> dict[Focus, Grid]:
    """The settings take the last `low` rows. The lists share the rest in proportion to their lengths."""
    problems, optimizers = choices.problems(desk), choices.optimizers(desk)
    rest, lengths = area.height - low, [len(_rows(each)) + 2 for each in (problems, optimizers)]
    upper = round(rest * lengths[0] / sum(lengths))
    panes = {
        Focus.PROBLEM: area.part(0, 0, WIDTH, upper),
        Focus.OPTIMIZER: area.part(0, upper, WIDTH, rest - upper),
        Focus.SETTINGS: area.part(0, rest, WIDTH, low),
    }
    _draw_list(panes[Focus.PROBLEM], desk, Focus.PROBLEM, problems)
    _draw_list(panes[Focus.OPTIMIZER], desk, Focus.OPTIMIZER, optimizers)
    _draw_settings(panes[Focus.SETTINGS], desk, found)
    return panes


def _opener(desk: Desk, focus: Focus) -> tuple[str, Callable[[], None]]:
    """The key that opens a pane's dialog, where anything can be typed, and its action."""
    key, action = {
        Focus.PROBLEM: ("f", menus.problem_menu),
        Focus.OPTIMIZER: ("o", menus.optimizer_menu),
        Focus.SETTINGS: ("e", forms.settings_form),
    }[focus]
    return key, partial(action, desk)


def _in_focus(
    desk: Desk, focus: Focus, action: Callable[..., None] | None = None, *arguments: object
) -> None:
    desk.focus = focus
    if action:
        action(*arguments)


def _framed(pane: Grid, desk: Desk, focus: Focus, on_wheel: Callable[[int], None]) -> Grid:
    pane.framed(focus.value)
    pane.attach(Button(partial(_in_focus, desk, focus)))
    pane.attach(Wheel(partial(_in_focus, desk, focus, on_wheel)))
    key, action = _opener(desk, focus)
    corner = pane.part(pane.width - 9, 0, 8, 1)
    corner.write(corner.write(0, 0, f" {key}", Ink.KEY), 0, " type ", Ink.DIM)
    corner.attach(Button(action))
    return pane.part(1, 1, pane.width - 2, pane.height - 2)


def _rows(listing: Listing) -> list[int | None]:
    """The index of each choice, with None for the gap between two groups."""
    rows: list[int | None] = []
    for index, choice in enumerate(listing.choices):
        if index and choice.group != listing.choices[index - 1].group:
            rows.append(None)
        rows.append(index)
    return rows


def _say_what_is_hidden(pane: Grid, above: int, below: int) -> None:
    marks = [f"{arrow} {count}" for arrow, count in (("▴", above), ("▾", below)) if count > 0]
    if marks:
        pane.write_right(pane.width - 1, pane.height - 1, f" {'  '.join(marks)} more ", Ink.DIM)


def _draw_list(pane: Grid, desk: Desk, focus: Focus, listing: Listing) -> None:
    inside, rows = _framed(pane, desk, focus, partial(choices.move, desk, listing)), _rows(listing)
    first = first_shown(len(rows), rows.index(listing.current), inside.height)
    shown = rows[first : first + inside.height]
    for y, index in enumerate(shown):
        if index is None:
            continue
        choice = listing.choices[index]
        if index == listing.current:
            label = f" > {choice.label}".ljust(inside.width)
            inside.write(0, y, label, Ink.CHOSEN if desk.focus is focus else Ink.BOLD)
        elif listing.can_run(choice):
            inside.write(3, y, choice.label)
        else:
            reason = " needs data" if focus is Focus.OPTIMIZER else ""
            inside.write(1, y, f"× {choice.label}{reason}", Ink.FRAME)
        choose = partial(_in_focus, desk, focus, choices.choose, desk, listing, index)
        inside.part(0, y, inside.width, 1).attach(Button(choose))
    above, below = rows[:first], rows[first + len(shown) :]
    _say_what_is_hidden(pane, len(above) - above.count(None), len(below) - below.count(None))
    about = inside.wrap(listing.choices[listing.current].about, inside.width - 2)
    if len(rows) + len(about) < inside.height:
        for y, line in enumerate(about, inside.height - len(about)):
            inside.write(1, y, line, Ink.DIM)


def _draw_settings(pane: Grid, desk: Desk, found: Sequence[Slider]) -> None:
    inside = _framed(pane, desk, Focus.SETTINGS, partial(sliders.choose_next, desk))
    chosen = sliders.chosen(desk, found)
    first = first_shown(len(found), chosen, inside.height)
    for y, slider in enumerate(found[first : first + inside.height]):
        _draw_slider(inside.part(0, y, inside.width - 1, 1), desk, slider, slider is found[chosen])
    _say_what_is_hidden(pane, first, len(found) - first - inside.height)


def _choose_slider(desk: Desk, name: str) -> None:
    desk.focus = Focus.SETTINGS
    desk.slider = name


def _draw_slider(line: Grid, desk: Desk, slider: Slider, is_chosen: bool) -> None:
    """Its name, its track and its value."""
    ink = Ink.DIM
    if is_chosen:
        ink = Ink.CHOSEN if desk.focus is Focus.SETTINGS else Ink.BOLD
    left = max(_LABEL_COLUMNS + 2, line.write(0, 0, f" {slider.label} ", ink, line.width // 2))
    line.write_right(line.width, 0, slider.shown, Ink.BOLD if is_chosen else Ink.DIM)
    line.attach(Button(partial(_choose_slider, desk, slider.name)))
    track = line.part(left, 0, line.width - left - max(_VALUE_COLUMNS, line.measure(slider.shown)) - 1, 1)
    if track.width < 2:
        return
    handle = round(slider.share * (track.width - 1))
    track.write(0, 0, "─" * track.width, Ink.FRAME)
    rule = "━" if is_chosen else "─"
    track.write(0, 0, rule * handle + "●", Ink.KEY if is_chosen else Ink.DIM)

    def move(column: int, row: int) -> None:
        desk.focus = Focus.SETTINGS
        place = column - track.box.x  # on the track as it was when it was pressed
        sliders.drag(
            desk, slider.name, slider.value if place == handle else slider.stop_at(place / (track.width - 1))
        )

    track.attach(Handle(move))


def draw_folded(line: Grid, desk: Desk, found: Sequence[Slider]) -> None:
    """What is chosen in each pane. The keys act on it as they do on the panes."""
    slider = found[sliders.chosen(desk, found)]
    slider_columns = min(_FOLDED_TRACK, line.width // 6) + max(_LABEL_COLUMNS, line.measure(slider.label))
    slider_columns += _VALUE_COLUMNS + 3
    room = (line.width - slider_columns - 3) // 2
    for place, (focus, listing) in enumerate(
        [(Focus.PROBLEM, choices.problems(desk)), (Focus.OPTIMIZER, choices.optimizers(desk))]
    ):
        part, has_focus = line.part(place * room, 0, room, 1), desk.focus is focus
        x = part.write(1, 0, focus.value, Ink.KEY if has_focus else Ink.DIM)
        label = listing.choices[listing.current].label
        if has_focus:
            x = part.write(x + 1, 0, f" {label} ", Ink.CHOSEN, room - x - 3)
            part.write(x, 0, "▴▾", Ink.KEY)
        else:
            part.write(x + 2, 0, label, Ink.BOLD)
        _, open_menu = _opener(desk, focus)
        part.attach(Button(partial(_in_focus, desk, focus, open_menu)))
        part.attach(Wheel(partial(_in_focus, desk, focus, choices.move, desk, listing)))
    _draw_slider(
        line.part(line.width - slider_columns - 3, 0, slider_columns, 1), desk, slider, is_chosen=True
    )
    if desk.focus is Focus.SETTINGS:
        line.write_right(line.width, 0, "▴▾", Ink.KEY)
