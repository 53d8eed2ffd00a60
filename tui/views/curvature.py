"""The Hessian's eigenvalues at the cursor, and what they mean for η."""

import numpy as np

from gdtui.optim.linalg import MAX_DENSE, RANK_CUTOFF, Vector
from gdtui.optim.wording import brief
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.drawing.tables import TableRow, draw_table
from gdtui.tui.state.session import Session
from gdtui.tui.views.view import NotHere, View


class CurvatureView(View):
    name, title, order = "curvature", "Curvature", 4
    is_text = True
    about = "eigenvalues, condition number and the stable range of η"

    def draw(self, pane: Grid, session: Session) -> None:
        run, problem = session.run, session.problem
        if problem.dimension > MAX_DENSE:
            raise NotHere(f"The Hessian is built for at most {MAX_DENSE:,} weights.")
        k = session.place(run)

        def spectrum(_: object) -> Vector:
            H = problem.hessian(run.history.w[k].copy())
            if not np.isfinite(H).all():
                raise NotHere("The Hessian is not finite here. Step back with p.")
            return np.linalg.eigvalsh(H)[::-1]

        values = session.ask("spectrum", run, k, spectrum, problem.hessian_cost)
        stepper, eta = run.leg_from(k).stepper, float(run.history.eta[min(k + 1, run.last)])
        # Only for plain descent does η alone say whether the steps are stable.
        gd_eta = eta if stepper.stage.method.name in ("gd", "sgd") and eta > 0 else None
        inside = pane.framed("Curvature at w")
        row = 0
        for text, ink in _remarks(values, gd_eta):
            row = inside.paragraph(row, text, ink)
        if inside.height - row > 4:  # there is room for an empty line
            row += 1
        row = _draw_spectrum(inside, row, values, gd_eta) + 1
        note = "Each step multiplies the error along an eigenvector by its 1 - ηλ."
        if gd_eta is not None and row + len(inside.wrap(note)) <= inside.height:
            inside.paragraph(row, note, Ink.DIM)


def _draw_spectrum(inside: Grid, row: int, values: Vector, eta: float | None) -> int:
    """A table of the eigenvalues, or of those at both ends, with a bar for each. Returns the row after it."""
    room = max(2, inside.height - row - 1)
    shown = list(range(len(values)))
    if len(values) > room:
        shown = shown[: (room + 1) // 2] + shown[len(values) - room // 2 :]
    rows = [TableRow(["", "value"] if eta is None else ["", "value", "1 - ηλ"], Ink.DIM)]
    for i in shown:
        cells = [f"λ{i + 1}", brief(values[i])]
        if eta is not None:
            cells.append(brief(1 - eta * values[i]))
        rows.append(TableRow(cells))
    left = draw_table(inside, row, rows, least=6) + 2

    sizes = np.log10(np.abs(values) / (np.abs(values).max() or 1.0))
    decades = min(16, max(3, -np.floor(sizes[np.isfinite(sizes)].min(initial=0)) + 1))
    inside.write(left, row, "|λ|, log scale" if inside.width - left > 18 else "", Ink.DIM)
    for line, i in enumerate(shown, row + 1):
        length = int(np.ceil(max(0, 1 + sizes[i] / decades) * (inside.width - left)))
        inside.write(left, line, "■" * length, Ink.SECOND if values[i] > 0 else Ink.BAD)
    return row + len(rows)


def _remarks(values: Vector, eta: float | None) -> list[tuple[str, int]]:
    top, bottom = values[0], values[-1]
    zero = RANK_CUTOFF * max(abs(top), abs(bottom))
    if bottom > zero:
        shape = f"It curves up every way: condition number {brief(top / bottom)}."
    elif bottom < -zero:
        shape = "A saddle shape: some λ < 0." if top > zero else "A dome: no λ is above 0."
    else:
        shape = "Flat along some direction: the condition number is infinite."
    remarks: list[tuple[str, int]] = [(shape, Ink.TEXT)]
    if top <= zero:
        return remarks
    remarks.append((f"gd is stable for η < 2/λmax = {brief(2 / top)}.", Ink.TEXT))
    if eta is not None:
        side, ink = ("inside", Ink.GOOD) if eta * top < 2 else ("outside", Ink.BAD)
        remarks.append((f"η = {brief(eta)} is {side} that range.", ink))
    return remarks
