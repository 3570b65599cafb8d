"""The files that are published beside a built site."""
