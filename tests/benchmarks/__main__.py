"""Measures gdtui beside its peers, in one run: python -m tests.benchmarks [GROUP...]

Prints the Markdown table of docs/performance.md. The peers get an environment of their own, because the
stock widget needs an older plotext. It is made on first use, or named by GDTUI_PEERS.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

from tests.benchmarks import core, keys, link

GROUPS = {"keys": keys.rows, "core": core.rows, "link": link.rows}
PEERS = ["textual-plotext", "textual>=8.2.8,<8.3", "numpy", "optax", "torch", "scikit-learn", "pandas"]


def peer_python():
    folder = Path(os.environ.get("GDTUI_PEERS", ".venv-peers")).absolute()
    if not (folder / "bin" / "python").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEERS], check=True)
    return str(folder / "bin" / "python")


peers = peer_python()
print("| Work | gdtui | Beside | Result | Target | Met |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or GROUPS:
    for row in GROUPS[name](peers):
        print(f"| {' | '.join(row)} |", flush=True)
