"""Reading a project's history with git, without touching the working tree or the index."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress

from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside
from mdsel_ext.text.words import one_line

_MAX_COMMITS = 100
_GENERAL_ADVICE = "Correct the problem that git reports, and try again."
# These options stop git from refreshing the index, and from running the repository's hooks or file monitor.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
# Git sets some of these variables for a hook, and they would point every command at the hook's repository or index.
# They are those of `git rev-parse --local-env-vars`, except the ones that only carry settings or add objects.
_LOCAL_VARIABLES = (
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_INTERNAL_SUPER_PREFIX"),
)
_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"


class Repository:
    """A git repository. `top` is the real path of its top folder.

    `location` has the environment variables that lead git to the repository, if git cannot find it from `top`.
    """

    def __init__(self, top: str, location: Mapping[str, str] = {}) -> None:
        self.top = top
        self._location = location

    @classmethod
    def containing(cls, path: str) -> "Repository":
        """Return the repository that contains a path, even inside a hook of another repository or working tree."""
        folder = os.path.realpath(path)
        while not os.path.isdir(folder):  # Git must start in a folder that exists.
            folder = os.path.dirname(folder)
        named = cls._named_by_environment(folder)
        try:
            found = cls(cls(folder)._top_level())
        except MdselError:
            if named is None:
                raise
            return named
        # A relative GIT_WORK_TREE comes from a hook, and is wrong once the hook has changed its folder.
        is_deliberate = os.path.isabs(os.environ.get("GIT_WORK_TREE", ""))
        return named if named and is_deliberate and is_inside(named.top, found.top) else found

    @classmethod
    def _named_by_environment(cls, folder: str) -> "Repository | None":
        """Return the repository that GIT_DIR names, if its working tree contains `folder`."""
        location = {name: os.path.abspath(value) for name in ("GIT_DIR", "GIT_WORK_TREE") if (value := os.getenv(name))}
        # Without GIT_WORK_TREE, git takes any current folder for the working tree. GIT_PREFIX is the sign of a hook.
        if "GIT_DIR" in location and ("GIT_WORK_TREE" in location or "GIT_PREFIX" not in os.environ):
            with suppress(MdselError):
                top = cls(os.getcwd(), location)._top_level()
                return cls(top, {**location, "GIT_WORK_TREE": top}) if is_inside(folder, top) else None
        return None

    def _top_level(self) -> str:
        advice = "Pass a path inside a git repository that you own."
        return os.path.realpath(self.run("rev-parse", "--show-toplevel", advice=advice).rstrip("\n"))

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
            old = self.run("merge-base", self.commit(old), self.commit(new), advice=advice).strip()
        return old, new

    def former_lines(self, path: str) -> list[str]:
        """Return the lines that were removed from a file in its latest commits or in uncommitted changes.

        The lines are taken from patches, so the remains of each patch's `---` header are among them.
        """
        plain = ("--no-color", "--no-ext-diff", "--no-textconv", "-U0")
        patches = self.run("diff", *plain, "HEAD", "--", path)
        patches += self.run("log", f"-{_MAX_COMMITS}", "-p", *plain, "--", path)
        return [line[1:].rstrip("\r") for line in patches.split("\n") if line.startswith("-")]

    def commit(self, revision: str) -> str:
        """Return the hash of the commit that a revision names."""
        with suppress(MdselError):
            return self.run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        raise MdselError(
            "GIT_FAILED", f"The git repository has no revision {revision}. Check its name, or fetch it first."
        )

    def run(self, *arguments: str, stdin: str = "", advice: str = _GENERAL_ADVICE, **variables: str) -> str:
        """Run git with extra environment variables, and return its output. If it fails, raise an error with advice."""
        command, env = [*_GIT, *arguments], {**_environment(), **self._location, **variables}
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


def _environment() -> dict[str, str]:
    """Return this process's environment without what ties git to one repository, and with paths taken literally."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in _LOCAL_VARIABLES and not (name.startswith("GIT_") and name.endswith("_PATHSPECS"))
    }
    # During a push, the new commits are only in this folder. More objects can do no harm in any other repository.
    if objects := os.environ.get("GIT_OBJECT_DIRECTORY"):
        kept[_ALTERNATES] = os.pathsep.join(filter(None, [os.path.abspath(objects), kept.get(_ALTERNATES)]))
    return {**kept, "GIT_LITERAL_PATHSPECS": "1"}
