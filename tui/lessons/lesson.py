"""Reads a lesson from Markdown. Nothing in it is run: a scene is parsed, and may name no Python file."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gdtui.optim.data.text import STANDARD_INPUT, read_small, require_ordinary
from gdtui.optim.errors import InputError
from gdtui.optim.methods.stages import parse_plan, script_names
from gdtui.optim.problems.catalog import BUILT_IN, is_code, is_file, share_of
from gdtui.tui.lessons.goals import Goal, demanded_optimizers, read_goal
from gdtui.tui.lessons.markdown import LABEL, Block, Mistake, blocks
from gdtui.tui.state.command_line import read_line
from gdtui.tui.state.race import Race, build_race
from gdtui.tui.state.scene import Scene
from gdtui.tui.views.registry import check_views

MAX_PAGES = 200

_CODE = re.compile(r"`([^`]+)`")
_COMPARES, _WORDS = re.compile(r"\w\s*(?:[<>≤≥]|!?=)"), re.compile(r"\w")
_STRAIGHT = str.maketrans("“”‘’\u00a0", "\"\"'' ")


@dataclass
class Page:
    title: str
    line: int
    texts: dict[str, list[str]] = field(default_factory=dict)  # paragraphs by label; "" is the page's own
    goal: Goal = ()
    scene: Scene = field(default_factory=Scene)
    solution: Scene | None = None
    lines: dict[str, int] = field(default_factory=dict)  # where the scene, the solution and the goal stand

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


@contextmanager
def _at(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def read_lesson(path: Path) -> Lesson:
    lesson, label = Lesson(path), ""
    try:
        for block in blocks(read_small(path)):
            with _at(path, block.line):
                label = _add(lesson, label, block)
    except Mistake as mistake:
        raise InputError(f"{path}, {mistake}") from None
    if not lesson.title or not lesson.pages:
        raise InputError(f"{path}, line 1: a lesson needs a '# Title' and at least one '## Page'")
    for before, page in zip([None, *lesson.pages], lesson.pages, strict=False):
        if "scene" not in page.lines:
            if before is None:
                raise InputError(
                    f"{path}, line {page.line}: the first page needs a scene, such as: gdtui valley"
                )
            page.scene = before.scene
    return lesson


def check_lesson(lesson: Lesson) -> None:
    """Builds every scene once, so that a mistake shows before the class begins."""
    race: Race | None = None
    for page in lesson.pages:
        for part, scene in (("solution", page.solution), ("scene", page.scene)):
            if scene:
                with _at(lesson.path, page.lines.get(part, page.line)):
                    check_views(scene.view)
                    race = build_race(scene, race)
        if (
            race
            and (weight := max((condition.weight for condition in page.goal), default=0))
            > race.problem.dimension
        ):
            raise InputError(f"{lesson.path}, line {page.lines['goal']}: this problem has no w{weight}")


def _add(lesson: Lesson, label: str, block: Block) -> str:
    """Adds a block to the lesson, and returns the label that the next one falls under."""
    if block.kind == "title" and not lesson.title:
        lesson.title = block.text
    elif block.kind in ("title", "page"):
        if len(lesson.pages) == MAX_PAGES:
            raise InputError(f"a lesson has at most {MAX_PAGES} pages")
        lesson.pages.append(Page(block.text, block.line))
        return ""
    elif not lesson.pages:
        pass  # the introduction is for those who read the file
    elif block.kind == "command":
        _add_scene(lesson, "solution" if label == "solution" else "scene", block.line, block.text)
    elif block.kind == "listing":
        lesson.pages[-1].texts.setdefault(label, []).append(f"`{block.text}`")
    else:
        return _add_text(lesson.pages[-1], label, block)
    return label


def _add_text(page: Page, label: str, block: Block) -> str:
    content = block.marker + block.text
    if found := LABEL.match(block.text):
        label, content = found[1].lower(), block.text[found.end() :]
        if label in page.texts:
            raise InputError(f"this page already has a {label.title()}")
    if label == "goal" and content and not page.goal:
        spans = list(_CODE.finditer(content))
        spans = [span for span in spans if _COMPARES.search(span[1])] or spans  # the rest name keys
        if not spans:
            raise InputError("a goal ends with its test in backticks, such as `loss < 1e-6`")
        page.goal, page.lines["goal"] = read_goal(spans[-1][1]), block.line
        if not _WORDS.search(content[spans[-1].end() :]):  # a test in mid-sentence stays
            content = content[: spans[-1].start()].rstrip(" (") or spans[-1][1]
    page.texts.setdefault(label, []).extend(filter(None, [content]))
    return label


def _add_scene(lesson: Lesson, part: str, line: int, content: str) -> None:
    page = lesson.pages[-1]
    if part in page.lines:
        raise InputError(f"this page already has a {part}, on line {page.lines[part]}")
    scene = read_line(content.translate(_STRAIGHT).removeprefix("$ ").removeprefix("% "))
    if any(map(script_names, scene.optimizer)) or is_code(scene.problem):
        raise InputError("a lesson never runs code, so it cannot use a .py file")
    folder = lesson.path.parent
    if scene.problem not in BUILT_IN and (is_file(scene.problem) or os.path.isfile(folder / scene.problem)):
        scene = scene._replace(problem=_beside(folder, scene.problem))
    if scene.test and share_of(scene.test) is None:
        scene = scene._replace(test=_beside(folder, scene.test))
    page.lines[part] = line
    setattr(page, part, scene)


def _beside(folder: Path, name: str) -> str:
    if name == STANDARD_INPUT:
        raise InputError("a lesson cannot read standard input; name a file")
    path = os.path.join(folder, os.path.expanduser(name))
    require_ordinary(Path(path))
    return path.removeprefix("./")
