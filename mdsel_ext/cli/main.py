"""The `mdsel` command. It passes arguments to the operations and prints what they return."""

from __future__ import annotations

import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import mdsel_ext
from mdsel_ext.cli.arguments import COMMANDS, overview, parser_for
from mdsel_ext.errors import BadArgument, MdselError
from mdsel_ext.excerpts.excerpt import Options
from mdsel_ext.operations import lookups
from mdsel_ext.operations.reply import ALL_DONE, NOTHING_DONE, WRONG_USAGE, Reply
from mdsel_ext.operations.views import as_text
from mdsel_ext.sources.cache import Cache, cache_folder
from mdsel_ext.sources.files.source import Library


def run(argv: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = _run(list(argv))
        sys.stdout.flush()
    except OSError as error:
        # Otherwise Python would try to flush again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return ALL_DONE
        print(f"mdsel: {error}", file=sys.stderr)
        return NOTHING_DONE
    return status


def _run(argv: list[str]) -> int:
    command = argv[0] if argv else ""
    if command in ("-h", "--help", "--version"):
        print(f"mdsel {mdsel_ext.__version__}" if command == "--version" else overview())
        return ALL_DONE
    if command not in COMMANDS:
        print(f"mdsel: {command!r} is not a command.\n\n" * bool(command) + overview(), file=sys.stderr)
        return WRONG_USAGE
    parser = parser_for(command)
    # Before Python 3.13, intermixed parsing loses a `--`.
    args = (parser.parse_args if "--" in argv else parser.parse_intermixed_args)(argv[1:])
    text = None
    try:
        reply, text = _perform(command, args)
    except BadArgument as error:
        parser.error(error.message)
    except MdselError as error:
        reply = Reply(command).including([error], [])

    if getattr(args, "format", None) == "json":
        print(json.dumps(reply.envelope(), ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))
        return reply.status
    if text := as_text(reply) if text is None else text:
        print(text)
    for warning in reply.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    for problem in reply.errors if command != "check" or reply.data is None else ():
        print(f"error: {problem}", file=sys.stderr)
        if problem.position is not None and problem.selector and problem.position <= len(problem.selector):
            print(f"  {problem.selector}\n  {' ' * problem.position}^", file=sys.stderr)
    return reply.status


def _perform(command: str, args: Namespace) -> tuple[Reply, str | None]:
    """The reply, and its text where the reply alone does not give it."""
    if args.config and args.no_config:
        raise BadArgument("BAD_ARGUMENT", "--config and --no-config cannot go together.")
    cache = Cache(None if args.no_cache else cache_folder())
    config = args.config or not args.no_config

    def open_library(paths: list[str]) -> Library:
        return Library(paths, cache, config=config, trust=args.trust, words=args.words, own_program=True)

    if command == "diff":
        from mdsel_ext.changes import word_diff as review
        from mdsel_ext.operations import upkeep

        reply, changes = upkeep.diff(open_library([args.old]), open_library([args.new]))
        return reply, review.review(changes) if reply.data and args.format != "json" else None
    paths = args.paths or ["."]
    if command == "serve":
        return _serve(partial(open_library, paths), paths), None
    library = open_library(paths)
    reply = _operate(command, args, library) if library.discovery.roots else Reply(command)
    return reply.including(library.errors, [] if command == "check" else library.warnings), None


def _operate(command: str, args: Namespace, library: Library) -> Reply:
    if command in ("select", "read"):
        selectors = [args.selector] * (args.selector is not None) + args.selectors
        if not selectors:
            raise BadArgument("BAD_ARGUMENT", "the following arguments are required: SELECTOR")
        library.keeps_pages = len(selectors) > 1
    if command == "select":
        content = "markdown" if args.format == "json" else args.format
        options = Options(args.max_words, None, args.full, args.boundary, args.portable, content)
        paging = lookups.Paging(args.offset, args.limit, args.cursor, args.overlap, args.context_id)
        return lookups.select(library, selectors, options, paging)
    if command == "index":
        return lookups.index(library, args.max_words)
    if command in ("read", "search"):
        from mdsel_ext.excerpts.outline import View
        from mdsel_ext.search.index import SearchIndex

        view = View(args.include_content, args.depth, args.child_limit, args.max_content_length)
        if command == "read":
            return lookups.read(library, selectors, view)
        return lookups.search(library, SearchIndex(library), args.query, args.max_results, view)

    from mdsel_ext.operations import upkeep

    if command == "chunks":
        return upkeep.chunks(library, args.max_words, _print_line)
    if command == "export":
        return upkeep.export(library, args.out)
    return upkeep.check(library, args.selectors, args.update)


def _print_line(value: dict[str, Any]) -> None:
    # These are line ends to some readers of JSON Lines.
    line = json.dumps(value, ensure_ascii=False).translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
    print(line, flush=True)


def _serve(open_library: Callable[[], Library], paths: list[str]) -> Reply:
    if "-" in paths:
        raise BadArgument(
            "BAD_ARGUMENT", "the server cannot read a page from standard input, which carries the protocol."
        )
    try:
        from mdsel_ext.mcp.server import build_server
    except ImportError as error:
        message = f"The server needs the MCP SDK ({error}). In a clone of mdsel-ext, run: pip install '.[mcp]'"
        raise MdselError("MISSING_EXTRA", message) from None
    library = open_library()
    if library.discovery.roots:
        build_server(open_library).run()
    return Reply("serve").including(library.errors, [])
