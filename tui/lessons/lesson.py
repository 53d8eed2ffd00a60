"""Reads a lesson from Markdown. Nothing in it is run: a scene is parsed, and may name no Python file."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gdtui.optim.data.text import read_small, require_ordinary
from gdtui.optim.errors import InputError
from gdtui.optim.methods.stages import parse_plan, script_names
from gdtui.optim.problems.catalog import BUILT_IN, is_file
from gdtui.tui.lessons.goals import Goal, demanded_optimizers, read_goal
from gdtui.tui.state.command_line import read_line
from gdtui.tui.state.race import Race, build_race
from gdtui.tui.state.scene import Scene
from gdtui.tui.views.registry import check_views

MAX_PAGES = 200

_LABEL = re.compile(
    r"(?:[-*+>] +)?[*_]{0,2}(goal|hint|solution|why)[*_]{0,2}\s*(?::|$)[*_]{0,2}\s*", re.IGNORECASE
)
_SCENE_FENCES = ("", "sh", "bash", "shell", "console", "gdtui")
_CODE = re.compile(r"`([^`]+)`")
_EMPHASIS = re.compile(r"(`[^`]*`)|(?<![\w*])(\*\*?)(\w[^*`]{0,200}?)\2(?![\w*])")
_LINK = re.compile(r"(?<![\w`])\[([^\[\]`]+)\]\([^()\s]+\)")
_ITEM = re.compile(r"([-*+]|\d+\.) ")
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
    text = read_small(path)
    lesson, label = Lesson(path), ""
    for line, kind, content in _blocks(text, path):
        with _at(path, line):
            label = _add(lesson, label, line, kind, content)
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


def _blocks(text: str, path: Path) -> Iterator[tuple[int, str, str]]:
    """Each heading, paragraph and line of code, as its first line's number, its kind and its text."""
    text = re.sub(r"<!--.*?(-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.DOTALL)
    fence, fenced, kind, first = 0, "", "", 0
    parts: list[str] = []
    for number, raw in enumerate([*text.split("\n"), ""], 1):
        line = raw.strip()
        is_fence, label = line.startswith(("```", "~~~")), _LABEL.match(line)
        if fence and fenced == "code" and (label or line.startswith("## ")):
            break
        heading = None if fence else re.match(r"(#{1,6})\s*(?=[^#])", line)
        begins = not line or is_fence or heading or label or _ITEM.match(line) or kind != "text"
        if parts and begins and not (kind == "code" and parts[-1].endswith("\\")):
            yield first, kind, " ".join(part.removesuffix("\\") for part in parts)
            kind, parts = "", []
        if is_fence:
            fence, fenced = (
                0 if fence else number,
                "code" if line.strip("`~ ") in _SCENE_FENCES else "listing",
            )
        elif heading:
            yield number, heading[1], line[heading.end() :].rstrip("# ")
        elif line and not re.fullmatch(r"[-*_]{3,}", line):
            if not parts:
                first, kind = (
                    number,
                    fenced if fence else "code" if raw.startswith(("    ", "\t")) else "text",
                )
            parts.append(line)
    if fence:
        raise InputError(f"{path}, line {fence}: this code block is never closed")


def _add(lesson: Lesson, label: str, line: int, kind: str, content: str) -> str:
    """Adds a block to the lesson, and returns the label that the next one falls under."""
    if kind == "#" and not lesson.title:
        lesson.title = _plain(content)
    elif kind in ("#", "##"):
        if len(lesson.pages) == MAX_PAGES:
            raise InputError(f"a lesson has at most {MAX_PAGES} pages")
        lesson.pages.append(Page(_plain(content), line))
        return ""
    elif not lesson.pages:
        pass  # the introduction is for those who read the file
    elif kind == "code":
        _add_scene(lesson, "solution" if label == "solution" else "scene", line, content)
    elif kind == "listing":
        lesson.pages[-1].texts.setdefault(label, []).append(f"`{content}`")
    else:
        return _add_text(lesson.pages[-1], label, line, content)
    return label


def _add_text(page: Page, label: str, line: int, content: str) -> str:
    if found := _LABEL.match(content):
        label, content = found[1].lower(), content[found.end() :]
        if label in page.texts:
            raise InputError(f"this page already has a {label.title()}")
    if label == "goal" and content and not page.goal:
        spans = list(_CODE.finditer(content))
        if not spans:
            raise InputError("a goal ends with its test in backticks, such as `loss < 1e-6`")
        page.goal, page.lines["goal"] = read_goal(spans[-1][1]), line
        content = content[: spans[-1].start()].rstrip(" (") or spans[-1][1]
    page.texts.setdefault(label, []).extend(filter(None, [_plain(content)]))
    return label


def _add_scene(lesson: Lesson, part: str, line: int, content: str) -> None:
    page = lesson.pages[-1]
    if part in page.lines:
        raise InputError(f"this page already has a {part}, on line {page.lines[part]}")
    scene = read_line(content.translate(_STRAIGHT).removeprefix("$ "))
    if any(map(script_names, scene.optimizer)):
        raise InputError("a lesson never runs code, so it cannot use a .py optimizer")
    beside = os.path.join(lesson.path.parent, os.path.expanduser(scene.problem))
    if scene.problem not in BUILT_IN and (is_file(scene.problem) or os.path.isfile(beside)):
        require_ordinary(Path(beside))
        scene = scene._replace(problem=beside.removeprefix("./"))
    page.lines[part] = line
    setattr(page, part, scene)


def _plain(text: str) -> str:
    """Without links and emphasis. Backticks stay, for the pane to set off what they hold."""
    return _EMPHASIS.sub(lambda found: found[1] or found[3], _LINK.sub(r"\1", text))
