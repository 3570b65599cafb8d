"""Reading a project's history with git, without touching the working tree or the index."""

import os
import subprocess
from contextlib import suppress

from mdsel_ext.errors import MdselError
from mdsel_ext.text.words import one_line

_MAX_COMMITS = 100
_GENERAL_ADVICE = "Correct the problem that git reports, and try again."
# These options stop git from refreshing the index, and from running the repository's hooks or file monitor.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")


class Repository:
    """The git repository that contains a path. `top` is the real path of its top folder."""

    def __init__(self, path: str) -> None:
        self.top = os.path.realpath(path)
        while not os.path.isdir(self.top):  # Git must start in a folder that exists.
            self.top = os.path.dirname(self.top)
        advice = "Pass a path inside a git repository that you own."
        self.top = os.path.realpath(self._run("rev-parse", "--show-toplevel", advice=advice).rstrip("\n"))

    def parse_range(self, revisions: str) -> tuple[str, str | None]:
        """Return the old and the new revision of REV, REV..REV or REV...REV, which mean what they do in `git diff`.

        The new revision is None for the working tree.
        """
        old, dots, new = revisions.partition("..." if "..." in revisions else "..")
        if not dots:
            return old, None
        old, new = old or "HEAD", new or "HEAD"
        if dots == "...":
            advice = f"With three dots, {old} and {new} need a common ancestor. Fetch more history, or use two dots."
            old = self._run("merge-base", self._commit(old), self._commit(new), advice=advice).strip()
        return old, new

    def check_out(self, revision: str, folder: str, into: str) -> None:
        """Write a revision's files under one folder of the repository to the same relative paths under `into`."""
        # The revision is read into a temporary index, so that the repository's own index stays as it is.
        variables = {"GIT_INDEX_FILE": os.path.join(into, ".index"), "GIT_LFS_SKIP_SMUDGE": "1"}
        commit = self._commit(revision)
        self._run("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", commit, **variables)
        names = self._run("--literal-pathspecs", "ls-files", "-z", "--", folder, **variables)
        self._run("checkout-index", "-z", "--stdin", f"--prefix={into}/", stdin=names, **variables)

    def former_lines(self, path: str) -> list[str]:
        """Return the lines that were removed from a file in its latest commits or in uncommitted changes.

        The lines are taken from patches, so the remains of each patch's `---` header are among them.
        """
        plain = ("--no-color", "--no-ext-diff", "--no-textconv", "-U0")
        patches = self._run("diff", *plain, "HEAD", "--", path)
        patches += self._run("log", f"-{_MAX_COMMITS}", "-p", *plain, "--", path)
        return [line[1:].rstrip("\r") for line in patches.split("\n") if line.startswith("-")]

    def _commit(self, revision: str) -> str:
        """Return the hash of the commit that a revision names."""
        with suppress(MdselError):
            return self._run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        raise MdselError(
            "GIT_FAILED", f"The git repository has no revision {revision}. Check its name, or fetch it first."
        )

    def _run(self, *arguments: str, stdin: str = "", advice: str = _GENERAL_ADVICE, **variables: str) -> str:
        """Run git with extra environment variables, and return its output. If it fails, raise an error with advice."""
        command, env = [*_GIT, *arguments], os.environ | variables
        try:
            process = subprocess.run(command, cwd=self.top, env=env, input=os.fsencode(stdin), capture_output=True)
        except (OSError, ValueError) as error:
            raise MdselError(
                "GIT_FAILED", f"Git could not be started ({error}). Check that git is on the PATH."
            ) from None
        if process.returncode:
            cause = one_line(os.fsdecode(process.stderr)) or f"exit status {process.returncode}"
            raise MdselError("GIT_FAILED", f"Git failed ({cause}). {advice}")
        return os.fsdecode(process.stdout)
