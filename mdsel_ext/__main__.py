"""The entry point of the `mdsel` command."""

import gc
import os
import sys


def main() -> int:
    """Run the command in `sys.argv` and return its exit status."""
    # To save time, the garbage collector skips the imports, which make no garbage, and skips the objects left at exit.
    gc.disable()
    try:
        from mdsel_ext.cli.main import run

        gc.freeze()
        gc.enable()
        return run(sys.argv[1:])
    except KeyboardInterrupt as interrupt:
        if interrupt.args:  # Commands that change files say whether they wrote them.
            print(f"mdsel: interrupted. {interrupt}", file=sys.stderr)
        return 130
    finally:
        gc.freeze()


if __name__ == "__main__":
    # `python -m` puts the working directory first, where a site's own modules would shadow installed ones.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    sys.exit(main())
