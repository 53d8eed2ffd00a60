"""Numbers, names and lists as they appear in sentences."""

from collections.abc import Iterable, Sequence


def brief(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, with no padding in its exponent: 0.25, 1200, 1e-8."""
    text = f"{value + 0.0:.{digits}g}"
    mantissa, _, exponent = text.partition("e")
    if not exponent:
        return text
    return f"{float(text):.0f}" if 0 < int(exponent) < 5 else f"{mantissa}e{int(exponent)}"


def digits_apart(value: float, other: float, fewest: int) -> int:
    """How many digits show that two numbers differ, with one to spare."""
    return next((n for n in range(fewest, 17) if brief(value, n - 1) != brief(other, n - 1)), fewest)


def or_less(value: float, digits: int = 3) -> str:
    """A bound, which is rounded up so that it stays true."""
    from decimal import ROUND_CEILING, Context

    rounded = Context(prec=digits, rounding=ROUND_CEILING).create_decimal(repr(float(value)))
    return f"{brief(float(rounded), digits)} or less"


def shortest(value: float) -> str:
    """`brief`, with just the digits that a round number has."""
    return next(text for digits in range(1, 18) if float(text := brief(value, digits)) == value)


def exact(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0").replace("e-0", "e-").replace("e+", "e")


def point(w: Iterable[float], most: int = 4) -> str:
    """A point as (1, -0.5), cut short if it has many coordinates."""
    parts = [brief(value) for value in w]
    return f"({', '.join(parts if len(parts) <= most else [*parts[: most - 1], '…'])})"


def quoted(text: str, most: int = 60) -> str:
    """A user's text, in quotes and cut to a length that suits one line."""
    return f"'{text if len(text) <= most else text[: most // 2] + '…' + text[-most // 2 :]}'"


def listed(items: Sequence[str], most: int = 8) -> str:
    """A list with commas that counts what it leaves off."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
