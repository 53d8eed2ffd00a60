"""Runs as a table, CSV or JSON. Rows go out in blocks, so a long run needs no second copy in memory."""

import csv
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TextIO

import numpy as np

from gdtui.optim.linalg import Indices
from gdtui.optim.methods.stages import plan_text
from gdtui.optim.problems.objective import Objective
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.runs.run import Run
from gdtui.optim.verdicts.remedy import as_options
from gdtui.optim.verdicts.verdict import judge
from gdtui.optim.wording import brief
from gdtui.tui.drawing.glyphs import Glyphs, width
from gdtui.tui.drawing.tables import Columns, figure_or_dash

_TABLE_WEIGHTS = 6
_HEADINGS = {"grad_norm": "‖g‖", "eta": "η", "step_norm": "‖s‖"}


class Report(NamedTuple):
    run: Run
    verdict: str
    reason: Callable[[], str]  # which takes time, and not every format has
    steps: Indices
    extras: tuple[tuple[str, Any], ...] = ()  # what a sweep adds
    progress: Progress = unwatched

    @staticmethod
    def of(run: Run, steps: Indices, progress: Progress = unwatched) -> "Report":
        """With the verdict at the last of these steps, and its remedy."""
        verdict = judge(run, int(steps[-1]), progress)
        return Report(
            run, verdict.name, partial(verdict.explained, as_options, progress), steps, (), progress
        )

    def blocks(self) -> Iterator[Indices]:
        size = max(1, min(4096, int(200_000 / self.run.problem.cost), 100_000 // self.run.problem.dimension))
        for first in range(0, len(self.steps), size):
            self.progress(first / len(self.steps))
            yield self.steps[first : first + size]

    def column(self, name: str, steps: Indices) -> Any:
        if name in ("loss", "grad_norm"):
            return getattr(self.run.measured(steps), name)
        if name in self.run.problem.measures:
            return self.run.problem.measure(name, self.run.history.w[steps])
        if name in ("step", "passes"):
            return steps if name == "step" else self.run.passes(steps)
        return getattr(self.run.history, name)[steps]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The scalar columns, and then w as a list."""
        names = [*scalar_columns(self.run.problem), "w"]
        for steps in self.blocks():
            yield from zip(*(self.column(name, steps).tolist() for name in names), strict=True)

    def coefficients(self) -> dict[str, float]:
        problem = self.run.problem
        return problem.coefficients(self.run.history.w[self.steps[-1]]) if problem.model else {}


def scalar_columns(problem: Objective) -> list[str]:
    names = ["step", "loss", *problem.measures, "grad_norm", "eta", "step_norm"]
    return [*names, "passes"] if problem.rows else names


def every(last: int, stride: int) -> Indices:
    """Every so many steps, with the first and the last."""
    return np.append(np.arange(0, last, stride), last)


def write_json(out: TextIO, problem: Objective, reports: Iterable[Report], glyphs: Glyphs) -> None:
    about = {"problem": problem.name, "objective": problem.description, "weights": list(problem.weights)}
    out.write(_left_open(about | {"notes": list(problem.notes)}) + ',\n "runs": [')
    for index, report in enumerate(reports):
        reason = glyphs.spell(report.reason())
        fields = {"optimizer": plan_text(report.run.plan), "verdict": report.verdict, "reason": reason}
        if index:
            out.write(",")
        out.write("\n  " + _left_open(fields | dict(report.extras)))
        for column in [*scalar_columns(problem), "w"]:
            _write_json_column(out, report, column)
        if found := report.coefficients():
            finite = {key: value if math.isfinite(value) else None for key, value in found.items()}
            out.write(f',\n   "coefficients": {json.dumps(finite)}')
        out.write("}")
    out.write("]}\n")


def _left_open(fields: Mapping[str, Any]) -> str:
    """A JSON object without its closing brace, so that more fields can follow."""
    return json.dumps(fields).removesuffix("}")


def _write_json_column(out: TextIO, report: Report, column: str) -> None:
    """As one more field of an open object. What is not finite becomes null."""
    out.write(f',\n   "{column}": [')
    for block, steps in enumerate(report.blocks()):
        values = report.column(column, steps)
        if not np.isfinite(values).all():
            values = np.where(np.isfinite(values), values, np.array(None))
        if block:
            out.write(", ")
        out.write(json.dumps(values.tolist())[1:-1])  # without the block's own brackets
    out.write("]")


def spreadsheet_text(cell: str, glyphs: Glyphs) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    cell = glyphs.spell(cell)
    return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") else cell


def write_rows(out: TextIO, kind: str, rows: Sequence[Mapping[str, str | int]], glyphs: Glyphs) -> None:
    """Rows that have the same columns, as csv or json."""
    if kind == "json":
        out.write(json.dumps(rows, indent=1) + "\n")
        return
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow([spreadsheet_text(str(cell), glyphs) for cell in row.values()])


def write_csv(out: TextIO, problem: Objective, reports: Iterable[Report], glyphs: Glyphs) -> None:
    text = partial(spreadsheet_text, glyphs=glyphs)
    writer = csv.writer(out, lineterminator="\n")
    for index, report in enumerate(reports):
        if not index:
            own = ["optimizer", *scalar_columns(problem), "verdict", *(name for name, _ in report.extras)]
            weights = [f"w_{name}" if name in own else name for name in problem.weights]
            split = own.index("verdict")
            writer.writerow(map(text, [*own[:split], *weights, *own[split:]]))
        optimizer, last = text(plan_text(report.run.plan)), report.steps[-1]
        extras = [text(value) if isinstance(value, str) else value for _, value in report.extras]
        for step, *scalars, w in report.rows():
            numbers = ["" if math.isnan(value) else value for value in (*scalars, *w)]
            writer.writerow([optimizer, step, *numbers, report.verdict if step == last else "", *extras])


def write_table(out: TextIO, problem: Objective, reports: Iterable[Report], glyphs: Glyphs) -> None:
    def say(line: str = "") -> None:
        out.write(glyphs.spell(line) + "\n")

    say(problem.heading)
    shown = problem.dimension if problem.dimension <= _TABLE_WEIGHTS else 3
    names = [_HEADINGS.get(name, name) for name in scalar_columns(problem)] + list(problem.weights[:shown])
    widths = [7, 12, *(max(9, width(glyphs.spell(name))) for name in names[2:])]
    columns, more = Columns(glyphs, widths, left=0, gap=1), ""
    row_format = " ".join(f"{{:>{size}}}" for size in widths) + "\n"  # numbers need no spelling
    if shown < problem.dimension:
        more = f"  and {problem.dimension - shown:,} more in csv or json"
    for report in reports:
        say()
        say(plan_text(report.run.plan))
        say(columns.line(names) + more)
        for step, loss, *others, w in report.rows():
            out.write(row_format.format(step, brief(loss, 7), *map(figure_or_dash, (*others, *w[:shown]))))
        say(f"{report.verdict}: {report.reason()}")
        if found := report.coefficients():
            say("coefficients: " + ", ".join(f"{name} = {brief(value, 6)}" for name, value in found.items()))


WRITERS = {"table": write_table, "csv": write_csv, "json": write_json}
