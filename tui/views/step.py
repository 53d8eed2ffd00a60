"""The arithmetic of one step, with its real numbers."""

import math
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gdtui.optim.charts.labels import method_name
from gdtui.optim.linalg import Indices, norm
from gdtui.optim.runs.explain import Explanation, Quantity
from gdtui.optim.verdicts.verdict import Verdict
from gdtui.optim.wording import brief, counted, listed
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.tables import figure
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import View, verdict_ink

_CELL = 10
_DROP, _A_RISE = "drop:", " (rise)"
_NOT_POSITIVE = "H is not positive: no lowest point"
_TRIALS = re.compile(r" \(\d+ trials?\)")
_SPACED_SIGN = re.compile(r" ([-+=]) ")
_MOST_EIGENVALUES = 100  # that a frame has the time to find
_ROUNDING = 1e-12  # an eigenvalue this small beside the largest may be negative by rounding alone


class StepView(View):
    name, title, about, order = "step", "Step", "the next step's arithmetic", 21

    def draw(self, pane: Grid, session: Session) -> None:
        if verdict := session.verdict(session.run):
            _draw_verdict(pane, verdict, session)
            return
        move = session.explanation(session.run)
        assert move
        title = f"{method_name(move.stepper)}: next move"
        inside = pane.framed(title)
        # The names of the weights sit in the top edge, which saves a row.
        edge, taken = pane.part(2, 0, inside.width + 1, 1), pane.measure(title) + 1
        if session.hides_move:
            _draw_lines(edge, inside, _hidden_arithmetic(move), session, taken)
            return
        lines = arithmetic(move)
        room = max(2, inside.height - sum(np.ndim(line.value) > 0 for line in lines))
        remarks: list[str] = []
        for sentence in map(inside.wrap, summary(move, session.run.tol, inside)):
            remarks += sentence if len(remarks) + len(sentence) <= room else ()  # whole, or not at all
        table = inside.part(0, 0, inside.width, inside.height - len(remarks))
        used = _draw_lines(edge, table, lines, session, taken)
        if session.problem.dimension > used.columns:
            note = f" d shows all {session.problem.dimension:,} weights "
            pane.write_right(pane.width - 1, pane.height - 1, note, Ink.DIM)
        for row, remark in enumerate(remarks, min(used.rows + 1, table.height)):
            _draw_remark(inside, row, remark, move)


def _draw_verdict(pane: Grid, verdict: Verdict, session: Session) -> None:
    """Why the run ended and, if there is room, at which w."""
    run = session.run
    k = session.place(run)
    stepper = run.leg_into(k).stepper
    inside = pane.framed(f"{method_name(stepper)}: {verdict.name} at step {k}")
    row = inside.paragraph(0, session.reason(run, verdict), verdict_ink(verdict.name))
    if row > inside.height:
        pane.write_right(pane.width - 1, pane.height - 1, " d shows it all ", Ink.KEY)
    if inside.height - row > 2:  # there is room for an empty line
        row += 1
    if inside.height - row >= 2:
        names = pane.part(2, row + 1, inside.width + 1, 1)
        values = inside.part(0, row + 1, inside.width, 1)
        _draw_lines(names, values, [Quantity("w", "", run.history.w[k])], session)


def _draw_remark(inside: Grid, row: int, remark: str, move: Explanation) -> None:
    """`remark` is one line of the wrapped summary, so it may be only a part of its sentence."""
    is_a_rise = remark.startswith(_DROP) and move.next_loss > move.loss
    end = inside.write(0, row, remark, Ink.BAD if is_a_rise or remark in _NOT_POSITIVE else Ink.TEXT)
    if is_a_rise and end + len(_A_RISE) <= inside.width:
        inside.write(end, row, _A_RISE, Ink.BAD)


def _hidden_arithmetic(move: Explanation) -> list[Quantity]:
    """w, and then each vector or matrix as a row of unknowns."""
    w, *rest = arithmetic(move)
    unknowns = np.full(len(move.w), None)
    return [w, *(line._replace(value=unknowns) for line in rest if np.ndim(line.value))]


def arithmetic(move: Explanation) -> list[Quantity]:
    return [Quantity("w", "", move.w), Quantity("g", "∇ℓ", move.g), *move.lines]


def summary(move: Explanation, tol: float, grid: Grid) -> list[str]:
    """The step's scalars, the most important first."""
    remarks = []
    for sentence in (partial(_length, move, tol), partial(_drops, move)):
        tries = [sentence(3), sentence(3).replace(" = ", "="), sentence(2).replace(" = ", "=")]
        tries.append(_TRIALS.sub("", tries[-1]))
        remarks.append(next((text for text in tries if grid.measure(text) <= grid.width), tries[-1]))
    if move.rows is not None:
        remarks.append(_batch(move.rows, grid.width))
    if _curves_down(move):
        remarks.insert(0, _NOT_POSITIVE)
    return remarks


def _batch(rows: Indices, room: int) -> str:
    """The numbers of as many of its rows as fit."""
    numbers = (np.sort(rows) + 1).astype(str).tolist()
    head = "batch: rows " if len(rows) > 1 else "batch: row "
    for most in range(min(len(numbers), room // 3), 1, -1):
        text = head + listed(numbers, most)
        if len(text) <= room:
            return text
    return head + listed(numbers, 1)


def _curves_down(move: Explanation) -> bool:
    """Whether the move used a Hessian that is known to have a negative eigenvalue."""
    if move.hessian is None or len(move.s) > _MOST_EIGENVALUES or not np.isfinite(move.hessian).all():
        return False
    values = np.linalg.eigvalsh(move.hessian)
    return bool(values[0] < -_ROUNDING * abs(values[-1]))


def _length(move: Explanation, tol: float, digits: int) -> str:
    if move.is_blind:
        if move.g.any():
            return "H is 0 along g: Newton sees no way down"
        return "H has a row of 0s: s = 0 shows nothing"
    size = norm(move.s)
    rate = "" if math.isnan(move.eta) else f"η = {brief(move.eta, digits)}"
    if move.stepper.search != "none":
        rate += f" ({counted(len(move.trials), 'trial')})"
    elif move.stepper.values.get("schedule"):
        rate += f" at t = {move.t}"
    test = f"{'<' if size < tol else '≥'} δ = {brief(tol)}" if tol else "(δ is off)"
    return f"{rate}, ‖s‖ = {brief(size, digits)} {test}".lstrip(", ")


def _drops(move: Explanation, digits: int) -> str:
    achieved = move.loss - move.next_loss
    return f"{_DROP} promised {brief(move.promised, digits)}, achieved {brief(achieved, digits)}"


def label(line: Quantity) -> str:
    return f"{line.name} = {line.formula}" if line.formula else line.name


class _Used(NamedTuple):
    rows: int
    columns: int  # one for each weight that is shown


def _draw_lines(edge: Grid, grid: Grid, lines: Sequence[Quantity], session: Session, taken: int = 0) -> _Used:
    """Quantities down, weights across. The edge's first `taken` columns are in use."""
    names, dimension = session.problem.weights, session.problem.dimension
    per_weight = [line for line in lines if np.shape(line.value) in ((dimension,), (dimension, dimension))]
    left = max(taken, *(grid.measure(label(line)) for line in per_weight))
    left = max(4, min(left, grid.width - _CELL * min(2, dimension)))
    fits = max(1, (grid.width - left) // _CELL)
    columns = session.race.shown_weights(fits)
    cell = max(
        _CELL,
        min((grid.width - left) // len(columns), 2 + max(12, *(grid.measure(names[i]) for i in columns))),
    )
    _draw_names(edge, [names[i] for i in columns], left, cell)

    matrices = sum(np.ndim(line.value) == 2 for line in per_weight)
    spare, row = grid.height - len(lines), 0
    depth = 1 + max(0, spare) // max(1, matrices)
    for line in lines[max(0, -spare) :]:
        ink = Ink.BOLD if line.name == "s" else Ink.TEXT
        if not any(line is each for each in per_weight):
            grid.write(0, row, f"{label(line)} = {scalar_text(line.value)}")
            row += 1
            continue
        labels = (label(line), _SPACED_SIGN.sub(r"\1", label(line)))
        fitting = next((each for each in labels if grid.measure(each) <= left + 1), line.name)
        grid.write(0, row, fitting, ink, left + 1)
        for values in [line.value] if np.ndim(line.value) == 1 else line.value[columns[:depth]]:
            text = "".join(
                ("?" if value is None else figure(value, cell - 2)).rjust(cell)
                for value in values[columns].tolist()
            )
            grid.write(left + 1, row, text[1:], ink)
            row += 1
    return _Used(row, len(columns))


def _draw_names(edge: Grid, names: Sequence[str], left: int, cell: int) -> None:
    """Above columns that are `cell` wide and begin at `left`. A long name loses its middle."""
    for place, name in enumerate(names, 1):
        text = edge.glyphs.spell(name)
        if edge.measure(text) >= cell - 1:
            text = f"{text[: cell - 6]}~{text[-3:]}"
        edge.write_right(left + place * cell + 1, 0, f" {text} ", Ink.DIM)


def scalar_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return listed([brief(number, 4) for number in np.ravel(np.asarray(value))], 6)
