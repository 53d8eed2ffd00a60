"""Which parameter of a user's file is which of a built-in optimizer's."""

import itertools
from collections.abc import Iterator

from gdtui.optim.errors import InputError
from gdtui.optim.methods.stage import Stage, usual_name
from gdtui.optim.wording import exact

# The built-in's name for each of the file's parameters that has a counterpart.
Pairing = dict[str, str]

# Names that mean one thing wherever they appear, without their underscores.
_SPELLINGS = {
    "b1": "beta1",
    "β1": "beta1",
    "b2": "beta2",
    "β2": "beta2",
    "learningrate": "lr",
    "stepsize": "lr",
}
_MOST_UNKNOWN = 4


def pairings(mine: Stage, reference: Stage) -> Iterator[Pairing]:
    """Each way to pair them up. Known names are fixed, and the others take what is left, most first."""
    theirs = ["lr", *(parameter.name for parameter in reference.method.own)]
    known: Pairing = {}
    unknown = []
    for parameter in mine.method.own:
        plain = usual_name(parameter.name).replace("_", "")
        name = _SPELLINGS.get(plain, plain)
        if _is_number(reference.values().get(name)) or name == "lr":
            known[parameter.name] = name
        elif _is_number(parameter.default) or parameter.default is None:
            unknown.append(parameter.name)
    unknown, free = unknown[:_MOST_UNKNOWN], [name for name in theirs if name not in known.values()]
    for count in range(min(len(unknown), len(free)), -1, -1):
        for own in itertools.combinations(unknown, count):
            for names in itertools.permutations(free, count):
                yield known | dict(zip(own, names, strict=True))


def with_shared_values(mine: Stage, reference: Stage, pairing: Pairing) -> tuple[Stage, Stage]:
    """The two sides with the same values: those given to either, and otherwise the file's defaults."""
    usual = reference.values() | {"lr": 0.1 if getattr(reference.method, "rate", None) else 1.0}
    for own, name in pairing.items():
        if mine.text(own) and reference.text(name) and mine.values()[own] != reference.values()[name]:
            raise InputError(f"{name} differs between the two sides; give it once")
        default = mine.method.parameters[own].default
        text = (
            mine.text(own) or reference.text(name) or exact(default if _is_number(default) else usual[name])
        )
        mine, reference = mine.changed({own: text}), reference.changed({name: text})
    return mine, reference.changed({"lr": reference.text("lr") or exact(usual["lr"])})


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
