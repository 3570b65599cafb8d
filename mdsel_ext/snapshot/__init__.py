"""The snapshot format. The code that reads a whole snapshot is in `sources/snapshot/`."""
