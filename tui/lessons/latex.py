"""Common LaTeX as mathematics in one line of Unicode. What is not known stays as it was written."""

import re

from gdtui.optim.formula.tokens import GREEK

_SIGNS = dict(
    zip(
        [
            "nabla",
            "partial",
            "ell",
            "sum",
            "prod",
            "infty",
            "cdot",
            "times",
            "pm",
            "le",
            "leq",
            "ge",
            "geq",
            "ne",
            "neq",
            "approx",
            "sim",
            "to",
            "rightarrow",
            "leftarrow",
            "gets",
            "Rightarrow",
            "implies",
            "in",
            "top",
            "intercal",
            "dots",
            "ldots",
            "cdots",
            "odot",
            "langle",
            "rangle",
            "lVert",
            "rVert",
            "Vert",
            "lvert",
            "rvert",
            "vert",
            "mid",
            "star",
            "ast",
            "propto",
            "int",
            "forall",
            "prime",
        ],
        "∇∂ℓΣΠ∞·×±≤≤≥≥≠≠≈~→→←←⇒⇒∈ᵀᵀ………⊙⟨⟩‖‖‖||||**∝∫∀'",
        strict=True,
    )
)
_SIGNS |= GREEK | {name.title(): letter.upper() for name, letter in GREEK.items()}
_SIGNS |= {"|": "‖", "!": "", "\\": "; ", **dict.fromkeys([*",;: ", "quad", "qquad"], " ")}
_SIGNS |= {character: character for character in "{}%$&#_"}
_WORDS = [
    "log",
    "ln",
    "exp",
    "sin",
    "cos",
    "tan",
    "tanh",
    "min",
    "max",
    "arg",
    "argmin",
    "argmax",
    "lim",
    "det",
    "sup",
    "inf",
]
# These change only the size or the face of what follows.
_SILENT = [
    "left",
    "right",
    "big",
    "Big",
    "bigg",
    "Bigg",
    "bigl",
    "bigr",
    "Bigl",
    "Bigr",
    "displaystyle",
    "limits",
]
_FACES = [
    "text",
    "textbf",
    "textit",
    "textrm",
    "mathrm",
    "mathbf",
    "mathit",
    "mathsf",
    "mathcal",
    "mathbb",
    "boldsymbol",
    "bm",
    "vec",
    "operatorname",
]
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_RAISED = dict(zip("0123456789-Tᵀ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀᵀ", strict=True))
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
# What needs no brackets below a line, or as a power: one number, one letter, or what has brackets already.
_ONE_THING = re.compile(r"[\d.]+|[∂√]?[^\W\d][\d⁰¹²³⁴-⁹]*|√?\([^()]*\)|\W")
_DEEPEST = 30


def as_mathematics(source: str) -> str:
    tokens = _TOKEN.findall(source)[::-1]
    parts = []
    while tokens:
        parts.append(_next(tokens, 0))
    return " ".join("".join(parts).split())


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
        return index if index.isdigit() else f"_{index if index.isalnum() else _bracketed(index)}"
    if name is None:
        return " " if token in "&~" else token
    if name in ("frac", "dfrac", "tfrac"):
        above, below = argument(), argument()
        fraction = f"{f'({above})' if re.search('[^(^][-+]', above) else above}/{_bracketed(below)}"
        following = next((each for each in reversed(tokens) if not each.isspace()), "")
        is_a_factor = following not in ("", "\\right") and following[0] not in "+-=<>,.)}]"
        return f"({fraction})" if is_a_factor else fraction
    if name == "sqrt":
        return f"√{_bracketed(argument())}"
    if name in _ACCENTS:
        return argument() + _ACCENTS[name]
    if name in _FACES:
        return _next(tokens, depth + 1) if tokens else ""
    return "" if name in _SILENT else name if name in _WORDS else _SIGNS.get(name, token)


def _bracketed(text: str) -> str:
    return text if _ONE_THING.fullmatch(text) else f"({text})"
