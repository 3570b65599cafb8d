"""The start of the `mdsel` command."""

import gc
import os
import sys


def main() -> int:
    # Imports make no garbage, and nothing needs collecting at exit, so the collector is spared both.
    gc.disable()
    try:
        from mdsel_ext.cli.main import run

        gc.freeze()
        gc.enable()
        return run(sys.argv[1:])
    except KeyboardInterrupt as interrupt:
        if interrupt.args:  # A change says what became of its files.
            print(f"mdsel: interrupted. {interrupt}", file=sys.stderr)
        return 130
    finally:
        gc.freeze()


if __name__ == "__main__":
    # `python -m` puts the working directory first, where a site's own modules would shadow installed ones.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    sys.exit(main())
