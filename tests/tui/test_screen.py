"""The screen's layout, its footer, its help and its palette."""

import re

import pytest

from gdtui.optim.methods.rules import METHODS
from gdtui.optim.problems.catalog import BUILT_IN
from gdtui.tui.app.keys import GROUPS
from gdtui.tui.drawing.glyphs import ASCII, CONSOLE
from gdtui.tui.drawing.palettes import Ink
from gdtui.tui.lessons.library import built_in_lessons
from gdtui.tui.lessons.practice import Practice
from gdtui.tui.lessons.record import Record
from gdtui.tui.lessons.tutor import Tutor
from gdtui.tui.state import playback
from gdtui.tui.state.command_line import command_line
from gdtui.tui.views.registry import all_views
from tests.support.course import opened
from tests.support.student import Student

LESSONS = built_in_lessons()
PATH = "(?:Path|w2 against)"


def frames(student):
    return [[found.start() for found in re.finditer("[╭╮╰╯]", line)] for line in student.text.splitlines()]


def offered(student):
    """The footer's keys, by what they do."""
    entries = (entry.rpartition(" ") for entry in re.split("  +", student.footer.strip()))
    return {label: keys for keys, _, label in entries}


@pytest.mark.parametrize(
    "runs", ["", "-o adam", "-o gd -o newton", " ".join(f"-o {n}" for n in ["gd", "adam"] * 4)]
)
@pytest.mark.parametrize("view", ["path,loss", "path", "path,along"])
def test_at_80_by_24_a_path_has_13_rows(runs, view):
    student = Student(f"{runs} --view {view}", tutor=Tutor(Record(), welcomes=not runs))
    assert len(student.pane(PATH)) >= 13
    assert "next move" in student.text


@pytest.mark.parametrize("runs", ["", "-o gd -o adam -o newton"])
def test_in_a_lesson_a_path_has_10_rows_and_eight_lines_of_text_fit(folder, runs):
    lines = [f"Line {number}." for number in range(8)]
    (folder / "l.md").write_text(f"# T\n## P\n```\ngdtui bowl {runs}\n```\n" + "\n\n".join(lines))
    student = opened(folder / "l.md")
    assert len(student.pane(PATH)) >= 10
    assert all(line in student.text for line in lines)
    assert "Surface" not in student.text


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
def test_one_run_has_no_runs_pane_and_selecting_a_run_resizes_nothing(size):
    assert "Runs" not in Student(size=size).text
    student = Student("himmelblau -o gd -o adam -o newton --at 9", size)
    before = frames(student)
    assert frames(student.press("2")) == frames(student.press("3")) == before


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
def test_full_gives_the_charts_all_but_the_heading_and_the_footer(size):
    student = Student("--at 3", size)
    before = student.text
    assert student.press("F").text == Student("--at 3 --full", size).text
    assert len(student.pane(PATH)) == len(student.pane("Loss")) == size[1] - 4
    assert command_line(student.press("-fbowl<enter>u").scene).endswith("--full")
    assert student.press("uF").text == before
    assert student.press("<down>").optimizers == ("adagrad",)


def test_a_tab_puts_its_view_beside_the_path_and_then_gives_it_the_whole_width():
    student = Student(size=(120, 40))
    assert student.click_on("Along").scene.view == ("path", "along")
    assert student.click_on("Along").scene.view == ("along",)
    assert student.click_on("Path").scene.view == ("path",)
    assert student.click_on("More").press("curv<enter>").scene.view == ("path", "curvature")
    assert "Curvature" in student.text.splitlines()[1]


def test_the_timeline_is_wide_and_its_cursor_stays_under_the_mouse():
    student = Student("--at 100", (120, 40))
    row, labels = next((row, line) for row, line in enumerate(student.text.splitlines()) if " 80 " in line)
    assert len(labels.partition("││")[0]) > 60
    student.hold(labels.index(" 80") + 2, row - 2)
    assert student.session.step == pytest.approx(80, abs=1)
    column = labels.index(" 20") + 2
    assert student.drag(column, row - 2).session.step == pytest.approx(20, abs=1)
    assert (student.grid.inks[row - 9 : row, column - 1 : column + 1] == Ink.HEAD).any()


def test_the_first_screen_says_what_it_shows_and_enter_starts_or_continues_the_course(folder):
    student = Student(tutor=Tutor(Record(folder / "record"), welcomes=True))
    assert "is gradient descent in a valley" in student.text
    assert "Enter starts the course" in student.press("nn").text
    assert "2/8 The gradient" in student.press("<enter>2<enter><enter>").text
    student = Student(tutor=Tutor(Record(folder / "record"), welcomes=True))
    assert "Enter continues the course" in student.text
    assert "2/8 The gradient" in student.press("<enter>").text


def test_the_first_screens_sentence_goes_once_it_would_be_false():
    assert "gradient descent" not in Student(tutor=Tutor(Record(), welcomes=True)).press("<down>").text


@pytest.mark.parametrize("size", [(60, 18), (80, 24), (120, 40), (200, 60)])
@pytest.mark.parametrize("keys", ["", "<tab>", "G", "vsweep<enter>", "L<enter>", "Llog<enter>"])
def test_the_footer_has_a_dozen_keys_or_so_and_is_never_cut(size, keys):
    student = Student(size=size).press(keys)
    assert student.footer.endswith("? help  q quit")
    assert len(offered(student)) <= 14


def test_the_footer_shows_only_keys_that_work_now():
    assert {"step", "play"} <= {*offered(Student())}
    assert {"step", "play"} & {*offered(Student().press("G"))} == set()
    assert offered(Student().press("}}G"))["restart"] == "r"
    assert offered(Student().press(" "))["pause"] == "space"
    assert {*offered(Student().press("m"))} >= {"move", "keep", "undo", "help", "quit"}
    asked = offered(opened(LESSONS["descent"], index=1))
    assert {*asked} == {"check", "hint", "skip", "reset", "find", "help", "quit"}
    assert asked["skip"] == "^n"


@pytest.mark.parametrize("glyphs", [ASCII, CONSOLE])
def test_the_help_has_every_key_in_its_group_and_explains_the_marks(glyphs):
    student = Student(glyphs=glyphs).press("?")
    text = student.text + student.press("<pagedown>").text + student.press("<end>").text
    for title, commands in GROUPS.items():
        assert title in text
        for command in commands:
            assert glyphs.spell(command.title.partition(":")[0]) in text
    assert re.search(r"S +The start.*\* +A known minimum", text, re.DOTALL)
    assert "esc close" not in student.press("?").text


def test_the_palette_finds_everything_by_name_and_shows_its_key():
    student = Student(size=(120, 40))
    wanted = [(f"View: {name}", "v") for name in all_views()]
    wanted += [(f"Problem: {name}", "f") for name in BUILT_IN]
    wanted += [(f"Optimizer: {name}", "o") for name in METHODS]
    wanted += [(f"Lesson: {name}", "L") for name in LESSONS]
    wanted += [(each.title, each.key) for group in GROUPS.values() for each in group if each.title]
    student.press(":")
    for title, key in wanted:
        assert re.search(
            f" {re.escape(key)} +{re.escape(title)}", student.press("<ctrl+u>").paste(title).text
        )


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        (":newton<enter>", "valley -o newton"),
        ("<ctrl+p>bowl<enter>n", "bowl -o gd --at 1"),
        (":basins<enter>", "valley -o gd --view path,basins"),
        (":full<enter>", "valley -o gd --full"),
        (":nothing of the kind<enter><escape>n", "valley -o gd --at 1"),
    ],
)
def test_the_palette_does_what_it_finds(keys, line):
    assert command_line(Student().press(keys).scene) == f"gdtui {line}"


def test_the_palette_offers_no_way_round_a_question():
    student = opened(LESSONS["descent"], index=1).press(":forward")
    assert "Step: forward" not in student.text
    assert "Differentiate" in student.press("<ctrl+u>hint<enter>").text


def test_escape_undoes_a_move_of_the_start_and_enter_keeps_it():
    student = Student("bowl --at 2")
    before = student.text
    assert student.press("m<left><up>kk").scene.start is not None
    assert student.press("<escape>").text == before
    assert student.click(20, 8).press("<escape>").text == before
    assert student.press("m<left><enter><escape>").scene.start is not None
    assert student.optimizers == ("gd",)


def test_plus_moves_the_rate_again_once_settings_has_lost_the_focus():
    student = Student("-o momentum").press("<tab><down>+")
    assert student.optimizers == ("momentum:beta=0.95",)
    assert "lr=" in student.press("<shift+tab>+").optimizers[0]


@pytest.mark.parametrize("scene", ["valley", "valley -o gd:lr=0.1", "challenger -o sgd"])
def test_play_speeds_up_so_that_a_run_takes_some_twenty_seconds_and_shows_how_far_it_is(monkeypatch, scene):
    clock = [0.0]
    monkeypatch.setattr(playback, "monotonic", lambda: clock[0])
    student, steps = Student(scene).press(" "), []
    length = int(re.search(r"playing \S+ of (\d+)", student.text)[1])
    while student.app.playback.is_playing:
        clock[0] += 0.25
        steps.append(student.look().session.step)
    assert steps[3] < 8
    assert steps[-1] == length == Student(scene).press("G").session.step
    assert 18 <= clock[0] <= 23


def test_a_short_run_plays_slowly_enough_to_follow():
    assert playback.usual_speed(5, 10) == pytest.approx(3)


def test_a_dialog_can_be_applied_by_the_mouse_and_a_stray_click_loses_nothing():
    assert Student().press("e0.3").click(5, 20).click_on("enter apply").optimizers == ("gd:lr=0.3",)
    assert Student().press("o").click_on("adagrad").optimizers == ("adagrad",)
    assert "esc close" not in Student().press("i").click(5, 20).footer


def test_the_panes_stay_when_only_a_chart_changes():
    student = Student("--at 3", (120, 40))
    before = [line[:24] for line in student.text.splitlines()]
    assert [line[:24] for line in student.press("z").text.splitlines()] == before


def test_the_focus_is_where_it_was_after_a_full_screen():
    assert Student("-o gd -o adam").press("FF<down>").optimizers == ("adagrad", "adam")
    assert Student().press("<shift+tab>FF<down>").scene.problem == "tilted-valley"


@pytest.mark.parametrize("key", "fwes:")
def test_a_dialog_leaves_the_scene_in_view_around_it(key):
    student = Student("--at 3", (120, 40))
    before = student.text.splitlines()
    after = student.press(key).text.splitlines()
    assert [after[0], *after[-9:-1]] == [before[0], *before[-9:-1]]


def test_the_smallest_screen_shows_all_of_an_exercise_and_no_half_of_a_sentence():
    assert "3 w2² + 4 w2" in Student(size=(60, 18), tutor=Tutor(Record(), practice=Practice("", 3))).text
    assert not Student("rosenbrock -o adam --at 60", (60, 18)).says("adam: ").endswith("achieved")


def test_a_write_that_cannot_work_keeps_its_dialog_and_its_name():
    student = Student().press("w/nowhere/a.csv<enter>")
    assert "folder is missing" in student.says("Write a file")
    assert "file /nowhere/a.csv" in student.says("Write a file")


def test_every_label_of_a_short_axis_is_one_of_its_ticks():
    labels = [line.split()[0] for line in Student("--at 1", (60, 18)).pane("Loss")[:-1] if line[:6].strip()]
    assert labels[0] == "1"
    assert list(map(float, labels)) == sorted(map(float, labels), reverse=True)
