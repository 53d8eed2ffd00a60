"""Cuts a formula into numbers, names and signs."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gdtui.optim.errors import InputError, nearest
from gdtui.optim.formula.expression import OPERATIONS
from gdtui.optim.wording import quoted

MAX_LENGTH = 2000

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
FUNCTIONS = {name: name for name in OPERATIONS if name.isalnum()}
FUNCTIONS |= {"ln": "log", "sgn": "sign", "pow": "^", "power": "^", "fabs": "abs", "expit": "sigmoid"}
FUNCTIONS |= {"maximum": "max", "minimum": "min"}
FUNCTIONS |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau "
    "upsilon phi chi psi omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK |= {f"var{name}": GREEK[name] for name in ("epsilon", "theta", "rho", "phi")}
_WORDS = sorted([*FUNCTIONS, *CONSTANTS, *GREEK], key=len, reverse=True)
# Letters that people run together as a product. Any other long word is more likely a slip.
_FAMILIES = ({*"uvwxyz"}, {*"abcdxy"})
_FOREIGN = ("lg", "ld", "tg", "sh", "ch", "th")

# A paste brings these along. They take no room, so they are removed.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f\ufeff]")
# This keeps the length of the text, so that an error can point into what was typed.
_PLAIN = str.maketrans("〖〗−–—‐‑·×⋅∙∗÷⁄∕ˆ∣$\u2061\u2062", "()-----*****///^|   ")
_SHIFTED = "⁰¹²³⁴-⁾ⁿⁱˣʸʷᶻᵃ-ᵛᴬ-ᵂ"
_LETTER = rf"[^\W\d_½¼¾⅓⅔{_SHIFTED}₀-₉ₐ-ₜᵢ-ᵥⱼ]"
_WORD = rf"{_LETTER}+"
# What stands before the formula: "f(x, y) =", "@(x, y)", "lambda x, y:" or "def f(x): return".
_HEAD = re.compile(
    r"\s*(?:\\displaystyle|\\[(\[])?\s*"
    r"(?:(?:def\s+)?[\w\\{}]+\s*(?:(?:\\left)?[(\[](?P<listed>[\w\s,;\[\]\\{}]*)[)\]])?\s*(?::?=|:\s*return\b))?\s*"
    r"(?:(?:@|function)\s*\((?P<arguments>[\w\s,]*)\)|lambda\s+(?P<python>[\w\s,]+):|\\min_(?:\{[^{}]*\}|\w))?"
)
# LaTeX that only sets the type of what it holds.
_STYLED = re.compile(r"\\(?:math(?:rm|bf|it)|operatorname|text|boldsymbol|bm|vec)\s*\{\s*(\\?\w+)\s*\}")
_WIKIPEDIA = re.compile(r"\{(\s*\\displaystyle.*)\}(?=\s*$)")
_POWER_BEFORE_INDEX = re.compile(r"(\^(?:\d|\{[^{}]*\}))(_(?:\d|\{\d+\}))")
# Anywhere else, % may be Python's remainder.
_MATLAB_COMMENT = re.compile(r"^([^%]*?(?:@\s*\([^%]*|;\s*))%.*")
_QUALIFIED_E = re.compile(r"\b(?:Math|sympy|sp)\.E\b")
_TOKEN = re.compile(
    r"(?P<space>\s+|\b(?:np|numpy|[mM]ath|jnp|torch|sp|sympy|scipy\.special)\."
    r"|[;.,](?=(?:\s|\\q?quad|\\[,;)\]])*(?:$|#|\\tag))|(?<=[\s;])#.*|\\tag\{[^{}]*\}"
    r"|\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad)(?![A-Za-z])|\\[,;:! ()\[\]])"
    r"|(?P<matrix>[@'′ᵀ⊤]|\.(?:T|dot)\b|\^\s*\{?\\(?:top|intercal)|\\sum|\bsum\b|[∑‖]|\\\|)"
    r"|(?P<sign>\.?\*\*?|\.[/^]|\\(?:cdot|times|div|[lr]?vert|[dt]?frac|[{}])|[-+/^,|√∛()\[\]{}])"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[½¼¾⅓⅔])"
    rf"|(?P<command>\\)?(?P<word>{_WORD})"
    r"(?P<index>[0-9₀-₉]+(?:(?<=log1)p)?|_[0-9]+|_\{\s*[0-9]+\s*\}|(?<!sqrt)\[\s*[0-9]+\s*\])?"
    rf"|(?P<raised>[{_SHIFTED}]+)"
)
_CALLED_INDEX = re.compile(r"\(\s*([0-9]+)\s*\)")
_SIGNS = {"**": "^", "cdot": "*", "times": "*", "div": "/", "dfrac": "frac", "tfrac": "frac"}
_SIGNS |= dict.fromkeys(["vert", "lvert", "rvert"], "|")
LOST_POWER = "write ^ before a power, as a paste may have lost it"
NO_MATRICES = "each variable is one number, so write vectors and sums out, as in x1^2 + x2^2"


class Token(NamedTuple):
    kind: str  # number, variable, function, end, or the sign itself
    at: int
    name: str = ""  # of a number, how it was typed
    value: float = 0.0
    is_run_on: bool = False  # a variable whose index follows it directly, as in x2


class Mistake(InputError):
    """An error that points at a place in the formula."""

    @staticmethod
    def at(text: str, place: int, cause: str) -> "Mistake":
        text = visible(text)
        before, after = text[max(0, place - 24) : place], text[place : place + 24]
        return Mistake(f"{cause}, at character {place + 1} of the formula: {before}»{after}")


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


class Tokens(NamedTuple):
    tokens: list[Token]
    declared: list[str]  # the variables that the head lists, if there is one


def tokenize(text: str) -> Tokens:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    plain = "".join(map(_upright, visible(text))).translate(_PLAIN)
    # Each of these keeps the length too.
    plain = _STYLED.sub(lambda styled: styled[1].rjust(len(styled[0])), plain)
    plain = _WIKIPEDIA.sub(lambda whole: f" {whole[1]} ", plain)
    plain = _POWER_BEFORE_INDEX.sub(r"\2\1", plain)
    plain = _QUALIFIED_E.sub(lambda name: "e".rjust(len(name[0])), plain)
    plain = _MATLAB_COMMENT.sub(lambda found: found[1].ljust(len(found[0])), plain)
    head = _HEAD.match(plain)
    assert head
    listed = unicodedata.normalize("NFKC", head["arguments"] or head["python"] or head["listed"] or "")
    parts = re.findall(r"([^\W\d_]+)[_{\[]*(\d*)", listed.replace("\\right", ""))
    declared = [_letter(word) + index for word, index in parts]
    tokens = _tokens(text, plain, head.end(), [word for word, _ in parts])
    return Tokens([*tokens, Token("end", len(plain))], declared)


def _letter(word: str) -> str:
    """The Greek letter that a word names, or else the word."""
    letter = GREEK.get(word.lower())
    if letter is None:
        return word
    return letter.upper() if word.istitle() else letter


def _upright(character: str) -> str:
    """A letter copied from typeset mathematics, such as an italic 𝑥 or a micro sign, as the ordinary one."""
    ordinary = unicodedata.normalize("NFKC", character)
    is_shifted = unicodedata.decomposition(character).startswith(("<super>", "<sub>"))
    return ordinary if len(ordinary) == 1 and not is_shifted else character


def _tokens(text: str, plain: str, at: int, declared: Sequence[str]) -> Iterator[Token]:
    while at < len(plain):
        found = _TOKEN.match(plain, at)
        if found is None:
            raise Mistake.at(text, at, f"{quoted(visible(text)[at])} has no meaning here")
        if found["matrix"] or "ᵀ" in found[0]:
            raise Mistake.at(text, at, NO_MATRICES)
        end = found.end()
        if found["number"]:
            value = unicodedata.numeric(found[0]) if len(found[0]) == 1 else float(found[0])
            yield Token("number", at, found[0], value)
        elif found["word"]:
            tokens = list(_split_word(text, found, declared))
            index = _CALLED_INDEX.match(plain, end)
            if index and not found["index"] and tokens[-1].kind == "variable":  # MATLAB's w(1)
                tokens[-1] = tokens[-1]._replace(name=tokens[-1].name + index[1])
                end = index.end()
            yield from tokens
        elif found["raised"]:
            exponent = " " * at + unicodedata.normalize("NFKC", found[0]).translate(_PLAIN)
            yield from (
                Token("^", at),
                Token("{", at),
                *_tokens(text, exponent, at, declared),
                Token("}", at),
            )
        elif found["sign"]:
            sign = found[0].lstrip(".\\")
            yield Token(_SIGNS.get(sign, sign), at)
        at = end


def _split_word(text: str, found: re.Match[str], declared: Sequence[str]) -> Iterator[Token]:
    """Reads `xy`, `xsin`, `log10` or `w[1]`. An index belongs to the last letter."""
    at, letters, suffix = found.start(), found["word"], found["index"] or ""
    index = re.sub(r"[^0-9p]", "", unicodedata.normalize("NFKC", suffix))
    is_run_on = suffix.isascii() and suffix.isdigit()
    called = found.string[found.end() :].lstrip().startswith("(")
    if letters in declared and letters.lower() not in FUNCTIONS:
        yield Token("variable", at, _letter(letters) + index, is_run_on=is_run_on)
        return
    if (letters + index).lower() in FUNCTIONS:
        yield Token("function", at, FUNCTIONS[(letters + index).lower()])
        return
    if called and letters + index in ("σ", "sigma"):
        yield Token("function", at, "sigmoid")
        return
    pieces = _pieces(letters)
    if _is_no_product(letters, pieces, called and not index) or (found["command"] and len(pieces) > 1):
        close = nearest(letters, FUNCTIONS)
        way_out = f"did you mean {close}?" if close else "put * between variables"
        raise Mistake.at(text, at, f"{quoted(letters)} is no function or variable ({way_out})")
    for position, piece in enumerate(pieces, 1):
        own_index = index if position == len(pieces) else ""
        key = (piece.lower() if len(piece) > 1 else piece) + own_index
        if key in FUNCTIONS:
            yield Token("function", at, FUNCTIONS[key])
        elif key in CONSTANTS:
            yield Token("number", at, "e" if key == "e" else "π", CONSTANTS[key])
        elif piece.lower() in (*FUNCTIONS, "pi"):
            raise Mistake.at(text, at, f"{quoted(piece + own_index)} is unclear (use brackets or *)")
        else:
            yield Token("variable", at, _letter(piece) + own_index, is_run_on=is_run_on and bool(own_index))
        at += len(piece)


def _pieces(letters: str) -> list[str]:
    """The known names in a word, and each other letter by itself."""
    pieces = []
    while letters:
        known = (name for name in _WORDS if len(name) > 1 and letters.lower().startswith(name))
        pieces.append(letters[: len(next(known, letters[0]))])
        letters = letters[len(pieces[-1]) :]
    return pieces


def _is_no_product(letters: str, pieces: list[str], called: bool) -> bool:
    """gamma(x), sinc(x) and lg x are functions that gdtui lacks."""
    if letters in _FOREIGN or (called and pieces[-1].lower() not in FUNCTIONS and _is_a_name(pieces[0])):
        return True
    single = [piece for piece in pieces if len(piece) == 1]
    if any({*single} - {*CONSTANTS} <= family for family in _FAMILIES):
        return False
    return len(single) > 2 or (len(pieces) > 1 and (called or len(letters) > 3))


def _is_a_name(piece: str) -> bool:
    """Whether it may be a function's, where brackets follow. theta(1) and eta(x - 1) are not."""
    return len(piece) > 2 and (piece.lower() not in GREEK or piece.lower() in ("gamma", "beta", "zeta"))
