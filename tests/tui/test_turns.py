"""Keys that come together act as if typed slowly, and a shared line reopens the same screen."""

import random
import re

import numpy as np
import pytest

from gdtui.tui.lessons.library import built_in_lessons
from gdtui.tui.state.command_line import command_line
from gdtui.tui.views.registry import all_views
from tests.support.course import opened
from tests.support.student import Student, key_events

DESCENT = built_in_lessons()["descent"]
# None of these moves the camera, or goes by the clock.
EDITS = [*"nnp]]}[gr+-NBx12uyF", "<tab>", "<down>", "<up>", "ml<enter>", "mk<escape>", ":bowl<enter>"]
EDITS += [
    "oadam<enter>",
    "asgd:batch=3<enter>",
    "owarm<enter>",
    "abfgs<enter>",
    "agd<enter>",
    "onewton<enter>",
]
EDITS += ["fchal<enter>", "firis<enter>", "fhimmel<enter>", "f-x^2 + y²/3<enter>", "e0.03<enter>"]
EDITS += ["e<tab>1/sqrt(t)<enter>", "e<up>1<enter>", "vcoord<enter>", "vbasins<enter>", "v<tab>data<enter>"]
SIZES = [(60, 18), (80, 24), (100, 32), (120, 40), (30, 9)]


def assert_reopens(student):
    again = Student(command_line(student.scene).removeprefix("gdtui "), tuple(student.app.size))
    assert again.scene == student.scene
    # Which pane has the focus, and how far a list is scrolled, are no part of a scene.
    assert again.text.splitlines()[0] == student.text.splitlines()[0]
    mine, theirs = student.grid, again.grid
    for part in ("chars", "inks", "papers"):
        assert np.array_equal(getattr(mine, part), getattr(theirs, part)), student.text + again.text


@pytest.mark.parametrize("seed", range(25))
def test_after_random_keys_clicks_and_sizes_the_shared_line_reopens_the_same_screen(seed):
    chance, student = random.Random(seed), Student()
    for _ in range(16):
        columns, rows = student.app.size
        kind, place = chance.random(), (chance.randrange(columns), chance.randrange(rows - 1))
        if kind < 0.65:
            student.press(chance.choice(EDITS))
        elif kind < 0.8:
            student.click(*place)
        elif kind < 0.85:
            student.wheel(*place, chance.choice([-1, 1]))
        else:
            student.resize(*chance.choice(SIZES))
        patched = student.text
        assert student.repaint().text == patched
        if len(student.app.screen_stack) > 1:
            student.press("<escape>")
    assert_reopens(student.resize(*chance.choice(SIZES[:-1])).press("s<escape>"))


@pytest.mark.parametrize("scene", ["saddle -o gd:lr=0.004", "iris -o newton", "'sin(x) cos(y)' -o newton"])
def test_so_does_that_of_a_clicked_map_of_basins(scene):
    student = Student(f"{scene} --view basins", (120, 40))
    assert_reopens(student.click(50, 8).click(90, 16).press("s<escape>"))


@pytest.mark.parametrize(
    "keys",
    [
        "onewton<enter>nn",
        "?<escape>n",
        "e0.5<tab>1/t<enter>]",
        ":rosen<enter>:adam<enter>]",
        "Gp",
        "}}}Nn",
        "<tab><down>+<shift+tab><down>-",
        "Ldesc<enter>2<enter><enter>!2.6, 1.4<enter><enter>",
        "Lnewt<enter>.5",
        "P2, 0.02<enter><enter><escape>n",
        "vbasins<enter>",
    ],
)
def test_keys_in_one_packet_act_as_if_typed_slowly(keys):
    slow = Student().press(keys)
    assert Student(threads=True).send(*key_events(keys)).wait().text == slow.text


def test_what_is_typed_goes_to_an_open_question():
    student = opened(DESCENT, index=1)
    for answer in ("pi/2", "next = n", ".5", "Lg", "b z", "sqrt(2), 1"):
        assert f"Answer: {answer}" in student.press(f"{answer}").text
        student.press("<escape>")
    assert student.scene == student.study.page.scene
    assert "3/8" in student.press(".<enter>").text
    assert "4/8" in student.press("<ctrl+n>").text


@pytest.mark.parametrize(
    ("index", "keys"), [(1, "2.6, 1.4<enter>"), (0, "2<enter>"), (0, "<down><down><enter>")]
)
def test_an_answer_typed_over_a_hint_is_an_answer_and_opens_no_solution(index, keys):
    student = opened(DESCENT, index=index).press("!")
    assert "Hint" in student.text
    study = student.press(keys).study
    assert study.is_done
    assert not study.record.read().entry(study.lesson, study.page).solution_shown


def test_a_lesson_shows_tables_and_nested_lists(folder):
    text = (
        "| rule | η |\n|---|--:|\n| gd | 0.1 |\n| `newton` | 1 |\n\n1. one\n   - two\n     - three\n2. four"
    )
    (folder / "l.md").write_text(f"# T\n## P\n```\ngdtui\n```\n{text}\n", encoding="utf-8")
    student = opened(folder / "l.md")
    (rule, top), (newton, bottom) = map(student.place_of, [" rule ", " newton "])
    assert (rule, bottom - top) == (newton, 2)
    assert student.text.splitlines()[top + 1].split() == ["gd", "0.1"]
    one, two, three, four = (student.place_of(f" {word}")[0] for word in ["one", "two", "three", "four"])
    assert one == four < two < three
    assert "|" not in student.text and "2. four" in student.text


MARKUP = "[b]x[/b][@click=app.quit]y[/]"


def test_users_text_is_never_markup_or_a_link(folder):
    (folder / "t.csv").write_text(f"{MARKUP},[/]\n1,0\n2,1\n3,0\n")
    text = f"{MARKUP} [a](http://a.b) <http://c.d> \\[e\\](f)\n\n| {MARKUP} | b |\n|-|-|\n| c | d |\n\n"
    text += f"Question: {MARKUP}?\n\n- [x] {MARKUP}\n- [ ] No\n  - {MARKUP}\n\nHint: {MARKUP}"
    (folder / "l.md").write_text(f"# T\n## {MARKUP}\n```\ngdtui t.csv\n```\n{text}\n")
    student = opened(folder / "l.md", size=(160, 50))
    assert student.press("2<enter>").text.count(MARKUP) >= 6
    assert "a http://c.d [e](f)" in student.text
    screen = student.app.screen
    styles = (screen.get_style_at(column, row) for row in range(30, 49) for column in range(100))
    assert not any(style.link or "@click" in style.meta for style in styles)
    for keys in ("!", "i", "d", "ft.csv<enter>", "o[/]<enter>", "f[/]", ":[/]", "e[/]<enter>"):
        assert "[/" in student.press(keys).text
        student.press("<escape>")
    assert student.app.return_code is None


@pytest.mark.parametrize("view", all_views())
def test_drawing_advances_no_run_and_a_second_drawing_is_the_same(view):
    student = Student(f"iris -o adam:batch=8 -o newton --view {view},path --steps 9 --at 3").press("+")
    before = student.session.cursor, [run.last for run in student.session.runs]
    student.app.views.clear()
    student.app.draw()
    assert before == (student.session.cursor, [run.last for run in student.session.runs])
    assert student.press("<escape>").text == student.look().text


def test_a_listing_keeps_its_indentation_and_a_long_page_says_how_to_scroll(folder):
    text = "```python\nfor x in xs:\n    if x:\n        go()\n```\n\n" + "More.\n\n" * 9
    (folder / "l.md").write_text(f"# T\n## P\n```\ngdtui\n```\n{text}The end.")
    student = opened(folder / "l.md")
    assert " for x in xs:\n     if x:\n         go()\n" in re.sub(" +[▁-▇]?\n", "\n", student.text)
    assert "page down scroll" in student.text
    assert "The end." in student.press("<pagedown>").text


def test_a_page_of_thousands_of_items_shows_whole_in_a_few_widgets(folder):
    items = "".join(f"- item {number}\n" for number in range(2000))
    (folder / "l.md").write_text(f"# T\n## P\n```\ngdtui\n```\n{items}")
    student = opened(folder / "l.md")
    assert "- item 7" in student.text
    assert len(student.app.main.query("Prose *")) < 10
