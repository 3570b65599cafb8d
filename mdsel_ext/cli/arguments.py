"""The command's argument parsers and help texts, built from the table of operations."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import NoReturn

from mdsel_ext.operations.table import OPERATIONS, SEMANTIC, Operation, switch
from mdsel_ext.passwords import without_passwords
from mdsel_ext.site.config import HOSTS
from mdsel_ext.text.words import MODES

COMMANDS = {
    **OPERATIONS,
    "serve": Operation(
        "[PATH...]",
        "Serve the pages to AI agents over MCP, on standard input and output.",
        ("serve path/to/mkdocs.yml",),
        (SEMANTIC, switch("--allow-edits", "add the tool mdsel_edit, which lets agents change the pages")),
        path_help="a Markdown file, a folder, a site's config, a snapshot's mdsel.json or a URL; NAME=PATH names it",
        formats=(),
        package="mdsel_ext.mcp",
    ),
}
_SUMMARY = "Read, search and edit any block of a Markdown page or a documentation site."
_EXIT = "exit status: 0 success, 1 failure, 2 wrong usage, 4 partial success"
# A command's help defines each of these terms if it uses it. The overview defines them all.
_TERMS = {
    "selector": "A selector is the address of a page, section or block. For example,\n"
    "'install.md#pip/block:code[0]' is the first code block in install.md#pip.",
    "pin": "A pin is a short hash of some content, which `mdsel select` returns.\n"
    "SELECTOR?pin=HASH finds that content even if it moves, and fails if it changes.",
    "embed": 'An embed is a line that includes content in a page: --mdsel-- "SELECTOR".',
    "snapshot": "A snapshot is a site's parsed pages, published as mdsel.json and mdsel-pages/.",
}


class _CommandParser(ArgumentParser):
    """An argument parser whose errors, which may quote an argument, show no URL's password."""

    def error(self, message: str) -> NoReturn:
        super().error(without_passwords(message))


def overview() -> str:
    """Return the text of `mdsel --help`."""
    commands = "\n".join(f"  {name:8}{operation.summary}" for name, operation in COMMANDS.items())
    examples = "\n".join(f"  mdsel {operation.examples[0]}" for operation in COMMANDS.values())
    about = "\n\n".join([_SUMMARY, *_TERMS.values()])
    footer = f"Run `mdsel COMMAND --help` to see a command's options.\n{_EXIT}"
    return f"usage: mdsel COMMAND [options]\n\n{about}\n\ncommands:\n{commands}\n\nexamples:\n{examples}\n\n{footer}"


def parser_for(command: str) -> ArgumentParser:
    """Return the argument parser for one command, with the options that all commands share."""
    operation = COMMANDS[command]
    help_text = f"{operation.usage} {operation.summary} {operation.arguments}".lower()
    definitions = [definition for term, definition in _TERMS.items() if term in help_text]
    parser = _CommandParser(
        prog=f"mdsel {command}",
        usage=f"%(prog)s {operation.usage} [options]",
        description="\n\n".join([operation.summary, *definitions]),
        epilog="\n".join(["examples:", *(f"  mdsel {example}" for example in operation.examples), "", _EXIT]),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    for flags, settings in operation.arguments:
        add(*flags, **settings)
    if not operation.opens_own_sources:
        add("paths", metavar="PATH", nargs="*", help=f"{operation.path_help} (default: .)")
    if operation.formats:
        meaning = "json (default) prints the result with its metadata; the others print only the content"
        add("-f", "--format", choices=operation.formats, default="json", help=meaning)
    add("-q", "--quiet", action="store_true", help="hide warnings")
    add("--config", metavar="FILE", help="parse every page with this site config")
    add("--no-config", action="store_true", help="ignore the site's config and use the default Markdown extensions")
    add("--github", action="store_true", default=None, help="read files outside a site's docs folder as GitHub does")
    add("--host", choices=HOSTS, default="", help="the site generator (default: inferred from the config, or mkdocs)")
    add("--trust", action="store_true", help="let the site's config run code and read files outside its folder")
    add("--no-cache", action="store_true", help="do not read or write the cache ($MDSEL_CACHE_DIR)")
    add("--words", choices=MODES, help="how to count words; cjk (default) counts each Han or kana character")
    return parser
