"""A student's progress, in one file that they can hand in.

Each line is a JSON object with the format's version, and tells all about one page at one time. Lines are only
ever added, so two apps can write at once, and damage to a line costs no other.
"""

import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gdtui.optim.data.text import require_ordinary
from gdtui.optim.errors import InputError
from gdtui.tui.lessons.lesson import Lesson, Page

VERSION, MARK = 1, "gdtui_record"
MAX_BYTES, _LONGEST_LINE = 8 << 20, 20_000


class Entry(NamedTuple):
    lesson: str  # its title
    file: str  # its file's name, with no folder
    page: str  # its title
    task: str  # a digest of what the page asked
    answer: str = ""  # the last that was given
    choice: int = 0  # its place among the choices, from 1, by which it is known if it is reworded
    scene: str = ""  # the command line that met the goal
    tries: int = 0
    solution_shown: bool = False
    done: bool = False  # for ticks only; grading works it out again

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.lesson, self.page, self.task

    def answer_on(self, page: Page) -> str:
        """In the words that the page has now."""
        texts = [option.text for option in page.question.choices] if page.question else []
        is_reworded = self.answer not in texts and self.task == page.task and 1 <= self.choice <= len(texts)
        return texts[self.choice - 1] if is_reworded else self.answer

    def after(self, earlier: "Entry") -> "Entry":
        """Nothing that was done is undone by a later line."""
        if earlier.done:
            return earlier
        shown = self.solution_shown or earlier.solution_shown
        return self._replace(tries=max(self.tries, earlier.tries), solution_shown=shown)


class Contents:
    def __init__(self, entries: list[Entry], damaged: int = 0, newer: int = 0) -> None:
        """`entries` has one for each page, with that of the latest line last. The others count lines."""
        self.entries, self.damaged, self.newer = entries, damaged, newer
        self._by_task: dict[str, list[Entry]] = {}
        self._by_title: dict[tuple[str, str], list[Entry]] = {}
        for entry in reversed(entries):
            self._by_task.setdefault(entry.task, []).append(entry)
            self._by_title.setdefault((entry.lesson, entry.page), []).append(entry)

    def about(self, lesson: Lesson, page: Page) -> list[Entry]:
        """Those for this task, even under an old title, and then those from before the task was edited."""
        titles = {each.title for each in lesson.pages}
        same = [
            each
            for each in self._by_task.get(page.task, ())
            if lesson.title == each.lesson or lesson.path.name == each.file
            if each.page == page.title or each.page not in titles
        ]
        edited = [
            each for each in self._by_title.get((lesson.title, page.title), ()) if each.task != page.task
        ]
        return [*sorted(same, key=lambda each: not each.done), *edited]

    def entry(self, lesson: Lesson, page: Page) -> Entry:
        """Where the student stands on the page as it is now."""
        fresh = Entry(lesson.title, lesson.path.name, page.title, page.task)
        known = [each for each in self.about(lesson, page) if each.task == page.task]
        return known[0]._replace(lesson=fresh.lesson, file=fresh.file, page=fresh.page) if known else fresh

    def _tasks_done(self, lesson: Lesson) -> list[bool]:
        return [self.entry(lesson, page).done for page in lesson.pages if page.has_task]

    def is_finished(self, lesson: Lesson) -> bool:
        """A lesson with no task never is."""
        done = self._tasks_done(lesson)
        return bool(done) and all(done)

    def ticks(self, lesson: Lesson) -> str:
        done = self._tasks_done(lesson)
        if not any(done):
            return ""
        return "✓" if all(done) else f"{sum(done)}/{len(done)}"

    def resume_at(self, lesson: Lesson) -> int:
        """The page last seen or, if that is done, the next that is not. A finished lesson begins again."""
        latest = {entry.subject: place for place, entry in enumerate(self.entries)}
        seen = [
            max((latest[each.subject] for each in self.about(lesson, page)), default=-1)
            for page in lesson.pages
        ]
        last = seen.index(max(seen))
        for index in itertools.chain(range(last, len(seen)), range(last)):
            page = lesson.pages[index]
            if not self.entry(lesson, page).done and (page.has_task or index >= last):
                return index
        return 0


def usual_path() -> Path:
    from platformdirs import user_state_path

    return user_state_path("gdtui") / "record.jsonl"


def read_bytes(path: Path) -> bytes:
    require_ordinary(path)
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than a record's limit of {MAX_BYTES >> 20} MiB")
    return data


def parse(data: bytes) -> Contents:
    entries: dict[tuple[str, str, str], Entry] = {}
    faults = []
    for found in _lines(data):
        if isinstance(found, Entry):
            earlier = entries.pop(found.subject, None)
            entries[found.subject] = found.after(earlier) if earlier else found
        else:
            faults.append(found)
    return Contents(list(entries.values()), faults.count("damaged"), faults.count("newer"))


def _lines(data: bytes) -> Iterator[Entry | str]:
    """Each line's entry, or what is wrong with it."""
    kinds = Entry("", "", "", "")
    # A record is ASCII, so all that an editor adds in saving it as UTF-16 is zeros and a mark.
    text = data.decode("ascii", errors="ignore").replace("\0", "")
    for line in filter(str.strip, text.splitlines()):
        try:
            fields = json.loads(line if len(line) <= _LONGEST_LINE else "")
            if fields[MARK] > VERSION:
                yield "newer"
                continue
            entry = Entry(*(fields[name] for name in Entry._fields))
            is_sound = all(type(one) is type(other) for one, other in zip(entry, kinds, strict=True))
            yield entry if is_sound and 0 <= entry.tries < 1e9 else "damaged"
        except (ValueError, TypeError, KeyError, RecursionError):
            yield "damaged"


class Record:
    """Trouble with its file stops nothing: the progress then lasts until the app ends."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.trouble = ""  # for the app to say once
        self._has_saved = False
        self._unsaved = b""
        self._has_complained = False

    def read(self) -> Contents:
        try:
            stored = read_bytes(self.path) if self.path and os.path.exists(self.path) else b""
        except InputError as error:
            stored = b""
            self._complain(str(error))
        return parse(stored + b"\n" + self._unsaved)

    def add(self, entry: Entry) -> None:
        line = json.dumps({MARK: VERSION, **entry._asdict()}).encode() + b"\n"
        self._unsaved += line
        if self.path is None:
            return
        try:
            require_ordinary(self.path)
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # It holds answers, so others on the machine may not read it.
            with open(
                self.path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)
            ) as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
                # A line that was cut short must not spoil the next.
                text = self._unsaved if file.read(1) in (b"", b"\n") else b"\n" + self._unsaved
                is_whole = file.write(text) == len(text)
            # Only now, since NFS reports a full quota as the file is closed.
            if is_whole:
                self._unsaved, self._has_saved = b"", True
            else:
                self._complain(f"{self.path} has no room for more")
        except FileExistsError as error:
            self._complain(f"{error.filename} is not a folder")
        except OSError as error:
            self._complain(f"cannot write {self.path}: {error.strerror}")
        except InputError as error:
            self._complain(str(error))

    @property
    def farewell(self) -> str:
        """What to say of it on quitting, if anything."""
        if self._unsaved and self.path:
            return f"your latest progress could not be saved in {self.path}"
        return f"your progress is in {self.path}" if self._has_saved else ""

    def take_trouble(self) -> str:
        trouble, self.trouble = self.trouble, ""
        return trouble

    def _complain(self, cause: str) -> None:
        if not self._has_complained:
            self.trouble = f"Progress is not saved ({cause}). --record FILE keeps it elsewhere."
        self._has_complained = True


def open_record(name: str) -> Record:
    """The one named, or the usual one. A file that holds something else is left alone."""
    if not name:
        return Record(usual_path())
    path = Path(os.path.expanduser(name))
    start = read_bytes(path).strip() if os.path.exists(path) else b""
    if start and MARK.encode() not in start and not f'{{"{MARK}"'.encode().startswith(start):
        record = Record(usual_path())
        record.trouble = f"{name} is not a record, so it is left alone. Progress goes to {record.path}."
        return record
    return Record(path)
