"""The lessons that come with gdtui. Each is a file NN-name.md in course/."""

import os
from pathlib import Path

from gdtui.optim.errors import unknown


def built_in_lessons() -> dict[str, Path]:
    return {
        path.stem.partition("-")[2]: path for path in sorted(Path(__file__).with_name("course").glob("*.md"))
    }


def find_lesson(word: str) -> Path:
    """By name, number or path."""
    lessons = built_in_lessons()
    known = lessons | {str(number): path for number, path in enumerate(lessons.values(), 1)}
    if word in known:
        return known[word]
    if "." in word or os.path.isfile(word):
        return Path(os.path.expanduser(word))
    raise unknown("lesson", word, lessons)
