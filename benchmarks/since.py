"""A benchmark of `check --since` against `diff --git`, for the same revisions.

usage: python -m benchmarks.since PROJECT REVISION...

PROJECT is a site's folder in a git repository, and each REVISION is compared with its working tree.
"""

import compileall
import sys
import tempfile
from pathlib import Path

import mdsel_ext
from benchmarks.measure import best, process, program, report, table_header


def main(project, *revisions):
    """Measure both commands with the working tree's pages in the cache, and without a cache, as in CI."""
    compileall.compile_dir(Path(mdsel_ext.__file__).parent, quiet=1)
    table_header()
    for revision in revisions:
        for name, options in (("cached", []), ("cold", ["--no-cache"])):
            with tempfile.TemporaryDirectory() as cache:
                commands = (["check", "--since", revision], ["diff", "--git", revision])
                runs = (
                    process(program("mdsel"), *command, *options, cwd=project, cache=cache, allowed=(0, 1, 4))
                    for command in commands
                )
                check, diff = best(3, *runs)
            report(f"{name} check --since {revision} / diff --git", check.wall, diff.wall, "at most 1.5")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
