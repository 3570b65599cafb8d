"""The types of the public functions' options, and of the result of `diff`."""

from os import PathLike
from typing import Literal, NotRequired, TypedDict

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
    github: bool | None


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


class NavVersion(TypedDict):
    """An entry of the navigation, as one of the two versions has it."""

    title: str | None  # None if the navigation gives it no title
    target: str | None  # its file or URL, or None for a section
    sections: list[str]  # the titles of the sections around it, outermost first


class ChangedNavEntry(TypedDict):
    """A change of the navigation. An added entry has no `before`, and a removed entry has no `after`."""

    change: Literal["added", "removed", "retitled", "reordered", "moved"]
    type: Literal["page", "section", "link"]
    before: NotRequired[NavVersion]
    after: NotRequired[NavVersion]


class Diff(TypedDict):
    """The result of `diff`."""

    added: list[AddedNode]
    removed: list[RemovedNode]
    changed: list[ChangedNode]
    moved: list[ChangedNode]
    nav: NotRequired[list[ChangedNavEntry]]  # present only if the navigation changed
