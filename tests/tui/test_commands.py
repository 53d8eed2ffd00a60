import csv
import io
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from gdtui import __version__
from gdtui.optim import InputError
from gdtui.tui.drawing.ansi import plain
from gdtui.tui.output.files import save
from gdtui.tui.state.command_line import COMMANDS
from tests.support.command import gdtui, refusal
from tests.support.picture import plotted
from tests.support.pty_terminal import GDTUI

HOSTILE = '[bold]x,=1+1,"a\x1b[31mb",loss,@y\n1,5,2,1,-no\n2,3,1,4,+yes\n3,4,4,2,-no\n4,1,3,3,+yes\n'


def test_every_keeps_the_first_and_the_last_step():
    (run,) = gdtui("run valley --steps 25 --every 10 --format json").runs
    assert run["step"] == [0, 10, 20, 25]
    assert (run["eta"][:2], run["step_norm"][0]) == ([None, 0.9], None)


def test_the_three_formats_hold_the_same_run():
    words = "run challenger -o sgd:batch=4 --passes 2"
    (run,) = gdtui(f"{words} --format json").runs
    last = list(csv.DictReader(io.StringIO(gdtui(f"{words} --format csv").out)))[-1]
    assert [float(last[name]) for name in ("step", "loss", "passes", "temperature")] == [
        12,
        run["loss"][-1],
        2,
        run["w"][-1][1],
    ]
    assert last["verdict"] == run["verdict"]
    assert f"{run['loss'][-1]:.7g}" in gdtui(words).out


def test_an_overflow_is_null_in_json():
    assert gdtui("run 'exp(x^2)' -o gd:lr=1 --start 2 --format json").runs[0]["loss"][-1] is None


@pytest.mark.parametrize(
    "words", ["-x^2 --start -1.5", "--start -3/2 -x^2", "-h^2 --start=-1.5", "--start '(-1.5)' -- -x^2"]
)
def test_a_leading_minus_is_no_option(words):
    assert gdtui(f"run --steps 0 --format json {words}").runs[0]["loss"] == [-2.25]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run", "name a problem"),
        ("run valley --stpes 3", "did you mean '--steps'"),
        ("run valley --lr 0.1", "-o gd:lr=0.1"),
        ("run valley --steps", "expected one argument"),
        ("run valley --steps -1", "from 0 to"),
        ("run valley --tol nan", "--tol must be"),
        ("run valley --format jsno", "did you mean 'json'"),
        ("run valley --at 3", "belongs to the app"),
        ("run valley --l2 1", "no data"),
        ("run valley --passes 1", "has none"),
        ("run valley -o gd then newton", "quotes"),
        ("run valley -o 'gd then'", "missing"),
        ("run valley -o gd:lr", "key=value"),
        ("run valley -o gd:lr=1,eta=2", "twice"),
        ("run valley -o adam:beta=0.5", "beta1, beta2"),
        ("run valley -o momentum:beta=1", "below 1"),
        ("run valley -o gd:schedule=1/x", "formula in t"),
        ("run challenger -o sgd:batch=24", "23 rows"),
        ("run 'log(x)' --start -1", "at the start"),
        ("run blobs --rows 100000000 --dims 100", "limit"),
        ("sweep valley", "--vary"),
        ("sweep valley --vary lr=1,-1", "above 0"),
        ("plot valley --view pth", "did you mean 'path'"),
        ("plot iris --pair 1,9", "no weight"),
        ("plot valley --out a.gif", ".svg"),
        ("lesson newtn", "did you mean 'newton'"),
        ("rnu valley", "did you mean 'run'"),
    ],
)
def test_bad_input_gets_one_line_with_the_way_out(words, cause):
    assert cause in refusal(words)


def test_a_table_of_sgd_on_large_data_skips_rows_and_says_so_but_csv_keeps_all():
    scene = "run blobs --rows 50000 --dims 20 -o sgd --steps 200"
    done = gdtui(scene)
    steps = [
        int(line.split()[0])
        for line in done.out.splitlines()
        if line.split()[:1] and line.split()[0].isdigit()
    ]
    assert steps == list(range(0, 201, 2))
    assert "one in 2 is shown" in done.err
    assert len(gdtui(f"{scene} --format csv").out.splitlines()) == 202
    assert not gdtui("run challenger -o sgd").err


def test_the_version_is_the_packages():
    assert gdtui("--version").out == f"gdtui {__version__}\n"


def test_a_sweep_of_the_valley_finds_what_theory_gives():
    runs = gdtui("sweep valley -o gd --vary lr=0.5,0.99,1,1.1 --format json").runs
    assert [run["steps_to_target"] for run in runs] == [459, 343, None, None]
    assert [run["verdict"] for run in runs[2:]] == ["oscillating", "diverged"]
    assert all(len(run["step"]) == 1 for run in runs)


def test_a_range_keeps_its_ends_and_two_make_a_map():
    runs = gdtui(
        "sweep bowl -o momentum --vary lr=1e-3..2:4 --vary beta=0..0.5:3 --steps 5 --format json"
    ).runs
    assert len(runs) == 12
    assert (runs[0]["optimizer"], runs[-1]["optimizer"]) == (
        "momentum:lr=0.001,beta=0",
        "momentum:lr=2,beta=0.5",
    )


@pytest.mark.parametrize(
    "words",
    [
        "list",
        "--help",
        *(f"{name} --help" for name in COMMANDS),
        "run iris",
        "plot iris",
        "lesson",
        "run x²+θ",
        "run nonesüch",
    ],
)
def test_ascii_output_is_seven_bit(words):
    done = gdtui(f"{words} --ascii")
    assert (done.out + done.err).isascii()
    assert "\\u" not in done.out
    assert done.out or done.status == 2


def test_names_stay_text_in_every_format(folder):
    (folder / "t.csv").write_text(HOSTILE)
    for words in ("run t.csv", "run t.csv --format json", "plot t.csv --view data,step --pair 2,4"):
        done = gdtui(words)
        assert "[bold]x" in done.out
        assert "\x1b" not in done.out + done.err
    header = next(csv.reader(io.StringIO(gdtui("run t.csv --format csv").out)))
    assert header[7:12] == ["intercept", "[bold]x", "'=1+1", "a\\x1b[31mb", "w_loss"]


def test_plot_writes_svg_and_replaces_only_on_request(folder):
    assert gdtui("plot valley --out a.svg").status == 0
    first = (folder / "a.svg").read_text()
    assert "converged" in "".join(ElementTree.fromstring(first).itertext())
    assert "--force" in refusal("plot bowl --out a.svg")
    assert (folder / "a.svg").read_text() == first
    assert gdtui("plot bowl --out a.svg --force").status == 0
    assert (folder / "a.svg").read_text() != first
    assert "cannot write" in refusal("plot valley --out missing/a.svg")


@pytest.mark.parametrize("before", [{}, {"a.csv": "old"}])
def test_a_full_disk_leaves_no_half_written_file(folder, before):
    def write(file):
        file.write("half")
        raise OSError(28, "No space left on device")

    for name, text in before.items():
        (folder / name).write_text(text)
    with pytest.raises(InputError, match="No space"):
        save("a.csv", write, replace=True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == before


def test_piping_into_head_is_quiet():
    done = subprocess.run(
        f"'{GDTUI}' run rosenbrock --steps 20000 | head -1", shell=True, capture_output=True, text=True
    )
    assert (done.stdout.count("\n"), done.stderr) == (1, "")


@pytest.mark.parametrize(
    "words", ["run valley", "list", "--help", "--version", "sweep bowl --vary lr=1", "plot valley", "lesson"]
)
def test_commands_never_import_textual(words):
    code = (
        "import sys; from gdtui.tui.main import main; assert main() == 0; assert 'textual' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code, *words.split()], capture_output=True).returncode == 0


def test_a_students_own_modules_shadow_nothing(folder):
    for name in ("optim", "tui"):
        (folder / f"{name}.py").write_text("raise SystemExit(9)")
    assert (
        subprocess.run(
            [GDTUI, "run", "bowl"], capture_output=True, env=os.environ | {"PYTHONPATH": "."}
        ).returncode
        == 0
    )


def test_plot_gives_each_run_the_same_passes():
    out = gdtui("plot iris -o sgd -o gd --passes 20 --select 2").out
    (run,) = gdtui("run iris -o gd --passes 20 --format json").runs
    assert "gd: max-steps at step 20" in out
    assert f"{run['loss'][-1]:.4g} max-steps" in out
    assert "against passes" in out


@pytest.mark.parametrize(
    ("closed", "status", "out", "err"),
    [(">&-", 2, "", "gdtui: cannot write the output: Bad file descriptor\n"), ("2>&- <&-", 0, "{", "")],
)
def test_a_closed_stream_gives_no_traceback_and_spoils_no_other(folder, closed, status, out, err):
    (folder / "t.csv").write_text("x,y\n1,0\n2,1\n3,0\n")
    problem = "t.csv" if out else "valley"
    command = f"'{GDTUI}' run {problem} --format json {closed}"
    done = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
    assert (done.returncode, done.stdout[:1], done.stderr) == (status, out, err)


def test_python_m_gdtui_reads_a_table_on_standard_input(folder):
    command = [sys.executable, "-m", "gdtui", "run", "-", "-o", "newton"]
    done = subprocess.run(command, input="x;y\n1,5;a\n2;b\n3;a\n", capture_output=True, text=True)
    assert (done.returncode, "converged" in done.stdout) == (0, True)


AS_ON_WINDOWS = """
import locale, os, signal, sys, plotext
sys.modules["termios"] = sys.modules["fcntl"] = None
del locale.nl_langinfo, signal.SIGQUIT, signal.SIGHUP
from gdtui.tui import main
from gdtui.tui.commands import app
app.os = type("os", (), {"name": "nt", "isatty": os.isatty})
exit(main.main())
"""


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("run iris -o newton", 0, "converged"),
        ("plot valley", 0, "Loss"),
        ("lesson", 0, "sgd"),
        ("valley", 2, "needs a terminal"),
    ],
)
def test_no_command_needs_posix(words, status, said):
    command = [sys.executable, "-c", AS_ON_WINDOWS, *words.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stderr


def test_a_repeated_drop_adds_up():
    assert "sepal" not in gdtui("run iris --steps 0 --drop sepal_length --drop sepal_width").out


def test_plot_never_cuts_a_verdict_and_with_full_shows_the_charts_alone():
    scene = "valley -o gd:lr=1,schedule=1/t --tol 1e-4"
    (run,) = gdtui(f"run {scene} --format json").runs
    said = "".join(line[1:28] for line in plain(plotted(f"{scene} --at 179", (52, 24))).splitlines())
    assert run["reason"].replace(" ", "") in said.replace(" ", "")
    assert "Runs" not in gdtui(f"plot {scene} --full").out
