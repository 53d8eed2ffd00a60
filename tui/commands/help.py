"""--help and --version."""

import argparse

from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Parser

_PAGES = {
    "app": (
        "[PROBLEM] [-o OPTIMIZER]... [--at N]",
        """A debugger for optimizers. With no command it opens the app; press ? there for the keys.
PROBLEM is a built-in name, a data file, a formula or a FILE.py.

commands (each has its own --help):
  gdtui lesson   guided lessons
  gdtui practice endless steps to work out by hand
  gdtui grade    the lesson records that a class hands in
  gdtui list     problems, optimizers, parameters and views
  gdtui run      iterations as a table, CSV or JSON
  gdtui plot     the charts, without the app
  gdtui sweep    one optimizer at many values of a parameter
  gdtui check    your own optimizer against a built-in one""",
        """gdtui
gdtui valley -o gd -o adagrad -o newton
gdtui rosenbrock -o "gd:steps=10 then newton" --at 12
gdtui "x^2 + 10 y^2" --start 1,-2
gdtui challenger -o sgd:batch=4,schedule=1/t""",
    ),
    "run": (
        "run PROBLEM [-o OPTIMIZER]...",
        "Prints the iterations and the verdict.",
        "gdtui run valley -o gd:lr=0.5 --every 100\ngdtui run iris -o newton --format json",
    ),
    "list": ("list", "Prints the problems, optimizers, parameters and views.", "gdtui list"),
    "sweep": (
        "sweep PROBLEM -o OPTIMIZER --vary KEY=VALUES",
        "Runs one optimizer at many values. A range A..B:N has N values.",
        "gdtui sweep valley -o gd --vary lr=0.1,0.5,1.1\n"
        "gdtui sweep valley -o momentum --vary lr=0.01..2:6 --vary beta=0,0.9",
    ),
    "check": (
        "check FILE.py... --against OPTIMIZER",
        "Compares step(w, g, state) in each file, or each in a folder, with a built-in rule.\n"
        "Exits with 1 if any differs or fails.",
        "gdtui check mine.py --against adagrad",
    ),
    "plot": (
        "plot PROBLEM [-o OPTIMIZER]... [--out FILE]",
        "Prints the app's charts at the end of the runs, or at step --at.",
        "gdtui plot rosenbrock -o adam -o bfgs\ngdtui plot challenger --view data,loss --out fit.svg",
    ),
    "lesson": (
        "lesson [NAME | FILE.md]",
        "Opens a lesson by name, number or path, where you left off. With none, it offers them all.",
        "gdtui lesson\ngdtui lesson descent",
    ),
    "practice": (
        "practice [OPTIMIZER]",
        "Asks you to work out steps of gd, adagrad, newton or sgd, or of each in turn.",
        "gdtui practice\ngdtui practice adagrad --seed 7",
    ),
    "grade": (
        "grade LESSON RECORD...",
        "Works out again each page of each record, or of each in a folder, and prints a row for each.",
        "gdtui grade descent records --format csv",
    ),
}


def show_help(command: str, version_only: bool, console: Console) -> int:
    if version_only:
        from importlib.metadata import version

        console.say(f"gdtui {version('gdtui')}")
        return 0
    usage, about, examples = _PAGES[command]
    parser = Parser(
        command,
        usage=f"gdtui {usage} [options]",
        description=about,
        epilog="examples:\n" + "\n".join(f"  {line}" for line in examples.splitlines()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-h", "--help", action="store_true", help="show this page")
    parser.add_argument("--version", action="store_true", help="show the version")
    console.say(*parser.format_help().splitlines())
    return 0
