"""Running extensions that this package does not know: a site's own, or any that is installed.

They may read what they like, so what they read is noted. This is bookkeeping, and no sandbox.
"""

import os
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext
from functools import cache
from importlib import invalidate_caches
from types import ModuleType
from typing import Any

from mdsel_ext.dependencies import CONTENT, FOLDER, Dependencies

_MAX_FACTS = 1_000
# Audit events, as the `sys` module names them.
_READS = {"open": CONTENT, "os.listdir": FOLDER, "os.scandir": FOLDER}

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
        self._site_paths = [root] if trust else []  # with those that its code adds to `sys.path`
        self._has_checked_loose = False
        _install_audit_hook()
        invalidate_caches()

    @contextmanager
    def running(self) -> Iterator[None]:
        if getattr(_thread, "code", None) is self:
            yield
            return
        imported_before, writes_no_bytecode = set(sys.modules), sys.dont_write_bytecode
        shadowed = {name: sys.modules[name] for name in self._modules.keys() & imported_before}
        sys.modules.update(self._modules)
        # Bytecode is told from its source by whole seconds, and would litter the project.
        sys.dont_write_bytecode = True
        # What is installed comes first, and the program's other folders, which may be another site's, last.
        program_paths = list(sys.path)
        installed = [path for path in program_paths if is_installed_path(path)]
        sys.path[:] = [*installed, *self._site_paths, *(path for path in program_paths if path not in installed)]
        outer, _thread.code = getattr(_thread, "code", None), self
        try:
            # Include extensions start from the working directory, which under a host is the config's.
            with chdir(self._root) if self._trust else nullcontext():
                yield
        finally:
            _thread.code = None
            self._site_paths = [path for path in sys.path if path in self._site_paths or path not in program_paths]
            sys.dont_write_bytecode = writes_no_bytecode
            self._unload_site_modules(set(sys.modules) - imported_before - self._modules.keys())
            sys.path[:] = program_paths
            sys.modules.update(shadowed)
            _thread.code = outer

    def track_module(self, name: str) -> None:
        """One that the program may have imported by itself, before."""
        path = getattr(sys.modules.get(name), "__file__", None)
        if path and not is_installed_path(path) and not self._is_site_module(name, path):
            self._track_loose(path)

    def _unload_site_modules(self, new: set[str]) -> None:
        for name in sorted(new):
            module = sys.modules[name]
            # A namespace package has no file.
            folders = getattr(module, "__dict__", {}).get("__path__", ())
            path = getattr(module, "__file__", None) or next(iter(folders), None)
            if path and self._is_site_module(name, os.path.abspath(path)):
                self._modules[name] = module
                self._dependencies.track(CONTENT, path)
            else:
                self.track_module(name)
        for name in self._modules:
            sys.modules.pop(name, None)
        for path in () if self._has_checked_loose else list(_loose_modules):
            self._track_loose(path)
        self._has_checked_loose = True

    def _is_site_module(self, name: str, path: str) -> bool:
        """A compiled module cannot be imported twice."""
        is_source = path.endswith(".py") or os.path.isdir(path)
        folders = [os.path.join(os.path.abspath(folder), name.partition(".")[0]) for folder in self._site_paths]
        is_in_site = any(path in (top, f"{top}.py") or path.startswith(top + os.sep) for top in folders)
        return is_source and is_in_site and not is_installed_path(path)

    def _track_loose(self, path: str) -> None:
        now = self._dependencies.track(CONTENT, path)
        if _loose_modules.setdefault(path, now) != now:
            self._dependencies.cacheable = False  # The code that runs is older than its file.

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _READS or not isinstance(arguments[0], str | os.PathLike):
            return
        path = os.path.abspath(arguments[0])
        is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        # Python lists every folder of its path in search of a module.
        is_search = event != "open" and path in map(os.path.abspath, sys.path) and path not in self._site_paths
        if not (is_written or is_search or is_installed_path(path) or path.endswith(".pyc")):
            self._dependencies.track(_READS[event], path)
        if len(self._dependencies.facts) > _MAX_FACTS:
            self._dependencies.cacheable = False


@cache
def _install_audit_hook() -> None:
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


def is_installed_path(path: str) -> bool:
    """Whether it is part of Python, of an installed package or of this one. The cache knows their versions."""
    return os.path.join(path, "").startswith(_installed_folders()) or f"{os.sep}site-packages{os.sep}" in path


@cache
def _installed_folders() -> tuple[str, ...]:
    package = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), package)
    return tuple(os.path.join(folder, "") for folder in folders)
