"""A cause is named only where it is true, a remedy does what its trial did, and both come within a budget."""

import re
import shlex

import numpy as np
import pytest
from scipy.optimize import minimize as scipy_minimize

from gdtui.optim import load, minimize
from gdtui.optim.problems.rows import Rows
from tests.support.command import gdtui

NUMBER = r"(-?[\d.]+(?:e-?\d+)?)"
REMEDY = re.compile(
    rf"(?:^|\. )((?:Set|Use|Leave|Allow) .*): a trial got to loss {NUMBER} in ([\d,]+) steps?\.$"
)


def ended(words):
    (run,) = gdtui(["run", *words, "--format", "json"]).runs
    return run


def followed(problem, optimizer, options, instruction):
    """The command line of a reader who does what the sentence says."""
    instruction = instruction[0].lower() + instruction[1:]
    name, _, settings = optimizer.partition(":")
    settings = dict(each.split("=") for each in settings.split(",") if each)
    settings |= dict(re.findall(r"set (\w+)=(\S+)", instruction))
    for gone in re.findall(r"leave out (\w+)", instruction):
        del settings[gone]
    words = [problem, *shlex.split(options)]
    if "leave out --no-standardize" in instruction:
        words.remove("--no-standardize")
    if "more passes" in instruction:
        words += ["--passes", "1e6"]
    used = re.search(r"use (-.*?)(?:$| and )", instruction)
    words += shlex.split(used[1]) if used else []
    return words if "-o" in words else [*words, "-o", f"{name}:{','.join(map('='.join, settings.items()))}"]


def check_remedy(problem, optimizer, options=""):
    """Follows the remedy, if there is one. Returns the first run and the second."""
    run = ended([problem, "-o", optimizer, *shlex.split(options)])
    if not (remedy := REMEDY.search(run["reason"])):
        assert "trial" not in run["reason"]
        return run, None
    instruction, loss, steps = remedy.groups()
    again = ended([*followed(problem, optimizer, options, instruction), "--steps", steps.replace(",", "")])
    assert again["loss"][-1] == pytest.approx(float(loss), rel=5e-3, abs=0)
    assert again["loss"][-1] < run["loss"][0]
    return run, again


@pytest.mark.parametrize(
    ("problem", "optimizer", "options", "said"),
    [
        ("valley", "gd:lr=1.1", "", "2/λmax = 1 "),
        ("log(cosh(x))", "gd:lr=5", "", "2/λmax = 2 "),
        ("rosenbrock", "gd:lr=0.01", "", "2/λmax = 0.002 "),
        ("x^4 - 4x^3", "gd:lr=1", "--start=-1", "Set lr="),
        ("1e7 + (x - 3)^2", "gd:lr=1", "", "2/λmax = 1 "),
        ("valley", "momentum:lr=3", "", "Set lr=0."),
        ("valley", "gd:lr=1e-5", "", "Set lr=0.9"),
        ("valley", "gd:lr=0.9,schedule=1/t", "", "The schedule had made η = 0.0009. Leave out schedule:"),
        ("valley", "gd:lr=1,schedule=1/t", "--tol 1e-4", "Leave out schedule"),
        ("valley", "gd:lr=0.3,schedule=t", "", "Leave out schedule"),
        ("valley", "gd:until=0.1", "", "Leave out until"),
        ("valley", "gd:steps=10", "", "Leave out steps"),
        ("rosenbrock", "gd", "", "Allow more steps"),
        ("iris", "gd", "--passes 20", "Allow more passes"),
        ("x^2 + 1e8 y^2", "gd", "", "Use -o"),
        ("exp(1e9 x) - 3e9 x", "newton", "--start 5e-9", "Use --tol"),
        ("abs(x)", "gd:lr=0.3", "", "Set "),
        ("x + 1/x", "gd:lr=1e-5", "--start 5", "Set lr=0."),
        ("2x y + 64/x + 64/y", "gd:lr=1e-4", "--start 10,0.5", "Set lr=0."),
        ("valley", "momentum:beta=0.9999", "", "Leave out beta"),
        ("valley", "adagrad:lr=0.1,eps=1e9", "", "Leave out eps"),
        ("bowl", "gd:search=backtracking,c=0.99999", "", "Leave out c"),
        ("exp(x) - x", "gd:lr=1", "--start 12", "Set lr="),
        ("10 abs(y - x^2) + (1 - x)^2", "bfgs", "--start=-1.2,1", "Use -o"),
        ("challenger", "gd", "--no-standardize", "Leave out --no-standardize"),
        ("challenger", "sgd:lr=1", "", "Set "),
        ("challenger", "newton", "--start 2,2", "Use -o damped-newton"),
        ("himmelblau", "newton", "", "Use -o damped-newton"),
        ("plateau", "newton", "", "Use -o damped-newton"),
        ("cos(x)", "newton", "--start 0", "Use --start"),
        ("x - log(x)", "newton", "--start 3", "Use -o damped-newton"),
        ("iris", "newton", "--loss hinge", "it has rank 0 of 5"),
    ],
)
def test_following_a_remedy_gives_the_loss_of_its_trial_which_is_lower(problem, optimizer, options, said):
    run, again = check_remedy(problem, optimizer, options)
    assert said in run["reason"]
    recent = np.nan_to_num(np.array(run["loss"][-100:], float), nan=np.inf)
    assert again["loss"][-1] < (recent.mean() if "bouncing" in run["reason"] else recent[-1])


def test_a_penalty_is_tried_on_separable_data():
    run, _ = check_remedy("cancer", "gd")
    assert "A penalty gives it one. Use --l2 0.01: a trial" in run["reason"]


@pytest.mark.parametrize(
    ("problem", "optimizer", "start", "least"),
    [
        ("x + 1/x", "newton", 3, 2),
        ("x + 1/x", "bfgs", 5, 2),
        ("x + 4/x", "damped-newton", 10, 4),
        ("x + 4/x", "gd:lr=10", 10, 4),
        ("x^2 + 1/x", "gd:lr=1", 3, 3 / 4 ** (1 / 3)),
        ("x^3 - 3x", "adam:lr=5", 3, -2),
        ("x^3 - 3x", "newton", -0.5, -2),
    ],
)
def test_a_run_that_missed_a_minimum_is_led_back_to_it(problem, optimizer, start, least):
    _, again = check_remedy(problem, optimizer, f"--start {start}")
    assert again["loss"][-1] == pytest.approx(least, 1e-3)


def lowest_near(problem, w):
    """By scipy, with no derivatives."""
    simplex = w + 1e-3 * np.vstack([np.zeros(len(w)), np.eye(len(w))])
    options = {"xatol": 1e-9, "fatol": 1e-14, "maxfev": 20_000, "initial_simplex": simplex}
    return scipy_minimize(problem.loss_at, w, method="Nelder-Mead", options=options)


def point_in(text):
    return np.array(text.split(", "), float)


def check_least(problem, run, found):
    assert run["loss"][-1] == pytest.approx(lowest_near(problem, np.array(run["w"][-1])).fun, rel=1e-6)


def check_local_minimum(problem, run, found):
    lowest = lowest_near(problem, point_in(found[1]))
    assert lowest.x == pytest.approx(point_in(found[1]), rel=1e-2, abs=1e-5)
    assert lowest.fun == pytest.approx(float(found[2]), rel=1e-2, abs=1e-9)


def check_stable_limit(problem, run, found):
    lowest = lowest_near(problem, point_in(found[3]) if found[3] else problem.start)
    limit = 2 / np.linalg.eigvalsh(problem.hessian(lowest.x))[-1]
    assert float(found[2]) == pytest.approx(limit, rel=1e-2)
    assert run["eta"][-1] == float(found[1]) >= limit * (1 - 1e-6)


def check_schedule(problem, run, found):
    assert run["eta"][-1] == pytest.approx(float(found[1]), rel=1e-2, abs=0)


def check_rank(problem, run, found):
    assert np.linalg.matrix_rank(problem.hessian(np.array(run["w"][-1]))) == int(found[1]) < problem.dimension


def check_downhill(problem, run, found):
    assert problem.name in BOTTOMLESS


# Every cause that advice can name, with a check that does not rest on gdtui's own search.
CAUSES = {
    r"The loss is already the least(?: near here)?, to six digits\.": check_least,
    rf"There is a local minimum at \((.*?)\), where the loss is {NUMBER}\.": check_local_minimum,
    rf"η = {NUMBER} is not below 2/λmax = {NUMBER} at the minimum(?:, \((.*?)\))?\.": check_stable_limit,
    rf"The schedule had made η = {NUMBER}\.": check_schedule,
    r"Newton moves only where H curves, and as computed it has rank (\d+) of \d+\.": check_rank,
    rf"Downhill, the loss falls to {NUMBER} or less\.": check_downhill,
}
BOTTOMLESS = ["saddle", "x + y^2", "x^3 - 3x + y^2", "x + 4/x + y^2", "x^3 - 3x*exp(y) + exp(3y)"]
BOUNDED = ["tilted-valley", "beale", "two-wells", "himmelblau", "challenger", "abs(x) + y^2", "3 + x^2 + y^4"]
BOUNDED += ["log(1 + 1e6 x^2) + y^2", "max(0, 1 - x) + max(0, x - 2) + y^2"]


@pytest.mark.parametrize("seed", range(12))
def test_each_cause_is_true_whenever_it_is_named_and_each_remedy_does_what_it_says(seed):
    random, named = np.random.default_rng(seed), set()
    for name in BOTTOMLESS + BOUNDED:
        rule = random.choice(["gd", "gd", "gd", "momentum", "adagrad", "adam", "newton", "newton", "cg"])
        settings = f"lr={random.choice([1e-6, 0.01, 0.3, 10])}{random.choice(['', '', ',schedule=0.9^t'])}"
        optimizer = rule if rule in ("newton", "cg") else f"{rule}:{settings}"
        start = random.uniform(-3, 4, 2).round(1) + 0.05
        run, _ = check_remedy(name, optimizer, f"--start={start[0]},{start[1]}")
        finding = minimize(name, optimizer, start=start)._verdict.finding
        cause = REMEDY.sub(".", run["reason"]).removeprefix(finding).strip()
        if cause:
            ((pattern, found),) = [(each, found) for each in CAUSES if (found := re.fullmatch(each, cause))]
            with np.errstate(all="ignore"):
                CAUSES[pattern](load(name), run, found)
            named.add(pattern)
    assert len(named) >= 2


@pytest.mark.parametrize(
    ("problem", "optimizer"),
    [
        ("x + y^2", "gd"),
        ("saddle", "adam"),
        ("log(x^2)", "bfgs"),
        ("log(x)", "gd"),
        ("log(x^2 + y^2)", "gd:lr=3"),
    ],
)
def test_where_the_loss_has_no_floor_no_setting_is_blamed(problem, optimizer):
    assert re.search(rf"Downhill, the loss falls to {NUMBER} or less\.$", minimize(problem, optimizer).reason)


def test_a_loss_that_is_the_least_to_six_digits_is_said_to_be_and_needs_no_remedy():
    result = minimize(load("iris", l2=0.01), "gd")
    assert result.verdict == "max-steps"
    assert result.reason.endswith("The loss is already the least, to six digits.")
    assert "six digits" not in minimize(load("iris", l2=0.01), "gd", steps=100).reason
    assert "six digits" not in minimize("1e7 + (x - 3)^2", "gd:lr=1e-4").reason


def test_a_users_file_is_not_run_again_and_so_gets_no_remedy(folder):
    source = "def step(w, g, state, lr=1.1):\n    open('log', 'a').write('.')\n    return w - lr * g"
    (folder / "mine.py").write_text(source)
    assert minimize("valley", "mine.py", steps=50).reason.endswith("ever faster.")
    assert (folder / "log").read_text() == "." * 50


def test_a_proximal_optimizer_stops_once_it_stands_still(folder):
    (folder / "ista.py").write_text(
        "import numpy as np\n"
        "def step(w, g, state, lr=0.25, l1=1):\n"
        "    return np.sign(w - lr * g) * np.maximum(abs(w - lr * g) - lr * l1, 0)"
    )
    result = minimize("(x - 3)^2 + (y - 0.2)^2", "ista.py")
    assert result.w[-1] == pytest.approx([2.5, 0])
    assert result.step[-1] < 100
    assert "lr" not in result.reason


def test_a_users_optimizer_that_waits_between_moves_is_not_stopped(folder):
    (folder / "slow.py").write_text("def step(w, g, state, t):\n    return w - 0.4 * g * (t % 20 == 0)")
    assert minimize("x^2", "slow.py").w[-1] == pytest.approx([0], abs=1e-7)


@pytest.mark.parametrize("l2", [0, 0.01])
@pytest.mark.parametrize("optimizer", ["gd", "sgd", "newton", "bfgs"])
def test_what_follows_a_run_is_counted_and_the_same_each_time(monkeypatch, optimizer, l2):
    problem, passes, sums = load("cancer", loss="hinge", l2=l2), [], Rows.sums
    monkeypatch.setattr(Rows, "sums", lambda *given, **named: passes.append(1) or sums(*given, **named))
    reasons = [minimize(problem, optimizer).reason for _ in range(2)]
    assert reasons[0] == reasons[1]
    assert len(passes) / 2 < 10_000
