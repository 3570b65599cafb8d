import os
import sys

from mdsel_ext.commands.cli import main

if __name__ == "__main__":
    # `python -m` puts the working directory first, where a site's own modules would shadow installed ones.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    sys.exit(main())
