"""Running extensions that mdsel does not know, whether they belong to the site or are installed.

Such an extension may read any file, so the files that it reads are recorded as dependencies. This is not a sandbox.

Their modules are of three kinds. An installed module is covered by the cache key. A site module lies in the site's
folder, and is imported afresh for each ForeignCode. A loose module is any other, such as one on PYTHONPATH. It is never
imported again, so results are not cached once its file has changed.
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

_MAX_INPUTS = 1_000  # A result that depends on more files than this is not cached.
# The kind of input to record for each audit event that reads from the file system.
_READS = {"open": CONTENT, "os.listdir": FOLDER, "os.scandir": FOLDER}

_thread = threading.local()  # Its attribute `code` is the ForeignCode that this thread is running, if any.
# This maps the file of each loose module to the digest that it had when it was first seen.
_loose_modules: dict[str, str | None] = {}


class ForeignCode:
    """The context in which one site's unknown extensions run.

    With `trust`, the modules in the site's folder can be imported. No other site sees them, and each new ForeignCode
    imports them again.
    """

    def __init__(self, root: str, trust: bool, dependencies: Dependencies) -> None:
        self._root = root
        self._trust = trust
        self._dependencies = dependencies
        self._modules: dict[str, ModuleType] = {}  # The site modules. They are in `sys.modules` only during `running`.
        self._site_paths = [root] if trust else []  # This includes the folders that the site adds to `sys.path`.
        self._has_checked_loose = False
        _install_audit_hook()
        invalidate_caches()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Make the site's modules importable and record the files that this thread reads, until the block ends."""
        if getattr(_thread, "code", None) is self:  # An outer `with` block has already set everything up.
            yield
            return
        imported_before, bytecode_setting = set(sys.modules), sys.dont_write_bytecode
        shadowed = {name: sys.modules[name] for name in self._modules.keys() & imported_before}
        sys.modules.update(self._modules)
        # Bytecode would litter the project, and Python can miss an edit that is made within a second of it.
        sys.dont_write_bytecode = True
        # Installed packages come first. The program's other folders come last, as they may belong to another site.
        program_paths = list(sys.path)
        installed = [path for path in program_paths if is_installed_path(path)]
        sys.path[:] = [*installed, *self._site_paths, *(path for path in program_paths if path not in installed)]
        outer_code, _thread.code = getattr(_thread, "code", None), self
        try:
            # Include extensions resolve paths from the working directory. In a build, that is the config's folder.
            with chdir(self._root) if self._trust else nullcontext():
                yield
        finally:
            _thread.code = None  # The files that are read while cleaning up must not be recorded by the audit hook.
            # Keep the folders that the site's code added to `sys.path`, for its next run.
            self._site_paths = [path for path in sys.path if path in self._site_paths or path not in program_paths]
            sys.dont_write_bytecode = bytecode_setting
            self._unload_site_modules(set(sys.modules) - imported_before - self._modules.keys())
            sys.path[:] = program_paths
            sys.modules.update(shadowed)
            _thread.code = outer_code

    def track_module(self, name: str) -> None:
        """Record a module's file as a dependency if the module is loose. The program may have imported it earlier."""
        path = getattr(sys.modules.get(name), "__file__", None)
        if path and not is_installed_path(path) and not self._is_site_module(name, path):
            self._track_loose(path)

    def _unload_site_modules(self, new: set[str]) -> None:
        """Move the site's modules from `sys.modules` into this object, and record the `new` ones as dependencies.

        Loose modules are recorded too: the new ones, and on the first call all that the process has seen.
        """
        for name in sorted(new):
            module = sys.modules[name]
            # A package without `__init__.py` has no file, so its first folder is used.
            folders = getattr(module, "__dict__", {}).get("__path__", ())
            path = getattr(module, "__file__", None) or next(iter(folders), None)
            if path and self._is_site_module(name, os.path.abspath(path)):
                self._modules[name] = module
                self._dependencies.track(CONTENT, path)
            else:
                self.track_module(name)
        for name in self._modules:
            sys.modules.pop(name, None)
        if not self._has_checked_loose:
            for path in list(_loose_modules):
                self._track_loose(path)
            self._has_checked_loose = True

    def _is_site_module(self, name: str, path: str) -> bool:
        """Return whether a module belongs to the site. A compiled one never does: it cannot be imported twice."""
        is_source = path.endswith(".py") or os.path.isdir(path)
        # The site's module `a.b` must be at FOLDER/a, at FOLDER/a.py or under FOLDER/a/.
        packages = [os.path.join(os.path.abspath(folder), name.partition(".")[0]) for folder in self._site_paths]
        is_in_site = any(path in (top, f"{top}.py") or path.startswith(top + os.sep) for top in packages)
        return is_source and is_in_site and not is_installed_path(path)

    def _track_loose(self, path: str) -> None:
        """Record a loose module's file as a dependency, and prevent caching if it changed after it was first seen."""
        current_digest = self._dependencies.track(CONTENT, path)
        if _loose_modules.setdefault(path, current_digest) != current_digest:
            self._dependencies.cacheable = False  # The running code is older than its file.

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record the file or folder that a Python audit event reads, unless it cannot affect the result.

        The `arguments` of each event start with the path. Those of `open` are the path, the mode and the flags.
        """
        if event not in _READS or not isinstance(arguments[0], str | os.PathLike):
            return
        path = os.path.abspath(arguments[0])
        is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        # Python lists every folder of its path in search of a module.
        is_search = event != "open" and path in map(os.path.abspath, sys.path) and path not in self._site_paths
        if not (is_written or is_search or is_installed_path(path) or path.endswith(".pyc")):
            self._dependencies.track(_READS[event], path)
        if len(self._dependencies.inputs) > _MAX_INPUTS:
            self._dependencies.cacheable = False


@cache
def _install_audit_hook() -> None:
    """Install the audit hook, once for the process, since it cannot be removed. It does nothing outside `running`."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        code = getattr(_thread, "code", None)
        if code is not None:
            _thread.code = None  # Recording a dependency reads the file, which would trigger this hook again.
            try:
                code.audit(event, arguments)
            finally:
                _thread.code = code

    sys.addaudithook(hook)


def is_installed_path(path: str) -> bool:
    """Return whether a path is part of Python, an installed package or mdsel. Cache keys cover their versions."""
    return os.path.join(path, "").startswith(_installed_folders()) or f"{os.sep}site-packages{os.sep}" in path


@cache
def _installed_folders() -> tuple[str, ...]:
    package = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), package)
    return tuple(os.path.join(folder, "") for folder in folders)
