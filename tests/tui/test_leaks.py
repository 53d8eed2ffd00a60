"""What the app has done with is freed at once, and not whenever the cycle collector next runs."""

import gc
import tracemalloc

import numpy as np
import pytest

from gdtui.optim.hosting import process
from tests.support.student import Student


@pytest.fixture(autouse=True)
def no_cycle_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("view", ["path,loss", "surface,along", "coordinates,history", "cost,curvature"])
def test_a_slider_on_a_users_optimizer_uses_the_same_few_processes(folder, view):
    (folder / "mine.py").write_text("def step(w, g, state, lr=0.1):\n    return w - lr * g")
    before = set(process._alive)
    Student(f"valley -o mine.py --at 5 --view {view}").press("+" * 6 + "-" * 9)
    assert len(process._alive - before) <= 3


@pytest.mark.parametrize("view", ["path,loss", "surface,along"])
def test_new_sizes_of_the_terminal_keep_no_old_pictures(view):
    student = Student(f"himmelblau -o adam --at 40 --view {view}")

    def bytes_after(widths):
        for width in widths:
            student.resize(width, 50)
        arrays = tracemalloc.DomainFilter(inclusive=True, domain=np.lib.tracemalloc_domain)
        return sum(trace.size for trace in tracemalloc.take_snapshot().filter_traces([arrays]).traces)

    tracemalloc.start()
    try:
        early, late = bytes_after(range(200, 190, -1)), bytes_after(range(190, 160, -1))
    finally:
        tracemalloc.stop()
    assert late - early < 1e6
