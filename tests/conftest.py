import os
import sys

# Before numpy loads: the tests already run on every core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from tests.support.student import PRESENT

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """No test may touch the progress of whoever runs it. On macOS that is found from HOME."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    if sys.platform == "darwin":
        monkeypatch.setenv("HOME", str(home))
    return home / "state"


@pytest.fixture(autouse=True)
def students_leave():
    yield
    while PRESENT:
        PRESENT[-1].leave()
