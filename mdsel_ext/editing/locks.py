"""Keeping other mdsel processes, and signals, away from files while they are written. Neither works on Windows."""

import os
import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def locked(folders: Collection[str]) -> Iterator[None]:
    """Lock folders, given by their real paths, against other mdsel processes. This needs no lock file."""
    with ExitStack() as locks:
        if sys.platform != "win32":
            import fcntl

            for folder in sorted(folders):  # Every process locks outer folders first, so none waits for ever.
                with suppress(OSError):  # Some file systems do not support locks.
                    descriptor = os.open(folder, os.O_RDONLY)
                    locks.callback(os.close, descriptor)
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Delay Ctrl-C, SIGTERM and SIGHUP until the block ends."""
    if sys.platform == "win32":
        yield
        return
    old_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, old_mask)
