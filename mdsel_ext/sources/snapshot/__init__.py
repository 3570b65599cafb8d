"""Published sites as a source of pages: in a folder, or at a URL."""
