"""The table of operations, from which the command line and its help are built.

Each operation has a module of the same name. That module's `run` accepts a `PageSource` (the pages that the PATH
arguments name), and then the other arguments by name.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from mdsel_ext.operations.reply import Reply

# The positional and keyword arguments for argparse's `add_argument`.
Argument = tuple[tuple[str, ...], dict[str, Any]]

_READ_PATH = (
    "a Markdown file, a folder, a site's config, a snapshot's mdsel.json, a URL, or - for standard input; "
    "NAME=PATH puts NAME/ before its namespaces"
)
_FILE_PATH = "a Markdown file, a folder or a site's config"
_SITE_PATH = "a site's config, or a folder of pages"


def _argument(*flags: str, **settings: Any) -> Argument:
    return flags, settings


def _value(name: str, metavar: str, help: str, **settings: Any) -> Argument:
    """Describe an option or a positional argument that has a value."""
    return _argument(name, metavar=metavar, help=help, **settings)


def switch(flag: str, help: str) -> Argument:
    """Describe an option that has no value."""
    return _argument(flag, action="store_true", help=help)


def _number(flag: str, help: str, default: int | None = None) -> Argument:
    """Describe an option whose value is an integer. If it has a default, the help states it."""
    return _value(flag, "N", help if default is None else f"{help} (default: {default})", type=int, default=default)


class Operation(NamedTuple):
    """A command's help text and arguments, and how to run it."""

    usage: str
    summary: str
    examples: tuple[str, ...]
    arguments: tuple[Argument, ...] = ()
    path_help: str = _READ_PATH  # What PATH may be.
    opens_own_sources: bool = False  # Whether `run` accepts an Opener instead of a source opened from the PATHs.
    formats: tuple[str, ...] = ("json", "markdown", "text")  # The choices for --format. Empty means no such option.
    runs_code: bool = False  # Whether the operation runs the site's code, which implies --trust.
    package: str = "mdsel_ext.operations"  # The package that contains the operation's module.

    def load(self, name: str) -> Callable[..., Reply]:
        """Import the module `name` and return its `run`. Importing only on demand keeps startup fast."""
        run: Callable[..., Reply] = import_module(f"{self.package}.{name}").run
        return run


_SELECTORS = (
    _value("selector", "SELECTOR", "the content to get; add ?pin=HASH to require unchanged content", nargs="?"),
    _argument(
        "-s", "--selector", dest="selectors", metavar="SELECTOR", action="append", help="another selector; repeatable"
    ),
)
_WORDS_DEFAULT = "(default: $MDSEL_MAX_WORDS, or 500)"
_PORTABLE = switch("--portable", "add the link and footnote definitions in use, and make links absolute")
_DRY_RUN = switch("--dry-run", "change no file; add -f text to see the patch")
_KEEP_URLS = switch("--keep-urls", "keep the old URLs working, with anchors and redirects")
_PATTERNS = (
    _value("--include", "PATTERN", "use only pages that match this .gitignore pattern; repeatable", action="append"),
    _value("--exclude", "PATTERN", "skip pages that match this pattern; repeatable", action="append"),
)
SEMANTIC = switch("--semantic", "rank search results by meaning as well as by words; needs the `semantic` extra")


def _outline_arguments(content: str, length: int) -> tuple[Argument, ...]:
    """Return the outline options of `read` and `search`, with the given default content mode and length.

    The defaults repeat those in `excerpts/outline.py`, because importing it would slow the start of every command.
    """
    help = f"leave the outline out, or return it as a Markdown list or as a tree (default: {content})"
    return (
        _argument("--include-content", choices=("none", "markdown", "structured"), default=content, help=help),
        _number("--depth", "the most levels in an outline, 0 to 10", 5),
        _number("--child-limit", "the most entries in an outline, 1 to 1000", 100),
        _number("--max-content-length", "the most characters in an outline, 100 to 500000", length),
    )


OPERATIONS = {
    "index": Operation(
        "[PATH...]",
        "List pages and headings, with their selectors and word counts.",
        ("index -f text", "index docs/install.md"),
        (_number("--max-words", f"mark sections of over N words as truncated {_WORDS_DEFAULT}"), *_PATTERNS),
    ),
    "select": Operation(
        "SELECTOR [PATH...]",
        "Print the exact Markdown that a selector matches.",
        (
            "select 'install.md#pip' -f markdown",
            "select 'install::#pip/block:code[lang=sh][0]' -s 'faq::root'",
            "select 'changes::document' --limit 8000 --cursor offset:7950",
        ),
        (
            *_SELECTORS,
            _number("--max-words", f"truncate each match after N words {_WORDS_DEFAULT}"),
            switch("--full", "print all of each match, without truncating"),
            _argument(
                "--boundary",
                choices=("word", "block"),
                default="word",
                help="cut between words or blocks (default: word)",
            ),
            _PORTABLE,
            _number("--offset", "print a window (a range of characters) of one match, starting at character N"),
            _number("--limit", "the window's size in characters, 1000 to 100000 (default: $MDSEL_LIMIT, or 25000)"),
            _value("--cursor", "C", "continue from the next_cursor of the previous window"),
            _number("--overlap", "how many characters before the window to return as context_before", 200),
            _value("--context-id", "ID", "fail if the text has changed since the window with this context_id"),
        ),
        formats=("json", "markdown", "text", "html"),
    ),
    "read": Operation(
        "SELECTOR [PATH...]",
        "Print an outline of a page, section or block.",
        ("read 'install.md' --depth 2 -f text",),
        (*_SELECTORS, *_outline_arguments("markdown", 100_000)),
    ),
    "search": Operation(
        "QUERY [PATH...]",
        "Find the sections that best answer a query.",
        ("search 'proxy settings' --max-results 5 -f text", "search --exact --exclude 'blog/' -- --no-build"),
        (
            _value("query", "QUERY", "the words to search for; there are no operators"),
            _number("--max-results", "the most results to return, 1 to 150", 50),
            switch("--exact", "search for the query as one literal string, ignoring case"),
            SEMANTIC,
            *_PATTERNS,
            *_outline_arguments("none", 3_000),
        ),
    ),
    "chunks": Operation(
        "[PATH...]",
        "Split pages into chunks for a vector store, as JSON Lines.",
        ("chunks --max-tokens 256 --min-tokens 32 > chunks.jsonl",),
        (
            _number("--max-words", f"the most words in a chunk {_WORDS_DEFAULT}"),
            _number("--max-tokens", "the most tokens in a chunk, by estimate"),
            _number("--min-tokens", "merge a chunk with fewer tokens into a neighbour on its page, if they fit"),
            _PORTABLE,
            *_PATTERNS,
        ),
        formats=(),
    ),
    "links": Operation(
        "[PATH...]",
        "List links, images and embeds, with their targets.",
        ("links --to 'install.md#pip' -f text", "links --from install.md"),
        (
            _value("--to", "SELECTOR", "list only links that lead to this content, or to a part of it"),
            _value("--from", "SELECTOR", "list only links that appear in this content", dest="from_"),
        ),
    ),
    "build": Operation(
        "[PATH] [--out DIR]",
        "Build a site and its snapshot. This always runs the site's code.",
        ("build", "build --out ../snapshot --host zensical"),
        (_value("--out", "DIR", "write only mdsel's files, to DIR (default: write the whole site to its site_dir)"),),
        path_help="a site's config, or the folder that contains it",
        runs_code=True,
    ),
    "export": Operation(
        "[PATH] --out DIR",
        "Write a snapshot, llms.txt and each page's Markdown, without a build.",
        ("export --out site",),
        (_value("--out", "DIR", "the folder to write to, usually the built site", required=True),),
        path_help=_SITE_PATH,
    ),
    "check": Operation(
        "[PATH...]",
        "Verify embeds, stored selectors and, on request, links and old URLs.",
        ("check --links -f text", "check --selectors selectors.txt --update", "check --since origin/main"),
        (
            _value("--selectors", "FILE", "also check the selectors in FILE, one per line"),
            switch("--links", "also check links, images and navigation entries, except external ones"),
            switch("--unverified", "check links, and list each one that only a build can verify"),
            _value("--since", "OLD", "also check that the URLs of OLD still work: a git revision, a PATH or a URL"),
            switch("--update", "rewrite selectors whose content moved or was renamed; with --since, keep URLs"),
        ),
    ),
    "diff": Operation(
        "(OLD NEW | --git REV[..REV] [PATH])",
        "List the sections and blocks that differ between two versions.",
        ("diff ../release . -f text", "diff --git main -f text"),
        (
            _value("old", "OLD", "the earlier version: a file, folder, site, snapshot or URL", nargs="?"),
            _value("new", "NEW", "the later version", nargs="?"),
            _value("--git", "REV[..REV]", "compare two git revisions, or one with the working tree"),
        ),
        opens_own_sources=True,
    ),
    "edit": Operation(
        "SELECTOR [PATH...] (--old TEXT --new TEXT [--all] |\n"
        "                  --replace TEXT | --before TEXT | --after TEXT | --append TEXT | --delete)",
        "Change a section, block, row or cell, or some text in it.",
        (
            "edit 'install.md#pip' --old 'Python 3.9' --new 'Python 3.11'",
            "edit 'options::row[title=port]/cell[-1]' --replace 8080",
            "edit 'changes#2.0?heading=omit' --replace - < notes.md",
        ),
        (
            _value("target", "SELECTOR", "what to change; add ?pin=HASH to refuse if its content has changed"),
            _value("--old", "TEXT", "literal text that occurs once in the Markdown of the matches"),
            _value("--new", "TEXT", "the text to put in place of --old"),
            switch("--all", "replace every occurrence of --old, in every match and every page"),
            _value(
                "--replace", "TEXT", "replace the one match with TEXT: unindented Markdown, or - for standard input"
            ),
            _value("--before", "TEXT", "insert TEXT before the match"),
            _value("--after", "TEXT", "insert TEXT after the match"),
            _value("--append", "TEXT", "add TEXT inside the match, as its last block or row"),
            switch("--delete", "delete the match"),
            _DRY_RUN,
        ),
        path_help=_FILE_PATH,
    ),
    "rename": Operation(
        "SELECTOR TITLE [PATH...]",
        "Rename a heading, and update the links and embeds that lead to it.",
        ("rename 'install.md#pip' 'With pip' --dry-run -f text",),
        (
            _value("target", "SELECTOR", "the selector of one section"),
            _value("title", "TITLE", "the new title, as Markdown"),
            _KEEP_URLS,
            _DRY_RUN,
        ),
        path_help=_FILE_PATH,
    ),
    "mv": Operation(
        "OLD NEW [PATH]",
        "Move a file, folder or section, and update links, embeds and the navigation.",
        ("mv install.md guide/install.md --keep-urls", "mv 'guide.md#pip' pip.md", "mv faq.md 'guide.md#help'"),
        (
            _value(
                "old",
                "OLD",
                "a section's selector, or a path from the docs folder or, with --github, from the project",
            ),
            _value("new", "NEW", "a path from the same folder, which ends in / for a folder, or a section's selector"),
            switch("--before", "put the text before the section NEW, and not into it"),
            switch("--after", "put the text after the section NEW, and not into it"),
            _KEEP_URLS,
            _DRY_RUN,
        ),
        path_help=_SITE_PATH,
    ),
}
