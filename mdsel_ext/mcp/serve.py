"""Starting the server, which has the shape of an operation."""

from mdsel_ext.errors import MdselError
from mdsel_ext.operations.reply import Reply
from mdsel_ext.sources.protocol import PageSource


def run(source: PageSource) -> Reply:
    try:
        from mdsel_ext.mcp.server import build_server
    except ImportError as error:
        message = f"The server needs the MCP SDK ({error}). In a clone of mdsel-ext, run: pip install '.[mcp]'"
        raise MdselError("MISSING_EXTRA", message) from None
    build_server(source).run()
    reply = Reply()
    reply.errors, reply.is_a_report = list(source.path_errors), True
    return reply
