"""The `mdsel` command, which passes its arguments to an operation and prints the reply."""
