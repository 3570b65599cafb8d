"""The command line's arguments and help, from the table of operations."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter

from mdsel_ext.operations.table import OPERATIONS, SEMANTIC, Operation, switch
from mdsel_ext.site.config import HOSTS

COMMANDS = {
    **OPERATIONS,
    "serve": Operation(
        "[PATH...]",
        "Serve the pages to agents over MCP, on stdio.",
        ("serve path/to/mkdocs.yml",),
        (SEMANTIC, switch("--allow-edits", "add the tool mdsel_edit")),
        formats=(),
        package="mdsel_ext.mcp",
    ),
}
_PATH = "a file, a folder, a site's config, a snapshot's mdsel.json, a URL, or - for standard input (default: .)"
_EXIT = "exit status: 0 all done, 1 nothing done, 2 wrong usage, 4 partly done"


def overview() -> str:
    commands = "\n".join(f"  {name:8}{operation.summary}" for name, operation in COMMANDS.items())
    examples = "\n".join(f"  mdsel {operation.examples[0]}" for operation in COMMANDS.values())
    return (
        "usage: mdsel COMMAND [options]\n\nAddress any block of a Markdown page or a documentation site.\n\n"
        f"commands:\n{commands}\n\nexamples:\n{examples}\n\n`mdsel COMMAND --help` lists a command's options.\n{_EXIT}"
    )


def parser_for(command: str) -> ArgumentParser:
    operation = COMMANDS[command]
    parser = ArgumentParser(
        prog=f"mdsel {command}",
        usage=f"%(prog)s {operation.usage} [options]",
        description=operation.summary,
        epilog="\n".join(["examples:", *(f"  mdsel {example}" for example in operation.examples), "", _EXIT]),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    for flags, settings in operation.arguments:
        add(*flags, **settings)
    if not operation.opens_own_sources:
        add("paths", metavar="PATH", nargs="*", help=_PATH)
    if operation.formats:
        meaning = "the JSON envelope (default), or the content alone"
        add("-f", "--format", choices=operation.formats, default="json", help=meaning)
    add("-q", "--quiet", action="store_true", help="give no warnings")
    add("--config", metavar="FILE", help="parse every page with this site config")
    add("--no-config", action="store_true", help="use the default extensions, even under a site config")
    add("--host", choices=HOSTS, default="", help="whose rules apply (default: as the config implies, or MkDocs')")
    add("--trust", action="store_true", help="let the config run code and reach outside its folder")
    add("--no-cache", action="store_true", help="neither read nor write the cache ($MDSEL_CACHE_DIR)")
    add("--words", choices=("cjk", "whitespace"), help="how words are counted (default: cjk)")
    return parser
