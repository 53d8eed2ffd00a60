"""Turns a table's columns into features: numbers as they are, and text as indicators."""

import re
from typing import NamedTuple

import numpy as np

from gdtui.optim.data.cells import number
from gdtui.optim.data.columns import MAX_WORDS, Column
from gdtui.optim.data.names import is_id_name
from gdtui.optim.errors import InputError
from gdtui.optim.linalg import Vector
from gdtui.optim.wording import counted, listed, quoted

MAX_CATEGORIES = 200
# Text with more values than this, and with fewer than two rows to a value, is more likely codes than kinds.
_FEW_CATEGORIES = 10
_DATE = re.compile(
    r"\d{1,4}([-/.])\w{1,9}\1\d{1,4}(?!\d)|\d\d?:\d\d|\d{4}-\d\d$|.*[A-Za-z]{3}.*\b(19|20)\d\d$"
)


class Feature(NamedTuple):
    name: str
    column: int
    level: int | None = None  # that it indicates


def why_left_out(column: Column, values: Vector, is_named: bool = False) -> str:
    """Empty if the column is of use. `is_named` says that the user asked for it."""
    present = values[~np.isnan(values)]
    if not len(present):
        return "it is empty"
    if column.words:
        return "its text is different in every row" if _all_differ(present[present < MAX_WORDS]) else ""
    is_id = not is_named and is_id_name(column.name) and (present == np.round(present)).all()
    return "it is an id; --features can keep it" if is_id and _all_differ(present) else ""


def _all_differ(values: Vector) -> bool:
    return 1 < len(values) == len(np.unique(values))


def features_of(
    column: Column, place: int, values: Vector, is_named: bool, notes: list[str]
) -> list[Feature]:
    if not column.words:
        if column.unit:
            notes.append(f"{column.name} is read as numbers, without its {column.unit}")
        if is_id_name(column.name) and not is_named:
            notes.append(f"{column.name} is named as an id, but is kept as a number; --drop leaves it out")
        return [Feature(column.name, place)]
    levels = column.in_order(values)
    others = levels[1:]
    texts = [column.levels[level] for level in levels]
    is_sparse = len(levels) > max(_FEW_CATEGORIES, len(values) / 2)
    is_dates = all(map(_DATE.match, texts))
    numeric = [level for level, text in zip(levels, texts, strict=True) if number(text) is not None]
    # Such as 67K or 5'11: amounts in a form that is not read, and not kinds.
    is_amounts = len(levels) > 2 * _FEW_CATEGORIES and all(
        text.lstrip("$€£¥(-")[:1].isdigit() for text in texts
    )
    is_codes = is_amounts or (bool(numeric) and is_sparse)
    fault = ""
    if len(others) >= MAX_CATEGORIES:
        fault = f"holds more than the limit of {MAX_CATEGORIES} categories"
    elif column.as_written:
        pass
    elif is_dates and len(levels) > _FEW_CATEGORIES and not is_named:
        fault = "holds dates or times"
    elif 2 * np.isin(values, numeric).sum() > len(values) or (is_codes and not is_named):
        fault = "mixes numbers and words"
    if fault:
        examples = listed([quoted(text, 24) for text in dict.fromkeys([texts[0], texts[-1]])])
        keep = ", or keep it with --as-text" if len(others) < MAX_CATEGORIES else ""
        raise InputError(f"column {quoted(column.name)} {fault} ({examples}); leave it out with --drop{keep}")
    if not others:
        notes.append(f"{column.name} was left out: it is always {texts[0]}")
    else:
        is_in_doubt = (is_sparse or is_dates) and not column.as_written
        doubt = "; if it holds codes or dates, leave it out with --drop" if is_in_doubt else ""
        notes.append(
            f"{column.name} is text, and became {counted(len(others), 'indicator')} against {texts[0]}{doubt}"
        )
    return [Feature(f"{column.name}={column.levels[level]}", place, level) for level in others]
