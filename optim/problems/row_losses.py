"""The loss of one row, from its label y and its score z = wᵀx. A new one is an entry in ROW_LOSSES."""

import math
from typing import NamedTuple

from gdtui.optim.data.dataset import Labels


class RowLoss(NamedTuple):
    about: str
    formula: str  # in y and z. Its derivatives come from this
    labels: Labels = Labels.EITHER
    # What is known of it. Leaving these out is safe, and only makes steps or verdicts slower.
    convex: bool = False
    by_margin: bool = False  # it depends only on y z
    bend: float = math.inf  # a bound on its second derivative, if it has one everywhere
    gives_odds: bool = False  # z is the logarithm of the odds that y is +1


ROW_LOSSES = {
    "logistic": RowLoss(
        "log loss",
        "log(1 + exp(-y z))",
        Labels.CLASSES,
        convex=True,
        by_margin=True,
        bend=0.25,
        gives_odds=True,
    ),
    "squared": RowLoss("squared loss", "(z - y)²/2", Labels.NUMBERS, convex=True, bend=1.0),
    "hinge": RowLoss("hinge loss", "max(0, 1 - y z)", Labels.CLASSES, convex=True, by_margin=True),
}
