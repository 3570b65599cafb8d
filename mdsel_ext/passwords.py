"""Keeping the user name and password of a URL out of messages and results."""

import re

# The second form is for a password with a `/` in it, which makes the URL invalid but must not be shown either.
_LOGIN = re.compile(r"://(?:[^/\s]*@|[^/\s:@\[]*:(?!\d*/)\S{0,500}@)")


def without_passwords(text: str) -> str:
    """Remove `USER:PASSWORD@` from every URL in a text. A user name alone is removed too, because it may be a token."""
    return _LOGIN.sub("://", text) if "@" in text else text
