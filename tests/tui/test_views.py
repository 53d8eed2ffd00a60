import pytest

from gdtui.optim.methods.rules import METHODS
from gdtui.tui.drawing.glyphs import ASCII, CONSOLE
from gdtui.tui.views.registry import all_views
from tests.support.command import REFERENCE
from tests.support.student import Student

SCENES = [
    "valley -o gd -o momentum --select 2 --show gradient,step,ellipse",
    "rosenbrock -o gd:lr=0.1 --show gradient,step,ellipse",
    "'exp(x^2) + y^2' -o gd:lr=1 --start 2,1 --y-axis gap",
    "'x - log(x)' -o newton --start 3",
    "'x^2 + y^2 - z^2' -o bfgs --y-axis log",
    "bowl -o gd:steps=0 --y-axis gradient",
    "challenger -o sgd:batch=4 -o newton --start 2,2 --x-axis passes",
    "challenger -o gd:lr=1e200",
    "cancer -o adam -o newton --show step,ellipse",
    "blobs --rows 9000 -o sgd",
    f"{REFERENCE / 'silent_rows.csv'} --raw -o cg",
    f"{REFERENCE / 'collinear.csv'} -o damped-newton",
]


@pytest.mark.parametrize("view", all_views())
def test_every_view_works_on_every_kind_of_problem_in_ascii(view):
    for scene in SCENES:
        student = Student(f"{scene} --view path,{view} --steps 20", glyphs=ASCII)
        for keys in ("", "n", "nn", "]]]]", "p"):
            text = student.press(keys).text
            assert text.isascii()
            assert "\\u" not in text, text
            assert "larger window" not in text, text
            assert "Working" not in text, text


@pytest.mark.parametrize("size", [(60, 18), (100, 27), (110, 28), (250, 70)])
def test_every_view_and_dialog_draws_at_any_size(size):
    for view in all_views():
        student = Student(
            f"iris -o adam:batch=4 -o newton --view {view},path --steps 5 --at 3", size, CONSOLE
        )
        assert student.text.encode("cp437").startswith(b" step 3")
    for key in "foaevcdisw?L":
        assert "esc close" in student.press(f"<escape>{key}").text


@pytest.mark.parametrize(
    ("arguments", "parts"),
    [
        (
            "valley --at 3",
            [
                "-0.512",
                "-1.024",
                "0.9216",
                "η = 0.9, ‖s‖ = 0.922 ≥ δ = 1e-8",
                "promised 0.944, achieved 0.0947",
            ],
        ),
        ("valley -o gd:lr=1,schedule=1/t --at 3", ["η=0.25 at t=4"]),
        ("valley -o adagrad:lr=0.1", ["z = z + g²", "0.0004", "rate = η/√(z + ε)", "0.05"]),
        ("rosenbrock -o newton", ["1330", "480", "200", "solve(H, g)"]),
        ("himmelblau -o newton", ["H is not positive"]),
        ("challenger -o sgd:batch=2", ["batch: rows", "batch gradient", "mean log loss"]),
        ("challenger --raw", ["summed log loss, no intercept, file's units"]),
        ("cancer", ["main directions", "d shows all 31 weights"]),
        ("cancer --pair 2,3 --full --view path", ["Slice: mean_texture against mean_radius"]),
        ("valley --view path,history --at 1", ["η", "0.9 0.6496"]),
        ("valley --view curvature", ["condition number 100", "η < 2/λmax = 1.", "-0.8", "0.982"]),
        ("challenger -o newton --at 9 --view data", ["accuracy 87.0%", "score = 15 - 0.232 temperature"]),
        ("valley --view data", ["valley has no data"]),
        ("'log(x) + y^2' --start 1,1", ["/// undefined"]),
        ("valley -o newton --at 1 --y-axis log --view loss", ["0 is drawn at the bottom"]),
    ],
)
def test_the_numbers_are_on_an_80_by_24_screen(arguments, parts):
    text = Student(arguments).text
    assert [part for part in parts if part not in text] == [], text


@pytest.mark.parametrize("method", METHODS)
def test_every_method_shows_its_whole_step_at_80_by_24(method):
    text = Student(f"challenger -o {method} --at 2", glyphs=ASCII).text
    assert all(part in text for part in ("| w  ", "| g = grad L", "| s", "delta", "promised", "achieved")), (
        text
    )


def test_the_cost_view_counts_evaluations():
    text = Student("blobs -o gd -o newton --view cost --at 4").text
    rows = [line.split()[1:6] for line in text.splitlines() if line.startswith(("│ 1 gd", "│ 2 newton"))]
    assert rows == [["1", "gd", "0", "4", "0"], ["2", "newton", "0", "4", "4"]]


def test_details_list_all_31_weights():
    assert "worst_fractal_dimension" in Student("cancer").press("d<end>").text


def test_info_shows_the_derivatives_as_formulas():
    text = Student("'x^3 + 4xy'").press("i").text
    assert "∂L/∂y = 4 x" in text
    assert "∂²L/∂x∂x = 6 x" in text


def test_adagrads_rule_shows_whole_on_the_console():
    assert "rate=eta/sqrt(z+eps)" in Student("valley -o adagrad", glyphs=CONSOLE).text
