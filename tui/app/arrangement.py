"""Which view goes in which place on the screen. The places themselves are in app.tcss."""

from typing import NamedTuple

from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.state.scene import Scene
from gdtui.tui.views.registry import all_views

SMALLEST = (60, 18)
# From this height there is room for a timeline, and from this width too for the panes beside the charts.
_TALL, _WIDE = 30, 110


class Arrangement(NamedTuple):
    charts: dict[str, str]  # by place: left, right, corner (below that), timeline and step (beside that)
    runs: str  # the place of the runs' key: strip, legend (below the right chart) or none
    classes: frozenset[str]  # for the style sheet


def arrange(scene: Scene, columns: int, rows: int, tutor: Tutor) -> Arrangement:
    upper, lower = list(dict.fromkeys(scene.view)), {}
    is_tall, is_exercise = rows >= _TALL, bool(tutor.study or tutor.prediction)
    if tutor.prediction:  # the path, for the guess to be drawn on, and no view that gives the move away
        upper = ["path", *(name for name in upper if name != "path" and all_views()[name].is_discreet)][:2]
    elif scene.full or (is_exercise and not is_tall):
        pass
    elif is_tall and not is_exercise:  # a page may speak of its right chart, which must stay there
        if upper != ["loss"]:
            upper, lower = [name for name in upper if name != "loss"], {"timeline": "loss"}
        lower["step"] = "step"
    elif is_tall and upper[1:] == ["step"] and "loss" not in upper:  # the step needs no whole column
        upper, lower = [upper[0], "loss"], {"corner": "step"}
    else:
        lower["corner" if len(upper) == 2 or upper == ["path"] else "step"] = "step"
    charts = dict(zip(("left", "right"), upper, strict=False))
    charts |= {place: name for place, name in lower.items() if name not in upper}

    runs = "legend" if is_exercise and not is_tall and "right" in charts else "strip"
    conditions = {
        "-tiny": columns < SMALLEST[0] or rows < SMALLEST[1],
        "-tall": is_tall,
        "-folded": is_exercise or not is_tall or columns < _WIDE,
        "-exercise": is_exercise,
        "-predicting": tutor.prediction is not None,
        "-full": scene.full,
        "-one-column": "right" not in charts and "corner" not in charts,
        "-no-lower": "timeline" not in charts and "step" not in charts,
        "-lone-step": "right" not in charts,
        "-cornered": "corner" in charts and not is_tall,
    }
    classes = frozenset(name for name, holds in conditions.items() if holds)
    return Arrangement(charts, runs if len(scene.optimizer) > 1 else "", classes)
