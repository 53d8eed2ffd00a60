"""Writes a file whole or not at all, and replaces one only on request."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import TextIO

from gdtui.optim.errors import InputError
from gdtui.optim.wording import quoted


def save(name: str, write: Callable[[TextIO], object], replace: bool) -> None:
    path, leftovers = os.path.realpath(os.path.expanduser(name)), []
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"{quoted(name)} is not an ordinary file; give the name of one")
        try:
            # Claims the name, and gives the file the permissions that a new one should have.
            open(path, "x").close()
            leftovers.append(path)
        except FileExistsError:
            if not replace:
                raise InputError(f"{quoted(name)} exists; choose another name, or add --force") from None
            open(path, "a").close()  # a file that may not be written may not be replaced either
        handle, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".gdtui-")
        leftovers.append(draft)
        with open(handle, "w", encoding="utf-8", newline="") as file:
            write(file)
            file.flush()
            os.fsync(handle)
        os.chmod(draft, os.stat(path).st_mode)
        os.replace(draft, path)
        leftovers.clear()
    except OSError as error:
        raise InputError(f"cannot write {quoted(name)}: {error.strerror}") from None
    finally:
        for leftover in leftovers:
            with suppress(OSError):
                os.unlink(leftover)
