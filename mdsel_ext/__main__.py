"""The start of the `mdsel` command."""

import os
import sys


def main() -> int:
    try:
        from mdsel_ext.cli.main import run

        return run(sys.argv[1:])
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    # `python -m` puts the working directory first, where a site's own modules would shadow installed ones.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    sys.exit(main())
