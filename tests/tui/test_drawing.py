import numpy as np
import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.segment import Segment
from textual._compositor import LayoutUpdate
from textual.geometry import Region
from textual.strip import Strip

from gdtui.optim.charts.axes import Axis, counting, linear, logarithmic, ticks, tight
from gdtui.optim.charts.relief import Relief, round_levels
from gdtui.optim.charts.scales import Extent
from gdtui.optim.charts.window import Window
from gdtui.tui.app.widgets.chart_pane import style_of
from gdtui.tui.drawing import ansi, shading
from gdtui.tui.drawing.chart import Chart, TooSmall, fixed
from gdtui.tui.drawing.glyphs import ASCII, BRAILLE, CONSOLE, GLYPH_SETS
from gdtui.tui.drawing.grid import Grid
from gdtui.tui.drawing.look import Look
from gdtui.tui.drawing.palettes import DARK, MONOCHROME, Ink
from gdtui.tui.drawing.raster import Viewport, line_patterns
from gdtui.tui.drawing.trace import Trace
from gdtui.tui.terminal.painter import Painter

NASTY = st.one_of(st.floats(), st.sampled_from([0.0, 1.0, 1 + 1e-15, 1e300, -1e300, 1e-300, 5e-324, 1.7e308]))


@given(st.lists(st.tuples(NASTY, NASTY), max_size=25), st.sampled_from(GLYPH_SETS), st.integers(0, 3))
@np.errstate(all="ignore")
def test_no_floats_can_break_a_chart(points, glyphs, kind):
    x, y = np.array(points).reshape(-1, 2).T
    across, up = Extent.of(x), Extent.of(y)
    axes = [
        (linear(*across[:2]), linear(*up[:2])),
        (counting(across.high), logarithmic(up.least_positive, up.high)),
        (tight(*across[:2]), Axis(0, 1)),
        Window.around(np.column_stack([x, y]), 1.2, 0).axes(40, 18),
    ][kind]
    grid = Grid.blank(60, 12, Look(glyphs))
    chart = Chart(grid, "Title", fixed(*axes))
    heights = np.resize(y, (18, 2 * chart.view.columns))
    chart.cells.paste(shading.landscape(Relief(heights, round_levels(heights)), grid.look))
    trace = Trace(lambda a, b: (x[a : b + 1], y[a : b + 1]), series=kind == 1)
    chart.weave(chart.run_lines([trace.layer(chart.view, len(x))] * 2))
    for index, place in enumerate(points[:8]):
        chart.head(*place, index)
    chart.marks(x, y, "x", Ink.TEXT)
    lines = ansi.plain(grid).splitlines()
    assert len(lines) == 12
    assert all(len(line) == 60 for line in lines[:11])
    assert glyphs.spell("".join(lines)) == "".join(lines)


def test_a_line_to_a_far_point_leaves_at_the_right_place():
    view = Viewport(Axis(0, 1), Axis(0, 1), 10, 5)
    patterns = line_patterns(view, view.dots(np.array([0.0, 2e250]), np.array([0.0, 1e250])))
    assert patterns[4, 0]
    assert patterns[2, 9]
    assert not patterns[:2].any()


def test_thinning_keeps_a_spike_and_a_gap_stays_a_gap():
    view, y = Viewport(Axis(0, 100_000), Axis(0, 1), 20, 5), np.zeros(100_001)
    y[54_321] = 1
    assert np.flatnonzero(line_patterns(view, view.dots(np.arange(100_001.0), y))[0]).tolist() == [10]
    with np.errstate(invalid="ignore"):
        broken = line_patterns(view, view.dots(np.array([0, 5e4, 1e5]), np.array([0, np.nan, 0])))
    assert np.count_nonzero(broken) == 2


def test_a_trace_is_the_same_by_steps_by_jumps_and_backwards():
    view, y = Viewport(Axis(0, 500), Axis(-4, 4), 40, 10), np.random.default_rng(0).standard_normal(500)

    def new():
        return Trace(lambda a, b: (np.arange(a, b + 1.0), y[a : b + 1]), series=True)

    stepped, backwards = new(), new()
    pictures = [stepped.layer(view, k).patterns for k in range(500)]
    for k in (499, 498, 256, 255, 17):
        assert np.array_equal(backwards.layer(view, k).patterns, pictures[k])


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (counting(7), ["0", "2", "4", "6", "8", "10"]),
        (linear(0.44, 0.69), ["0.4", "0.5", "0.6", "0.7"]),
        (logarithmic(2e-4, 1), ["1e-4", "1e-3", "1e-2", "1e-1", "1"]),
    ],
)
def test_ticks_are_round(axis, labels):
    assert [label for _, label in ticks(axis, 5)] == labels


def test_a_circle_is_round():
    x, y = Window(0, 0, 1, 1).axes(50, 20)
    assert (x.high - x.low) / 50 == pytest.approx((y.high - y.low) / 10 / 2)


def test_a_pane_with_no_room_says_so():
    with pytest.raises(TooSmall):
        Chart(Grid.blank(8, 3, Look()), "", fixed(Axis(0, 1), Axis(0, 1)))


WRITES = st.lists(
    st.tuples(
        st.integers(0, 11), st.integers(0, 2), st.text("ab 温η", max_size=6), st.sampled_from(list(Ink))
    ),
    max_size=5,
)


@given(st.lists(WRITES, min_size=1, max_size=4), st.sampled_from([DARK, MONOCHROME]))
def test_sending_only_changes_shows_what_sending_everything_would(frames, palette):
    def shown(text):
        screen = pyte.Screen(13, 3)
        pyte.Stream(screen).feed(text)
        cells = [screen.buffer[y][x] for y in range(3) for x in range(12)]
        return [
            (
                cell.bg,
                cell.reverse,
                cell.data.strip() != "" and cell.fg != cell.bg and (cell.data, cell.fg, cell.bold),
            )
            for cell in cells
        ]

    sent, painter = "", Painter(Look(BRAILLE, palette))
    for writes in frames:
        grid = Grid.blank(12, 3, Look(BRAILLE, palette))
        for x, y, text, ink in writes:
            grid.write(x, y, text, ink)
            grid.papers[y, x] = len(text)
        strips = [
            [Strip(Segment(text, style_of(palette, *style)) for text, *style in ansi.stretches(grid, y))]
            for y in range(3)
        ]
        painter.take(LayoutUpdate(strips, Region(0, 0, 12, 3)))
        sent += painter.changes()
    assert shown(sent) == shown(ansi.coloured(grid).rstrip("\n").replace("\n", "\r\n"))


@given(st.text(), st.sampled_from(GLYPH_SETS))
def test_any_text_is_spelled_safely(text, glyphs):
    spelled = glyphs.spell(text)
    assert spelled.isprintable()
    assert (
        spelled.encode({"braille": "utf-8", "console": "cp437", "ascii": "ascii"}[glyphs.name]) or not spelled
    )


def test_mathematics_is_spelled_out():
    assert ASCII.spell("-ηg/√v, ∇ℓ, H⁻¹, w²") == "-eta g/sqrt(v), grad L, H^-1, w^2"
    assert CONSOLE.spell("η/√(z + ε)") == "eta/sqrt(z + eps)"
