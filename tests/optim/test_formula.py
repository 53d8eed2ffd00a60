import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdtui.optim import InputError, load, minimize
from gdtui.optim.formula.expression import OPERATIONS
from gdtui.optim.formula.parser import constant, parse
from gdtui.optim.formula.tape import Tape
from tests.support.calculus import assert_exact_derivatives

X, Y = 0.7, 1.3


def value(text):
    root, variables, _ = parse(text)
    return Tape([root], variables)(np.array([X, Y])[: len(variables)])[0]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("-x^2", -(X**2)),
        ("x**2**3", X**8),
        ("2x + 4xy", 2 * X + 4 * X * Y),
        ("x² − 3·y⁻¹", X**2 - 3 / Y),
        ("1/2 x^2", X**2 / 2),
        ("½x²", X**2 / 2),
        ("x/2y", X / 2 * Y),
        ("√x + √(x y)", X**0.5 + (X * Y) ** 0.5),
        ("log x + ln y", math.log(X * Y)),
        ("log x^2", math.log(X**2)),
        ("log(x)^2", math.log(X) ** 2),
        ("sin 2x cos y", math.sin(2 * X) * math.cos(Y)),
        ("sin²x", math.sin(X) ** 2),
        ("xsin(y)", X * math.sin(Y)),
        ("1e-2x + 2e", X / 100 + 2 * math.e),
        ("e^-x^2", math.exp(-(X**2))),
        ("2pi x + πy", 2 * math.pi * X + math.pi * Y),
        ("|x - y| + 2|x|", abs(X - Y) + 2 * X),
        ("||x| - y|", abs(X - Y)),
        ("(x + 1)(y - 1)", (X + 1) * (Y - 1)),
        ("w[1]^2 + w_2", X**2 + Y),
        ("w₁w₂", X * Y),
        ("f(x, y) = x^{2} - y", X**2 - Y),
        ("np.exp(x) + log10(y)", math.exp(X) + math.log10(Y)),
        ("Sin(x) + max(x, y)", math.sin(X) + Y),
        ("𝑥^2 \\cdot 𝑦", X**2 * Y),
        ("theta^2", X**2),
        ("f = @(w) w(1).^2 + 3.*w(2)./2;", X**2 + 1.5 * Y),
        ("lambda a, slope: pow(a, 3) + slope", X**3 + Y),
        ("def f(x): return np.square(x)", X**2),
        ("{\\displaystyle f(x,y)=\\frac12 x^{2}+\\dfrac{y}{4}}", X**2 / 2 + Y / 4),
        ("\\sqrt[3]{x} + \\mathrm{e}^{-y}\\,\\left|x\\right|", X ** (1 / 3) + math.exp(-Y) * X),
        ("mu^2 + 2\\nu", X**2 + 2 * Y),
        ("Delta + 2delta", X + 2 * Y),
        ("E^x + E^(-y)", math.exp(X) + math.exp(-Y)),
        ("E^2 + E", X**2 + X),
        ("f(E, pi) = E^pi", X**Y),
        ("b^2 + w2^3", X**2 + Y**3),
        ("@(x) x.^2 % 1-D bowl", X**2),
        ("L(w, b) = w^2 + 100 b", X**2 + 100 * Y),
        ("x^2_1 + x^{3}_{2} \\tag{1}", X**2 + Y**3),
        ("function(x) x[1]^2 + Math.E + log (2)  # the loss", X**2 + math.e + math.log(2)),
        ("eˣ + co\u200bs\u2061(y)\u2062x", math.exp(X) + math.cos(Y) * X),
        (
            "erf(x) + arcsinh y + sec x + cot y",
            math.erf(X) + math.asinh(Y) + 1 / math.cos(X) + 1 / math.tan(Y),
        ),
        ("-log(σ(x)) + 1/(1 + e^y)", math.log(1 + math.exp(-X)) + 1 / (1 + math.exp(Y))),
        ("log(exp(x) + exp(2y))", math.log(math.exp(X) + math.exp(2 * Y))),
    ],
)
def test_a_formula_means_what_people_mean(text, wanted):
    assert value(text) == pytest.approx(wanted)
    assert value(load(text).description) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("e^2x", "ℓ(x) = e²·x"),
        ("1/2x + y", "ℓ(x, y) = (1/2)·x + y"),
        ("log(1+e^-mu)", "ℓ(μ) = log(1 + e^(-μ))"),
    ],
)
def test_a_formula_is_named_as_it_was_understood(text, shown):
    assert load(text).description == shown


def test_variables_come_in_natural_order():
    assert parse("w10 + y + w2 + x").variables == ("w2", "w10", "x", "y")


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation_has_exact_derivatives_that_print_as_formulas(name):
    a, b = "(x y/2)" if name != "acosh" else "(2x y)", "(y - x/3)"
    text = (
        f"{a} {name} {b}"
        if not name.isalnum()
        else f"{name}({a}, {b})"
        if name in ("max", "min")
        else f"{name}{a}"
    )
    problem, w = load(f"({text})^2 + x y"), np.array([X, Y])
    assert_exact_derivatives(problem, w)
    printed = [value(f"{formula} + 0x + 0y") for _, formula in problem.derivatives()]
    assert printed == pytest.approx(
        [*problem.evaluate(w)[1], *problem.hessian(w)[np.triu_indices(2)]], rel=1e-7
    )


@pytest.mark.parametrize("text", ["sqrt(x)^2", "0 log(x) + x", "exp(log(x))"])
def test_a_formula_keeps_its_domain(text):
    with np.errstate(invalid="ignore"):
        assert math.isnan(load(text).evaluate(np.array([-1.0]))[0])


@pytest.mark.parametrize(
    "text", ["log(x - y)", "sqrt(-x)", "1/(x - 1)", "(x - 1)^2 + (y - 1)^2", "log(x - 30) + x", "1000x^4"]
)
def test_the_default_start_and_rate_make_progress(text):
    loss = minimize(text, steps=3).loss
    assert loss[1] < loss[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x + * y", r"character 5 .*x \+ »\* y"),
        ("(x + y]", r"'\(' is never closed"),
        ("x + y)", r"'\)' is out of place"),
        ("0,5 x", "decimals take a point"),
        ("sqr(x)", "did you mean sqrt"),
        ("__import__('os')", "no meaning"),
        ("x + 9^9^9", "too large"),
        ("sinc(x)", "no function"),
        ("gamma(x)", "no function"),
        ("lg x", "no function"),
        ("2 3 x", "two numbers"),
        ("(x − 4)2", "write \\^ before a power"),
        ("x 2 + y", "write \\^ before a power"),
        ("x2 + x y", "x and x2 would be two variables"),
        ("3x2 + y2", "write \\^ before a power"),
        ("x^T A x", "each variable is one number"),
        ("w'*w", "each variable is one number"),
        ("E^x + E", "E may be"),
        ("x^2 + y^2   (3.1)", "equation's number"),
        ("sin 2(x + y)", "whole argument"),
        ("x**2 + x % theta", "no meaning"),
        ("x^2 + y^2 (2a)", "equation's number"),
        ("x12 + 10x22", "before a power"),
        ("f(x) = (x - x0)^2", "x0 is not among"),
        ("100(y - x2)^2", "before a power"),
        ("lambda p: p[0] + p[-1]", "an index must be"),
        ("w^{(1)} + w^{(2)}", "an index or a power"),
        ("\\frac{d}{dx} x^2", "not its derivative"),
        ("@(x) a*x.^2", "a is not among the arguments"),
        ("\\frac{x}", "missing|frac"),
        ("1 + 2", "0 variables"),
        ("+".join(f"w{i}" for i in range(21)), "21 variables"),
        ("(" * 500 + "x" + ")" * 500, "limit of 60"),
        ("sin " * 400 + "x", "limit of 60"),
        ("x+" * 5000 + "x", "limit is 2,000"),
        ("rosenbrok", "did you mean 'rosenbrock'"),
        ("two wells", "did you mean 'two-wells'"),
        ("data/grades", "no problem or file"),
        ("grades.cvs", "no file"),
    ],
)
def test_an_error_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_the_longest_formulas_have_derivatives():
    problem = load("*".join(f"sin(w{i % 20})" for i in range(220)))
    assert np.isfinite(problem.hessian(np.ones(20))).all()
    assert load("+".join(["x"] * 1000)).evaluate(np.ones(1))[1] == [1000]


def test_a_logistic_formula_is_exact_at_huge_margins():
    w = minimize("log(1 + e^-w) + log(exp(w) + 1)", "newton", start=3).w[:, 0]
    assert w[3] == pytest.approx(w[2] - math.sinh(w[2]))  # Newton's step on this loss is -sinh w


def test_a_constant_formula_is_a_number():
    assert constant("2*sqrt(2)") == 2 * math.sqrt(2)


PIECES = [*"xyz0129.+-*/^()[]{}|,√²⁻½ e=_\\", "sin", "log", "max", "pi", "w1", "**", "1e999", "1e-320"]


@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(PIECES), max_size=14).map("".join)))
def test_any_text_gives_a_run_or_one_clear_line(text):
    with suppress(InputError):
        assert minimize(text, "newton", steps=3).reason.endswith(".")


@pytest.mark.parametrize("number", ["5 e-3", "5e -3", "5e- 3", "5 E+3", "2.5 e−3"])
def test_a_power_of_ten_that_has_come_apart_is_not_read_as_the_number_e(number):
    with pytest.raises(InputError, match="5e-3"):
        load(f"{number} x^2")
    with pytest.raises(InputError, match="5e-3"):
        minimize("valley", f"gd:lr={number}")


@pytest.mark.parametrize("text", ["2 e - 3 + x", "2*e-3 + x", "2e - 3 + x"])
def test_the_number_e_may_still_have_a_factor_and_a_term_after_it(text):
    assert load(text).loss_at(np.zeros(1)) == pytest.approx(2 * np.e - 3)
