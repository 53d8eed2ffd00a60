"""Turns a PROBLEM, which is a built-in name, a data file or a formula, into an objective."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from gdtui.optim.data.builtin import DATA_SETS, load_builtin
from gdtui.optim.data.dataset import DataOptions, Dataset
from gdtui.optim.data.text import STANDARD_INPUT
from gdtui.optim.errors import InputError, nearest, unknown
from gdtui.optim.problems.formula import FormulaLoss
from gdtui.optim.problems.logistic import LogisticLoss
from gdtui.optim.problems.objective import Objective
from gdtui.optim.problems.surfaces import SURFACES, SurfaceLoss
from gdtui.optim.progress import Progress, unwatched
from gdtui.optim.wording import quoted

BUILT_IN = {name: entry.about for name, entry in SURFACES.items()}
BUILT_IN |= {name: entry.about for name, entry in DATA_SETS.items()}

_FILE_NAME = re.compile(r"^(?:~|\.{0,2}/)|(?<!np)(?<!math)\.[A-Za-z][A-Za-z0-9]{1,6}$")
_WORD = re.compile(r"[^\W\d_]{3}[\w/ -]*")


class ProblemSpec(NamedTuple):
    """A problem in words, with the choices that shape its loss."""

    name: str = "valley"
    data: DataOptions = DataOptions()
    l2: float = 0.0
    summed: bool = False
    intercept: bool = True
    standardize: bool = True


def is_file(name: str) -> bool:
    """Whether a PROBLEM is meant as a file, which need not exist."""
    if name in BUILT_IN:
        return False
    return (
        name == STANDARD_INPUT
        or bool(_FILE_NAME.search(name))
        or (os.path.exists(name) and not os.path.isdir(name))
    )


def is_data(name: str) -> bool:
    return name in DATA_SETS or is_file(name)


def load_problem(
    spec: ProblemSpec, seed: int = 0, progress: Progress = unwatched, data: Dataset | None = None
) -> Objective:
    """`data` is the problem's table, if that has been read already."""
    name = spec.name
    if name != "blobs" and (spec.data.rows or spec.data.dims):
        raise InputError(f"--rows and --dims set the size of blobs, not of {quoted(name)}")
    if not is_data(name):
        problem = SurfaceLoss(name) if name in SURFACES else _formula(name)
        if spec != ProblemSpec(name):
            raise InputError(f"{quoted(name)} has no data, so options such as --l2 and --label do not apply")
        return problem
    if data is None and name in DATA_SETS:
        data = load_builtin(name, spec.data, seed)
    elif data is None:
        from gdtui.optim.data.recode import read_dataset

        data = read_dataset(Path(os.path.expanduser(name)), spec.data, progress)._replace(name=name)
    return LogisticLoss(
        data, l2=spec.l2, summed=spec.summed, intercept=spec.intercept, standardize=spec.standardize
    )


def _formula(text: str) -> FormulaLoss:
    wordlike = _WORD.fullmatch(text.strip())
    if wordlike and nearest(text, BUILT_IN, 0.75):
        raise unknown("problem", text, BUILT_IN)
    try:
        return FormulaLoss(text)
    except InputError:
        if wordlike and " " not in text.strip():
            files = [entry for entry in os.listdir() if _FILE_NAME.search(entry)]
            close = nearest(text, files, 0.7)
            raise unknown("problem or file", text, [close] if close else BUILT_IN) from None
        raise
