"""The `rename` and `mv` commands, which also update every reference to what they change."""
