"""The `serve` command. Its `run` has the same form as an operation's."""

from mdsel_ext.editing.editable import writable
from mdsel_ext.editing.source_parts import local_parts
from mdsel_ext.errors import MdselError
from mdsel_ext.mcp.answers import Answers
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource, *, semantic: bool, allow_edits: bool) -> Reply:
    """Serve MCP on standard input and output until the client disconnects."""
    try:
        from mdsel_ext.mcp.server import build_server
    except ImportError as error:
        message = f"The server needs the MCP SDK ({error}). In a clone of mdsel-ext, run: pip install '.[mcp]'"
        raise MdselError("MISSING_EXTRA", message) from None
    for part in local_parts(source) if allow_edits else ():  # Fail now if the source is read-only.
        writable(part.source)
    answers = Answers(source, semantic)
    if semantic:
        answers.search_index.load_model()
    server = build_server(answers, allow_edits)
    answers.reader.start(semantic)
    try:
        server.run()
    finally:
        answers.reader.stop()
    reply = Reply()
    # At exit, report only the paths that could not be opened, and not the problems of single pages.
    reply.errors, reply.is_a_report = answers.path_errors(), True
    return reply
