"""The app as a terminal sees it: from writing a key to the last byte of its frame."""

import shlex
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from gdtui.tui.views.registry import all_views
from tests.benchmarks.rows import better, under, within
from tests.support.pty_terminal import DOWN, ENTER, GDTUI, LEFT, RIGHT, Terminal

HERE = Path(__file__).parent
ONE = "rosenbrock -o gd:lr=0.001"
EIGHT = "rosenbrock " + " ".join(
    f"-o {name}" for name in ("gd", "adagrad", "momentum", "nesterov", "rmsprop", "adam", "bfgs", "lbfgs")
)
# Each at the whole width, with the keys that choose a slider on which it depends.
MAPS = {
    "`basins` of Newton on himmelblau": ("himmelblau -o newton --view basins", ""),
    "`basins` of Adam on rosenbrock": ("rosenbrock -o adam --view basins", ""),
    "`sweep` of Adam on rosenbrock": ("rosenbrock -o adam --view sweep", f"\t{DOWN}{DOWN}"),
}
LARGE = "blobs --rows 100000 --dims 50"


def app(arguments, size=(120, 40), step=0):
    term = Terminal([GDTUI, *shlex.split(arguments), "--at", str(step)], size)
    term.wait_for_step(step, timeout=300)
    term.wait_until(lambda: "esc cancels" not in term.text, "an idle app", quiet=0.3)
    return term


def timed(term, act):
    """Milliseconds and bytes of what `act` causes."""
    before, began = len(term.output), time.perf_counter()
    act()
    term.wait_until(lambda: len(term.output) > before, "a frame", quiet=0.12)
    return 1e3 * (term.last_byte - began), len(term.output) - before


def presses(term, keys):
    times, sizes = zip(*(timed(term, lambda key=key: term.send(key)) for key in keys), strict=True)
    return median(times), mean(sizes)


def stepping(arguments, size=(120, 40), step=0, key=RIGHT):
    with app(arguments, size, step) as term:
        return presses(term, [key] * 25)[0]


def remapping(arguments, keys):
    """Milliseconds from a key that changes a map to the first coarse one, and to the full one."""
    firsts, fulls = [], []
    with app(arguments) as term:
        term.send(keys)
        term.read(0.3)
        for key in "-+-+-":
            began = time.perf_counter()
            term.send(key)
            term.wait_until(lambda: "updating" in term.text, "an old map", quiet=0.001)
            term.wait_until(lambda: "updating" not in term.text, "a new map", quiet=0.001)
            firsts.append(1e3 * (term.last_byte - began))
            term.wait_until(lambda: "esc cancels" not in term.text, "an idle app", quiet=0.6)
            fulls.append(1e3 * (term.last_byte - began))
    return median(firsts), median(fulls)


def with_goal_unmet(step):
    with tempfile.TemporaryDirectory() as folder:
        lesson, scene = Path(folder, "l.md"), f"gdtui rosenbrock -o gd:lr=0.0001 --tol 0 --at {step}"
        lesson.write_text(f"# L\n\n## P\n\n```\n{scene}\n```\n\nGoal: `loss < 0`\n")
        with Terminal([GDTUI, "lesson", str(lesson), "--record", f"{folder}/record"], (120, 40)) as term:
            term.wait_for_step(step, quiet=0.5)
            return presses(term, [RIGHT] * 25)[0]


def starting(command):
    times = []
    for _ in range(7):
        with Terminal(command) as term:
            term.wait_for_step(0, quiet=0.3)
            times.append(1e3 * (term.last_byte - term.started))
    return median(times)


def stock_key(peers, size):
    """The middle one of five launches, since one can be twice as quick as another."""
    launches = []
    for _ in range(5):
        with Terminal([peers, str(HERE / "stock_app.py")], size) as term:
            term.wait_for_step(0, quiet=0.4)
            launches.append(presses(term, [RIGHT] * 30))
    return sorted(launches)[2]


def rows(peers):
    stock, stock_bytes = stock_key(peers, (120, 40))
    with app(ONE) as term:
        key, size = presses(term, [RIGHT] * 30)
        yield better("Key to paint, 120×40", key, "stock", stock, "ms", 5)
        yield better("Bytes a step", size, "stock", stock_bytes, "B", 20)
        cpu = term.cpu_seconds()
        yield under("Output in 2 idle seconds", term.read(quiet=2, limit=2), "B", 0)
        yield under("CPU in those seconds", term.cpu_seconds() - cpu, "s", 0)
        yield under("Memory", term.peak_megabytes(), "MB", 100)

    for kind, arguments in (
        ("smooth", "rosenbrock -o gd:lr=0.0001 --tol 0"),
        ("noisy", "challenger -o sgd:lr=1"),
    ):
        early = stepping(arguments, step=10)
        for way, key in (("forward", RIGHT), ("back", LEFT)):
            late = stepping(arguments, step=100_000, key=key)
            yield within(f"Key at step 100,000, {kind}, {way}", late, "step 10", early, "ms", 2)
            yield better(f"The same, {kind}, {way}", late, "stock", stock, "ms", 5)
    late, early = with_goal_unmet(100_000), with_goal_unmet(10)
    yield within("Key at step 100,000 with a lesson's goal unmet", late, "step 10", early, "ms", 2)
    for name, (arguments, keys) in MAPS.items():
        first, full = remapping(arguments, keys)
        yield better(f"First coarse map, {name}", first, "stock key", stock, "ms", 1)
        yield better(f"Full map, {name}", full, "ten stock keys", 10 * stock, "ms", 1)
    with app(EIGHT, step=1000) as term:
        yield better(
            "A slider with eight runs at step 1,000", presses(term, "+-" * 6)[0], "stock key", stock, "ms", 1
        )
        presses(term, "m")
        moves = presses(term, [LEFT, RIGHT] * 6)[0]
        yield better("Moving the start of those eight", moves, "stock key", stock, "ms", 1)
    yield better("Key with eight runs", stepping(EIGHT), "stock", stock, "ms", 3)
    large = stock_key(peers, (200, 60))[0]
    yield better("Key at 200×60", stepping(ONE, (200, 60)), "stock", large, "ms", 3)
    yield better("Key with eight runs at 200×60", stepping(EIGHT, (200, 60)), "stock", large, "ms", 3)
    views = {
        name: stepping(f"iris -o adam:batch=8 --view path,{name} --steps 100")
        for name in list(all_views())[1:]
    }
    views["overlays"] = stepping("rosenbrock -o momentum --show gradient,step,ellipse")
    worst = max(views, key=views.get)
    yield better(f"Key with the slowest view ({worst})", views[worst], "stock", stock, "ms", 3)

    with app(ONE, step=100) as term:
        changes = {"η": "+-+-+-+", "the zoom": "zzzZZZZ", "the optimizer": [DOWN] * 7}
        changes["the problem"] = [
            f"f{name}{ENTER}" for name in ("himmel", "chall", "beale", "iris", "rastr", "cancer", "blobs")
        ]
        for name, keys in changes.items():
            yield better(f"Changing {name}", presses(term, keys)[0], "stock key", stock, "ms", 1)
        resizes = [
            timed(term, lambda extra=extra: term.resize(120 + extra, 40 - extra))[0] for extra in range(1, 6)
        ]
        yield better("Resizing", median(resizes), "stock key", stock, "ms", 1)

    with app("challenger -o sgd:lr=1", step=100_000) as term:
        yield better(
            "Changing the zoom at noisy step 100,000",
            presses(term, "zzzZZZZ")[0],
            "stock key",
            stock,
            "ms",
            1,
        )

    floor = starting([sys.executable, str(HERE / "floor_app.py")])
    yield within("Start to first screen", starting([GDTUI]), "floor", floor, "ms", 1.5)

    with app(LARGE) as term:
        waits = []
        for key in "zZ" * 5:  # each zoom sets the landscape going again
            term.send(key)
            term.wait_for("sketched")
            began, step = time.perf_counter(), term.step
            term.send(RIGHT)
            term.wait_for_step(step + 1, quiet=0.001)
            waits.append(1e3 * (term.last_byte - began))
        yield better("Key while a 100,000-row landscape fills in", median(waits), "stock key", stock, "ms", 1)
    with app("rosenbrock -o adam:lr=1e-6 --tol 0", step=999_999) as term:
        yield under("Memory of the app at step 999,999", term.peak_megabytes(), "MB", 150)
