"""Finds the views, so that a new one is a new module here and nothing else."""

import importlib
import pkgutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gdtui.optim.errors import unknown
from gdtui.tui.views.view import View


@cache
def all_views() -> dict[str, type[View]]:
    found = {}
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        for value in vars(importlib.import_module(f"{__package__}.{module.name}")).values():
            if View in getattr(value, "__mro__", ()) and "name" in vars(value):
                found[value.name] = value
    return dict(sorted(found.items(), key=lambda entry: entry[1].order))


class Views(dict[str, View]):
    """The views in use, by name. Each is made when it is first asked for, and keeps its zoom and turn."""

    def __missing__(self, name: str) -> View:
        self[name] = all_views()[name]()
        return self[name]


def check_views(names: Sequence[str]) -> None:
    for name in names:
        if name not in all_views():
            raise unknown("view", name, all_views())
