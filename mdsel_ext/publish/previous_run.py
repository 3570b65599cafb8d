"""Reading what an earlier run published, to carry over pages that are unreadable or that a dirty build skips."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from mdsel_ext.snapshot.format import INDEX_NAME

FULL_NAME = "llms-full.txt"


class PreviousRun:
    """The index and the llms-full.txt of the previous run.

    `read` returns a file's text, or None if the file is missing or has changed since that run.
    """

    def __init__(self, read: Callable[[str], str | None], prefix: str) -> None:
        self._read = read
        self._prefix = prefix

    @cached_property
    def documents(self) -> dict[str, dict[str, Any]]:
        """The entries of the previous index, by file."""
        index = json.loads(self._read(self._prefix + INDEX_NAME) or "{}")
        return {document["file_path"]: document for document in index.get("documents", ())}

    def has(self, file: str) -> bool:
        """Return whether the previous run published this page."""
        return file in self.documents

    @cached_property
    def full_texts(self) -> dict[str, str]:
        """Each page's part of the previous llms-full.txt, by the page's link."""
        # Each part starts with `<!-- link -->` and a title. Published pages have no other comments, except in code.
        _, *parts = re.split(r"\n<!-- (\S+) -->\n\n(?=# |.*\n=+\n)", self._read(self._prefix + FULL_NAME) or "")
        return dict(zip(parts[::2], parts[1::2], strict=True))
