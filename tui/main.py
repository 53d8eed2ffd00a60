"""The gdtui command: sets the process up, hands over to a command, and turns errors into one line."""

import importlib
import os
import sys

_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main() -> int:
    # Before numpy loads: a class that shares a machine must not start a thread a core each.
    # Large tables are split over a few threads of gdtui's own.
    for name in _THREAD_COUNTS:
        os.environ.setdefault(name, "1")
    _reopen_closed_streams()
    status = 0
    try:
        status = _dispatch(sys.argv[1:])
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python flushes again at exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return status
        print(f"gdtui: cannot write the output: {error.strerror}", file=sys.stderr)
        return 2


def _reopen_closed_streams() -> None:
    """Otherwise the next file opened would take such a stream's place. Writing the output still fails."""
    for number, name, access in (
        (0, "stdin", os.O_RDONLY),
        (1, "stdout", os.O_RDONLY),
        (2, "stderr", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, access), number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r"))


def _dispatch(words: list[str]) -> int:
    import numpy as np

    from gdtui.optim.errors import OUT_OF_MEMORY, InputError
    from gdtui.tui.drawing.look import detect_look
    from gdtui.tui.output.console import Console
    from gdtui.tui.state.command_line import COMMANDS, read_request

    np.seterr(all="ignore")  # overflow is a verdict, not a warning
    console = Console(detect_look("--ascii" in words).glyphs)
    first = next((word for word in words if word != "--ascii"), "")
    command = first if first in COMMANDS else "app"
    if command == first:
        words.remove(first)
    try:
        if {"-h", "--help", "--version"} & {*words}:
            from gdtui.tui.commands.help import show_help

            return show_help(command, "--version" in words, console)
        request = read_request(command, words)
        status: int = importlib.import_module(f"gdtui.tui.commands.{command}").main(request, console)
        return status
    except InputError as error:
        console.warn(str(error))
    except MemoryError:
        console.warn(OUT_OF_MEMORY)
    return 2
