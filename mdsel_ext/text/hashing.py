"""SHA-256 digests."""

from typing import TYPE_CHECKING

# hashlib loads OpenSSL, which takes a tenth of a cached lookup. Python's `random` avoids it in the same way.
if TYPE_CHECKING:
    from hashlib import sha256
else:
    try:
        from _sha256 import sha256
    except ImportError:
        try:
            from _sha2 import sha256
        except ImportError:
            from hashlib import sha256


def digest(data: bytes | str, length: int = 32) -> str:
    return sha256(data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data).hexdigest()[:length]
