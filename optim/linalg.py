"""Array types, and linear systems whose matrix may be singular or badly scaled."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.floating[Any]]
Matrix = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

# The most weights for which a d × d matrix is built: 32 MB, and seconds to factor.
MAX_DENSE = 2000
# Eigenvalues below this share of the largest are rounding error.
RANK_CUTOFF = 1e-13
# Below this, numbers lose their digits to underflow.
TINY = 1e-290


def norm(v: Vector) -> float:
    return math.sqrt(v.dot(v))


def balanced(H: Matrix) -> tuple[Matrix, Vector]:
    """H with its diagonal brought near 1, so that units do not decide its rank, and the scale used.

    The scale is in powers of two, which adds no rounding.
    """
    scale = np.ldexp(1.0, -(np.frexp(np.diag(H))[1] // 2))
    return H * scale * scale[:, None], scale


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


def _has_full_rank(H: Matrix) -> bool:
    sizes = np.abs(np.linalg.eigvalsh(H))
    return bool(sizes.min() > RANK_CUTOFF * sizes.max())


class Solution(NamedTuple):
    x: Vector
    unmet: Vector  # the part of the right-hand side that lies in the null space
    rank: int


def solve(H: Matrix, g: Vector) -> Solution:
    """The shortest x that brings H x nearest to g, for a symmetric H. NaN if H is not finite."""
    scaled, scale = balanced(H)
    if not np.isfinite(scaled).all():
        return Solution(g * np.nan, g, 0)
    if _clearly_positive(scaled, RANK_CUTOFF) or _has_full_rank(scaled):
        return Solution(scale * np.linalg.solve(scaled, scale * g), 0 * g, len(g))
    null = null_space(H)
    unmet = null @ (null.T @ g)
    x = scale * (np.linalg.pinv(scaled, RANK_CUTOFF, hermitian=True) @ (scale * (g - unmet)))
    return Solution(x - null @ (null.T @ x), unmet, len(g) - null.shape[1])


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
