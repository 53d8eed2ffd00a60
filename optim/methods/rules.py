"""The update rules. Each is a pure function from a point and a memory to a step s and a new memory."""

from typing import Any

import numpy as np

from gdtui.optim.linalg import Matrix, Vector, positive_definite, solve
from gdtui.optim.methods.method import METHODS, Here, Note, method
from gdtui.optim.parameters import DECAY, POSITIVE, Parameter, whole

__all__ = ["METHODS"]

EPS = Parameter("eps", "ε, which keeps the divisor above zero", POSITIVE, 1e-8)
BETA = Parameter("beta", "β, the share of the memory that is kept", DECAY, 0.9)
BETA1 = Parameter("beta1", "β1, the decay of the mean gradient", DECAY, 0.9)
BETA2 = Parameter("beta2", "β2, the decay of the mean square", DECAY, 0.999)
PAIRS = Parameter("memory", "how many past steps are kept", whole(1, 1000), 10)

HEAVY: dict[str, Any] = {"memory": 0.0, "own": (BETA,), "samples": True, "coasts": True}
ADAPTIVE: dict[str, Any] = {"memory": 0.0, "samples": True, "adapts": True}
SECANT: dict[str, Any] = {
    "memory": (),
    "searches": True,
    "learns_scale": True,
    "defaults": {"search": "wolfe"},
}


@method(
    "sgd", "gradient descent on sampled rows", rate=lambda on: on.rate, samples=True, defaults={"batch": 1}
)
@method("gd", "gradient descent: straight downhill", rate=lambda on: on.rate, samples=True, searches=True)
def descent(at: Here, memory: None, note: Note) -> tuple[Vector, None]:
    """Follow the first-order model downhill (Cauchy, 1847; on samples, Robbins and Monro, 1951)."""
    return note("s", "-η g", -at.eta * at.g), None


@method("adagrad", "a rate for each weight", rate=lambda on: on.reach / 2, own=(EPS,), **ADAPTIVE)
def adagrad(at: Here, z: Vector, note: Note, *, eps: float) -> tuple[Vector, Vector]:
    """Scale each coordinate by the gradients it has seen (Duchi, Hazan and Singer, 2011)."""
    z = note("z", "z + g²", z + at.g * at.g)
    rate = note("rate", "η/√(z + ε)", at.eta / np.sqrt(z + eps))
    return note("s", "-rate·g", -rate * at.g), z


@method("newton", "jump to where the quadratic model is level", searches=True, curved=True, dense=True)
def newton(at: Here, memory: None, note: Note) -> tuple[Vector, None]:
    """Solve H s = -g. Where H is singular, take the shortest such step."""
    H = note("H", "∇²ℓ", at.hessian(at.w))
    return note("s", "-η solve(H, g)", -at.eta * solve(H, at.g).x), None


@method("momentum", "a heavy ball that keeps rolling", rate=lambda on: on.rate / 4, **HEAVY)
def momentum(at: Here, b: Vector, note: Note, *, beta: float) -> tuple[Vector, Vector]:
    """Step along a decaying sum of gradients (Polyak, 1964)."""
    b = note("b", "β b + g", beta * b + at.g)
    return note("s", "-η b", -at.eta * b), b


@method("nesterov", "momentum that looks ahead", rate=lambda on: on.rate / 4, **HEAVY)
def nesterov(at: Here, b: Vector, note: Note, *, beta: float) -> tuple[Vector, Vector]:
    """Momentum with its next push already counted (Nesterov, 1983)."""
    b = note("b", "β b + g", beta * b + at.g)
    return note("s", "-η (g + β b)", -at.eta * (at.g + beta * b)), b


@method(
    "rmsprop",
    "AdaGrad that forgets",
    rate=lambda on: on.reach / 100,
    own=(BETA._replace(default=0.99), EPS),
    **ADAPTIVE,
)
def rmsprop(at: Here, v: Vector, note: Note, *, beta: float, eps: float) -> tuple[Vector, Vector]:
    """Scale each coordinate by its recent gradients (Tieleman and Hinton, 2012)."""
    v = note("v", "β v + (1-β) g²", beta * v + (1 - beta) * at.g * at.g)
    rate = note("rate", "η/(√v + ε)", at.eta / (np.sqrt(v) + eps))
    return note("s", "-rate·g", -rate * at.g), v


@method(
    "adam",
    "momentum with a rate for each weight",
    rate=lambda on: on.reach / 10,
    memory=(0.0, 0.0),
    own=(BETA1, BETA2, EPS),
    samples=True,
    adapts=True,
)
def adam(
    at: Here, memory: tuple[Vector, Vector], note: Note, *, beta1: float, beta2: float, eps: float
) -> tuple[Vector, tuple[Vector, Vector]]:
    """Running means of g and g², each corrected for starting at zero (Kingma and Ba, 2015)."""
    m, v = memory
    m = note("m", "β1 m + (1-β1) g", beta1 * m + (1 - beta1) * at.g)
    v = note("v", "β2 v + (1-β2) g²", beta2 * v + (1 - beta2) * at.g * at.g)
    rate = note("rate", "η/(√(v/(1-β2^t))+ε)", at.eta / (np.sqrt(v / (1 - beta2**at.t)) + eps))
    return note("s", "-rate·m/(1-β1^t)", rate * m / (beta1**at.t - 1)), (m, v)


@method(
    "damped-newton",
    "Newton that only goes downhill",
    searches=True,
    curved=True,
    dense=True,
    defaults={"search": "backtracking"},
)
def damped_newton(at: Here, memory: None, note: Note) -> tuple[Vector, None]:
    """Newton's step on a Hessian whose eigenvalues are made positive (Nocedal and Wright, section 3.4)."""
    H = note("H+", "∇²ℓ made positive", positive_definite(at.hessian(at.w)))
    return note("s", "-η solve(H+, g)", -at.eta * solve(H, at.g).x), None


@method("bfgs", "learns the inverse Hessian from its steps", dense=True, **SECANT)
def bfgs(
    at: Here, memory: tuple[Any, ...], note: Note
) -> tuple[Vector, tuple[Vector, Vector, Matrix | None]]:
    """Mend B ≈ H⁻¹ so that B y = u, for the last move u and the change y in g (Nocedal and Wright, 6.1)."""
    w, g, B = memory or (at.w, at.g, None)
    u, y = at.w - w, note("y", "g - last g", at.g - g)
    if u @ y > 0:  # otherwise the update would lose positive definiteness
        B = np.eye(len(u)) * (u @ y) / (y @ y) if B is None else B
        v, By = u / (u @ y), B @ y
        B = note("B", "estimate of H⁻¹", B + np.outer((u @ y + y @ By) * v - By, v) - np.outer(v, By))
    s = note("s", "-η g", -at.eta * at.g) if B is None else note("s", "-η B g", -at.eta * (B @ at.g))
    return s, (at.w, at.g, B)


@method("lbfgs", "BFGS from the last few steps alone", own=(PAIRS,), **SECANT)
def lbfgs(at: Here, past: tuple[Any, ...], note: Note, *, memory: int) -> tuple[Vector, tuple[Any, ...]]:
    """BFGS's product B g by the two-loop recursion, with no matrix (Nocedal, 1980)."""
    w, g, pairs = past or (at.w, at.g, ())
    u, y = at.w - w, at.g - g
    pairs = (*pairs, (u, y))[-memory:] if u @ y > 0 else pairs[-memory:]
    q, alphas = at.g, []
    for u, y in reversed(pairs):
        alphas.append(u @ q / (u @ y))
        q = q - alphas[-1] * y
    if pairs:
        u, y = pairs[-1]
        q = q * note("γ", "uᵀy/yᵀy", u @ y / (y @ y))
    for (u, y), alpha in zip(pairs, reversed(alphas), strict=True):
        q = q + (alpha - y @ q / (u @ y)) * u
    q = note("q", f"B g from {len(pairs)} pairs", q)
    return note("s", "-η q", -at.eta * q), (at.w, at.g, pairs)


@method("cg", "conjugate gradients", wolfe=0.1, **SECANT)
def conjugate(at: Here, memory: tuple[Any, ...], note: Note) -> tuple[Vector, tuple[Vector, Vector]]:
    """Add a share of the last direction, so as not to undo it (Polak and Ribière, 1969)."""
    g, p = memory or (at.g, 0 * at.g)
    beta = note("β", "max(0, gᵀ(g - last g)/‖last g‖²)", max(0.0, at.g @ (at.g - g) / (g @ g)))
    p = beta * p - at.g
    p = note("p", "β p - g", p) if p @ at.g < 0 else note("p", "-g, a restart", -at.g)
    return note("s", "η p", at.eta * p), (at.g, p)
