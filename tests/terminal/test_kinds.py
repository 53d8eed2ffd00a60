"""What each kind of terminal is sent."""

import re
import subprocess

import pytest

from gdtui.tui.views.registry import all_views
from tests.support.colours import luminance
from tests.support.pty_terminal import ENTER, ESCAPE, GDTUI, Terminal, opened

BRAILLE = re.compile("[\u2801-\u28ff]")


def tour(arguments="", screens=None, **env):
    """All that is sent while every view and dialog is shown. `screens` is given the text of each."""
    with opened(f"iris -o adam:batch=4 -o newton --at 2 {arguments}", answers=True, **env) as term:

        def go(keys, wanted):
            term.send(keys)
            term.wait_until(
                lambda: wanted in term.text and "esc cancels" not in term.text, wanted, quiet=0.02
            )
            if screens is not None:
                screens.append(term.text)

        for name in (name for name, view in all_views().items() if view.is_in_menu):
            go(f"v{name}", "esc close")
            go(ENTER, "q quit")
        for keys in [*"foaecdisw?L:", f"e-1{ENTER}"]:
            go(keys, "esc close")
            go(ESCAPE, "q quit")
        go("P", "esc leave")
        go(ESCAPE, "n step")
        go(f"L{ENTER}", "1/8")
        go("!", "esc close")
        term.send("\x03")
        assert term.wait_for_exit() == 0, term.text
        return term.output


def styles(output):
    return {int(code) for codes in re.findall(rb"\x1b\[([0-9;]+)m", output) for code in codes.split(b";")}


def test_a_modern_terminal_gets_braille_shading_and_colour():
    output = tour()
    assert BRAILLE.search(output.decode())
    assert len(set(re.findall(rb"48;5;(\d+)", output))) >= 8


def test_a_utf8_locale_that_the_server_lacks_still_gets_braille():
    with opened("--at 3", LANG="xx_XX.UTF-8") as term:
        assert BRAILLE.search(term.text)


def test_a_light_terminal_gets_light_shading():
    with opened() as term:
        assert b"\x1b]11;?" in term.output
        term.send("\x1b]11;rgb:ffff/ffff/f0f0\x1b\\")
        term.wait_until(lambda: luminance(term.screen.buffer[6][20].bg) > 0.35, "a light landscape")
        assert term.step == 0


def test_the_locale_that_macos_sends_is_utf8():
    with opened("--at 3", LANG="", LC_CTYPE="UTF-8") as term:
        assert BRAILLE.search(term.text)


# The characters of code page 437 that one or more of Debian's Lat15 fonts lack.
NOT_IN_LAT15 = "ΓΘΣΦΩαδεστφ∙√⌐⌠⌡▀▄▌▐▓₧∞∩≡"


def test_the_linux_console_gets_only_glyphs_of_its_fonts_and_16_colours():
    output = tour(TERM="linux")
    assert "┌".encode("cp437") in output.decode().encode("cp437")
    assert not set(output.decode()) & set(NOT_IN_LAT15)
    assert styles(output) <= {0, 1, 7, *range(30, 38), *range(40, 48), *range(90, 98)}
    assert not re.search(rb"\$p|\x1b\[[<>]|\x1b\]11", output)


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        ("", {"LC_ALL": "C"}),
        ("", {"LANG": "C"}),
        ("", {"LC_ALL": "de_DE.ISO-8859-1"}),
        ("", {"TERM": "vt100"}),
        ("--ascii", {}),
    ],
)
def test_seven_bit_terminals_get_mathematics_spelled_out(arguments, env):
    with Terminal([GDTUI, "run", "iris", "--steps", "1", *arguments.split()], **env) as term:
        assert term.wait_for_exit() == 0
    screens = []
    assert (tour(arguments, screens, **env) + term.output).isascii()
    assert all(word in "".join(screens) for word in ("eta", "grad", "sqrt"))
    assert "??" not in "".join(screens)


def test_no_color_gets_no_colour_but_keeps_weight_and_reverse():
    assert styles(tour(NO_COLOR="1")) == {0, 1, 2, 7}


def test_a_key_switches_the_glyphs():
    with opened() as term:
        term.send("bbn")
        term.wait_for_step(1)
        assert term.text.isascii()


def test_putty_and_screen_key_codes_work():
    with opened(TERM="xterm") as term:
        for keys, step in (("\x1bOC", 1), ("\x1b[6~", 11), ("\x1bOD", 10), ("\x1b[4~", 794), ("\x1b[1~", 0)):
            term.send(keys)
            term.wait_for_step(step)
        term.send(f"e0.39\x085\x7f{ENTER}\x1bOk")
        term.wait_for(" 0.4 ")


def test_a_dumb_terminal_gets_one_line():
    with Terminal([GDTUI], TERM="dumb") as term:
        assert term.wait_for_exit() == 2
        assert re.fullmatch(rb"gdtui: [ -~]*ssh -t[ -~]*gdtui run[ -~]*\r\n", term.output)


def test_no_terminal_gets_one_line():
    done = subprocess.run([GDTUI], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
