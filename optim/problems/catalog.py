"""Turns a PROBLEM, which is a built-in name, a data file or a formula, into an objective."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from gdtui.optim.data.builtin import DATA_SETS, load_builtin
from gdtui.optim.data.cells import number
from gdtui.optim.data.dataset import DataOptions, Dataset
from gdtui.optim.data.text import STANDARD_INPUT
from gdtui.optim.errors import InputError, nearest, unknown
from gdtui.optim.problems.data_loss import DataLoss
from gdtui.optim.problems.formula import FormulaLoss
from gdtui.optim.problems.kernel import find_row_loss
from gdtui.optim.problems.objective import Objective
from gdtui.optim.problems.options import LossOptions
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
    shape: LossOptions = LossOptions()

    @property
    def options(self) -> LossOptions:
        """`shape`, with the problem's own loss if none was chosen."""
        usual = DATA_SETS[self.name].loss if self.name in DATA_SETS else "logistic"
        return self.shape._replace(loss=self.shape.loss or usual)

    def table_key(self, seed: int) -> object:
        """All that decides what is read or drawn, so that the rest can change by `reshaped`."""
        if not is_data(self.name):
            return self, seed if is_code(self.name) else None
        is_seeded = self.name == "blobs" or share_of(self.data.test) is not None
        return self.name, self.data, self.options.loss, seed if is_seeded else None


def is_file(name: str) -> bool:
    """Whether a PROBLEM is meant as a file, which need not exist."""
    if name in BUILT_IN:
        return False
    exists = os.path.exists(name) and not os.path.isdir(name)
    return name == STANDARD_INPUT or bool(_FILE_NAME.search(name)) or exists


def is_code(name: str) -> bool:
    return name.lower().endswith(".py")


def is_data(name: str) -> bool:
    return name in DATA_SETS or (is_file(name) and not is_code(name))


def share_of(test: str) -> float | None:
    """The share of rows that a --test value asks for, such as 0.2 or 20%. None if it names a file."""
    return number(test)


def load_problem(spec: ProblemSpec, seed: int = 0, progress: Progress = unwatched) -> Objective:
    name = spec.name
    if name != "blobs" and (spec.data.rows or spec.data.dims):
        raise InputError(f"--rows and --dims set the size of blobs, not of {quoted(name)}")
    if is_data(name):
        return DataLoss(_read(spec, seed, progress), spec.options)
    if is_code(name):
        from gdtui.optim.problems.file_loss import FileLoss

        problem: Objective = FileLoss(name, seed)
    else:
        problem = SurfaceLoss(name) if name in SURFACES else _formula(name)
    if spec != ProblemSpec(name):
        raise InputError(f"{quoted(name)} has no data, so options such as --l2 and --label do not apply")
    return problem


def _read(spec: ProblemSpec, seed: int, progress: Progress) -> Dataset:
    name, options, labels = spec.name, spec.data, find_row_loss(spec.options.loss).labels
    if name in DATA_SETS:
        data = load_builtin(name, options, labels, seed)
    else:
        from gdtui.optim.data.recode import read_dataset

        data = read_dataset(Path(os.path.expanduser(name)), options, labels, progress)._replace(name=name)
    if not options.test:
        return data
    from gdtui.optim.data.held_out import split, with_test_file

    share = share_of(options.test)
    if share is not None:
        return split(data, share, seed)
    return with_test_file(data, Path(os.path.expanduser(options.test)), options, progress)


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
