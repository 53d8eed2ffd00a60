"""How an update rule is declared, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeVar

from gdtui.optim.linalg import Matrix, Vector
from gdtui.optim.methods import parameters as shared
from gdtui.optim.parameters import Parameter
from gdtui.optim.problems.objective import Scale

T = TypeVar("T")


class Note(Protocol):
    """Passes a rule's intermediate value through, so that the arithmetic on screen is the arithmetic used."""

    def __call__(self, name: str, formula: str, value: T, /) -> T: ...


def silent(name: str, formula: str, value: T, /) -> T:
    """The note of a step that nobody is looking at."""
    return value


@dataclass(slots=True)
class Here:
    """Where a step begins."""

    w: Vector
    g: Vector
    t: int  # from 1
    eta: float
    hessian: Callable[[Vector], Matrix]


# (here, memory, note, **its own parameters) -> (the step s, the memory for the next step)
Rule = Callable[..., tuple[Vector, Any]]


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    about: str
    rule: Rule
    rate: Callable[[Scale], float] | None = None  # the default η; without one it is 1
    memory: Any = None  # before the first step; None for a rule that has none
    own: tuple[Parameter, ...] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)  # for shared parameters
    searches: bool = False  # takes a line search
    samples: bool = False  # takes a mini-batch
    curved: bool = False  # reads the Hessian
    dense: bool = False  # holds a d × d matrix
    adapts: bool = False  # it divides by the size of the gradients, so η bounds its steps
    coasts: bool = False  # its step is -η g plus a part carried over
    learns_scale: bool = False  # its first direction is -g, whose length means nothing
    wolfe: float = 0.9  # the share of its slope that a Wolfe search may leave

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        found = [shared.LR, *self.own, shared.SCHEDULE]
        if self.samples:
            found += [shared.BATCH, shared.SAMPLING]
        if self.searches:
            found += [shared.SEARCH, shared.SHRINK, shared.ARMIJO]
        found += [shared.STEPS, shared.UNTIL]
        return {p.name: p._replace(default=self.defaults.get(p.name, p.default)) for p in found}


METHODS: dict[str, Method] = {}


def method(name: str, about: str, **traits: Any) -> Callable[[Rule], Rule]:
    """Declares a rule. The command line, the menus, the forms and the tests all find it here."""

    def declare(rule: Rule) -> Rule:
        METHODS[name] = Method(name, about, rule, **traits)
        return rule

    return declare
