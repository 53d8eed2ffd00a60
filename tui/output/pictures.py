"""A grid as the contents of a text or SVG file."""

import io

from gdtui.tui.drawing.ansi import coloured, plain
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.palettes import DARK

# Rich's own template loads a font from the web each time the picture is opened.
_TEMPLATE = """\
<svg viewBox="0 0 {terminal_width} {terminal_height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font-family: "DejaVu Sans Mono", Menlo, monospace; font-size: {char_height}px; }}
{styles}
</style>
<defs>{lines}</defs>
<rect width="100%" height="100%" fill="#101010"/>
{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def svg(grid: Grid) -> str:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=io.StringIO(), record=True, width=grid.width, height=grid.height)
    console.print(Text.from_ansi(coloured(grid, DARK).rstrip("\n")), no_wrap=True, crop=True)
    return console.export_svg(code_format=_TEMPLATE)


PICTURES = {"svg": svg, "txt": plain}
