"""The pane that shows a lesson's page."""

from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.lessons.progress import Study
from gdtui.tui.state.session import Session


def page_lines(study: Study, session: Session, grid: Grid, columns: int, airy: bool) -> list[tuple[str, int]]:
    """Once the goal is met, its explanation takes the place of the text if there is no room for both."""
    texts = study.page.texts
    body = [(text, Ink.TEXT) for text in texts.get("", [])]
    why = [(text, Ink.TEXT) for text in texts.get("why", [])]
    goal = " ".join(texts.get("goal", []))
    if not goal:
        paragraphs = body + why
    elif study.met:
        paragraphs = [*body * (airy or not why), (f"Done: {goal}", Ink.GOOD), *why]
    else:
        paragraphs = [*body, (f"Goal: {goal}", Ink.KEY)]
        if not study.is_on_task(session):
            paragraphs += [("It counts on this page's problem and start; u undoes your change.", Ink.BAD)]
    lines: list[tuple[str, int]] = []
    for text, ink in paragraphs:
        lines += [("", ink)] * (airy and bool(lines)) + [(line, ink) for line in grid.wrap(text, columns)]
    return lines


def draw_lesson(pane: Grid, study: Study, session: Session, airy: bool) -> None:
    pages = study.lesson.pages
    inside = pane.framed(f"{study.index + 1}/{len(pages)} {study.page.title}", Ink.KEY)
    lines = page_lines(study, session, pane, inside.width, airy)
    hidden = max(0, len(lines) - inside.height)
    study.scroll = max(0, min(study.scroll, hidden))
    for row, (line, ink) in enumerate(lines[study.scroll :]):
        inside.write(0, row, line, ink)
    onward = ". next page" if study.page is not pages[-1] else ". next lesson"
    keys = ["↓ more"] * (study.scroll < hidden) + ["! hint"] * (bool(study.page.goal) and not study.met)
    pane.write_right(
        pane.width - 1, pane.height - 1, f" {'  '.join([*keys, onward])} ", Ink.KEY if study.met else Ink.DIM
    )
