"""What an earlier run published for a page that this one does not have: it failed, or a dirty build skipped it."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from mdsel_ext.snapshot.format import INDEX_NAME

FULL_NAME = "llms-full.txt"


class PreviousRun:
    """`read` gives the text of a file that is still as that run wrote it."""

    def __init__(self, read: Callable[[str], str | None], prefix: str) -> None:
        self._read = read
        self._prefix = prefix

    @cached_property
    def documents(self) -> dict[str, dict[str, Any]]:
        """The entries of its index, by file."""
        index = json.loads(self._read(self._prefix + INDEX_NAME) or "{}")
        return {document["file_path"]: document for document in index.get("documents", ())}

    def has(self, file: str) -> bool:
        return file in self.documents

    @cached_property
    def full_texts(self) -> dict[str, str]:
        # Published pages have no comments of their own, but for those in code.
        _, *parts = re.split(r"\n<!-- (\S+) -->\n\n(?=# |.*\n=+\n)", self._read(self._prefix + FULL_NAME) or "")
        return dict(zip(parts[::2], parts[1::2], strict=True))
