"""`python -m selfplay`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Python looks in the working folder first, where a user's own games.py would hide ours.
    if Path(sys.path[0]).resolve() == Path.cwd().resolve() != Path(__file__).resolve().parents[1]:
        del sys.path[0]

    from selfplay.cli import main

    main()
