"""The app through real SSH and a loopback relay: 256 kbit/s each way, with round trips of 100 ms."""

import queue
import socket
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from tests.benchmarks.keys import EIGHT, ONE
from tests.benchmarks.rows import under
from tests.support.pty_terminal import ESCAPE, GDTUI, RIGHT, Terminal
from tests.support.ssh import ssh_server

BYTES_A_SECOND, DELAY = 32_000, 0.05
HELD = [
    ("a slider", "valley --at 12", ("-" * 10 + "+" * 12 + "--") * 3),
    ("turning the surface", "himmelblau -o adam --at 30 --view surface,loss", "l" * 60),
]


def carry(source, sink):
    """Reads at once and without limit, as a long pipe full of buffers does, and delivers slowly."""
    packets = queue.SimpleQueue()

    def deliver():
        with suppress(OSError):
            while packet := packets.get():
                time.sleep(max(0, packet[0] - time.perf_counter()))
                sink.sendall(packet[1])
        sink.close()

    threading.Thread(target=deliver, daemon=True).start()
    free = 0.0
    with suppress(OSError):
        while data := source.recv(1400):
            free = max(free, time.perf_counter()) + len(data) / BYTES_A_SECOND
            packets.put((free + DELAY, data))
    packets.put(None)


def relay(port):
    """Listens for one connection, and returns the port that it listens on."""
    listener = socket.create_server(("127.0.0.1", 0))

    def connect():
        with listener:
            ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
        for source, sink in (ends, ends[::-1]):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=carry, args=(source, sink), daemon=True).start()

    threading.Thread(target=connect, daemon=True).start()
    return listener.getsockname()[1]


def seconds_until(term, holds):
    began = time.perf_counter()
    term.wait_until(holds, "the screen to catch up", quiet=0.005)
    return time.perf_counter() - began


def hold(term, keys):
    began = time.perf_counter()
    for press, key in enumerate(keys):
        while (left := began + press / 30 - time.perf_counter()) > 0:
            term.read(quiet=left, limit=left)
        term.send(key)


def lag_after(term, keys):
    """Seconds from the last of some held keys to the last byte that they cause."""
    hold(term, keys)
    released = time.perf_counter()
    term.read(quiet=1.0)
    return term.last_byte - released


def opening(term, key):
    """Seconds from a key to the last byte of its dialog, which is then closed."""
    seconds = lag_after(term, key)
    assert "esc close" in term.text
    lag_after(term, ESCAPE)
    return seconds


def measure(term):
    term.wait_until(lambda: b"\x1b[?1049h" in term.output, "the first byte", quiet=0.005)
    first = seconds_until(term, lambda: "q quit" in term.text)
    term.read(quiet=0.5)
    dialog = max(opening(term, key) for key in "feo?:")
    hold(term, [RIGHT] * 150)
    held = seconds_until(term, lambda: term.step == 150)
    term.send("> ")
    deadline = time.perf_counter() + 3
    term.wait_until(
        lambda: time.perf_counter() > deadline and "playing" in term.text, "fast play", quiet=0.005
    )
    term.send(" ")
    return first, dialog, held, seconds_until(term, lambda: "paused" in term.text)


def rows(_):
    cases = [
        ("one run", ONE, True),
        ("eight runs", EIGHT, True),
        ("eight runs, silent terminal", EIGHT, False),
    ]
    with tempfile.TemporaryDirectory() as folder, ssh_server(Path(folder)) as (port, client):
        for name, arguments, answers in cases:
            with Terminal(client(relay(port), f"{GDTUI} {arguments}"), answers=answers) as term:
                first, dialog, held, pause = measure(term)
            yield under(f"Slow link, {name}: first screen", first, "s", 1)
            yield under(f"Slow link, {name}: the slowest dialog", dialog, "s", 0.5)
            yield under(f"Slow link, {name}: last step after a held key", held, "s", 0.5)
            yield under(f"Slow link, {name}: pause", pause, "s", 0.5)
        for name, arguments, keys in HELD:
            with Terminal(client(relay(port), f"{GDTUI} {arguments}"), answers=True) as term:
                term.wait_for("q quit")
                term.read(quiet=1.0)
                lags = [lag_after(term, keys[:count]) for count in (40, 43, 46, 49, 52)]
            yield under(f"Slow link, {name}: last frame after a held key", max(lags), "s", 0.5)
