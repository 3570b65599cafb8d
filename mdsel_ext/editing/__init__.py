"""The commands that change users' files: `edit`, `rename` and `mv`. Each plans its whole change before it writes."""
