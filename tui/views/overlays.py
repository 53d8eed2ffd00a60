"""What can be laid over the path chart: the downhill direction, the next step and the model's contour."""

import numpy as np

from gdtui.optim.charts.planes import Plane
from gdtui.optim.linalg import Matrix, Vector, norm
from gdtui.optim.methods.method import Method
from gdtui.optim.studies.local import curvature_within, model_ellipse
from gdtui.tui.drawing.chart import Chart
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.state.session import Session


def draw_overlays(chart: Chart, plane: Plane, session: Session) -> str:
    """Returns a remark on anything that could not be drawn."""
    run, problem, wanted = session.run, session.problem, session.scene.show
    move = session.explanation(run)
    if move is None or session.has_ended(run):
        return ""
    here, g, remark = plane.axes @ move.w, plane.axes @ move.g, ""
    if "ellipse" in wanted:
        key = (move.step, plane.key)
        H = session.ask(
            "bend", run, key, lambda _: curvature_within(problem, move.w, plane.axes), problem.hessian_cost
        )
        offsets = model_ellipse(g, H)
        if offsets is None:
            remark = "no ellipse: H is not positive"
        else:
            chart.line(here[0] + offsets[:, 0], here[1] + offsets[:, 1], Ink.SECOND)
            _name_the_contour(chart, here + offsets)
    if "gradient" in wanted and norm(g):
        _arrow(chart, here, -g * chart.view.rows / 2 / _columns_along(chart, g), "-g", Ink.FIRST)
    if "step" in wanted:
        s, method = plane.axes @ move.s, move.stepper.stage.method
        if isinstance(method, Method) and method.coasts:
            push = -move.eta * plane.axes @ move.estimate
            _arrow(chart, here, s - push, "momentum", Ink.FAINT)
            _arrow(chart, here + s - push, push, "-ηg", Ink.FIRST, label_at=0.5)
        _arrow(chart, here, s, "s", Ink.MARK)
    return remark


def _name_the_contour(chart: Chart, points: Matrix) -> None:
    """At its rightmost point in view."""
    seen = points[chart.view.inside(chart.view.dots(points[:, 0], points[:, 1]))]
    if len(seen) and _columns_along(chart, np.ptp(seen, axis=0)) > 8:
        x, y = seen[seen[:, 0].argmax()]
        chart.label(x, y, "model", Ink.SECOND)


def _columns_along(chart: Chart, shaft: Vector) -> float:
    """Its length on the screen, where a row is as long as two columns."""
    x, y, columns, rows = chart.view
    return norm(shaft * np.array([columns / (x.high - x.low), 2 * rows / (y.high - y.low)]))


def _arrow(chart: Chart, tail: Vector, shaft: Vector, name: str, ink: int, label_at: float = 1.0) -> None:
    xs, ys = zip(tail, tail + shaft, strict=True)
    chart.line(xs, ys, ink)
    if _columns_along(chart, shaft) > (len(name) - 1) / 2:  # a label on a short arrow would hide it
        x, y = tail + label_at * shaft
        chart.label(x, y, name, ink, leftwards=shaft[0] < 0)
