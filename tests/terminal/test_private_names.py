"""Textual's private names are used in tui/terminal alone, and each still does what it is used for."""

import ast
import importlib
import inspect
import pkgutil
import re
import sys

from textual.driver import Driver
from textual.message_pump import MessagePump

import gdtui.tui
from tests.support.pty_terminal import ENTER, Terminal
from tests.support.student import Student, key_events

# Each with the test that fails if it changes.
USED = {
    "_display": "test_sending_only_changes_shows_what_sending_everything_would",
    "_compositor_refresh": "test_a_step_is_rendered_once_and_keys_in_one_packet_share_frames",
    "_dirty_widgets": "test_a_step_is_rendered_once_and_keys_in_one_packet_share_frames",
    "_on_timer_update": "test_keys_in_one_packet_act_as_if_typed_slowly",
    "_ready": "test_keys_in_one_packet_act_as_if_typed_slowly",  # of asyncio's loop
    "_handle_exception": "test_a_fault_in_a_widget_ends_the_app_with_one_line",
    "_driver": "test_it_runs_on_a_driver_of_textuals_own",
    "_loop": "test_long_work_shows_progress_and_can_be_cancelled",
    "_file": "test_it_survives_stray_bytes",
    "_key_thread": "test_it_survives_ctrl_z_and_fg",
}


def private_names(source):
    nodes = list(ast.walk(ast.parse(source)))
    names = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    return {name for name in names if re.match("_[a-z]", name)}


def test_only_the_terminal_folder_touches_them_even_by_chance():
    found = {}
    for module in pkgutil.walk_packages(gdtui.tui.__path__, "gdtui.tui."):
        module = importlib.import_module(module.name)
        assert ".terminal." in module.__name__ or not re.search(
            r"textual[\w.]*\._", inspect.getsource(module)
        )
        for _, kind in inspect.getmembers(module, inspect.isclass):
            if kind.__module__ == module.__name__ and issubclass(kind, MessagePump | Driver):
                bases = [base for base in kind.__mro__ if base.__module__.startswith("textual")]
                theirs = {name for base in bases for name in private_names(inspect.getsource(base))}
                found |= dict.fromkeys(private_names(inspect.getsource(kind)) & theirs, module.__name__)
    assert {name: module for name, module in found.items() if ".terminal." not in module} == {}
    assert {*found} <= {*USED}


def test_a_step_is_rendered_once_and_keys_in_one_packet_share_frames(monkeypatch):
    student, updates = Student("rosenbrock --at 3", (120, 40)), []
    monkeypatch.setattr(student.app.painter, "take", updates.append)
    student.press("n")
    (update,) = filter(None, updates)
    assert len({row for row, _, _ in update.spans}) < 20
    student.send(*key_events("n" * 40))
    assert student.session.step == 44
    assert len(list(filter(None, updates))) < 40


FAULTY = """
from gdtui.tui import main
from gdtui.tui.app.widgets.side import ChoiceList
ChoiceList.action_move = lambda *_: 1 / 0
exit(main.main())
"""


def test_a_fault_in_a_widget_ends_the_app_with_one_line():
    with Terminal([sys.executable, "-c", FAULTY]) as term:
        term.wait_for_step(0)
        term.send("\x1b[B")
        assert term.wait_for_exit() == 1
        assert b"ZeroDivisionError" in term.output
        assert b"Traceback" not in term.output


# As on Windows, which gets Textual's own driver and has no signals to send.
PLAIN = """
import contextlib
from gdtui.tui import main
from gdtui.tui.commands import app
app._careful_driver = lambda _: contextlib.nullcontext()
exit(main.main())
"""


def test_it_runs_on_a_driver_of_textuals_own():
    with Terminal([sys.executable, "-c", PLAIN], answers=True) as term:
        term.wait_for_step(0)
        term.send(f"oadam{ENTER}]q")
        assert term.wait_for_exit() == 0
        assert b"gdtui valley -o adam --at 10" in term.output
