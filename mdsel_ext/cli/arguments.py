"""The command line's arguments and help. Only the parser of the command in use is built."""

from __future__ import annotations

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from functools import partial

# Each command's arguments, what it does, and examples.
COMMANDS = {
    "index": (
        "[PATH...]",
        "List pages and headings, with selectors and word counts.",
        ["index -f text", "index docs/install.md"],
    ),
    "select": (
        "SELECTOR [PATH...]",
        "Print the exact source of what a selector matches.",
        [
            "select 'install.md#pip' -f markdown",
            "select 'install::#pip/block:code[lang=sh][0]' -s 'faq::root'",
            "select 'changes::document' --limit 8000 --cursor offset:7950",
        ],
    ),
    "read": (
        "SELECTOR [PATH...]",
        "Show what is under a node, as an outline.",
        ["read 'install.md' --depth 2 -f text"],
    ),
    "search": (
        "QUERY [PATH...]",
        "Find the sections that match some words best.",
        ["search 'proxy settings' --max-results 5 -f text"],
    ),
    "chunks": (
        "[PATH...]",
        "Print chunks for retrieval, one JSON object a line.",
        ["chunks --max-words 200 > chunks.jsonl"],
    ),
    "export": ("[PATH] --out DIR", "Write mdsel.json, llms.txt and each page's Markdown.", ["export --out site"]),
    "check": (
        "[PATH...]",
        "Verify embeds and stored selectors.",
        ["check -f text", "check --selectors selectors.txt --update"],
    ),
    "diff": ("OLD NEW", "List the nodes that were added, removed, changed or moved.", ["diff ../release . -f text"]),
    "serve": ("[PATH...]", "Serve index, select, read and search over MCP, on stdio.", ["serve path/to/mkdocs.yml"]),
}
_PATHS = "a file, a folder, a site's config or its folder, or - for standard input (default: .)"
_EXIT = "exit status: 0 all done, 1 nothing done, 2 wrong usage, 4 partly done"


def overview() -> str:
    commands = "\n".join(f"  {name:8}{summary}" for name, (_, summary, _) in COMMANDS.items())
    examples = "\n".join(f"  mdsel {examples[0]}" for _, _, examples in COMMANDS.values())
    return (
        "usage: mdsel COMMAND [options]\n\nAddress any block of a Markdown page or a documentation site.\n\n"
        f"commands:\n{commands}\n\nexamples:\n{examples}\n\n`mdsel COMMAND --help` lists a command's options.\n{_EXIT}"
    )


def parser_for(command: str) -> ArgumentParser:
    arguments, summary, examples = COMMANDS[command]
    parser = ArgumentParser(
        prog=f"mdsel {command}",
        usage=f"%(prog)s {arguments} [options]",
        description=summary,
        epilog="\n".join(["examples:", *(f"  mdsel {example}" for example in examples), "", _EXIT]),
        # With a width given, argparse does not import shutil to ask the terminal.
        formatter_class=partial(RawDescriptionHelpFormatter, width=100, max_help_position=32),
        allow_abbrev=False,
    )
    add = parser.add_argument
    if command in ("select", "read"):
        add("selector", metavar="SELECTOR", nargs="?", help="such as 'guide/install.md#pip/block:code[0]'")
        add(
            "-s",
            "--selector",
            dest="selectors",
            metavar="SELECTOR",
            action="append",
            default=[],
            help="one more selector",
        )
    elif command == "search":
        add("query", metavar="QUERY", help="plain words; nothing in it is syntax")
        add("--max-results", type=int, default=50, metavar="N", help="1 to 150 (default: 50)")
    if command == "diff":
        add("old", metavar="OLD", help="a file, a folder or a site")
        add("new", metavar="NEW", help="its later version")
    else:
        add("paths", metavar="PATH", nargs="*", help=_PATHS)

    if command in ("index", "select", "chunks"):
        add("--max-words", type=int, metavar="N", help="the size of a page (default: $MDSEL_MAX_WORDS, or 500)")
    if command == "select":
        add("--full", action="store_true", help="do not truncate")
        add("--boundary", choices=("word", "block"), default="word", help="where pages are cut (default: word)")
        add("--portable", action="store_true", help="add the definitions in use, and make links absolute")
        add("--offset", type=int, metavar="N", help="give a window that starts at this character")
        add("--limit", type=int, metavar="N", help="its size, 1000 to 100000 (default: $MDSEL_LIMIT, or 25000)")
        add("--cursor", metavar="C", help="the next_cursor of the window before")
        add("--overlap", type=int, default=200, metavar="N", help="the length of context_before (default: 200)")
        add("--context-id", metavar="ID", help="fail if the text is no longer the one with this id")
    elif command in ("read", "search"):
        content, length = ("markdown", 100_000) if command == "read" else ("none", 3_000)
        add(
            "--include-content",
            choices=("none", "markdown", "structured"),
            default=content,
            help=f"(default: {content})",
        )
        add("--depth", type=int, default=5, metavar="N", help="levels to show, 0 to 10 (default: 5)")
        add("--child-limit", type=int, default=100, metavar="N", help="nodes to show, 1 to 1000 (default: 100)")
        add("--max-content-length", type=int, default=length, metavar="N", help=f"100 to 500000 (default: {length})")
    elif command == "export":
        add("--out", required=True, metavar="DIR", help="the folder to write to, usually the built site")
    elif command == "check":
        add("--selectors", metavar="FILE", help="also check this file, which has one selector a line")
        add("--update", action="store_true", help="rewrite the selectors of pinned content that moved")

    if command not in ("chunks", "serve"):
        formats = ("json", "markdown", "text", "html") if command == "select" else ("json", "markdown", "text")
        add("-f", "--format", choices=formats, default="json", help="the JSON envelope (default), or the content alone")
    add("--config", metavar="FILE", help="parse every page with this site config")
    add("--no-config", action="store_true", help="use the default extensions, even under a site config")
    add("--trust", action="store_true", help="let the config run code and reach outside its folder")
    add("--no-cache", action="store_true", help="neither read nor write the cache ($MDSEL_CACHE_DIR)")
    add("--words", choices=("cjk", "whitespace"), help="how words are counted (default: cjk)")
    return parser
