"""How light a terminal's colours are, as the Web Content Accessibility Guidelines define it."""

import pyte

NAMES = ["black", "red", "green", "brown", "blue", "magenta", "cyan", "white"]
XTERM = "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 "
XTERM += "7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
COLOURS = dict(zip(NAMES + [f"bright{name}" for name in NAMES], XTERM.split(), strict=True))


def luminance(colour):
    """Of a colour as pyte names it."""
    parts = [byte / 255 for byte in bytes.fromhex(COLOURS.get(colour, colour))]
    red, green, blue = (part / 12.92 if part < 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one, other):
    dark, light = sorted(map(luminance, (one, other)))
    return (light + 0.05) / (dark + 0.05)


def shown(pen, paper):
    """The foreground and the background that these SGR parameters give."""
    screen = pyte.Screen(2, 1)
    pyte.Stream(screen).feed(f"\x1b[{pen};{paper}mx")
    return screen.buffer[0][0].fg.replace("bfight", "bright"), screen.buffer[0][0].bg
