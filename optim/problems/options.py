"""The options of a loss on data, declared once. The flags, their help and the form come from here."""

from typing import Annotated, NamedTuple

from gdtui.optim.parameters import NOT_NEGATIVE, SWITCH, TEXT, Declared
from gdtui.optim.problems.row_losses import ROW_LOSSES


class LossOptions(NamedTuple):
    l2: Annotated[float, Declared(NOT_NEGATIVE, "LAMBDA", "add (λ/2)‖w‖², without the intercept")] = 0.0
    sum: Annotated[bool, Declared(SWITCH, "", "sum the rows' losses instead of averaging")] = False
    no_intercept: Annotated[bool, Declared(SWITCH, "", "leave out the intercept")] = False
    no_standardize: Annotated[bool, Declared(SWITCH, "", "keep the features in the file's units")] = False
    loss: Annotated[str, Declared(TEXT, "LOSS", f"{', '.join(ROW_LOSSES)}, or a formula in y and z")] = ""


# What the lecture's formula, as it is written, differs in.
RAW = {"sum": True, "no_intercept": True, "no_standardize": True}
