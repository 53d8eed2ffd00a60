"""gdtui list: everything that has a name."""

from gdtui.optim.data.builtin import DATA_SETS
from gdtui.optim.errors import InputError
from gdtui.optim.formula.tokens import FUNCTIONS
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.stages import WARM_START
from gdtui.optim.parameters import Parameter
from gdtui.optim.problems.row_losses import ROW_LOSSES
from gdtui.optim.problems.surfaces import SURFACES
from gdtui.optim.wording import point
from gdtui.tui.drawing.grid import wrapped
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request
from gdtui.tui.state.options import written
from gdtui.tui.views.registry import all_views


def main(request: Request, console: Console) -> int:
    if request.subject is not None:
        raise InputError("gdtui list takes no argument")
    parameters: dict[str, Parameter] = {}
    for method in METHODS.values():
        parameters = method.parameters | parameters
    sections: dict[str, list[tuple[str, ...]]] = {
        "Surfaces": [(name, f"{each.formula}, from {point(each.start)}") for name, each in SURFACES.items()],
        "Data (or give the path of a table, or of a FILE.py with start and loss(w))": [
            (name, f"{each.about}. {each.credit}".rstrip(". ")) for name, each in DATA_SETS.items()
        ],
        "Losses of a row, for --loss (or give a formula in y and z)": [
            (name, each.formula) for name, each in ROW_LOSSES.items()
        ],
        "Functions in a formula": [(line,) for line in wrapped(" ".join(FUNCTIONS), 76)],
        f"Optimizers (or FILE.py; stages chain as in '{WARM_START}')": [
            row
            for name, method in METHODS.items()
            for row in [
                (name, method.about),
                ("", "  " + " ".join(map(_with_default, method.parameters.values()))),
            ]
        ],
        "Parameters": [
            (name, f"{each.help}: {each.kind.valid}") for name, each in sorted(parameters.items())
        ],
        "Views": [(name, view.about) for name, view in all_views().items()],
    }
    for index, (title, rows) in enumerate(sections.items()):
        if index:
            console.say()
        console.say(title)
        console.table(rows, "  ")
    return 0


def _with_default(parameter: Parameter) -> str:
    return parameter.name if parameter.default is None else f"{parameter.name}={written(parameter.default)}"
