"""Looks over a formula's tokens as a whole, for what could be read but is surely not meant."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gdtui.optim.formula.tokens import CONSTANTS, LOST_POWER, NO_MATRICES, Mistake, Token, visible

_NOT_MEANT = {
    r"(?<![\w^])[\d.]+(?=\s+[eE]\s*[-+−]\d|[eE]\s+[-+−]\d|\s*[eE][-+−]\s+\d)\s*([eE])": (
        "write a power of ten as in 5e-3, with no space, or put * before the number e"
    ),
    r"(?:\s|quad)([(\[](?:[A-Z]\.)?[\d.]+[a-d]?[)\]])[\s$]*$": "drop this equation's number, or write *",
    r"(\^\s*\{\s*\(\d+\)\s*\})": "this may be an index or a power; write w1 or w^1",
    r"(\\[dt]?frac\s*\{\s*d[^{}]*\}\s*\{\s*d\s*\w)": "give the loss, not its derivative",
    r"(?<![^\W\d])[^\W\d](\[)(?!\s*\d+\s*\])": "an index must be a whole number, as in w[1]",
}
# A name such as x2, or x12 for x1², whose digits may have been a power.
_LIKE_A_POWER = re.compile(r"\D([2-9]\d?|1[2-4])$")


def checked(text: str, tokens: Sequence[Token], declared: Sequence[str]) -> list[Token]:
    """The tokens, with E as the number e where it is raised to a variable power."""
    for pattern, cause in _NOT_MEANT.items():
        found = re.search(pattern, visible(text))
        if found and _is_a_factor(tokens, found.start(1)):
            raise Mistake.at(text, found.start(1), cause)
    tokens = tokens if "E" in declared else _with_eulers_number(text, tokens)
    if declared:
        _refuse_undeclared(text, tokens, declared)
    _refuse_transposes(text, tokens)
    _refuse_lost_powers(text, tokens, declared)
    return list(tokens)


def _refuse_undeclared(text: str, tokens: Sequence[Token], declared: Sequence[str]) -> None:
    variables = [token for token in tokens if token.kind == "variable"]
    # f(w) declares w1 and w2 as well, unless w itself is used.
    stems = set(declared) - {token.name for token in variables}
    for token in variables:
        if token.name not in declared and token.name.rstrip("0123456789") not in stems:
            raise Mistake.at(text, token.at, f"{token.name} is not among the arguments; put a number for it")


def _is_a_factor(tokens: Sequence[Token], place: int) -> bool:
    """Whether what begins at this place is in the formula, and is no argument and no right side of a sign."""
    if not any(token.at == place for token in tokens):
        return False
    before = [token for token in tokens if token.at < place]
    if tokens[len(before)].kind not in ("(", "["):
        return True
    return bool(before) and before[-1].kind in ("variable", "number", ")", "}", "]")


def _exponent(tokens: Sequence[Token], at: int) -> list[Token]:
    """The start of the power that the token at this place is raised to, without braces."""
    following = [token for token in tokens[at + 1 : at + 5] if token.kind not in "{}"]
    return following[1:] if following and following[0].kind == "^" else []


def _with_eulers_number(text: str, tokens: Sequence[Token]) -> Sequence[Token]:
    places = [i for i, token in enumerate(tokens) if (token.kind, token.name) == ("variable", "E")]
    bases = [i for i in places if (power := _exponent(tokens, i)) and power[0].kind != "number"]
    if bases and bases != places:
        other = next(i for i in places if i not in bases)
        raise Mistake.at(
            text, tokens[other].at, "E may be the number e or a variable; write e, or another letter"
        )
    euler = Token("number", 0, "e", CONSTANTS["e"])
    return [euler._replace(at=token.at) if i in bases else token for i, token in enumerate(tokens)]


def _refuse_transposes(text: str, tokens: Sequence[Token]) -> None:
    for i, token in enumerate(tokens):
        power = _exponent(tokens, i) if token.kind in ("variable", ")", "]") else []
        if power and power[0].name == "T":
            raise Mistake.at(text, token.at, NO_MATRICES)


def _refuse_lost_powers(text: str, tokens: Sequence[Token], declared: Sequence[str]) -> None:
    variables = [token for token in tokens if token.kind == "variable"]
    names = {token.name for token in variables}
    indexed = [token for token in variables if token.name[-1].isdigit() and token.name not in declared]
    raised = {before.name for before, token in pairwise(tokens) if token.kind == "^"}
    for token in indexed:
        letter = token.name.rstrip("0123456789")
        if letter in names and token.name != f"{letter}0":
            cause = (
                f"{letter} and {token.name} would be two variables; {LOST_POWER}, or give {letter} an index"
            )
            raise Mistake.at(text, token.at, cause)
        is_alone = (
            all(each.name == token.name for each in indexed) and len(names) > 1 and token.name not in raised
        )
        if is_alone and token.is_run_on and token.name[len(letter) :] in ("2", "3", "4"):
            raise Mistake.at(text, token.at, f"{LOST_POWER}, or _ before an index")
    has_power = any("^" in (token.kind, token.name) for token in tokens)
    all_look_like_powers = all(each.is_run_on and _LIKE_A_POWER.search(each.name) for each in indexed)
    if indexed and all_look_like_powers and not has_power:
        raise Mistake.at(text, indexed[0].at, f"{LOST_POWER}, or _ before an index")
