"""The pane that shows a lesson's page."""

from gdtui.tui.drawing.grid import Grid, Scroll
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.lessons.goals import fair_steps, last_chance
from gdtui.tui.lessons.lesson import Page
from gdtui.tui.lessons.progress import Study
from gdtui.tui.state.session import Session


def _obstacle(study: Study, session: Session) -> str:
    """Why the goal cannot be met from here, if it cannot."""
    allowed = study.page.allowed_optimizers
    if not study.is_on_task(session):
        return "That counts only on this page's problem and start"
    if allowed and session.step > fair_steps(session.run, allowed):
        return f"Only steps by {' or '.join(sorted(allowed))} count here"
    return "Past the goal's last step" if session.step > last_chance(study.page.goal) else ""


def page_lines(page: Page, met: bool, ruler: Grid, roomy: bool) -> list[tuple[str, int]]:
    """Once the goal is met, its explanation follows the text or, on a small screen, takes its place."""
    body, why = ([(text, Ink.TEXT) for text in page.texts.get(label, [])] for label in ("", "why"))
    goal = " ".join(page.texts.get("goal", []))
    if not goal:
        paragraphs = body + why
    elif met:
        paragraphs = [
            *body * (roomy or not why),
            (f"Done: {goal}" if roomy or not why else "Done.", Ink.GOOD),
            *why,
        ]
    else:
        paragraphs = [*body, (f"Goal: {goal}", Ink.KEY)]
    return [(line, ink) for text, ink in paragraphs for line in ruler.wrap(text, ruler.width - 4)]


def lesson_height(page: Page, ruler: Grid, roomy: bool) -> int:
    """Enough for the page before and after its goal is met, so that the charts hold still."""
    return 2 + max(len(page_lines(page, met, ruler, roomy)) for met in (False, True))


def lesson_title(study: Study) -> str:
    return f"{study.index + 1}/{len(study.lesson.pages)} {study.page.title}"


def draw_lesson(pane: Grid, study: Study, session: Session, roomy: bool) -> Scroll:
    pages = study.lesson.pages
    inside = pane.framed(lesson_title(study))
    lines = page_lines(study.page, study.met, pane, roomy)
    waiting = bool(study.page.goal) and not study.met
    if waiting and (obstacle := _obstacle(study, session)):
        warning = inside.wrap(f"{obstacle}; `,` resets the page.")
        # It takes the place of the page's first lines if need be, so that the goal stays in view.
        lines = [*lines, *((line, Ink.BAD) for line in warning)][-max(len(lines), inside.height) :]
    scroll = Scroll(max(0, len(lines) - inside.height), inside.height)
    pane.attach(scroll)
    top = scroll.clamped(study.scroll)
    code = False
    for row, (line, ink) in enumerate(lines, -top):
        x = 0
        for place, piece in enumerate(line.split("`")):
            code ^= bool(place)
            # A key in a goal is set off strongly, or "press - until" would not read as a key at all.
            is_key = code and len(piece) == 1 and ink == Ink.KEY
            x = inside.write(x, row, piece, Ink.CHOSEN if is_key else Ink.BOLD if code else ink)
    onward = ". next page" if study.page is not pages[-1] else ". next lesson"
    keys = ["! hint", ", reset", onward] if waiting else [onward]
    if top < scroll.most:
        keys.insert(0, "↓ more")
    pane.write_right(pane.width - 1, pane.height - 1, f" {'  '.join(keys)} ", Ink.DIM if waiting else Ink.KEY)
    return scroll
