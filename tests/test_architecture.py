"""Imports go one way, and a new optimizer, surface, row loss or view is one edit in one place."""

import ast
import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from gdtui.optim import load
from gdtui.tui.views.registry import all_views
from tests.support.command import ROOT
from tests.support.manual import code_blocks

# Each may import only those before it. docs/architecture.md shows the same order.
LAYERS = [
    *(f"optim.{name}" for name in ("wording", "errors", "progress", "linalg", "arguments")),
    *(f"optim.{name}" for name in ("blocks", "formula", "parameters", "hosting", "data")),
    *(f"optim.{name}" for name in ("problems", "methods", "runs", "verdicts", "studies")),
    *(f"optim.{name}" for name in ("charts", "teaching", "api", "__init__")),
    *(f"tui.{name}" for name in ("__init__", "drawing", "state", "output", "views", "lessons")),
    *(f"tui.{name}" for name in ("terminal", "app", "commands", "main", "entry")),
]
LIBRARIES = {
    "numpy": "",
    "chardet": "optim/data/text.py",
    "markdown_it": ("tui/lessons/markdown.py", "tui/app/widgets/prose.py"),
    "matplotlib": "optim/charts/figure.py",
    "python_calamine": "optim/data/workbook.py",
    "platformdirs": "tui/lessons/record.py",
    "plotext": "tui/drawing/gate.py",
    "rich": ("tui/output/pictures.py", "tui/terminal/", "tui/app/"),
    "textual": ("tui/terminal/", "tui/app/"),
    "threadpoolctl": "optim/blocks.py",
}
SOURCES = sorted(
    path.relative_to(ROOT) for package in ("optim", "tui") for path in (ROOT / package).rglob("*.py")
)


def imports(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_go_one_way_and_each_library_has_one_door():
    for path in SOURCES:
        own = LAYERS.index(".".join(path.with_suffix("").parts[:2]))
        for name in imports(path):
            top, *rest = name.split(".")
            if top == "gdtui":
                assert LAYERS.index(".".join(rest[:2])) <= own, f"{path} imports {name}"
            elif top not in sys.stdlib_module_names:
                assert path.as_posix().startswith(LIBRARIES[top]), f"{path} imports {name}"


def test_only_the_problems_folder_knows_the_kinds_of_problem():
    for path in SOURCES:
        if path.parts[:2] != ("optim", "problems"):
            assert not re.search(r"isinstance\(.*\wLoss\b", (ROOT / path).read_text(encoding="utf-8")), path


NEW_RULE, NEW_SURFACE, NEW_ROW_LOSS, NEW_VIEW = code_blocks("docs/architecture.md", "python")


def edited_copy(folder, file, addition):
    """A function from arguments to the output of a gdtui that has this one addition."""
    for package in ("optim", "tui"):
        shutil.copytree(ROOT / package, folder / "gdtui" / package)
    (folder / "gdtui" / "__init__.py").touch()
    with open(folder / "gdtui" / file, "a", encoding="utf-8") as source:
        source.write(addition)

    def output(words):
        command = [sys.executable, "-c", "from gdtui.tui.main import main; main()", *words.split(), "--ascii"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout

    return output


@pytest.mark.parametrize(
    ("file", "addition", "arguments", "name", "shown"),
    [
        ("optim/methods/rules.py", NEW_RULE, "valley -o sign", "sign", "s = -eta sign(g)"),
        ("optim/problems/surfaces.py", NEW_SURFACE, "booth", "booth", "booth: (w1 + 2 w2 - 7)^2"),
        ("tui/views/count.py", NEW_VIEW, "valley --view count", "count", "3 so far"),
    ],
)
def test_an_addition_is_one_edit_in_one_place(tmp_path, file, addition, arguments, name, shown):
    output = edited_copy(tmp_path, file, addition)
    assert f"\n  {name} " in output("list")
    assert shown in output(f"plot {arguments} --at 3")


def test_a_row_loss_is_one_edit_and_runs_under_sgd_newton_and_every_view(tmp_path):
    output = edited_copy(tmp_path, "optim/problems/row_losses.py", NEW_ROW_LOSS)
    assert "\n  exponential " in output("list")
    scene = "challenger --loss exponential -o sgd:batch=4 -o newton"
    sgd, newton = json.loads(output(f"run {scene} --format json"))["runs"]

    data = load("challenger").model.data
    intercept, slope = newton["coefficients"].values()
    losses = np.exp(-data.y * (intercept + slope * data.X[:, 0]))
    assert newton["verdict"] == "converged"
    assert newton["loss"][-1] == pytest.approx(losses.mean())
    assert [losses @ data.y, losses @ (data.y * data.X[:, 0])] == pytest.approx([0, 0], abs=1e-6)
    assert min(sgd["loss"]) == pytest.approx(newton["loss"][-1], rel=0.01)

    for name in all_views():
        heading, top, *_ = output(f"plot {scene} --at 3 --view {name}").splitlines()
        assert "mean exponential loss" in heading
        assert re.search("[A-Za-z]", top), f"{name} has no title"


def test_no_two_public_classes_share_a_name():
    names = Counter(
        node.name
        for path in SOURCES
        for node in ast.parse((ROOT / path).read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("words", ["run valley", "plot valley", "lesson descent --check", "list", "--help"])
def test_a_command_never_imports_textual(words):
    code = "import sys; from gdtui.tui.main import main; sys.exit(main() or 'textual' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, *words.split()], capture_output=True, check=True)
