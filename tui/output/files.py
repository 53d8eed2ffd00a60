"""Writes a file whole or not at all, and replaces one only on request."""

import atexit
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TextIO

from gdtui.optim.errors import InputError
from gdtui.optim.wording import quoted

# The hidden files that are being written, each beside the name that it will take.
_drafts: set[str] = set()
# Held while a draft is made or takes its name, so that the process never ends halfway through either.
_changing = threading.RLock()


def save(name: str, write: Callable[[TextIO], object], replace: bool) -> None:
    path, draft = os.path.realpath(os.path.expanduser(name)), ""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"{quoted(name)} is not an ordinary file; give the name of one")
        with _changing:
            handle, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".gdtui-")
            _drafts.add(draft)
        with open(handle, "w", encoding="utf-8", newline="") as file:
            write(file)
            file.flush()
            os.fsync(handle)
        with _changing:
            # This claims the name with the permissions that a new file should have. It fails for a file
            # that may not be written, which may not be replaced either.
            open(path, "a" if replace else "x").close()
            os.chmod(draft, os.stat(path).st_mode)
            os.replace(draft, path)
    except FileExistsError:
        raise InputError(f"{quoted(name)} exists; choose another name, or add --force") from None
    except OSError as error:
        raise InputError(f"cannot write {quoted(name)}: {error.strerror}") from None
    finally:
        _discard(draft)


@atexit.register
def discard_drafts() -> None:
    """For a process that is about to end. No other thread can finish a file after this."""
    _changing.acquire()
    for draft in list(_drafts):
        _discard(draft)


def _discard(draft: str) -> None:
    with suppress(OSError):
        os.unlink(draft)
    _drafts.discard(draft)
