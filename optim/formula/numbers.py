"""Reads a list of numbers as people type it: 1,-2 or (1, -2) or [[2 1]; [1 2]], each perhaps a formula."""

from gdtui.optim.formula.parser import constant, split_commas

_DEEPEST = 4


def read_numbers(text: str, depth: int = 0) -> list[float]:
    """Raises InputError. Spaces part numbers only where each word is a plain number."""
    text = text.strip().replace("−", "-").replace(";", ",")
    parts = split_commas(text)
    if depth < _DEEPEST and len(parts) > 1:
        return [number for part in parts for number in read_numbers(part, depth + 1)]
    if depth < _DEEPEST and _is_bracketed(text):
        return read_numbers(text[1:-1], depth + 1)
    try:
        return [float(word) for word in text.split() or [text]]
    except ValueError:
        return [constant(text)]


def _is_bracketed(text: str) -> bool:
    """Whether its first bracket closes at its very end, which (1)/(2) does not."""
    depth = 0
    for place, character in enumerate(text, 1):
        depth += (character in "([") - (character in ")]")
        if depth <= 0:
            return place == len(text) > 1
    return False
