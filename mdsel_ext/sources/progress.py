"""The progress bars of reading pages, which appear on standard error."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NoReturn, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")


def progress_bar(label: str, total: int, done: int = 0, is_shown: bool = True) -> "tqdm[NoReturn]":
    """Return a bar that counts pages. It appears only if the work takes a while, and rarely if stderr is a log."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would make forking unsafe.
    delay, interval = (0.2, 0.1) if os.isatty(2) else (3, 3)
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        unit=" pages",
        delay=delay,
        mininterval=interval,
        leave=False,
        disable=not is_shown,
    )


def with_progress(items: Iterable[T], label: str, total: int, done: int = 0) -> Iterator[T]:
    """Yield the items, and count each on a progress bar."""
    with progress_bar(label, total, done) as bar:
        for item in items:
            yield item
            bar.update()
