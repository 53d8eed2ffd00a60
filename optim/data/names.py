"""The names of columns: making them distinct, finding those that a user means, and what they suggest."""

import re
from collections import Counter
from collections.abc import Sequence

from gdtui.optim.data.cells import tidy, unquoted
from gdtui.optim.data.layout import Dialect, split_rows
from gdtui.optim.errors import unknown

# A name that repeats gets a prime each time, and after this many a number: a, a', a'', a''', a'4.
_MOST_PRIMES = 3
# These are matched against a name's words, in lower case and with one space between them.
_LABEL = re.compile(r"((target|class|label|outcome|response)s?( (label|variable|var|value|name))?|y)")
_OWNERS = "user|passenger|patient|student|customer|client|subject|participant|sample|row|record|case|employee"
_ID = re.compile(
    rf"(.* )?(u{{0,2}}id|identifier)( .*)?|({_OWNERS}|serial|s|sl|sr|roll) ?(id|no|nr|num|number)"
    r"|(sample )?code number|row names|[ps]id|index|idx|row|obs|no|nr|#"
)


def distinct(names: Sequence[str]) -> list[str]:
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for stem in names:
        name = stem
        while name in taken or name == "intercept":
            repeats[stem] += 1
            name = _primed(stem, repeats[stem])
        taken[name] = None
    return list(taken)


def _primed(stem: str, count: int) -> str:
    return stem + ("'" * count if count <= _MOST_PRIMES else f"'{count}")


class Finder:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = dict.fromkeys(names)
        self._by_fold: dict[str, list[str]] = {}
        for name in names:
            self._by_fold.setdefault(name.casefold(), []).append(name)

    def one(self, word: str) -> str:
        if word in self._names:
            return word
        # A stored command line may spell a'5 with five primes, or keep the single quotes around a name.
        stem = tidy(word).rstrip("'")
        spelled = unquoted(tidy(word)) if stem.startswith("'") else _primed(stem, len(tidy(word)) - len(stem))
        alike = self._by_fold.get(spelled.casefold(), [])
        if len(alike) != 1:
            raise unknown("column", word, self._names)
        return alike[0]

    def several(self, text: str) -> set[str]:
        """Those in a list with commas."""
        return {self.one(word) for row in split_rows([text], Dialect(",")) for word in row.cells if word}


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced)).casefold()


def is_label_name(name: str) -> bool:
    return bool(_LABEL.fullmatch(_words(name)))


def is_id_name(name: str) -> bool:
    return bool(_ID.fullmatch(_words(name)))
