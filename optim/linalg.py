"""Array types, and linear systems whose matrix may be singular or badly scaled."""

import math
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.floating[Any]]
Matrix = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

# The most weights for which a d × d matrix is built: 32 MB, and seconds to factor.
MAX_DENSE = 2000
# The most weights for which it is quick to factor one at every step of a run.
QUICK_DENSE = 300
# Eigenvalues below this share of the largest are rounding error.
RANK_CUTOFF = 1e-13
# Below this, numbers lose their digits to underflow.
TINY = 1e-290
# In a singular matrix, a curvature is left as it is down to the first share of the largest, and is never
# scaled up from below the second. So like units give the plain least-squares step, unlike units hide no
# weight, and a curvature that has vanished does not multiply the rounding error of the others.
_ALIKE, _VANISHED = 2.0**-12, 2.0**-32


def norm(v: Vector) -> float:
    return math.sqrt(v.dot(v))


def balanced(H: Matrix) -> tuple[Matrix, Vector]:
    """H with its diagonal brought near 1, so that units do not decide its rank, and the scale used.

    The scale is in powers of two, which adds no rounding.
    """
    return _scaled(H, _curvature_sizes(H))


def _curvature_sizes(H: Matrix) -> Vector:
    """The diagonal's sizes. But where an entry off it outweighs both, as at the saddle of x y, that one's."""
    sizes = np.abs(H)
    diagonal: Vector = sizes.diagonal(0, -2, -1)
    roots = np.sqrt(diagonal)
    outweighs = sizes > 2 * roots[..., None] * roots[..., None, :]
    return np.maximum(diagonal, (sizes * outweighs).max(axis=-1)) if outweighs.any() else diagonal


def _scaled(H: Matrix, sizes: Vector) -> tuple[Matrix, Vector]:
    scale = np.ldexp(1.0, -(np.frexp(sizes)[1] // 2))
    return H * scale[..., None, :] * scale[..., None], scale


def null_space(H: Matrix) -> Matrix:
    """Orthonormal columns that span the directions in which a symmetric H is zero."""
    scaled, scale = balanced(H)
    if _clearly_positive(scaled, RANK_CUTOFF):
        return np.empty((len(H), 0))
    values, vectors = np.linalg.eigh(scaled)
    null = vectors[:, np.abs(values) <= RANK_CUTOFF * np.abs(values).max()]
    return np.linalg.qr(null * scale[:, None])[0] if null.size else null


def _clearly_positive(H: Matrix, share: float) -> bool:
    """A proof that no eigenvalue is below this share of the largest, far cheaper than finding them."""
    try:
        np.linalg.cholesky(H - share * abs(np.trace(H)) * np.eye(len(H)))
    except np.linalg.LinAlgError:
        return False
    return True


def _has_full_rank(H: Matrix) -> Any:
    sizes = np.abs(np.linalg.eigvalsh(H))
    return sizes.min(axis=-1) > RANK_CUTOFF * sizes.max(axis=-1)


class Solution(NamedTuple):
    x: Vector
    unmet: Vector  # the part of the right-hand side that lies in the null space
    rank: int


@singledispatch
def solve(H: Any, g: Vector) -> Solution:
    """The shortest x that solves H x = g or, if none does, comes nearest. NaN if H is not finite."""
    scaled, scale = balanced(H)
    if not np.isfinite(scaled).all():
        return Solution(g * np.nan, g, 0)
    if _clearly_positive(scaled, RANK_CUTOFF) or _has_full_rank(scaled):
        return Solution(scale * np.linalg.solve(scaled, scale * g), 0 * g, len(g))
    (x,), (unmet,), (rank,) = _solve_singular(H[None], g[None])
    return Solution(x, unmet, int(rank))


class Stack(NamedTuple):
    """A matrix for each of many runs. `solve` then takes and gives a column for each."""

    matrices: Matrix


@solve.register
def _(H: Stack, g: Matrix) -> Solution:
    scaled, scale = balanced(H.matrices)
    sides = g.T
    x, unmet, ranks = np.full(sides.shape, np.nan), sides.copy(), np.zeros(len(sides), np.intp)
    finite = np.flatnonzero(np.isfinite(scaled).all(axis=(1, 2)))
    is_regular = _has_full_rank(scaled[finite])
    regular, singular = finite[is_regular], finite[~is_regular]
    scaled_x = np.linalg.solve(scaled[regular], (scale * sides)[regular, :, None])[..., 0]
    x[regular], unmet[regular], ranks[regular] = scale[regular] * scaled_x, 0, len(g)
    if len(singular):
        x[singular], unmet[singular], ranks[singular] = _solve_singular(H.matrices[singular], sides[singular])
    return Solution(x.T, unmet.T, ranks)  # type: ignore[arg-type]


def _solve_singular(H: Matrix, g: Matrix) -> tuple[Matrix, Matrix, Indices]:
    """The fields of a Solution for each of some matrices, with a row of g each."""

    def times(matrices: Matrix, vectors: Matrix) -> Matrix:
        products: Matrix = (matrices @ vectors[..., None])[..., 0]
        return products

    sizes = _curvature_sizes(H)
    largest = sizes.max(axis=1, keepdims=True)
    sizes = np.where(sizes > _ALIKE * largest, largest, np.maximum(sizes, _VANISHED * largest))
    scaled, scale = _scaled(H, sizes)
    values, vectors = np.linalg.eigh(scaled)
    is_null = np.abs(values) <= RANK_CUTOFF * np.abs(values).max(axis=1, keepdims=True)
    # The null directions come first, in the weights' own units, so that QR keeps them apart from the rest.
    order = np.argsort(~is_null, axis=1, kind="stable")[:, : max(1, is_null.sum(axis=1).max())]
    null = np.linalg.qr(np.take_along_axis(vectors, order[:, None], 2) * scale[..., None]).Q
    null *= np.take_along_axis(is_null, order, 1)[:, None]
    unmet = times(null, times(null.mT, g))
    shares = times(vectors.mT, scale * g) / np.where(is_null, np.inf, values)
    x = scale * times(vectors, shares)
    return x - times(null, times(null.mT, x)), unmet, (~is_null).sum(axis=1)


def positive_definite(H: Matrix, floor: float = 1e-10) -> Matrix:
    """H with each negative eigenvalue mirrored, and each that is near zero lifted."""
    scaled, scale = balanced(H)
    if not np.isfinite(scaled).all() or np.abs(H).max() < TINY:
        return np.eye(len(H))
    if _clearly_positive(scaled, floor):
        return H
    values, vectors = np.linalg.eigh(scaled)
    least = floor * np.abs(values).max()
    mended: Matrix = (vectors * np.maximum(np.abs(values), least)) @ vectors.T
    return mended / scale / scale[:, None]
