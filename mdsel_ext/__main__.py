"""The entry point of the `mdsel` command."""

import gc
import os
import sys


def main() -> int:
    """Run the command in `sys.argv` and return its exit status."""
    # To save time, the garbage collector is off during the imports, which make no garbage. `gc.freeze` makes it ignore
    # all existing objects: first those from the imports, and at the end those that it would scan as Python exits.
    gc.disable()
    try:
        from mdsel_ext.cli.main import run

        gc.freeze()
        gc.enable()
        return run(sys.argv[1:])
    except KeyboardInterrupt as interrupt:
        if interrupt.args:  # Commands that change files say whether they wrote them.
            print(f"mdsel: interrupted. {interrupt}", file=sys.stderr)
        return 130  # This is the shell's status for Ctrl-C.
    finally:
        gc.freeze()


if __name__ == "__main__":
    # `python -m` puts the working directory first, where a site's own modules would shadow installed ones.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    sys.exit(main())
