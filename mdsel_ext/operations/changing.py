"""The reply of a change: what `edit`, `rename` and `mv` share."""

from collections.abc import Callable

from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.operations.reply import Reply


def run_change(change: Callable[[], Outcome], *fields: str) -> Reply:
    try:
        outcome = change()
    except KeyboardInterrupt as interrupt:
        raise KeyboardInterrupt(str(interrupt) or "No file was changed.") from None
    data = {name: getattr(outcome, name) for name in ("files", "patch", *fields)}
    reply = Reply(data, lambda: outcome.patch.removesuffix("\n"))
    reply.done = outcome.files or [""]
    reply.warnings = [*outcome.warnings, *(f"Not updated: {problem}" for problem in outcome.unmended)]
    return reply
