"""What one cell of a table means: a number, a category or a gap."""

import re
import unicodedata

# What a spreadsheet shows for a formula that has no value.
ERRORS = frozenset({"#n/a", "#ref!", "#div/0!", "#value!", "#name?", "#num!", "#null!", "#spill!", "#calc!"})
GAPS = ERRORS | {"", "na", "n/a", "<na>", "nan", "null", "?"}
# These are gaps among numbers, but could be categories among words.
NUMBER_GAPS = GAPS | {"none", "missing", ".", "-", "--", "–", "—"}
# A cell of so many characters is not searched for a number.
_TOO_LONG = 100

# Invisible marks go, and full-width forms become ASCII.
_ORDINARY = {0xFEFF: None, 0x200B: None, **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}}
_UNIT = re.compile(r"[-+−]?[\d.,]*\d(\s+[^\W\d][^\d\s]{0,9}|\s*°[CFK]?|(?<=[.,]\d)[^\W\d]{1,4})")
_DRESSING = str.maketrans({"−": "-", "–": "-", **dict.fromkeys("$€£¥")})
_GROUP_SPACE = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
# An accountant's negative amount, ($4) or (805), and zero, $ -.
_OWED = re.compile(r"^[$€£¥]? ?\(([$€£¥]?[\d.,]+ ?[$€£¥%]?)\)$")
_NOTHING_OWED = re.compile(r"[$€£¥] ?-")
_PLAIN = {mark: re.compile(rf"-?[0-9]+(?:[{mark}][0-9]*)?") for mark in ".,"}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_DIGITS = r"[-+]?(?:\d+{mark}?\d*|{mark}\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{mark}\d*)?)(?:[eE][-+]?\d+)?"
_READINGS = {
    ".": re.compile(_DIGITS.format(mark=r"\.", group=","), re.ASCII),
    ",": re.compile(_DIGITS.format(mark=",", group=r"\."), re.ASCII),
}


def tidy(cell: str) -> str:
    """A cell without stray spaces or invisible marks."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).translate(_ORDINARY)
    return " ".join(cell.split())


def _bare(cell: str) -> str:
    """A cell without what may surround or group a number's digits. Empty if it is too long to be one."""
    if len(cell) >= _TOO_LONG:
        return ""
    text = tidy(cell)
    text = "0" if _NOTHING_OWED.fullmatch(text) else _OWED.sub(r"-\1", text)
    return _GROUP_SPACE.sub("", text.translate(_DRESSING)).removeprefix("'").strip("% ")


def number(cell: str, mark: str = ".") -> float | None:
    """The number in a cell, if any. `mark` is the decimal mark to assume for one such as 1,234."""
    if _PLAIN[mark].fullmatch(cell):  # the common case, which is several times faster
        return float(cell.replace(",", "."))
    text = _bare(cell)
    for decimal in (mark, "," if mark == "." else "."):
        if _READINGS[decimal].fullmatch(text):
            value = float(text.replace("," if decimal == "." else ".", "").replace(",", "."))
            return value / 100 if "%" in cell else value
    return None


def decimal_mark(cell: str) -> str:
    """The decimal mark that a cell proves. If it proves none: "?." for 1.234, "?," for 1,234, else ""."""
    text = _bare(cell)
    if either := _EITHER.fullmatch(text):
        return "?" + either[1]
    fits = [mark for mark, reading in _READINGS.items() if reading.fullmatch(text)]
    return fits[0] if len(fits) == 1 else ""


def category(cell: str) -> str:
    """What makes two cells the same category: Yes and yes are one, as are 1 and +1.0."""
    value = number(cell)
    return (tidy(cell).rstrip(".") or tidy(cell)).casefold() if value is None else repr(value + 0.0)


def unit(cell: str) -> str:
    """What follows the number in a cell such as "39.1 mm"."""
    found = _UNIT.fullmatch(tidy(cell))
    return found[1].strip() if found else ""


def is_word(cell: str) -> bool:
    return tidy(cell).casefold() not in NUMBER_GAPS and number(cell) is None


def unquoted(name: str) -> str:
    """Without single quotes around it."""
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] == "'" else name
