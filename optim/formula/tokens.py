"""Cuts a formula into numbers, names and signs."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from gdtui.optim.errors import InputError, nearest
from gdtui.optim.formula.expression import OPERATIONS
from gdtui.optim.wording import quoted

MAX_LENGTH = 2000

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
FUNCTIONS = {name: name for name in OPERATIONS if name.isalnum()}
FUNCTIONS |= {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "sgn": "sign"}
GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "theta": "θ", "lambda": "λ", "sigma": "σ", "phi": "φ"}
_WORDS = sorted([*FUNCTIONS, *CONSTANTS, *GREEK], key=len, reverse=True)
# Letters that people run together as a product. Any other long word is more likely a slip.
_FAMILIES = ({*"uvwxyz"}, {*"abcdxy"})
_FOREIGN = ("lg", "ld", "tg", "sh", "ch", "th")

# Both tables keep the length of the text, so that an error can point into what was typed.
_PLAIN = str.maketrans("−–—‐·×⋅∙∗÷⁄₀₁₂₃₄₅₆₇₈₉ˆ$", "----*****//0123456789^ ")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_LETTER = r"[^\W\d_⁰¹²³⁴-⁹½¼¾]"
_TOKEN = re.compile(
    r"(?P<space>\s+|\b(?:np|numpy|math)\.|\\(?:left|right)|\\(?!cdot|times)(?=[a-z]))"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[½¼¾])"
    rf"|(?P<word>{_LETTER}+(?P<index>[0-9]+(?:(?<=log1)p)?|_[0-9]+|_\{{[0-9]+\}}|\[\s*[0-9]+\s*\])?)"
    r"|(?P<raised>[⁻⁺]?[⁰¹²³⁴-⁹]+)"
    r"|(?P<sign>\*\*|\\cdot|\\times|[-+*/^,|√()\[\]{}])"
)
_HEAD = re.compile(r"\s*\w+\s*(?:\([\w\s,\[\]]*\))?\s*:?=")
_SIGNS = {"**": "^", "\\cdot": "*", "\\times": "*"}


class Token(NamedTuple):
    kind: str  # number, variable, function, end, or the sign itself
    at: int
    name: str = ""
    value: float = 0.0


class Mistake(InputError):
    """An error that points at a place in the formula."""

    @staticmethod
    def at(text: str, place: int, cause: str) -> "Mistake":
        before, after = text[max(0, place - 24) : place], text[place : place + 24]
        return Mistake(f"{cause}, at character {place + 1} of the formula: {before}»{after}")


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    plain = "".join(map(_upright, text)).translate(_PLAIN)
    head = _HEAD.match(plain)  # "f(x, y) ="
    at, tokens = head.end() if head else 0, []
    while at < len(plain):
        found = _TOKEN.match(plain, at)
        if found is None:
            raise Mistake.at(text, at, f"{quoted(text[at])} has no meaning here")
        if found["number"]:
            value = unicodedata.numeric(found[0]) if len(found[0]) == 1 else float(found[0])
            tokens.append(Token("number", at, found[0], value))
        elif found["word"]:
            tokens += _split_word(text, found)
        elif found["raised"]:
            tokens += [Token("^", at), Token("number", at, value=float(found[0].translate(_LOWERED)))]
        elif found["sign"]:
            tokens.append(Token(_SIGNS.get(found[0], found[0]), at))
        at = found.end()
    return [*tokens, Token("end", len(text))]


def _upright(character: str) -> str:
    """A letter copied from typeset mathematics, such as an italic 𝑥, as the ordinary one."""
    return unicodedata.normalize("NFKC", character)[0] if character >= "\U0001d400" else character


def _split_word(text: str, found: re.Match[str]) -> Iterator[Token]:
    """Reads `xy`, `xsin`, `log10` or `w[1]`. An index belongs to the last letter."""
    at, word = found.start(), found["word"]
    letters = word.removesuffix(found["index"] or "")
    index = re.sub(r"\D", "", found["index"] or "")
    if (letters + index).lower() in FUNCTIONS or word in FUNCTIONS:
        yield Token("function", at, FUNCTIONS.get(word) or FUNCTIONS[(letters + index).lower()])
        return
    called = text[found.end() :].lstrip().startswith("(")
    if called and word in ("σ", "sigma"):
        yield Token("function", at, "sigmoid")
        return
    pieces: list[str] = []
    rest = letters
    while rest:
        known = (name for name in _WORDS if (rest.lower() if name[1:] else rest).startswith(name))
        pieces.append(next(known, rest[0]))
        rest = rest[len(pieces[-1]) :]
    single = [piece for piece in pieces if len(piece) == 1]
    usual = any({*single} - {*CONSTANTS} <= family for family in _FAMILIES)
    # gamma(x), sinc(x) and lg x are functions that gdtui lacks, not products.
    foreign = letters in _FOREIGN or (
        called and not index and pieces[-1] not in FUNCTIONS and len(pieces[0]) > 2
    )
    if foreign or (not usual and (len(single) > 2 or (len(pieces) > 1 and (called or len(letters) > 3)))):
        close = nearest(letters, FUNCTIONS)
        way_out = f"did you mean {close}?" if close else "put * between variables"
        raise Mistake.at(text, at, f"{quoted(letters)} is no function or variable ({way_out})")
    for position, piece in enumerate(pieces, 1):
        suffix = index if position == len(pieces) else ""
        if piece + suffix in FUNCTIONS:
            yield Token("function", at, FUNCTIONS[piece + suffix])
        elif piece + suffix in CONSTANTS:
            yield Token("number", at, value=CONSTANTS[piece])
        elif piece in FUNCTIONS or piece == "pi":
            raise Mistake.at(text, at, f"{quoted(piece + suffix)} is unclear (use brackets or *)")
        else:
            yield Token("variable", at, GREEK.get(piece, piece) + suffix)
        at += len(piece)
