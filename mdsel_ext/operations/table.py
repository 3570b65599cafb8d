"""The one table of operations. Each has a module of its name, whose `run` takes its source and then its arguments."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from mdsel_ext.operations.reply import Reply

# Its flags and settings, as argparse takes them.
Argument = tuple[tuple[str, ...], dict[str, Any]]


def _argument(*flags: str, **settings: Any) -> Argument:
    return flags, settings


def _number(flag: str, help: str, default: int | None = None) -> Argument:
    return _argument(flag, type=int, metavar="N", default=default, help=help)


class Operation(NamedTuple):
    module: str
    usage: str
    summary: str
    examples: tuple[str, ...]
    arguments: tuple[Argument, ...] = ()
    opens_its_own: bool = False  # whether `run` takes an Opener, in place of the source that its PATHs make
    formats: tuple[str, ...] = ("json", "markdown", "text")
    runs_code: bool = False  # the site's, and so as if with --trust

    def load(self) -> Callable[..., Reply]:
        run: Callable[..., Reply] = import_module(self.module).run
        return run


_SELECTORS = (
    _argument("selector", metavar="SELECTOR", nargs="?", help="such as 'guide/install.md#pip/block:code[0]'"),
    _argument("-s", "--selector", dest="selectors", metavar="SELECTOR", action="append", help="one more selector"),
)
_MAX_WORDS = _number("--max-words", "the size of a page (default: $MDSEL_MAX_WORDS, or 500)")
_PORTABLE = _argument("--portable", action="store_true", help="add the definitions in use, and make links absolute")
_DRY_RUN = _argument("--dry-run", action="store_true", help="write nothing; -f text prints the patch")
_PATTERNS = (
    _argument(
        "--include", metavar="PATTERN", action="append", help="only these pages, as in .gitignore; may be repeated"
    ),
    _argument("--exclude", metavar="PATTERN", action="append", help="not these pages; may be repeated"),
)
SEMANTIC = _argument("--semantic", action="store_true", help="rank by meaning too; needs the extra `semantic`")


def _view(content: str, length: int) -> tuple[Argument, ...]:
    modes = ("none", "markdown", "structured")
    return (
        _argument("--include-content", choices=modes, default=content, help=f"(default: {content})"),
        _number("--depth", "levels to show, 0 to 10 (default: 5)", 5),
        _number("--child-limit", "nodes to show, 1 to 1000 (default: 100)", 100),
        _number("--max-content-length", f"100 to 500000 (default: {length})", length),
    )


OPERATIONS = {
    "index": Operation(
        "mdsel_ext.operations.index",
        "[PATH...]",
        "List pages and headings, with selectors and word counts.",
        ("index -f text", "index docs/install.md"),
        (_MAX_WORDS, *_PATTERNS),
    ),
    "select": Operation(
        "mdsel_ext.operations.select",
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
            _argument("--full", action="store_true", help="do not truncate"),
            _argument(
                "--boundary", choices=("word", "block"), default="word", help="where pages are cut (default: word)"
            ),
            _PORTABLE,
            _number("--offset", "give a window that starts at this character"),
            _number("--limit", "its size, 1000 to 100000 (default: $MDSEL_LIMIT, or 25000)"),
            _argument("--cursor", metavar="C", help="the next_cursor of the window before"),
            _number("--overlap", "the length of context_before (default: 200)", 200),
            _argument("--context-id", metavar="ID", help="fail if the text is no longer the one with this id"),
        ),
        formats=("json", "markdown", "text", "html"),
    ),
    "read": Operation(
        "mdsel_ext.operations.read",
        "SELECTOR [PATH...]",
        "Show what is under a node, as an outline.",
        ("read 'install.md' --depth 2 -f text",),
        (*_SELECTORS, *_view("markdown", 100_000)),
    ),
    "search": Operation(
        "mdsel_ext.operations.search",
        "QUERY [PATH...]",
        "Find the sections that answer a query best.",
        ("search 'proxy settings' --max-results 5 -f text", "search --exact --exclude 'blog/' -- --no-build"),
        (
            _argument("query", metavar="QUERY", help="plain words; nothing in it is syntax"),
            _number("--max-results", "1 to 150 (default: 50)", 50),
            _argument("--exact", action="store_true", help="the query is one literal string, in any case"),
            SEMANTIC,
            *_PATTERNS,
            *_view("none", 3_000),
        ),
    ),
    "chunks": Operation(
        "mdsel_ext.operations.chunks",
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
        "mdsel_ext.operations.links",
        "[PATH...]",
        "List links, images and embeds, with where each leads.",
        ("links --to 'install.md#pip' -f text", "links --from install.md"),
        (
            _argument("--to", metavar="SELECTOR", help="only those that lead to this node, or into it"),
            _argument("--from", dest="from_", metavar="SELECTOR", help="only those that stand in this node"),
        ),
    ),
    "build": Operation(
        "mdsel_ext.operations.build",
        "[PATH] [--out DIR]",
        "Build a site and write its snapshot. This runs the site's code, without --trust.",
        ("build", "build --out ../snapshot --host zensical"),
        (_argument("--out", metavar="DIR", help="write only the published files, there (default: the whole site)"),),
        runs_code=True,
    ),
    "export": Operation(
        "mdsel_ext.operations.export",
        "[PATH] --out DIR",
        "Write a snapshot, llms.txt and each page's Markdown, without a build.",
        ("export --out site",),
        (_argument("--out", required=True, metavar="DIR", help="the folder to write to, usually the built site"),),
    ),
    "check": Operation(
        "mdsel_ext.operations.check",
        "[PATH...]",
        "Verify embeds and stored selectors, and with --links every link.",
        ("check --links -f text", "check --selectors selectors.txt --update"),
        (
            _argument("--selectors", metavar="FILE", help="also check this file, which has one selector a line"),
            _argument("--links", action="store_true", help="also check links and images, but for external ones"),
            _argument("--update", action="store_true", help="rewrite the selectors of pinned content that moved"),
        ),
    ),
    "diff": Operation(
        "mdsel_ext.operations.diff",
        "(OLD NEW | --git REV[..REV] [PATH])",
        "List the nodes that were added, removed, changed or moved.",
        ("diff ../release . -f text", "diff --git main -f text"),
        (
            _argument("old", metavar="OLD", nargs="?", help="a file, a folder, a site, a snapshot or a URL"),
            _argument("new", metavar="NEW", nargs="?", help="its later version"),
            _argument("--git", metavar="REV[..REV]", help="compare two revisions, or one with the working tree"),
        ),
        opens_its_own=True,
    ),
    "edit": Operation(
        "mdsel_ext.operations.edit",
        "SELECTOR [PATH...] (--replace TEXT | --before TEXT | --after TEXT | --append TEXT | --delete)",
        "Change one section, block, row or cell.",
        (
            "edit 'options::row[title=port]/cell[-1]' --replace 8080",
            "edit 'changes#2.0?heading=omit' --replace - < notes.md",
        ),
        (
            _argument("target", metavar="SELECTOR", help="it must have one match; add ?pin= to guard it"),
            _argument(
                "--replace", metavar="TEXT", help="Markdown without its containers' margins; - is standard input"
            ),
            _argument("--before", metavar="TEXT", help="insert this before it"),
            _argument("--after", metavar="TEXT", help="insert this after it"),
            _argument("--append", metavar="TEXT", help="add this as its last child or row"),
            _argument("--delete", action="store_true", help="take it away"),
            _DRY_RUN,
        ),
    ),
    "rename": Operation(
        "mdsel_ext.operations.rename",
        "SELECTOR TITLE [PATH...]",
        "Rename a heading, and mend what leads to it.",
        ("rename 'install.md#pip' 'With pip' --dry-run -f text",),
        (
            _argument("target", metavar="SELECTOR", help="one section"),
            _argument("title", metavar="TITLE", help="as Markdown"),
            _DRY_RUN,
        ),
    ),
    "mv": Operation(
        "mdsel_ext.operations.mv",
        "OLD NEW [PATH]",
        "Move a page, a folder or an image, and mend links, embeds and the navigation.",
        ("mv install.md guide/install.md",),
        (
            _argument("old", metavar="OLD", help="from the docs folder"),
            _argument("new", metavar="NEW", help="from the docs folder; end it with / to move a file into a folder"),
            _DRY_RUN,
        ),
    ),
}
