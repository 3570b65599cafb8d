"""Running extensions that this package does not know: a site's own, or any that is installed.

They may read what they like, so what they read is noted. This is bookkeeping, and no sandbox.
"""

import os
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import invalidate_caches
from types import ModuleType
from typing import Any

from mdsel_ext.dependencies import CONTENT, FOLDER, Dependencies
from mdsel_ext.files import is_inside, outside_project

_MOST_FACTS = 1_000
# Audit events, as the `sys` module names them.
_READS = {"open": CONTENT, "os.listdir": FOLDER, "os.scandir": FOLDER}
_NEEDS_TRUST = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "socket.connect", "socket.getaddrinfo")

_thread = threading.local()
# Modules that are neither installed for good nor a site's cannot be imported again: their files, as first seen.
_loose_modules: dict[str, str | None] = {}


class ForeignCode:
    """The modules in a site's folder are its own: no other site sees them, and a new object imports them anew."""

    def __init__(self, root: str, trust: bool, dependencies: Dependencies) -> None:
        self._root = root
        self._trust = trust
        self._dependencies = dependencies
        self._modules: dict[str, ModuleType] = {}
        self._has_checked_loose = False
        _listen()
        invalidate_caches()

    @contextmanager
    def running(self) -> Iterator[None]:
        if getattr(_thread, "code", None) is self:
            yield
            return
        known, writes_no_bytecode = set(sys.modules), sys.dont_write_bytecode
        shadowed = {name: sys.modules[name] for name in self._modules.keys() & known}
        sys.modules.update(self._modules)
        # Bytecode is told from its source by whole seconds, and would litter the project.
        sys.dont_write_bytecode = True
        if self._trust:
            sys.path.append(self._root)
        outer, _thread.code = getattr(_thread, "code", None), self
        try:
            yield
        finally:
            _thread.code = None
            if self._trust:
                sys.path.remove(self._root)
            sys.dont_write_bytecode = writes_no_bytecode
            self._take_modules(set(sys.modules) - known - self._modules.keys())
            sys.modules.update(shadowed)
            _thread.code = outer

    def note_module(self, name: str) -> None:
        """One that the program may have imported by itself, before."""
        path = getattr(sys.modules.get(name), "__file__", None)
        if path and not _is_pythons(path) and not self._is_the_sites(name, path):
            self._note_loose(path)

    def _take_modules(self, new: set[str]) -> None:
        for name in new:
            module = sys.modules[name]
            # A namespace package has no file.
            path = getattr(module, "__file__", None) or next(iter(vars(module).get("__path__", ())), None)
            if path and self._is_the_sites(name, path):
                self._modules[name] = module
                self._dependencies.on(CONTENT, path)
            else:
                self.note_module(name)
        for name in self._modules:
            sys.modules.pop(name, None)
        for path in () if self._has_checked_loose else list(_loose_modules):
            self._note_loose(path)
        self._has_checked_loose = True

    def _is_the_sites(self, name: str, path: str) -> bool:
        top = os.path.join(self._root, name.partition(".")[0])
        return self._trust and not _is_pythons(path) and (path == top or path.startswith((f"{top}{os.sep}", f"{top}.")))

    def _note_loose(self, path: str) -> None:
        now = self._dependencies.on(CONTENT, path)
        if _loose_modules.setdefault(path, now) != now:
            self._dependencies.cacheable = False  # The code that runs is older than its file.

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NEEDS_TRUST and not self._trust:
            raise PermissionError("an extension tried to start a program or to use the network; --trust allows that.")
        if event not in _READS or not isinstance(arguments[0], str | os.PathLike):
            return
        path = os.path.abspath(arguments[0])
        if _is_pythons(path) or path == os.devnull or path.endswith(".pyc"):
            return
        is_import = path.endswith(".py") or event != "open"
        if not (self._trust or is_import or is_inside(path, self._root)):
            raise PermissionError(outside_project(f"{arguments[0]}, which an extension tried to open,").message)
        if path.endswith(".py") or is_inside(path, self._root) or not is_import:
            self._dependencies.on(_READS[event], path)
        if len(self._dependencies.facts) > _MOST_FACTS:
            self._dependencies.cacheable = False


@cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is one, which does nothing outside `running`."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        code = getattr(_thread, "code", None)
        if code is not None:
            _thread.code = None
            try:
                code.audit(event, arguments)
            finally:
                _thread.code = code

    sys.addaudithook(hook)


def _is_pythons(path: str) -> bool:
    """Whether it is part of Python, of an installed package or of this one. The cache knows their versions."""
    return os.path.join(path, "").startswith(_installed_folders()) or f"{os.sep}site-packages{os.sep}" in path


@cache
def _installed_folders() -> tuple[str, ...]:
    package = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), package)
    return tuple(os.path.join(folder, "") for folder in folders)
