"""The data sets that come with gdtui. sets/CREDITS.md names their sources."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gdtui.optim.data.dataset import BLOB_DIMS, BLOB_ROWS, DataOptions, Dataset, Labels, check_size
from gdtui.optim.errors import InputError


class DataSet(NamedTuple):
    about: str
    credit: str = ""
    label: str = ""
    without: str = ""  # a class that is left out, so that two remain
    loss: str = "logistic"  # its default


DATA_SETS = {
    "challenger": DataSet(
        "O-ring damage by temperature, 23 launches", "Dalal, Fowlkes and Hoadley (1989)", "failure"
    ),
    "iris": DataSet(
        "versicolor or virginica, 100 flowers",
        "Anderson and Fisher (1936), UCI repository, CC BY 4.0",
        label="species",
        without="setosa",
    ),
    "cancer": DataSet(
        "569 tumours, 30 features, separable",
        "Wolberg, Street and Mangasarian (1995), UCI repository, CC BY 4.0",
        label="diagnosis",
    ),
    "engel": DataSet(
        "food spending by income, 235 households: a regression",
        "Engel (1857), as used by Koenker and Bassett (1982)",
        label="food",
        loss="squared",
    ),
    "blobs": DataSet("two seeded clouds, sized by --rows and --dims"),
}


def load_builtin(name: str, options: DataOptions, labels: Labels, seed: int) -> Dataset:
    if name == "blobs":
        if options != DataOptions(rows=options.rows, dims=options.dims, test=options.test):
            raise InputError("blobs has no columns to choose; it takes --rows and --dims")
        return blobs(options.rows or BLOB_ROWS, options.dims or BLOB_DIMS, seed)
    from gdtui.optim.data.recode import read_dataset

    without = "" if options.label or options.positive.casefold() == "setosa" else DATA_SETS[name].without
    path = Path(__file__).with_name("sets") / f"{name}.csv"
    options = options._replace(label=options.label or DATA_SETS[name].label, encoding="utf-8")
    return read_dataset(path, options, labels, without=without)._replace(name=name)


def blobs(rows: int, dims: int, seed: int) -> Dataset:
    """Two normal clouds whose centres are two standard deviations apart in any dimension."""
    check_size(rows, dims)
    y = np.resize([1.0, -1.0], rows)
    X = np.random.default_rng(seed).standard_normal((rows, dims))
    X[0::2] += dims**-0.5
    X[1::2] -= dims**-0.5
    return Dataset("blobs", X, y, [f"x{i + 1}" for i in range(dims)])
