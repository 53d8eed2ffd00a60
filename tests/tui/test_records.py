"""Progress is kept, and graded by working it out again."""

import csv
import errno
import io
import json
import shutil

import pytest

from gdtui.tui.lessons.library import find_lesson
from gdtui.tui.lessons.record import Contents, Entry, Record, open_record, parse
from tests.support.command import SETS, gdtui
from tests.support.course import opened

LESSON = """# Lab

## Gradient

```
gdtui bowl
```

**Question:** What is g? `g`

## Fit

```
gdtui data.csv -o gd:lr=0.001
```

**Goal:** Fit it. `loss < 0.45 and step <= 10`

**Solution:** So.

```
gdtui data.csv -o newton --at 5
```

## Choose

**Question:** Which?

- [ ] This
  - No.
- [x] That
"""
ALL = "1, 1<enter>3, 2<enter><enter>e2<enter>]<enter>2<enter>"


@pytest.fixture
def lab(folder):
    """Opens the student's copy of a lesson, with the record in ann.jsonl."""
    for name in ("home", "teacher"):
        (folder / name).mkdir()
        (folder / name / "lab.md").write_text(LESSON)
        shutil.copy(SETS / "challenger.csv", folder / name / "data.csv")
    return lambda name="ann.jsonl": opened(folder / "home" / "lab.md", open_record(name))


def graded(*records):
    done = gdtui(["grade", "teacher/lab.md", *records, "--format", "csv"])
    assert done.status == 0
    return list(csv.DictReader(done.out.splitlines()))


def marks(record="ann.jsonl"):
    (row,) = graded(record)
    return [row["page_1"], row["page_2"], row["page_3"]]


def edit_entries(path, **changes):
    entries = [json.loads(line) | changes for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def test_a_lesson_resumes_and_its_record_is_graded_on_another_machine(lab, folder):
    lab().press("1, 1<enter>3, 2<enter>")
    assert "2/3 Fit" in lab().text
    lab().press("!<enter><enter><enter>1<enter>")
    (row,) = graded("ann.jsonl")
    assert [row[name] for name in ("passed", "pages", "with_solution", "tries")] == ["2", "3", "1", "4"]
    assert marks() == ["passed", "solution", "wrong"]
    assert str(folder) not in (folder / "ann.jsonl").read_text()


def test_the_usual_record_is_in_the_state_folder_and_gives_the_list_its_ticks(state_folder):
    opened(find_lesson("descent"), open_record("")).press("2<enter>")
    assert list(state_folder.parent.rglob("gdtui/record.jsonl"))
    assert "1/8" in gdtui("lesson").out


def test_two_open_apps_lose_nothing(lab):
    one, other = lab(), lab()
    one.press("3, 2<enter>")
    other.press("9, 9<enter><ctrl+n>.2<enter>")
    one.press("<enter>e2<enter>]")
    assert marks() == ["passed"] * 3


def test_damage_costs_only_its_own_lines(lab, folder):
    lab().press("3, 2<enter>")
    with open(folder / "ann.jsonl", "ab") as file:
        file.write(b'\xff\x00!\n[[[\n{"gdtui_record": 2}\n{"gdtui_record": 1, "lesson": "La')
    lab().press("e2<enter>]")
    assert marks() == ["passed", "passed", ""]
    assert graded("ann.jsonl")[0]["remark"] == "it has lines from a newer gdtui; damaged lines: 3"


def test_an_edited_lesson_keeps_what_it_can(lab, folder):
    lab().press(ALL)
    edited = LESSON.replace("## Gradient", "## New\n\n```\ngdtui valley\n```\n\n## Slope").replace(
        "0.45", "0.1"
    )
    (folder / "home" / "lab.md").write_text(
        edited.replace("Which?", "Which one?").replace("# Lab", "# Lab 1")
    )
    study = lab().study
    contents = study.record.read()
    assert [contents.entry(study.lesson, page).done for page in study.lesson.pages] == [
        False,
        True,
        False,
        True,
    ]


def test_a_right_choice_that_is_reworded_still_passes_and_one_that_is_replaced_is_remarked_on(lab, folder):
    lab().press(ALL)
    (folder / "teacher" / "lab.md").write_text(LESSON.replace("[x] That", "[x] The other one"))
    assert marks() == ["passed"] * 3
    (folder / "teacher" / "lab.md").write_text(
        LESSON.replace("- [x] That", "- [ ] That\n  - No.\n- [x] Both")
    )
    assert marks() == ["passed", "passed", "wrong"]
    assert graded("ann.jsonl")[0]["remark"] == "it answers another version of page 3"


def test_a_right_answer_without_the_goal_is_half_a_page(lab, folder):
    for copy in ("home", "teacher"):
        (folder / copy / "lab.md").write_text(LESSON.replace("`g`", "`g`\n\n**Goal:** Step. `step > 2`"))
    lab().press("3, 2<enter>")
    assert marks() == ["half", "", ""]


def test_a_record_that_an_editor_saved_as_utf16_is_graded_alike(lab, folder):
    lab().press(ALL)
    (folder / "wide.jsonl").write_text((folder / "ann.jsonl").read_text(), encoding="utf-16", newline="\r\n")
    assert marks("wide.jsonl") == ["passed"] * 3


def test_a_record_that_cannot_be_written_stops_nothing(lab, folder):
    student = opened(folder / "home" / "lab.md", Record(folder / "home" / "lab.md" / "record"))
    assert "Progress is not saved" in student.press("3, 2<enter>").text
    assert "1/3 Gradient ✓" in student.press("<enter>,").text


def test_a_file_that_is_no_record_is_left_alone(lab, folder):
    (folder / "notes.txt").write_text("mine")
    assert "left alone" in lab("notes.txt").text
    lab("notes.txt").press(ALL)
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("scene", "mark"),
    [
        ("gdtui data.csv -o gd:lr=0.001 --at 10", "wrong"),
        ("gdtui data.csv -o gd --start=-1.1,-1.6", "wrong"),
        ("gdtui bowl -o newton --at 1", "wrong"),
        ("gdtui home/data.csv -o newton --at 5", "wrong"),
        ("gdtui data.csv --test home/data.csv -o newton --at 5", "wrong"),
        ("gdtui data.csv -o evil.py --at 5", "wrong"),
        ("gdtui evil.py --at 5", "wrong"),
        ("gdtui data.csv -o gd:lr=1e-9 --tol 0 --at 9999999", "too long"),
    ],
)
def test_grading_trusts_no_verdict_runs_no_code_and_bounds_its_work(lab, folder, scene, mark):
    (folder / "evil.py").write_text("open('ran', 'w')\ndef step(w, g, state): return w")
    lab().press(ALL)
    edit_entries(folder / "ann.jsonl", scene=scene, answer="1, 1", done=True)
    assert marks() == ["wrong", mark, "wrong"]
    assert not (folder / "ran").exists()


def test_a_folder_gets_a_row_for_each_file_whatever_it_holds(lab, folder):
    lab("class/ann/record.jsonl").press(ALL)
    (folder / "class" / "=bob.jsonl").write_text("\x1b[2J nonsense")
    rows = graded("class", "=nobody")
    assert [(row["record"], row["passed"]) for row in rows] == [
        ("class/=bob.jsonl", "0"),
        ("class/ann/record.jsonl", "3"),
        ("'=nobody", "0"),
    ]
    assert rows[0]["remark"] == "it is not a record"


def test_a_scene_that_is_no_text_costs_only_its_own_page(lab, folder):
    lab().press(ALL)
    lines = [json.loads(line) for line in (folder / "ann.jsonl").read_text().splitlines()]
    spoilt = [line | {"scene": "gdtui --escaped \ud800"} if line["scene"] else line for line in lines]
    (folder / "bob.jsonl").write_text("\n".join(map(json.dumps, spoilt)))
    assert [row["passed"] for row in graded("bob.jsonl", "ann.jsonl")] == ["2", "3"]


def test_whatever_goes_wrong_with_one_record_is_its_own_row(lab, folder, monkeypatch):
    lab().press(ALL)
    (folder / "bob.jsonl").write_text("odd")
    monkeypatch.setattr(
        "gdtui.tui.lessons.grading.parse", lambda data: 1 / 0 if data == b"odd" else parse(data)
    )
    bob, ann = graded("bob.jsonl", "ann.jsonl")
    assert ("ZeroDivisionError" in bob["remark"], ann["passed"]) == (True, "3")


def test_finding_a_pages_entries_does_not_compare_each_with_every_other(lab):
    class Counted(str):
        comparisons, __hash__ = 0, str.__hash__

        def __eq__(self, other):
            Counted.comparisons += 1
            return str.__eq__(self, other)

    lesson = lab().study.lesson
    page = lesson.pages[0]
    renamed = [Entry("Lab", "lab.md", Counted(number), page.task) for number in range(300)]
    edited = [Entry("Lab", "lab.md", Counted(page.title), str(number)) for number in range(300)]
    assert len(Contents(renamed + edited).about(lesson, page)) == 600
    assert Counted.comparisons < 3000


def test_a_line_is_not_saved_until_its_file_has_closed(folder, monkeypatch):
    class OverQuota(io.BytesIO):
        def __exit__(self, *_):
            raise OSError(errno.EDQUOT, "Disk quota exceeded")

    record, first = Record(folder / "r.jsonl"), Entry("Lab", "lab.md", "One", "a", done=True)
    with monkeypatch.context() as full:
        full.setattr("builtins.open", lambda *given, **named: OverQuota())
        record.add(first)
    assert "could not be saved" in record.farewell
    record.add(first._replace(page="Two"))
    assert [entry.page for entry in parse((folder / "r.jsonl").read_bytes()).entries] == ["One", "Two"]
