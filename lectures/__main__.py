"""`python -m lectures COMMAND`"""

import os
import sys

if __name__ == "__main__":
    # `python -m` looks in the current folder first, where a student's random.py could be lying.
    sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    from .commands import main

    sys.exit(main())
