"""gdtui practice: endless steps to work out by hand."""

import random

from gdtui.optim.teaching.exercises import check_topic
from gdtui.tui.commands.app import open_app
from gdtui.tui.lessons.practice import Practice
from gdtui.tui.lessons.record import Record, usual_path
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.output.console import Console
from gdtui.tui.state.command_line import Request

_SEEDS = 10_000  # few enough to read out to a class


def main(request: Request, console: Console) -> int:
    topic = (request.subject or "").lower()
    check_topic(topic)
    practice = Practice(topic, request.given.get("seed", random.randrange(_SEEDS)))
    return open_app(
        practice.scene._replace(full=request("full")), console, Tutor(Record(usual_path()), practice=practice)
    )
