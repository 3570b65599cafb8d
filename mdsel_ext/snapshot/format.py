"""The file names and version numbers of the published formats."""

INDEX_NAME = "mdsel.json"
INDEX_FORMAT = 1

PAGES_FOLDER = "mdsel-pages"
SNAPSHOT_FORMAT = 1
