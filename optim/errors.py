"""The one error that users see."""

from collections.abc import Iterable

from gdtui.optim.wording import listed, quoted

OUT_OF_MEMORY = "there is not enough memory for that; use fewer rows, columns or steps"


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the way out."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` most likely misspells."""
    from difflib import get_close_matches

    by_fold = {choice.casefold(): choice for choice in choices}
    found = get_close_matches(word[:80].casefold(), by_fold, 1, cutoff)
    return by_fold[found[0]] if found else None


def unknown(kind: str, word: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`."""
    names = list(choices)
    close = nearest(word, names)
    way_out = f"did you mean {quoted(close)}?" if close else f"choose from {listed(names, 16)}"
    return InputError(f"there is no {kind} {quoted(word)}: {way_out}")


def described(error: Exception) -> str:
    """Any error as one line, for the row of a file whose trouble must not stop the others."""
    if isinstance(error, InputError):
        return str(error)
    return f"gdtui could not go on with it ({type(error).__name__}: {error!s:.200})"
