"""The file names, version numbers and fixed values of the published formats."""

INDEX_NAME = "mdsel.json"
INDEX_FORMAT = 1
UNNAMED_SITE = "Documentation"  # The title of llms.txt if the site has no name.

PAGES_FOLDER = "mdsel-pages"
# A page's links are JSON too. Programs take every `.json` file in the folder for a page, and web servers refuse to send
# files with a suffix that they do not know.
PAGE_SUFFIX, LINKS_SUFFIX = ".json", ".links.txt"
SNAPSHOT_FORMAT = 1

# The verdicts on a link, after its target was looked for in the built site.
FOUND = "found"
NO_FILE = "no_file"
NO_ID = "no_id"
ELSEWHERE = "elsewhere"  # It may lead to another version or language of the site, which is built separately.
ENCRYPTED = "encrypted"  # The page is encrypted, so its ids are unknown.
# These two are never stored. They are for a site that is read by its URL and has no snapshot.
NOT_REQUESTED = "not_requested"  # The target is not one of the site's listed pages.
IN_MARKDOWN = "in_markdown"  # The target is a Markdown file, so its ids are those of its parsed page.
# Earlier releases also stored `rewritten`, for a link that the build had changed. Like ENCRYPTED, it is not verified.
# The syntax that is stored for a reference such as `[text][label]` that the built page shows as text.
UNRESOLVED = "unresolved"
