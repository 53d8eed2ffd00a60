"""A lesson and its pages, and what counts as doing one."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gdtui.optim.methods.stages import parse_plan
from gdtui.optim.problems.catalog import is_file, share_of
from gdtui.optim.problems.objective import Objective
from gdtui.optim.problems.options import LossOptions
from gdtui.tui.lessons.goals import Goal, demanded_optimizers
from gdtui.tui.lessons.questions import Question
from gdtui.tui.state.command_line import command_line
from gdtui.tui.state.scene import Scene


@dataclass
class Page:
    title: str
    line: int
    texts: dict[str, list[str]] = field(default_factory=dict)  # paragraphs by label; "" is the page's own
    goal: Goal = ()
    question: Question | None = None
    unasked_line: int = 0  # of a question that names no answer, and so is only text
    flaws: list[str] = field(default_factory=list)  # for its author to mend, though the page opens
    scene: Scene = field(default_factory=Scene)
    solution: Scene | None = None
    lines: dict[str, int] = field(default_factory=dict)  # where the scene, the solution and the goal stand

    @property
    def has_task(self) -> bool:
        return bool(self.goal or self.question)

    @property
    def asks_first(self) -> bool:
        """Whether its question comes before its goal."""
        return self.question is not None and self.question.line <= self.lines.get("goal", self.question.line)

    @cached_property
    def task(self) -> str:
        """A digest of what it asks, which an edit to its wording leaves alone."""
        question = self.question
        answer = question and (question.formulas or [each.is_right for each in question.choices])
        asked = json.dumps([portable_line(self.scene), self.goal, answer])
        return hashlib.sha256(asked.encode()).hexdigest()[:12]

    def counts(self, scene: Scene, problem: Objective) -> bool:
        """A goal counts on the page's own problem, start and δ, unless it or its solution changes them."""
        solved = self.solution or self.scene
        if (scene.problem, scene.spec.data) not in [
            (own.problem, own.spec.data) for own in (self.scene, solved)
        ]:
            return False
        if (scene.start or tuple(problem.start)) == (self.scene.start or tuple(problem.start)):
            scene = scene._replace(start=self.scene.start)
        given, solution, current = self.scene.settings, solved.settings, scene.settings
        free = {condition.quantity for condition in self.goal}
        kept = [name for name in ("start", "tol", *LossOptions._fields) if given[name] == solution[name]]
        return all(current[name] == given[name] for name in kept if name not in free)

    @cached_property
    def allowed_optimizers(self) -> set[str] | None:
        """Those that may take steps towards a goal that demands an optimizer. None if any may."""
        demanded = demanded_optimizers(self.goal)
        if not demanded:
            return None
        texts = [*self.scene.optimizer, *(self.solution.optimizer if self.solution else ())]
        return demanded | {stage.method.name for text in texts for stage in parse_plan(text)}


@dataclass
class Lesson:
    path: Path
    title: str = ""
    pages: list[Page] = field(default_factory=list)


def portable(scene: Scene) -> Scene:
    """With its files by their names alone, which are the same on the teacher's machine."""
    problem = os.path.basename(scene.problem) if is_file(scene.problem) else scene.problem
    return scene._replace(
        problem=problem, test=scene.test if share_of(scene.test) else os.path.basename(scene.test)
    )


def portable_line(scene: Scene) -> str:
    """What decides a scene's numbers, with nothing of how it is shown."""
    usual = Scene()
    return command_line(
        portable(scene)._replace(
            view=usual.view,
            vary=usual.vary,
            show=usual.show,
            pair=usual.pair,
            select=1,
            full=False,
            x_axis=scene.usual_x_axis,
            y_axis=usual.y_axis,
        )
    )
