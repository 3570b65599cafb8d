"""The `mdsel` command. It adapts arguments to the operations, and prints their replies."""
