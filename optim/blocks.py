"""Sums over the rows of a large matrix, in blocks that stay in the processor's cache."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from gdtui.optim.linalg import Matrix

if TYPE_CHECKING:
    from concurrent.futures import Executor

BLOCK_CELLS = 1 << 18
# Below this many blocks, threads cost more than they save.
_MANY_BLOCKS = 4
# Fixed, so that the order of the additions, and with it every bit, is the same on any number of cores.
_SHARES = 4

_limiting = threading.Lock()


def sum_blocks(work: Callable[[slice], Sequence[Any]], matrix: Matrix) -> Sequence[Any]:
    """Calls `work` on each block of rows, and adds up its results term by term."""
    size = max(512, BLOCK_CELLS // matrix.shape[1])
    if len(matrix) <= size:
        return work(slice(None))
    blocks = [slice(first, first + size) for first in range(0, len(matrix), size)]
    if len(blocks) < _MANY_BLOCKS:
        return _add(map(work, blocks))

    def share(index: int) -> Sequence[Any]:
        with np.errstate(all="ignore"), one_blas_thread():  # each thread has its own of both
            return _add(map(work, blocks[index::_SHARES]))

    return _add(_pool(os.getpid()).map(share, range(_SHARES)))


def _add(results: Iterable[Sequence[Any]]) -> Sequence[Any]:
    rest = iter(results)
    totals = next(rest)
    for result in rest:
        totals = [total + term for total, term in zip(totals, result, strict=True)]
    return totals


@cache
def _pool(process: int) -> "Executor":
    """The threads of one process. A forked child does not inherit its parent's."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(min(_SHARES, os.cpu_count() or 1))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's threads would fight those here, and stall beside a busy process.

    Only the thread that set a limit can put it back, and on an OpenMP build it holds for no other. So each
    thread sets its own. One that finds a limit in force leaves it alone, or it would put that one back.
    """
    limit = ExitStack()
    with _limiting:
        unlimited = [each.filepath for each in _libraries().lib_controllers if each.num_threads != 1]
        if unlimited:
            limit.enter_context(_libraries().select(filepath=unlimited).limit(limits=1))
    try:
        yield
    finally:
        with _limiting:
            limit.close()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def gram(matrix: Matrix) -> Matrix:
    """The matrix's transpose times itself."""
    (total,) = sum_blocks(lambda rows: [np.dot(matrix[rows].T, matrix[rows])], matrix)
    return np.asarray(total)
