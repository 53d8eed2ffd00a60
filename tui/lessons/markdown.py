"""A lesson's Markdown as a flat list of headings, paragraphs and lines of code."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from gdtui.optim.errors import InputError
from gdtui.tui.lessons.latex import as_mathematics

LABEL = re.compile(r"(goal|hint|solution|why|question)\s*(?::|$)\s*", re.IGNORECASE)
_SHELLS = ("", "gdtui", "sh", "bash", "shell", "console")
# In lesson format 1 these held text, which they still do unless it is a scene.
_OTHER_SHELLS = ("zsh", "fish", "dash", "shell-session", "terminal")
# And it knew a label only when it was written so.
_PLAIN_LABEL = re.compile(r"\s*([-*+>] +|#+ *)?[*_]{0,2}[a-z]", re.IGNORECASE)
# A lone dollar sign opens mathematics only before no space, and closes it after none and before no digit.
_MATHEMATICS = re.compile(
    r"\$\$([^`]{1,999}?)\$\$|\\\(([^`]{1,999}?)\\\)|"
    r"\\\[(?=[^`\]]{0,99}[\^_=]|[^`\]]{0,99}\\[a-z])([^`]{1,999}?)\\\]|\$(?!\s)([^$`]{1,999})(?<!\s)\$(?!\d)"
)
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
# Stored lessons may have no space after a heading's marks.
_TIGHT_HEADING = re.compile(r"^(#{1,6})(?=[^#\s!])", re.MULTILINE)
# In a block of commands, these show that its closing fence is missing.
_PAST_THE_FENCE = re.compile(
    r"^\s*(## |[*_]{0,2}(goal|hint|solution|why)[*_]{0,2}:)", re.IGNORECASE | re.MULTILINE
)
_TABLE_RULE = re.compile(r"\|? *:?-+:? *(\| *:?-+:? *)+\|?")
# Stands at each end of what is emphasized.
STRESS = "\ue001"


class Block(NamedTuple):
    line: int  # where it begins, from 1
    kind: str  # title, page, text, command or listing
    text: str
    marker: str = ""  # of a list item, with its indent
    may_be_text: bool = False  # it was in lesson format 1, and still is if it will not do as anything else
    stressed: str = ""  # a paragraph's text with its emphasis


class LessonMistake(InputError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def blocks(source: str) -> Iterator[Block]:
    source = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
    source = _TIGHT_HEADING.sub(r"\1 ", source)
    lines = source.split("\n")
    reader = MarkdownIt("commonmark", {"html": False})
    reader.inline.ruler.before("escape", "mathematics", _read_mathematics)
    tokens = reader.parse(source)
    depth, marker, quotes = 0, "", 0
    for before, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        first, last = token.map or (0, 0)
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
            bullet = token.info + token.markup if token.info else "-"
            marker = f"{'  ' * (depth - 1)}{bullet} " if token.nesting > 0 else ""
        elif token.tag == "blockquote":
            quotes += token.nesting
        elif token.type == "code_block" and token.content.lstrip().startswith(("```", "~~~")):
            # A fence that is indented too far.
            inside = blocks("\n" * first + "\n".join(map(str.lstrip, token.content.split("\n"))))
            yield from (block._replace(may_be_text=block.may_be_text or quotes > 0) for block in inside)
        elif token.type in ("fence", "code_block"):
            yield from _code(token, lines[last - 1], is_quoted=quotes > 0)
        elif token.type == "inline":
            if depth and re.match(r"( {4}|\t)\s*(\$ )?gdtui\b", lines[first]):  # indented code below a list
                yield from _commands(first + 1, token.content)
            else:
                for block in _prose(first + 1, _lines(token.children or ()), before, marker):
                    is_odd = block.kind == "text" and not _PLAIN_LABEL.match(lines[block.line - 1])
                    yield block._replace(may_be_text=True) if is_odd else block
            marker = "  " * depth


def _read_mathematics(state: StateInline, silent: bool) -> bool:
    """Before Markdown can take LaTeX's backslashes, stars and underscores for its own."""
    found = _MATHEMATICS.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("text", "", 0).content = as_mathematics(found[found.lastindex or 0])
        state.pos = found.end()
    return bool(found)


def _prose(first: int, stressed: list[str], opening: Token, marker: str) -> Iterator[Block]:
    if len(stressed) > 1 and _TABLE_RULE.fullmatch(stressed[1]):
        stressed = [f"|{line.removeprefix('|')}" if "|" in line else line for line in stressed]
    lines = [line.replace(STRESS, "").strip() for line in stressed]
    if opening.type == "heading_open" and opening.tag in ("h1", "h2"):
        # A rule right below a sentence underlines it, to Markdown, but is not meant to.
        is_sentence = len(lines) > 1 or lines[0].endswith((".", ":", "`")) or LABEL.match(lines[0])
        is_underlined = not opening.markup.startswith("#")
        if not (is_underlined and is_sentence):
            yield Block(first, "title" if opening.tag == "h1" else "page", " ".join(lines), "", is_underlined)
            return
    # A label begins a new paragraph, even with no empty line before it. So does a table's row.
    starts = [0, *(i for i, line in enumerate(lines) if i and (LABEL.match(line) or line.startswith("|")))]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        text = " ".join(lines[start:end])
        yield Block(first + start, "text", text, marker, stressed=" ".join(stressed[start:end]))


def _lines(children: Sequence[Token]) -> list[str]:
    """Without links, and with STRESS for emphasis. Backticks stay, for the pane to set off what they hold."""
    lines = [""]
    kept: list[bool] = []  # for each emphasis that is open, whether its stars stay
    for token, after in zip(children, [*children[1:], None], strict=True):
        if token.type in ("softbreak", "hardbreak"):
            lines.append("")
        elif token.type == "code_inline":
            lines[-1] += f"`{token.content}`"
        elif token.tag in ("em", "strong"):
            # Stars that open inside a word are arithmetic, as in 2*w1 + 3*w2 or x**2 + y**2.
            if token.nesting > 0:
                is_arithmetic = bool(after) and re.search(r"[\w)\]]$", lines[-1].rstrip(STRESS)) is not None
                kept.append(is_arithmetic)
            else:
                is_arithmetic = kept.pop()
            lines[-1] += token.markup if is_arithmetic else STRESS
        else:
            lines[-1] += token.content
    return [line.strip() for line in lines]


def _code(token: Token, last_line: str, is_quoted: bool) -> Iterator[Block]:
    assert token.map
    first, language = token.map[0] + 1, token.info.strip().lower().partition(" ")[0]
    is_plainly_a_scene = token.info.strip() in _SHELLS and not is_quoted
    if token.type == "fence":
        is_closed = token.map[1] > first and last_line.strip(" \t>").startswith(token.markup)
        if not is_closed or (is_plainly_a_scene and _PAST_THE_FENCE.search(token.content)):
            raise LessonMistake(first, "this code block is never closed")
        first += 1
    if language in (*_SHELLS, *_OTHER_SHELLS):
        for command in _commands(first, token.content):
            yield command._replace(may_be_text=not is_plainly_a_scene)
    else:
        shown = as_mathematics if language in ("math", "latex") else str.rstrip
        lines = enumerate(token.content.expandtabs(4).split("\n"), first)
        yield from (Block(number, "listing", shown(line)) for number, line in lines if line.strip())


def _commands(first: int, code: str) -> Iterator[Block]:
    """Each command, with the lines that a backslash joins to it. A comment is none."""
    parts: list[str] = []
    for number, line in enumerate(map(str.strip, [*code.split("\n"), ""]), first):
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            command = " ".join(parts).strip()
            if command and not command.startswith("#"):
                yield Block(number + 1 - len(parts), "command", command)
            parts = []
