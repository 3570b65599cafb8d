"""The reply that `edit`, `rename` and `mv` share."""

from collections.abc import Callable

from mdsel_ext.editing.outcome import Outcome
from mdsel_ext.operations.reply import Reply


def run_change(change: Callable[[], Outcome], *fields: str) -> Reply:
    """Call `change` and return a reply with the outcome's `files`, `patch` and the other named `fields`.

    After Ctrl-C, the KeyboardInterrupt always has a message that says whether any file was written.
    """
    try:
        outcome = change()
    except KeyboardInterrupt as interrupt:
        raise KeyboardInterrupt(str(interrupt) or "No file was changed.") from None
    data = {name: getattr(outcome, name) for name in ("files", "patch", *fields)}
    reply = Reply(data, lambda: outcome.patch.removesuffix("\n"))
    # The change succeeded even if it touched no file. The placeholder keeps `done` from being empty, so that an
    # error from another page or path makes the exit status PARTLY_DONE rather than NOTHING_DONE.
    reply.done = outcome.files or [""]
    warned = set(outcome.warnings)
    reply.warnings = [*outcome.warnings, *(f"Not updated: {item}" for item in outcome.unmended if item not in warned)]
    return reply
