"""The options for reading Markdown files."""

from typing import NamedTuple


class ReadOptions(NamedTuple):
    """The options for reading Markdown files."""

    config: str | bool = True  # The config file for all paths, or whether to look for each path's own.
    trust: bool = False  # Whether a config may run code and read files outside its folder.
    words: str | None = None  # How to count words, or None to follow the config.
    is_main_program: bool = False  # Whether mdsel is the main program, and so may spawn processes and show progress.
    host: str = ""  # The site generator whose rules apply, or "" for the one that the config implies.
    github: bool = False  # Whether the files outside a site's docs folder are read as GitHub shows them.
    is_checkout: bool = False  # Whether the files are a copy of a git revision, in which git ignores nothing.

    @property
    def guards_github(self) -> bool:
        """Whether the user has named no dialect, so that a file outside a docs folder may be meant for GitHub."""
        return self.config is True and not self.github
