"""Holds gdtui run against values from torch, optax, jax, scipy, scikit-learn and statsmodels."""

import json

import pytest

from tests.support.command import REFERENCE, SETS, gdtui, refusal

CASES = [case for path in sorted(REFERENCE.glob("*.json")) for case in json.loads(path.read_text())]


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case["args"]))
def test_run_agrees_with_the_reference(case):
    words = [word.replace("{here}", str(REFERENCE)).replace("{sets}", str(SETS)) for word in case["args"]]
    words = ["run", *words, "--format", "json"]
    if "error" in case:
        message = refusal(words)
        assert all(word in message for word in case["error"]), message
        return
    done = gdtui(words)
    if done.status == 2 and "or_error" in case:
        assert all(word in done.err for word in case["or_error"]), done.err
        return
    assert done.status == 0
    (run,) = done.runs
    weights = json.loads(done.out)["weights"]
    assert weights == case.get("weights", weights)

    def close(wanted):
        return pytest.approx(wanted, rel=case.get("rtol", 1e-8), abs=case.get("atol", 1e-12))

    for column in ("w", "loss", "test_loss", "grad_norm"):
        for step, wanted in case.get(column, {}).items():
            assert run[column][int(step)] == close(wanted)
    for name, wanted in case.get("coefficients", {}).items():
        assert run["coefficients"][name] == close(wanted)
    if run["verdict"] == "converged" and "or_converged_at" in case:
        assert run["loss"][-1] == close(case["or_converged_at"])
        return
    fair = case.get("verdict", run["verdict"])
    assert run["verdict"] in ([fair] if isinstance(fair, str) else fair)
    said = run["reason"] + done.err
    assert [word for word in case.get("says", ()) if word not in said] == [], said
    assert [word for word in case.get("never_says", ()) if word in said] == [], said
    assert run["step"][-1] <= case.get("most_steps", run["step"][-1])
