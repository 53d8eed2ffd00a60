"""python -m gdtui"""

import sys

from gdtui.tui.main import main

if __name__ == "__main__":
    sys.exit(main())
