"""A Textual theme for each palette, so that the widgets have the colours of the charts."""

from rich.color import Color
from textual.theme import Theme

from gdtui.tui.app.widgets.chart_pane import style_of
from gdtui.tui.drawing.palettes import DARK, LIGHT, MONOCHROME, SIXTEEN, Ink, Palette

PALETTES = (DARK, LIGHT, SIXTEEN, MONOCHROME)
# The ground of a field, of the footer and of a chosen row without the focus, where there are greys.
_RAISED = {DARK: "#303030", LIGHT: "#e4e4e4"}


def _hex(colour: Color | None) -> str:
    assert colour
    return colour.get_truecolor().hex


def theme_of(palette: Palette) -> Theme:
    source = palette if palette.has_colour else SIXTEEN  # the painter reverses what is not on black
    text, dim, frame, key, good, bad, strong = (
        _hex(style_of(source, ink, 0).color)
        for ink in (Ink.TEXT, Ink.DIM, Ink.FRAME, Ink.KEY, Ink.GOOD, Ink.BAD, Ink.MARK)
    )
    if source is SIXTEEN:  # as a hex colour, its bright red would come back as the dark one
        bad = "#ff5555"
    paper = _hex(style_of(source, 0, 0).bgcolor)
    variables = {"dim": dim, "frame": frame, "key": key, "good": good, "bad": bad, "strong": strong}
    variables |= {"ink": text, "paper": paper, "raised": _RAISED.get(palette, paper)}
    variables["chosen-ink"] = strong if palette in _RAISED else paper
    variables["chosen-paper"] = _RAISED.get(palette, text)
    return Theme(palette.name, key, foreground=text, background=paper, variables=variables)
