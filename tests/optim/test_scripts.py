"""A user's optimizer, and gdtui check."""

import csv
import json
import os
import re
import subprocess

import numpy as np
import pytest

from gdtui.optim import minimize
from gdtui.optim.hosting import process
from gdtui.optim.teaching.check import check
from tests.support.command import gdtui, refusal
from tests.support.pty_terminal import GDTUI

ADAGRAD = """
import numpy as np
def step(w, g, state, lr=0.1, eps=1e-8):
    state["z"] = state.get("z", 0) + g * g
    return w - lr * g / np.sqrt(state["z"] + eps)
"""
ADAM = """
def step(w, g, state, t, eta=0.01, beta1=0.9, beta2=0.999, epsilon=1e-8):
    m = state["m"] = beta1 * state.get("m", 0) + (1 - beta1) * g
    v = state["v"] = beta2 * state.get("v", 0) + (1 - beta2) * g**2
    return w - eta * m / (1 - beta1**t) / ((v / (1 - beta2**t)) ** 0.5 + epsilon)
"""
NEWTON = """
import numpy as np
def step(w, g, state, hessian, loss, gradient):
    assert loss(w) is not None and (gradient(w) == g).all()
    return w - np.linalg.solve(hessian(w), g)
"""


@pytest.fixture
def write(folder):
    return lambda source: (folder / "mine.py").write_text(source)


def test_a_file_runs_as_the_built_in_does_through_stages(write):
    write(ADAGRAD)
    mine = minimize("rosenbrock", "mine.py:lr=0.5,steps=5 then mine.py:lr=0.1", steps=20)
    assert mine.w == pytest.approx(
        minimize("rosenbrock", "adagrad:lr=0.5,steps=5 then adagrad:lr=0.1", steps=20).w
    )


def test_changing_arguments_printing_and_globals_harm_nothing(write):
    write(
        "n = 0\ndef step(w, g, state):\n    global n\n    n += 1\n"
        "    print(w)\n    w -= g / n\n    g[:] = 0\n    return w"
    )
    done = gdtui("run bowl -o mine.py -o mine.py -o gd:lr=1,schedule=1/t --steps 2 --format json")
    assert [run["w"] for run in done.runs] == [[[1.5, 1], [-1.5, -1], [0, 0]]] * 3


def test_the_seed_reaches_a_files_randomness(write):
    write("import numpy as np\ndef step(w, g, state):\n    return w + np.random.rand(2)")
    ends = [minimize("bowl", "mine.py", steps=2, seed=seed).w[-1] for seed in (1, 1, 2)]
    assert np.array_equal(ends[0], ends[1])
    assert not np.array_equal(ends[0], ends[2])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 / 0", "mine.py, line 2: ZeroDivisionError"),
        ("return w[:1]", "mine.py, line 1: step returned shape (1,)"),
        ("return w * float('nan')", "returned NaN"),
        ("w -= g", "returned None"),
        ("raise SystemExit", "line 2: SystemExit"),
        ("return input()", "line 2: EOFError"),
        ("import os; os._exit(3)", "ended without an answer"),
        ("while True: w = w + 0", "mine.py, line 2: timed out"),
        ("while True: loss(w)", "timed out"),
    ],
)
def test_a_fault_fails_only_its_own_run(write, monkeypatch, body, cause):
    monkeypatch.setattr(process, "CALL_SECONDS", 1)
    write(f"def step(w, g, state, loss):\n    {body}\n")
    done = gdtui("run bowl -o mine.py -o newton --format json")
    assert (done.status, [run["verdict"] for run in done.runs]) == (1, ["failed", "converged"])
    assert cause in done.runs[0]["reason"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1\ndef step(:\n", "line 2: SyntaxError"),
        ("x = 1", "needs a function step"),
        ("import nonesuch", "line 1: Module"),
    ],
)
def test_a_file_that_cannot_load_is_bad_input(write, source, cause):
    write(source)
    assert cause in refusal("run bowl -o mine.py")


def test_a_sweep_waits_for_one_time_out_only(write, monkeypatch):
    monkeypatch.setattr(process, "CALL_SECONDS", 1)
    write("def step(w, g, state, lr=0.1):\n    while True: pass")
    done = gdtui("sweep bowl -o mine.py --vary lr=0.1..1 --format json")
    assert (done.status, [run["verdict"] for run in done.runs]) == (1, ["failed"])


def test_a_file_sweeps_like_a_built_in(write):
    write("def step(w, g, state, lr=0.1):\n    return w - lr * g")
    runs = gdtui("sweep valley -o mine.py --vary lr=0.5,1,1.1 --format json --steps 3000").runs
    assert [(run["verdict"], run["steps_to_target"]) for run in runs] == [
        ("converged", 459),
        ("oscillating", None),
        ("diverged", None),
    ]


@pytest.mark.parametrize(
    ("source", "against"),
    [
        (ADAGRAD, "adagrad"),
        (ADAGRAD, "adagrad:lr=2"),
        (ADAGRAD.replace("lr=0.1", "lr"), "adagrad"),
        (ADAM, "adam"),
        (NEWTON, "newton"),
    ],
)
def test_check_passes_a_right_file(write, source, against):
    write(source)
    done = gdtui(f"check mine.py --against {against}")
    assert (done.status, done.out.splitlines()[-1]) == (0, f"mine.py agrees with {against.split(':')[0]}.")


@pytest.mark.parametrize(
    ("source", "against", "step"),
    [
        (ADAGRAD.replace('"] + eps)', '"]) + eps').replace("/ np", "/ (np").rstrip() + ")", "adagrad", 1),
        (ADAGRAD.replace('state.get("z", 0) +', ""), "adagrad", 2),
        (ADAGRAD.replace("w - lr", "w - 0.1"), "adagrad", 1),
        (ADAM.replace(" / (1 - beta1**t)", "").replace(" / (1 - beta2**t)", ""), "adam", 1),
        (ADAM.replace("**t)", "**(t + 1))"), "adam", 1),
        (ADAM.replace("** 0.5 + epsilon)", "+ epsilon) ** 0.5"), "adam", 1),
    ],
    ids=["eps outside", "no memory", "lr ignored", "no bias correction", "t off by one", "eps inside"],
)
def test_check_finds_the_classic_slips_and_shows_the_arithmetic(write, source, against, step):
    write(source)
    done = gdtui(f"check mine.py --against {against}")
    assert done.status == 1
    assert f"first difference is at step {step}," in done.out
    assert all(part in done.out for part in ("next w, reference", "next w, yours", "rate = η/"))


@pytest.mark.parametrize("names", [("b1", "b2"), ("beta_1", "beta_2"), ("keep", "forget")])
def test_check_finds_out_which_parameter_is_which(write, names):
    source = ADAM.replace("0.999", "0.99").replace("beta1", names[0]).replace("beta2", names[1])
    write(source)
    done = gdtui("check mine.py --against adam")
    assert done.status == 0
    assert f"Your {names[1]} is taken as its beta2." in done.out
    write(source.replace("**t)", "**(t + 1))"))
    done = gdtui("check mine.py --against adam")
    assert (done.status, "beta1=0.9 beta2=0.99 " in done.out) == (1, True)


def test_check_does_not_pair_a_parameter_that_the_reference_lacks(write):
    write(
        "def step(w, g, state, lr=0.1, decay=0.0):\n"
        "    state['b'] = 0.9 * state.get('b', 0) + g + decay * w\n    return w - lr * state['b']"
    )
    done = gdtui("check mine.py --against momentum")
    assert (done.status, "no counterpart of your decay" in done.out) == (0, True)


@pytest.mark.parametrize("against", ["gd:steps=0", "gd:until=1e9", "gd:lr=1e60"])
def test_check_never_agrees_without_comparing_a_step(write, against):
    write("def step(w, g, state, lr=0.1):\n    return w + lr * g")
    assert "no step that can be compared" in refusal(f"check mine.py --against {against}")


def test_check_keeps_its_status_when_the_reader_leaves(write):
    write("def step(w, g, state, lr=0.1):\n    return w + lr * g")
    with subprocess.Popen([GDTUI, "check", "mine.py", "--against", "gd"], stdout=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.wait() == 1


def test_check_takes_a_class_and_no_file_stops_or_changes_another(folder):
    files = {
        "a.py": "import numpy as np\nnp.sqrt = lambda x: x\n" + ADAGRAD,
        "b then c.py": ADAGRAD,
        "d.py": "def step(:",
        "e.py": "import os\ndef step(w, g, state): os._exit(1)",
        "late/=f.py": ADAGRAD.replace("w - lr", "w + lr"),
    }
    (folder / "class" / "late").mkdir(parents=True)
    for name, source in files.items():
        (folder / "class" / name).write_text(source)
    done = gdtui("check class missing.py --against adagrad --format csv")
    rows = [(row["file"], row["result"], row["slip"]) for row in csv.DictReader(done.out.splitlines())]
    assert done.status == 1
    assert rows == [
        ("class/a.py", "differs", "no-root"),
        ("class/b then c.py", "agrees", ""),
        ("class/d.py", "failed", ""),
        ("class/e.py", "failed", ""),
        ("class/late/=f.py", "differs", "wrong-sign"),
        ("missing.py", "failed", ""),
    ]


def test_check_shows_the_state_on_the_smallest_problem_and_hints_only_at_what_the_rule_has(write):
    write(ADAGRAD.replace('state.get("z", 0) +', ""))
    out = gdtui("check mine.py --against adagrad").out
    assert "on x^4 + x" in out
    assert re.search(r"z = z \+ g² +40.3\d*\n +your state\['z'\] +15.3", out), out
    assert "bias" not in out
    write("def step(w, g, state, lr=0.1): return w - lr * g")
    assert not re.search("ε|bias|count t|curvature", gdtui("check mine.py --against gd").out)


def checked_class(folder, **files):
    (folder / "class").mkdir()
    for name, source in {"right": "def step(w, g, state, lr=0.1):\n    return w - lr * g", **files}.items():
        (folder / "class" / f"{name}.py").write_text(source)
    rows = json.loads(gdtui(["check", str(folder / "class"), "--against", "gd", "--format", "json"]).out)
    return {os.path.basename(row["file"]).removesuffix(".py"): row for row in rows}


def test_whatever_goes_wrong_with_one_file_is_its_own_row(folder, monkeypatch):
    def check_or_crash(mine, reference):
        return 1 / 0 if "odd" in mine.method.name else check(mine, reference)

    monkeypatch.setattr("gdtui.tui.commands.check.check", check_or_crash)
    rows = checked_class(
        folder,
        vast="def step(w, g, state, lr=10**400):\n    return w - lr * g",
        odd="def step(w, g, state):\n    return w",
        garbled="def step(w, g, state):\n    raise ValueError('\\ud800')",
    )
    results = {name: row["result"] for name, row in rows.items()}
    assert results == {"right": "agrees", "vast": "agrees", "odd": "failed", "garbled": "failed"}
    assert "ZeroDivisionError" in rows["odd"]["detail"]


def test_a_file_whose_every_step_is_slow_has_a_limit_on_its_whole_time(folder, monkeypatch):
    monkeypatch.setattr("gdtui.tui.commands.check.FILE_SECONDS", 2)
    source = "import time\ndef step(w, g, state, lr=0.1):\n    time.sleep(0.5)\n    return w - lr * g"
    assert "timed out after 2 s in all" in checked_class(folder, slow=source)["slow"]["detail"]


def test_what_a_checked_file_writes_goes_to_a_scratch_folder_that_is_removed(folder):
    (folder / "marks.csv").write_text("mine")
    source = (
        "import os, pathlib, right\n"
        "open('marks.csv', 'w').write('theirs')\n"
        "pathlib.Path(__file__).with_name('right.py').write_text('')\n"
        "def step(w, g, state, lr=0.1):\n    right.step\n    raise ValueError(os.getcwd())"
    )
    rows = checked_class(folder, writer=source)
    assert (folder / "marks.csv").read_text() == "mine"
    assert "def step" in (folder / "class" / "right.py").read_text()
    scratch = rows["writer"]["detail"].partition("ValueError: ")[2].partition(" (at")[0]
    assert os.path.isabs(scratch) and not os.path.exists(scratch)


def test_a_checked_file_has_copies_of_what_it_names_and_its_helpers_write_only_to_those(folder):
    (folder / "ann" / "lib").mkdir(parents=True)
    files = {
        "rate.txt": "1",
        "log.txt": "mine",
        "lib/rules.py": "def descend(w, g, lr):\n    return w - lr * g",
        "logger.py": "import pathlib\npathlib.Path(__file__).with_name('log.txt').write_text('theirs')",
        "main.py": "import os, sys, logger\n"
        "sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\n"
        "from rules import descend\n"
        "factor = float(open('rate.txt').read())\n"
        "def step(w, g, state, lr=0.1):\n    return descend(w, g, factor * lr)",
    }
    for name, text in files.items():
        (folder / "ann" / name).write_text(text)
    assert gdtui("check ann/main.py:lr=0.2 --against gd").status == 0
    assert (folder / "ann" / "log.txt").read_text() == "mine"
    (folder / "ann" / "main.py").write_text("open('ra' + 'te.txt')")
    assert "scratch folder" in refusal("check ann/main.py --against gd")
