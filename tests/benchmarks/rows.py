"""Rows of the table of results."""

from gdtui.optim.wording import brief


def _amount(value, unit):
    return f"{brief(value)} {unit}"


def _judged(row, target, met):
    return [*row[:4], target, "yes" if met else "**no**"]


def beside(work, ours, peer, theirs, unit):
    """A comparison with no target."""
    result = f"{theirs / ours:.1f}× less" if ours < theirs else f"{ours / theirs:.2f}× as much"
    return [work, _amount(ours, unit), f"{peer} {_amount(theirs, unit)}", result, "", ""]


def better(work, ours, peer, theirs, unit, times):
    """gdtui should need at most a `times`th of what the peer needs."""
    target = f"{times}× less" if times > 1 else "no more"
    return _judged(beside(work, ours, peer, theirs, unit), target, theirs / ours >= times)


def within(work, ours, peer, theirs, unit, times):
    return _judged(beside(work, ours, peer, theirs, unit), f"within {times}×", ours / theirs <= times)


def under(work, ours, unit, bound):
    return _judged([work, _amount(ours, unit), "", ""], f"at most {_amount(bound, unit)}", ours <= bound)
