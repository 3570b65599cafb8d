"""The types of the public functions' options, and of the result of `diff`."""

from os import PathLike
from typing import Literal, TypedDict

StrPath = str | PathLike[str]
WordMode = Literal["cjk", "whitespace"]
HostName = Literal["mkdocs", "properdocs", "zensical"]
AttributeMode = Literal["all", "headings", "none"]


class LoadOptions(TypedDict, total=False):
    """The keyword arguments of `load`, which the other functions that open paths accept too."""

    config: StrPath | bool
    trust: bool
    cache: bool
    words: WordMode | None
    host: HostName | None


class ExtensionOptions(TypedDict, total=False):
    """The keyword arguments of `makeExtension`."""

    namespace: str | None
    attributes: AttributeMode | None
    words: WordMode | None
    docs_dir: StrPath | None


class AddedNode(TypedDict):
    """A node that only the new version has."""

    type: str
    new: str  # its selector in the new version


class RemovedNode(TypedDict):
    """A node that only the old version has."""

    type: str
    old: str  # its selector in the old version


class ChangedNode(AddedNode, RemovedNode):
    """A node that was edited or moved, with its selector in each version."""


class Diff(TypedDict):
    """The result of `diff`."""

    added: list[AddedNode]
    removed: list[RemovedNode]
    changed: list[ChangedNode]
    moved: list[ChangedNode]
