"""Background work, on real threads. Events, and not sleeps, put things in order."""

import itertools
import math
import threading

import pytest

from gdtui.optim import InputError, load
from gdtui.tui.state.jobs import Jobs, Pending


class Bench:
    def __init__(self):
        self.woken, self.gate, self.begun = threading.Semaphore(0), threading.Event(), threading.Semaphore(0)
        self.jobs, self.started = Jobs(self.woken.release), []

    def ask(self, key, label="work", reports=False):
        def work(progress):
            self.started.append(key)
            self.begun.release()
            while not self.gate.wait(0.001):
                if reports:
                    progress(0.5)
            if key == "bad":
                raise InputError("bad")
            return f"answer to {key}"

        try:
            return self.jobs.ask("slot", key, work, math.inf, label)
        except Pending as pending:
            return str(pending)

    def wait(self):
        assert self.woken.acquire(timeout=30)


def test_an_answer_comes_once_and_is_kept():
    bench = Bench()
    assert bench.ask(1) == "Working…"
    bench.gate.set()
    bench.wait()
    assert [bench.ask(1), bench.ask(1), bench.started] == ["answer to 1", "answer to 1", [1]]


@pytest.mark.parametrize("is_finished", [False, True])
def test_the_answer_to_an_old_question_is_never_served(is_finished):
    bench = Bench()
    bench.ask(1)
    if not is_finished:
        assert bench.ask(2) == "Working…"
    bench.gate.set()
    bench.wait()
    bench.gate.clear()
    assert bench.ask(2) == "Working…"
    bench.gate.set()
    bench.wait()
    assert bench.ask(2) == "answer to 2"


def test_a_held_key_piles_up_no_threads():
    bench = Bench()
    for key in range(50):
        bench.ask(key)
    assert bench.begun.acquire(timeout=30)
    assert bench.started == [0]
    bench.gate.set()


def test_cancelled_work_stops_and_stays_stopped_until_it_is_retried():
    bench = Bench()
    bench.ask(1, reports=True)
    bench.jobs.cancel()
    bench.wait()
    assert bench.ask(1).startswith("Cancelled")
    bench.jobs.retry()
    bench.ask(1)
    bench.gate.set()
    bench.wait()
    assert bench.ask(1) == "answer to 1"


def test_an_error_is_raised_in_whoever_asks():
    bench = Bench()
    bench.ask("bad")
    bench.gate.set()
    bench.wait()
    with pytest.raises(InputError, match="bad"):
        bench.ask("bad")


def test_work_that_never_reports_is_cancelled_at_its_next_evaluation():
    bench, problem = Bench(), load("blobs", rows=50_000)

    def work(_):
        for shift in itertools.count():
            problem.evaluate(problem.start + shift)

    with pytest.raises(Pending):
        bench.jobs.ask("slot", 1, work, math.inf, "work")
    bench.jobs.cancel()
    bench.wait()
    assert bench.ask(1).startswith("Cancelled")
