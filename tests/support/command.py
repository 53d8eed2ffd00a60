"""Runs the command line inside the test's own process, which is many times quicker than a new one."""

import io
import json
import os
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from gdtui.tui.drawing import look
from gdtui.tui.main import main

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "tests" / "reference"
SETS = ROOT / "optim" / "data" / "sets"


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def runs(self):
        def reject(constant):
            raise ValueError(f"{constant} is not JSON")

        return json.loads(self.out, parse_constant=reject)["runs"]


def gdtui(words):
    words = shlex.split(words) if isinstance(words, str) else words
    with (
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        patch.object(sys, "argv", ["gdtui", *words]),
        patch.object(look, "reads_utf8", lambda: True),
        patch.dict(os.environ, TERM="xterm-256color", COLUMNS="100"),
        np.errstate(),
    ):
        status = main()
    return Done(status, out.getvalue(), err.getvalue())


def refusal(words):
    """The one line with which bad input is refused."""
    done = gdtui(words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1), done
    return done.err
