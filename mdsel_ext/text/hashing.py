"""SHA-256 digests."""

from hashlib import sha256


def digest(data: bytes | str, length: int = 32) -> str:
    """Return the first `length` hexadecimal digits of the data's SHA-256. Text is hashed as UTF-8."""
    if isinstance(data, str):
        data = data.encode("utf-8", "surrogatepass")
    return sha256(data).hexdigest()[:length]
