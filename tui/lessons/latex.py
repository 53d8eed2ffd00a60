"""Common LaTeX as mathematics in one line of Unicode. What is not known stays as it was written."""

import re
import unicodedata

from gdtui.optim.formula.tokens import GREEK

# A value for the lesson to fill in, which passes through mathematics as it is.
BLANK = re.compile(r"\{\{([^{}\\]{1,200})\}\}")

_NAMES_OF_SIGNS = {
    "∇": "nabla",
    "∂": "partial",
    "ℓ": "ell",
    "Σ": "sum",
    "Π": "prod",
    "∞": "infty",
    "·": "cdot",
    "×": "times",
    "±": "pm",
    "≤": "le leq",
    "≥": "ge geq",
    "≠": "ne neq",
    "≈": "approx",
    "~": "sim",
    "→": "to rightarrow",
    "←": "leftarrow gets",
    "⇒": "Rightarrow implies",
    "∈": "in",
    "ᵀ": "top intercal",
    "…": "dots ldots cdots",
    "⊙": "odot",
    "⟨": "langle",
    "⟩": "rangle",
    "‖": "lVert rVert Vert",
    "|": "lvert rvert vert mid",
    "*": "star ast",
    "∝": "propto",
    "∫": "int",
    "∀": "forall",
    "'": "prime",
}
_SIGNS = {name: sign for sign, names in _NAMES_OF_SIGNS.items() for name in names.split()}
_SIGNS |= GREEK | {name.title(): letter.upper() for name, letter in GREEK.items()}
_SIGNS |= {"|": "‖", "!": "", "\\": "; ", **dict.fromkeys([*",;: ", "quad", "qquad"], " ")}
_SIGNS |= {character: character for character in "{}%$&#_"}
_WORDS = re.compile("log|ln|exp|sin|cos|tanh?|(arg)?(min|max)|arg|lim|det|sup|inf")
# These change only the size or the face of what follows.
_SILENT = re.compile("left|right|[bB]igg?[lr]?|displaystyle|limits")
_FACES = re.compile("text(bf|it|rm)?|math(rm|bf|it|sf|cal|bb)|boldsymbol|bm|vec|operatorname")
# What begins and ends an environment. One that is not here, such as aligned, has no brackets.
_BRACKETS = {"pmatrix": "()", "bmatrix": "[]", "matrix": "[]", "vmatrix": "||", "cases": "{}"}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_RAISED = dict(zip("0123456789-Tᵀ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀᵀ", strict=True))
_TOKEN = re.compile(rf"{BLANK.pattern}|\\[A-Za-z]+|\\.|.", re.DOTALL)
# What needs no brackets below a line, or as a power: one number, one letter, or what has brackets already.
_ONE_THING = re.compile(r"\{\{[^{}]*\}\}|[\d.]+|[∂√]?[^\W\d][\d⁰¹²³⁴-⁹]*|√?\([^()]*\)|\W")
_DEEPEST = 30


def as_mathematics(source: str) -> str:
    tokens = [found[0] for found in _TOKEN.finditer(source)][::-1]
    parts = []
    while tokens:
        parts.append(_next(tokens, 0))
    # An index needs no mark after a letter, as in w1.
    text = re.sub(r"(?<=[^\W\d])_(?=\d)", "", " ".join("".join(parts).split()))
    return re.sub(r"(?<=[(\[]) | (?=[;)\]])", "", text)


def _next(tokens: list[str], depth: int) -> str:
    """Takes one thing from the end of the list, with its arguments."""
    token = tokens.pop()
    name = token[1:] if token.startswith("\\") and len(token) > 1 else None

    def argument() -> str:
        while tokens and tokens[-1].isspace():
            tokens.pop()
        return _next(tokens, depth + 1).strip() if tokens else ""

    if depth > _DEEPEST:
        return token
    if token == "{":
        parts = []
        while tokens and tokens[-1] != "}":
            parts.append(_next(tokens, depth + 1))
        del tokens[-1:]
        return "".join(parts)
    if token == "^":
        power = argument()
        is_small = all(character in _RAISED for character in power)
        return "".join(map(_RAISED.__getitem__, power)) if is_small else f"^{_bracketed(power)}"
    if token == "_":
        index = argument()
        return f"_{index if index.isalnum() else _bracketed(index)}"
    if name is None:
        return " " if token in "&~" else token
    if name in ("frac", "dfrac", "tfrac"):
        return _fraction(argument(), argument(), tokens)
    if name == "sqrt":
        if tokens[-1:] == ["["] and tokens[-3:-2] == ["]"]:
            _, degree, _ = tokens.pop(), tokens.pop(), tokens.pop()
            return f"{_bracketed(argument())}^(1/{degree})"
        return f"√{_bracketed(argument())}"
    if name in ("begin", "end"):
        brackets = _BRACKETS.get(argument(), "  ")
        return brackets[0] if name == "begin" else brackets[-1]
    if name in _ACCENTS:
        # A cell holds one character, and few letters have one with their accent.
        letter = argument()
        accented = unicodedata.normalize("NFC", letter + _ACCENTS[name])
        return accented if len(accented) == 1 else f"{name}({letter})"
    if _FACES.fullmatch(name):
        return _next(tokens, depth + 1) if tokens else ""
    if _SILENT.fullmatch(name):
        return ""
    return name if _WORDS.fullmatch(name) else _SIGNS.get(name, token)


def _fraction(above: str, below: str, tokens: list[str]) -> str:
    """In brackets if it multiplies the next of the tokens."""
    is_a_sum = re.search("[^(^][-+]", above)
    if is_a_sum:
        above = f"({above})"
    fraction = f"{above}/{_bracketed(below)}"
    following = next((each for each in reversed(tokens) if not each.isspace()), "")
    is_a_factor = following not in ("", "\\right") and following[0] not in "+-=<>,.)}]"
    return f"({fraction})" if is_a_factor else fraction


def _bracketed(text: str) -> str:
    return text if _ONE_THING.fullmatch(text) else f"({text})"
