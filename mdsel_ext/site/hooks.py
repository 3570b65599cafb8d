"""Reading a site's hooks without running them, to learn what they may do to its pages and files."""

import ast
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mdsel_ext.dependencies import Dependencies
from mdsel_ext.errors import MdselError
from mdsel_ext.files import is_inside
from mdsel_ext.site.config import SiteConfig

_MARKDOWN_EVENTS = frozenset({"on_page_markdown", "on_page_read_source"})
_HTML_EVENTS = frozenset({"on_page_content", "on_page_context", "on_post_page"})
# A module that imports only these, and uses none of `_READING_NAMES`, can make text only from its own strings and from
# the text that it is given.
_TEXT_MODULES = frozenset(
    {"__future__", "collections", "dataclasses", "functools", "html", "itertools", "logging", "markdown", "mkdocs"}
    | {"os", "pathlib", "posixpath", "properdocs", "re", "string", "sys", "textwrap", "typing", "unicodedata"}
)
_READING_NAMES = frozenset(
    {"open", "read_text", "read_bytes", "content_string", "listdir", "walk", "glob", "rglob", "iterdir", "popen"}
    | {"environ", "getenv", "extra", "get_template", "documentation_pages", "children", "eval", "exec", "__import__"}
)
_WRITING_NAMES = frozenset({"write", "write_text", "write_bytes", "copy", "copy2", "copyfile", "copytree", "dump"})


class HookModule(NamedTuple):
    """One Python file of a hook."""

    path: str
    strings: dict[str, int]  # Its string literals, except docstrings, each with the number of a line that has it.
    compared: frozenset[str]  # The strings that it only compares with something, as in `path == "a.md"`.
    replaced: frozenset[str]  # The strings that it passes first to `replace` or `sub`.
    names: frozenset[str]  # The variables and attributes that it uses.
    has_other_input: bool  # Whether it may get text from elsewhere, such as a file or another package.


class Hook(NamedTuple):
    """A hook's events and its code, which includes the project's modules that it imports.

    A hook that cannot be read has no modules, and is assumed to do anything.
    """

    name: str  # Its path as the config writes it.
    events: frozenset[str]
    modules: list[HookModule]

    @property
    def rewrites_markdown(self) -> bool:
        """Whether it may change a page before it is parsed, through an event or by adding a Markdown extension."""
        adds_extension = "on_config" in self.events and self.mentions("markdown_extensions")
        return not self.modules or adds_extension or not self.events.isdisjoint(_MARKDOWN_EVENTS)

    @property
    def rewrites_pages(self) -> bool:
        """Whether it may change a page's Markdown or its HTML."""
        return self.rewrites_markdown or not self.events.isdisjoint(_HTML_EVENTS)

    def may_add_file(self, path: str, is_folder: Callable[[str], bool]) -> bool:
        """Return whether it may add a file to the build, or write one with this path's name or in its new folder.

        `is_folder` returns whether a folder of the path exists already.
        """
        if not self.modules or ("on_files" in self.events and any(map(self.mentions, ("File", "append")))):
            return True
        *folders, name = path.rstrip("/").split("/")
        names = {folder for depth, folder in enumerate(folders, 1) if not is_folder("/".join(folders[:depth]))}
        names.update((name, f"{name}.md", f"{name.removesuffix('.html')}.md"))
        writers = (module for module in self.modules if not module.names.isdisjoint(_WRITING_NAMES))
        paths = (text for module in writers for text in module.strings if text not in module.compared)
        return any(not names.isdisjoint(text.split("/")) for text in paths)

    def mentions(self, word: str) -> bool:
        """Return whether its code uses this name, or has the word in a string."""
        return any(word in module.names or any(word in text for text in module.strings) for module in self.modules)


def read_hooks(site: SiteConfig, dependencies: Dependencies) -> list[Hook]:
    """Read the hooks that a site's host runs, and add their files to `dependencies`. Zensical runs none."""
    names = () if site.host == "zensical" else site.hooks
    return [_read_hook(name, site.root, dependencies) for name in names]


def _read_hook(hook_name: str, root: str, dependencies: Dependencies) -> Hook:
    """Read one hook, and the modules that it imports from its own folder or from the project's."""
    events: frozenset[str] = frozenset()
    modules: list[HookModule] = []
    path = os.path.normpath(os.path.join(root, hook_name))
    paths = [path]
    for module_path in paths:  # The list grows as imports are found.
        tree = _parse(module_path, root, dependencies)
        if tree is None or (module_path == path and "*" in _defined_names(tree)):
            return Hook(hook_name, frozenset(), [])
        if module_path == path:
            events = frozenset(name for name in _defined_names(tree) if name.startswith("on_"))
        modules.append(_summary(module_path, tree))
        # A module elsewhere in the project may be the documented library, whose own imports say nothing about pages.
        is_part_of_hook = os.path.dirname(module_path) == os.path.dirname(path)
        for name in _other_imports(tree) if is_part_of_hook else ():
            stems = (os.path.join(folder, *name.split(".")) for folder in (os.path.dirname(path), root))
            files = dict.fromkeys(stem + ending for stem in stems for ending in (".py", os.sep + "__init__.py"))
            paths += [file for file in files if file not in paths and dependencies.is_file(file)]
    return Hook(hook_name, events, modules)


def _parse(path: str, root: str, dependencies: Dependencies) -> ast.Module | None:
    """Return a file's syntax tree, or None if the file is outside the project, unreadable or not valid Python."""
    if not (dependencies.is_file(path) and is_inside(path, root)):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of the hook's invalid escapes.
            return ast.parse(dependencies.read(path, path))
    except (MdselError, SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _defined_names(tree: ast.Module) -> Iterator[str]:
    """Yield each name that a module defines, assigns or imports. `from x import *` yields "*"."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name


def _imports(tree: ast.Module) -> Iterator[str]:
    """Yield the dotted name of each module, or of anything that may be one, that is imported."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from [node.module] if node.module else ()
            yield from (".".join(filter(None, (node.module, alias.name))) for alias in node.names)


def _other_imports(tree: ast.Module) -> list[str]:
    return [name for name in _imports(tree) if name.partition(".")[0] not in _TEXT_MODULES]


def _summary(path: str, tree: ast.Module) -> HookModule:
    nodes = list(ast.walk(tree))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    code = [node for node in nodes if node not in docstrings]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    names.update(node.attr for node in nodes if isinstance(node, ast.Attribute))
    has_other_input = bool(_other_imports(tree)) or not names.isdisjoint(_READING_NAMES)
    operands = {item for node in nodes if isinstance(node, ast.Compare) for item in ast.walk(node)}
    calls = (node for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute))
    first_arguments = (
        call.args[0] for call in calls if call.args and getattr(call.func, "attr", "") in ("replace", "sub")
    )
    strings = _strings_in(code)
    compared = strings.keys() - _strings_in(node for node in code if node not in operands).keys()
    replaced = _strings_in(first_arguments)
    return HookModule(path, strings, frozenset(compared), frozenset(replaced), frozenset(names), has_other_input)


def _strings_in(nodes: Iterable[ast.AST]) -> dict[str, int]:
    """Return the string literals among some nodes, each with the number of a line that has it."""
    return {node.value: node.lineno for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
