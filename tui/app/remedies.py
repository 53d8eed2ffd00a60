"""Spells a remedy with the app's keys."""

from gdtui.optim.verdicts.remedy import MORE, OPTIMIZER, Changes


def as_keys(given: Changes) -> str:
    changes = dict(given)
    if MORE in changes:
        return "press G to go on" if changes[MORE] == "steps" else "press e and raise or clear passes"
    parts = []
    if OPTIMIZER in changes:
        parts.append(f"press o and choose {changes.pop(OPTIMIZER)}")
    if changes:
        parts.append(" and ".join(["press e", *(_edit(name, value) for name, value in changes.items())]))
    return ", then ".join(parts)


def _edit(name: str, value: str) -> str:
    if name == "no-standardize":
        return "set no-standardize to no"
    return f"set {name} to {value}" if value else f"clear {name}"
