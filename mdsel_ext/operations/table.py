"""The one table of operations. Each has a module of its name, whose `run` takes its source and then its arguments."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from mdsel_ext.operations.reply import Reply

# Its flags and settings, as argparse takes them.
Argument = tuple[tuple[str, ...], dict[str, Any]]


def _argument(*flags: str, **settings: Any) -> Argument:
    return flags, settings


def _value(name: str, metavar: str, help: str, **settings: Any) -> Argument:
    return _argument(name, metavar=metavar, help=help, **settings)


def switch(flag: str, help: str) -> Argument:
    return _argument(flag, action="store_true", help=help)


def _number(flag: str, help: str, default: int | None = None) -> Argument:
    return _value(flag, "N", help, type=int, default=default)


class Operation(NamedTuple):
    usage: str
    summary: str
    examples: tuple[str, ...]
    arguments: tuple[Argument, ...] = ()
    opens_own_sources: bool = False  # whether `run` takes an Opener, in place of the source that its PATHs make
    formats: tuple[str, ...] = ("json", "markdown", "text")
    runs_code: bool = False  # the site's, and so as if with --trust
    package: str = "mdsel_ext.operations"

    def load(self, name: str) -> Callable[..., Reply]:
        run: Callable[..., Reply] = import_module(f"{self.package}.{name}").run
        return run


_SELECTORS = (
    _value("selector", "SELECTOR", "such as 'guide/install.md#pip/block:code[0]'", nargs="?"),
    _argument("-s", "--selector", dest="selectors", metavar="SELECTOR", action="append", help="one more selector"),
)
_MAX_WORDS = _number("--max-words", "the size of a page (default: $MDSEL_MAX_WORDS, or 500)")
_PORTABLE = switch("--portable", "add the definitions in use, and make links absolute")
_DRY_RUN = switch("--dry-run", "write nothing; -f text prints the patch")
_PATTERNS = (
    _value("--include", "PATTERN", "only these pages, as in .gitignore; may be repeated", action="append"),
    _value("--exclude", "PATTERN", "not these pages; may be repeated", action="append"),
)
SEMANTIC = switch("--semantic", "rank by meaning too; needs the extra `semantic`")


def _outline_arguments(content: str, length: int) -> tuple[Argument, ...]:
    modes = ("none", "markdown", "structured")
    return (
        _argument("--include-content", choices=modes, default=content, help=f"(default: {content})"),
        _number("--depth", "levels to show, 0 to 10 (default: 5)", 5),
        _number("--child-limit", "nodes to show, 1 to 1000 (default: 100)", 100),
        _number("--max-content-length", f"100 to 500000 (default: {length})", length),
    )


OPERATIONS = {
    "index": Operation(
        "[PATH...]",
        "List pages and headings, with selectors and word counts.",
        ("index -f text", "index docs/install.md"),
        (_MAX_WORDS, *_PATTERNS),
    ),
    "select": Operation(
        "SELECTOR [PATH...]",
        "Print the exact source of what a selector matches.",
        (
            "select 'install.md#pip' -f markdown",
            "select 'install::#pip/block:code[lang=sh][0]' -s 'faq::root'",
            "select 'changes::document' --limit 8000 --cursor offset:7950",
        ),
        (
            *_SELECTORS,
            _MAX_WORDS,
            switch("--full", "do not truncate"),
            _argument("--boundary", choices=("word", "block"), default="word", help="where to cut (default: word)"),
            _PORTABLE,
            _number("--offset", "give a window that starts at this character"),
            _number("--limit", "its size, 1000 to 100000 (default: $MDSEL_LIMIT, or 25000)"),
            _value("--cursor", "C", "the next_cursor of the window before"),
            _number("--overlap", "the length of context_before (default: 200)", 200),
            _value("--context-id", "ID", "fail if the text is no longer the one with this id"),
        ),
        formats=("json", "markdown", "text", "html"),
    ),
    "read": Operation(
        "SELECTOR [PATH...]",
        "Show what is under a node, as an outline.",
        ("read 'install.md' --depth 2 -f text",),
        (*_SELECTORS, *_outline_arguments("markdown", 100_000)),
    ),
    "search": Operation(
        "QUERY [PATH...]",
        "Find the sections that answer a query best.",
        ("search 'proxy settings' --max-results 5 -f text", "search --exact --exclude 'blog/' -- --no-build"),
        (
            _value("query", "QUERY", "plain words; nothing in it is syntax"),
            _number("--max-results", "1 to 150 (default: 50)", 50),
            switch("--exact", "the query is one literal string, in any case"),
            SEMANTIC,
            *_PATTERNS,
            *_outline_arguments("none", 3_000),
        ),
    ),
    "chunks": Operation(
        "[PATH...]",
        "Print chunks for retrieval, one JSON object a line.",
        ("chunks --max-tokens 256 --min-tokens 32 > chunks.jsonl",),
        (
            _MAX_WORDS,
            _number("--max-tokens", "no chunk has more"),
            _number("--min-tokens", "smaller chunks join a neighbour on their page"),
            _PORTABLE,
            *_PATTERNS,
        ),
        formats=(),
    ),
    "links": Operation(
        "[PATH...]",
        "List links, images and embeds, with where each leads.",
        ("links --to 'install.md#pip' -f text", "links --from install.md"),
        (
            _value("--to", "SELECTOR", "only those that lead to this node, or into it"),
            _value("--from", "SELECTOR", "only those that stand in this node", dest="from_"),
        ),
    ),
    "build": Operation(
        "[PATH] [--out DIR]",
        "Build a site and write its snapshot. This runs the site's code, without --trust.",
        ("build", "build --out ../snapshot --host zensical"),
        (_value("--out", "DIR", "write only the published files, there (default: the whole site)"),),
        runs_code=True,
    ),
    "export": Operation(
        "[PATH] --out DIR",
        "Write a snapshot, llms.txt and each page's Markdown, without a build.",
        ("export --out site",),
        (_value("--out", "DIR", "the folder to write to, usually the built site", required=True),),
    ),
    "check": Operation(
        "[PATH...]",
        "Verify embeds and stored selectors, and with --links every link.",
        ("check --links -f text", "check --selectors selectors.txt --update"),
        (
            _value("--selectors", "FILE", "also check this file, which has one selector a line"),
            switch("--links", "also check links and images, but for external ones"),
            switch("--update", "rewrite the selectors of pinned content that moved"),
        ),
    ),
    "diff": Operation(
        "(OLD NEW | --git REV[..REV] [PATH])",
        "List the nodes that were added, removed, changed or moved.",
        ("diff ../release . -f text", "diff --git main -f text"),
        (
            _value("old", "OLD", "a file, a folder, a site, a snapshot or a URL", nargs="?"),
            _value("new", "NEW", "its later version", nargs="?"),
            _value("--git", "REV[..REV]", "compare two revisions, or one with the working tree"),
        ),
        opens_own_sources=True,
    ),
    "edit": Operation(
        "SELECTOR [PATH...] (--replace TEXT | --before TEXT | --after TEXT | --append TEXT | --delete)",
        "Change one section, block, row or cell.",
        (
            "edit 'options::row[title=port]/cell[-1]' --replace 8080",
            "edit 'changes#2.0?heading=omit' --replace - < notes.md",
        ),
        (
            _value("target", "SELECTOR", "it must have one match; add ?pin= to guard it"),
            _value("--replace", "TEXT", "Markdown without its containers' margins; - is standard input"),
            _value("--before", "TEXT", "insert this before it"),
            _value("--after", "TEXT", "insert this after it"),
            _value("--append", "TEXT", "add this as its last child or row"),
            switch("--delete", "take it away"),
            _DRY_RUN,
        ),
    ),
    "rename": Operation(
        "SELECTOR TITLE [PATH...]",
        "Rename a heading, and mend what leads to it.",
        ("rename 'install.md#pip' 'With pip' --dry-run -f text",),
        (
            _value("target", "SELECTOR", "one section"),
            _value("title", "TITLE", "as Markdown"),
            _DRY_RUN,
        ),
    ),
    "mv": Operation(
        "OLD NEW [PATH]",
        "Move a page, a folder or an image, and mend links, embeds and the navigation.",
        ("mv install.md guide/install.md",),
        (
            _value("old", "OLD", "from the docs folder"),
            _value("new", "NEW", "from the docs folder; end it with / to move a file into a folder"),
            _DRY_RUN,
        ),
    ),
}
