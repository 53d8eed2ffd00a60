"""Reads a lesson from Markdown. Nothing in it is run: a scene is parsed, and may name no Python file."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from gdtui.optim.data.text import STANDARD_INPUT, read_small, require_ordinary
from gdtui.optim.errors import InputError
from gdtui.optim.methods.stages import script_names
from gdtui.optim.problems.catalog import BUILT_IN, is_code, is_file, share_of
from gdtui.tui.lessons.goals import Goal, first_step_that_meets, read_goal
from gdtui.tui.lessons.lesson import Lesson, Page
from gdtui.tui.lessons.markdown import LABEL, Block, LessonMistake, blocks
from gdtui.tui.lessons.quantities import Facts
from gdtui.tui.lessons.questions import read_question
from gdtui.tui.state.command_line import COMMANDS, read_line
from gdtui.tui.state.race import Race, build_race
from gdtui.tui.state.scene import Scene
from gdtui.tui.views.registry import check_views

MAX_PAGES = 200
_LOOK_AHEAD = 40  # blocks, for a question's choices and their replies, and for a page's scene

_SCENE = re.compile(rf"([$%] )?gdtui\b(?! ({'|'.join(COMMANDS)})\b)")
_CODE = re.compile(r"`([^`]+)`")
_COMPARES, _WORDS = re.compile(r"\w\s*(?:[<>≤≥]|!?=)"), re.compile(r"\w")
_STRAIGHT = str.maketrans("“”‘’\u00a0", "\"\"'' ")


@contextmanager
def _at(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def read_lesson(path: Path) -> Lesson:
    try:
        found = list(_with_questions_joined(blocks(read_small(path))))
    except LessonMistake as mistake:
        raise InputError(f"{path}, {mistake}") from None
    try:
        return _lesson_of(path, found)
    except InputError as error:
        # In lesson format 1, an underlined line began no page.
        with suppress(InputError):
            return _lesson_of(path, [_without_underline(block) for block in found])
        raise error


def _without_underline(block: Block) -> Block:
    return block._replace(kind="text") if block.kind in ("title", "page") and block.may_be_text else block


def _lesson_of(path: Path, found: list[Block]) -> Lesson:
    lesson, label = Lesson(path), ""
    for place, block in enumerate(found, 1):
        with _at(path, block.line):
            label = _add(lesson, label, block, found[place : place + _LOOK_AHEAD])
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


def _with_questions_joined(found: Iterable[Block]) -> Iterator[Block]:
    """A heading that says only Question is joined to the paragraph below it."""
    held: Block | None = None
    for block in found:
        if held and block.kind == "text" and not block.marker and not LABEL.match(block.text):
            block, held = held._replace(text=f"Question: {block.text}", stressed=""), None
        if held:
            yield held
        held = block if block.kind == "text" and block.text.lower().rstrip(":") == "question" else None
        if not held:
            yield block
    if held:
        yield held


def check_lesson(lesson: Lesson) -> None:
    """Builds every scene once, so that a mistake shows before the class begins, and works out the answers."""
    race: Race | None = None
    for page in lesson.pages:
        for part, scene in (("solution", page.solution), ("scene", page.scene)):
            if scene:
                with _at(lesson.path, page.lines.get(part, page.line)):
                    race = _build(scene, race)
        assert race
        with _at(lesson.path, page.lines.get("goal", page.line)):
            _check_goal(page.goal, race)
        if page.question or any("{{" in text for texts in page.texts.values() for text in texts):
            with _at(lesson.path, page.question.line if page.question else page.line):
                _work_out(page, Facts(race.runs[page.scene.select - 1], page.scene.at))


def _build(scene: Scene, before: Race | None) -> Race:
    check_views(scene.view)
    return build_race(scene, before)


def _check_goal(goal: Goal, race: Race) -> None:
    for condition in goal:
        if condition.weight > race.problem.dimension:
            raise InputError(f"this problem has no w{condition.weight}")
        first_step_that_meets((condition,), race.runs[0], 0, 0, None, None)


def _work_out(page: Page, facts: Facts) -> None:
    if question := page.question:
        try:
            question.work_out(facts)
        except InputError as error:
            del page.texts["question"]
            page.texts.setdefault(question.under, []).extend(question.as_written)
            page.question = None
            page.flaws.append(f"the question on line {question.line} is only text: {error}")
    for label, texts in page.texts.items():
        if label != "why" or not page.goal:  # that is about the student's own run
            texts[:] = map(facts.filled, texts)


def _add(lesson: Lesson, label: str, block: Block, following: list[Block]) -> str:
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
    else:
        return _add_to_page(lesson.pages[-1], lesson.path.parent, label, block, following)
    return label


def _add_to_page(page: Page, folder: Path, label: str, block: Block, following: list[Block]) -> str:
    """A block that will not do as what it seems to be is text, if a stored lesson can have it so."""
    part = "solution" if label == "solution" else "scene"
    try:
        if block.kind == "text":
            return _add_text(page, label, block, following)
        if block.kind == "command" and _sets_the_scene(page, part, block, following):
            _add_scene(page, folder, part, block)
            return label
    except InputError as error:
        if not block.may_be_text:
            raise
        if _SCENE.match(block.text) or "`" in block.text:  # it was meant as a scene, or as a goal
            page.flaws.append(f"line {block.line} is only text: {error}")
    text = block.marker + block.text if block.kind == "text" else f"`{block.text}`"
    page.texts.setdefault(label, []).append(text)
    if page.question and label == "question":
        page.question.as_written.append(text)
    return label


def _sets_the_scene(page: Page, part: str, block: Block, following: list[Block]) -> bool:
    """The first command does, unless a likelier one follows: a line of gdtui, and best in a plain block."""

    def doubts(each: Block) -> tuple[bool, bool]:
        return not _SCENE.match(each.text), each.may_be_text

    def is_in_this_part(each: Block) -> bool:
        is_solution = (
            each.kind == "text" and each.text.lower().startswith("solution") and LABEL.match(each.text)
        )
        return each.kind not in ("title", "page") and not is_solution

    rivals = (each for each in takewhile(is_in_this_part, following) if each.kind == "command")
    return part not in page.lines and all(doubts(block) <= doubts(each) for each in rivals)


def _add_text(page: Page, label: str, block: Block, following: list[Block]) -> str:
    """If it raises InputError, it has changed nothing."""
    content, found = block.marker + block.text, LABEL.match(block.text)
    if found and found[1].lower() == "question":
        label = page.question.under if page.question and label == "question" else label
        items = list(takewhile(lambda each: each.marker and not LABEL.match(each.text), following))
        asked = read_question(block.text[found.end() :], block.line, label, items)
        if asked and page.question:
            page.flaws.append(f"the question on line {block.line} is only text: a page asks one question")
        elif asked:
            (page.question, content), label = asked, "question"
        else:
            page.unasked_line = block.line
    elif found:
        label, content = found[1].lower(), block.text[found.end() :]
        if label == "goal" and page.goal:
            page.flaws.append(f"the goal on line {block.line} is only text: a page has one goal")
    if page.question and label == "question":
        page.question.as_written.append(block.marker + block.text)
        if not found and page.question.take(block):
            return label
    if label == "goal" and content and not page.goal:
        page.goal, content = _split_goal(content)
        page.lines["goal"] = block.line
    elif not found and block.stressed:
        content = block.marker + block.stressed
    texts = page.texts.setdefault(label, [])
    if content:
        texts.append(content)
    return label


def _split_goal(content: str) -> tuple[Goal, str]:
    """The test in a goal's paragraph, and the text to show."""
    spans = list(_CODE.finditer(content))
    spans = [span for span in spans if _COMPARES.search(span[1])] or spans  # the rest name keys
    if not spans:
        raise InputError("a goal ends with its test in backticks, such as `loss < 1e-6`")
    test = spans[-1]
    if not _WORDS.search(content[test.end() :]):  # a test in mid-sentence stays
        content = content[: test.start()].rstrip(" (") or test[1]
    return read_goal(test[1]), content


def _add_scene(page: Page, folder: Path, part: str, block: Block) -> None:
    scene = read_line(block.text.translate(_STRAIGHT).removeprefix("$ ").removeprefix("% "))
    if any(map(script_names, scene.optimizer)) or is_code(scene.problem):
        raise InputError("a lesson never runs code, so it cannot use a .py file")
    if scene.problem not in BUILT_IN and (is_file(scene.problem) or os.path.isfile(folder / scene.problem)):
        scene = scene._replace(problem=_beside(folder, scene.problem))
    if scene.test and share_of(scene.test) is None:
        scene = scene._replace(test=_beside(folder, scene.test))
    if block.may_be_text:  # so it is built now, while it can still become text
        _build(scene, None)
    page.lines[part] = block.line
    setattr(page, part, scene)


def _beside(folder: Path, name: str) -> str:
    if name == STANDARD_INPUT:
        raise InputError("a lesson cannot read standard input; name a file")
    path = os.path.join(folder, os.path.expanduser(name))
    require_ordinary(Path(path))
    return path.removeprefix("./")
