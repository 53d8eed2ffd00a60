import re

from tests.support.command import ROOT


def code_blocks(page, language):
    """The outermost fenced blocks of a page that are marked with this language."""
    fences = re.findall(
        r"^(`{3,})(\w*)\n(.*?)^\1$", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
    return [code for _, marked, code in fences if marked == language]
