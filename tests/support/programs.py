import os

import pytest


def needs(available, program):
    """In CI a missing program is a failure."""
    return pytest.mark.skipif(
        not available and not os.environ.get("CI"), reason=f"{program} is not installed"
    )
