"""Running one command, from its arguments to its output and exit status."""

import io
import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from mdsel_ext import limits
from mdsel_ext._version import __version__
from mdsel_ext.cli.arguments import COMMANDS, overview, parser_for
from mdsel_ext.errors import BadArgument, MdselError, bad_argument
from mdsel_ext.operations.reply import ALL_DONE, NOTHING_DONE, WRONG_USAGE, Reply
from mdsel_ext.passwords import without_passwords
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.names import read_argument
from mdsel_ext.sources.opening import Opener


def run(argv: Sequence[str]) -> int:
    """Run the command in `argv` and return its exit status. Output is UTF-8, and a closed pipe is not an error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = _run_command(list(argv))
        sys.stdout.flush()
    except OSError as error:
        # Discard further output. Otherwise Python would flush it again at exit and report the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return ALL_DONE
        print(f"mdsel: stopped by a system error ({error}). The output may be incomplete.", file=sys.stderr)
        return NOTHING_DONE
    return status


def _run_command(argv: list[str]) -> int:
    """Parse the arguments, run the operation, print its reply and return the exit status."""
    command = argv[0] if argv else ""
    if command in ("-h", "--help", "--version"):
        print(f"mdsel {__version__}" if command == "--version" else overview())
        return ALL_DONE
    if command not in COMMANDS:
        if command:
            print(f"mdsel: {without_passwords(command)!r} is not a command.\n", file=sys.stderr)
        print(overview(), file=sys.stderr)
        return WRONG_USAGE
    parser = parser_for(command)
    argv, literal_values = _without_literal_options(argv) if command == "edit" else (argv, {})
    # Before Python 3.13, intermixed parsing loses a `--`.
    parse = parser.parse_args if "--" in argv else parser.parse_intermixed_args
    arguments = vars(parse(argv[1:])) | literal_values
    format, is_quiet = arguments.pop("format", None), arguments.pop("quiet")
    try:
        reply = _run_operation(command, arguments, format)
    except BadArgument as error:
        parser.error(error.message)
    except MdselError as error:
        reply = Reply()
        reply.errors.append(error)
    if is_quiet:
        reply.warnings = []
    if format == "json":
        print(json.dumps(reply.envelope(command), ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))
    else:
        _print_text(reply)
    return reply.status


def _without_literal_options(argv: list[str]) -> tuple[list[str], dict[str, str]]:
    """Return the arguments without `--old` and `--new`, and the values of those two options by name.

    Their values may be any text. argparse would reject one that looks like an option, and would lose `--`.
    """
    arguments, others, values = iter(argv), [], {}
    for argument in arguments:
        option, equals, written = argument.partition("=")
        value = (written if equals else next(arguments, None)) if option in ("--old", "--new") else None
        if value is None:
            others.append(argument)
        else:
            values[option.removeprefix("--")] = value
    return others, values


def _run_operation(command: str, arguments: dict[str, Any], format: str | None) -> Reply:
    """Open the paths, run the operation and return its reply. Streamed output is printed here."""
    operation = COMMANDS[command]
    if command == "serve" and any(read_argument(path).path == "-" for path in arguments["paths"]):
        raise bad_argument("The server uses standard input for MCP, so PATH cannot be -. Name a file or a folder.")
    arguments["trust"] |= operation.runs_code
    opener = _pop_opener(arguments)
    if operation.opens_own_sources:
        return operation.load(command)(opener, **arguments)
    source = opener.open(arguments.pop("paths") or ["."], lazily=command == "serve")
    if "selector" in arguments:
        arguments["selectors"] = _pop_selectors(arguments)
        if len(arguments["selectors"]) > 1:
            source.keep_pages()  # Otherwise each selector could read every page again.
    if "html" in operation.formats and format != "json":  # Only `select` has HTML. It converts the content itself.
        arguments.update(format=format, content_only=True)

    # If no path could be opened, the source has no roots, and the reply has only its errors.
    reply = operation.load(command)(source, **arguments) if source.roots else Reply()
    for record in reply.records:
        _print_json_line(record)
    if not reply.is_a_report:
        reply.add_problems(source.errors, source.warnings)
    return reply


def _pop_selectors(arguments: dict[str, Any]) -> list[str]:
    """Remove SELECTOR and the values of `-s` from `arguments` and return them. Raise BadArgument if there are none."""
    given = [arguments.pop("selector"), *(arguments.pop("selectors") or ())]
    selectors = [selector for selector in given if selector is not None]
    if not selectors:
        raise bad_argument("the following arguments are required: SELECTOR")
    return selectors


def _pop_opener(arguments: dict[str, Any]) -> Opener:
    """Remove the options that control reading from `arguments`, and return an Opener that applies them."""
    config, no_config = arguments.pop("config"), arguments.pop("no_config")
    if config and no_config:
        raise bad_argument("--config and --no-config cannot be used together.")
    trust, words, host = (arguments.pop(name) for name in ("trust", "words", "host"))
    config_choice = config or not no_config  # This is a path, True to look for each path's config, or False for none.
    github = limits.reads_as_github(arguments.pop("github"))
    options = ReadOptions(config_choice, trust, words, is_main_program=True, host=host, github=github)
    return Opener(options, use_cache=not arguments.pop("no_cache"))


def _print_text(reply: Reply) -> None:
    """Print the reply's text to standard output, and its warnings and errors to standard error."""
    if text := reply.text():
        print(text)
    for warning in reply.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if reply.is_a_report and text:  # The text already lists the errors.
        return
    for error in reply.errors:
        print(f"error: {error}", file=sys.stderr)
        # For a syntax error, show the selector with a caret under the mistake.
        if error.position is not None and error.selector and error.position <= len(error.selector):
            print(f"  {error.selector}\n  {' ' * error.position}^", file=sys.stderr)


def _print_json_line(value: object) -> None:
    """Print one record of JSON Lines, and flush it so that a pipeline gets it at once."""
    # Escape the Unicode line separators, which some readers of JSON Lines treat as the end of a record.
    line = json.dumps(value, ensure_ascii=False).translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
    print(line, flush=True)
