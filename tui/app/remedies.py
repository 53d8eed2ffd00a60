"""Spells a remedy with the app's keys."""

from gdtui.optim.verdicts.remedy import MORE_STEPS, OPTIMIZER, SCENE_SETTINGS, Remedy


def as_keys(remedy: Remedy) -> str:
    changes = dict(remedy.changes)
    if MORE_STEPS in changes:
        return "press G to go on"
    parts = []
    # At any later step than a stage's first, a change to it would make a branch that keeps the bad steps.
    if OPTIMIZER in changes:
        parts.append(f"press g, then o, and choose {changes.pop(OPTIMIZER)}")
    if changes:
        opening = "press e"
        if set(changes) - set(SCENE_SETTINGS):
            back = (
                f"go back to t = {remedy.stage_start}, press e" if remedy.stage_start else "press g, then e"
            )
            opening = f"{back},"
        edits = [_edit(name, value) for name, value in changes.items()]
        parts.append(f"{opening} and {' and '.join(edits)}")
    return ", then ".join(parts)


def _edit(name: str, value: str) -> str:
    if name == "no-standardize":
        return "set no-standardize to no"
    return f"set {name} to {value}" if value else f"clear {name}"
