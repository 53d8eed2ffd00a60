import numpy as np
import pytest


def assert_exact_derivatives(problem, w, h=1e-6):
    """The gradient and the Hessian match central differences, and every route gives the same loss."""
    loss, g = problem.evaluate(w)
    pairs = [(problem.evaluate(w + nudge), problem.evaluate(w - nudge)) for nudge in h * np.eye(len(w))]
    assert g == pytest.approx(np.array([(a[0] - b[0]) / (2 * h) for a, b in pairs]), rel=1e-5, abs=1e-6)
    assert problem.hessian(w) == pytest.approx(
        np.array([(a[1] - b[1]) / (2 * h) for a, b in pairs]), rel=1e-5, abs=1e-5
    )
    assert problem.losses(w[None]) == pytest.approx([loss])
    assert problem.plane(w / 2, w[None])(np.array([[0.5]])) == pytest.approx([loss])
