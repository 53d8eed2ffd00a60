"""A scene to and from its command line."""

import argparse
import os
import re
import shlex
import string
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn
from urllib.parse import quote, unquote_to_bytes

from gdtui.optim.data.dataset import ONE_TABLE
from gdtui.optim.errors import InputError, nearest, unknown
from gdtui.optim.problems.catalog import is_data, is_file
from gdtui.optim.problems.options import RAW
from gdtui.optim.wording import quoted
from gdtui.tui.state.options import OPTIONS, Option, options_of, unknown_option, written
from gdtui.tui.state.scene import DEFAULT_SETTINGS, MAX_RUNS, Scene

COMMANDS = ("run", "list", "sweep", "check", "plot", "lesson", "practice", "grade")
_TAKE_MANY = ("check", "grade")
# With this option, each %XX in the line's other words stands for a byte.
ESCAPED = "--escaped"
_UNESCAPED = " " + string.punctuation.replace("%", "").replace("\\", "")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$'((?:\\.|[^'\\])*)'|(\s#.*)""")


class Request(NamedTuple):
    """A command line, read."""

    subjects: Sequence[str]  # the words that are no options: a problem, files or a lesson
    given: dict[str, Any]

    @property
    def subject(self) -> str | None:
        return self.subjects[0] if self.subjects else None

    def __call__(self, field: str) -> Any:
        return self.given.get(field, OPTIONS[field].usual)

    @property
    def scene(self) -> Scene:
        settings = {field: value for field, value in self.given.items() if field in DEFAULT_SETTINGS}
        if self("raw"):
            settings |= RAW
        if len(self("optimizer")) > MAX_RUNS:
            raise InputError(f"at most {MAX_RUNS} optimizers can race; gdtui sweep runs more")
        scene = (Scene() if self.subject is None else Scene(self.subject)).changed(settings)
        return scene._replace(x_axis=settings.get("x_axis", scene.usual_x_axis))


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, **settings: Any) -> None:
        super().__init__(add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS, **settings)
        for option in options_of(command):
            if option.metavar:
                self.add_argument(
                    *option.spellings, action="append", metavar=option.metavar, help=_help(option)
                )
            else:
                self.add_argument(*option.spellings, action="append_const", const="yes", help=option.help)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see --help")


def _help(option: Option) -> str:
    choices = f": {', '.join(option.kind.choices)}" if option.kind.choices else ""
    shown = option.usual and option.usual != float("inf")
    return option.help + choices + (f" ({written(option.usual)})" if shown else "")


def read_request(command: str, words: Sequence[str]) -> Request:
    if ESCAPED in words:
        words = [os.fsdecode(unquote_to_bytes(os.fsencode(word))) for word in words]
    valued = {flag for option in options_of(command) if option.metavar for flag in option.spellings}
    joined: list[str] = []
    for word in words:
        # Joined, a value such as -1.2,1 is not taken for an option.
        if joined and joined[-1] in valued and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    found, rest = Parser(command).parse_known_args(joined)
    rest = [word for word in rest if word != "--"]
    for word in rest:
        if word.startswith("--") and word[2:3].isalpha() and "--" not in joined:
            raise unknown_option(word, command)
    if len(rest) > 1 and command == "app" and nearest(rest[0], COMMANDS):
        raise unknown("command", rest[0], COMMANDS)
    if (
        len(rest) > 1
        and command not in (*_TAKE_MANY, "lesson")
        and all(is_file(word) and is_data(word) for word in rest)
    ):
        raise InputError(
            f"{quoted(rest[1])} is a second table; rows to hold out go after --test, and {ONE_TABLE}"
        )
    if len(rest) > 1 and command not in _TAKE_MANY:
        raise InputError(
            f"{quoted(rest[1])} is one word too many; put a formula or an optimizer with spaces in quotes"
        )
    given = {}
    for field, texts in vars(found).items():
        texts = [",".join(texts)] if OPTIONS[field].adds_up else texts
        values = tuple(map(OPTIONS[field].read, texts))
        given[field] = values if OPTIONS[field].repeats else values[-1]
    return Request(rest, given)


def read_line(line: str) -> Scene:
    """The scene of a line that starts with gdtui. No shell sees it."""
    try:
        words = shlex.split(_for_shlex(line))
    except ValueError as error:
        raise InputError(f"{str(error).lower()} in {quoted(line)}") from None
    if words[:1] != ["gdtui"] or words[1:2] in [[command] for command in COMMANDS]:
        raise InputError(f"{quoted(line)} is not a scene; write one such as: gdtui valley -o gd")
    return read_request("app", words[1:]).scene


def command_line(scene: Scene, seven_bit: bool = False) -> str:
    """The line that opens this scene again."""
    problem = scene.problem
    if problem in COMMANDS:
        problem = f"./{problem}"
    # A formula ignores the space, and it keeps the parser from seeing an option.
    words = ["gdtui", f" {problem}" if problem.startswith(("--", "-o", "-h")) else problem]
    for field, value in scene.settings.items():
        option = OPTIONS[field]
        usual = scene.usual_x_axis if field == "x_axis" else option.usual
        if value == usual and field != "optimizer":
            continue
        for text in map(written, value if option.repeats else [value]):
            if not option.metavar:
                words.append(option.flag)
            elif text.startswith("-"):
                words.append(f"{option.flag}={text}")
            else:
                words += [option.flag, text]
    if not all(_is_portable(word, seven_bit) for word in words):
        words = [words[0], ESCAPED, *(quote(os.fsencode(word), safe=_UNESCAPED) for word in words[1:])]
    return shlex.join(words)


def _is_portable(word: str, seven_bit: bool) -> bool:
    """Whether it may reach the terminal as it is, and every shell reads it alike in single quotes."""
    has_fish_escape = "\\\\" in word or "\\'" in word or word.endswith("\\")
    return word.isprintable() and (word.isascii() or not seven_bit) and not has_fish_escape


def _for_shlex(line: str) -> str:
    """With bash's $'…' as ordinary quotes, since stored lines hold that form, and without a comment."""

    def plain(found: re.Match[str]) -> str:
        if found[1] is None:
            return "" if found[2] else found[0]
        return shlex.quote(os.fsdecode(os.fsencode(found[1]).decode("unicode_escape").encode("latin-1")))

    return _QUOTED.sub(plain, line)
