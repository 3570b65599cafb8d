"""Parsing a page as GitHub does. Nothing is included or embedded, because GitHub shows such lines as text."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from markdown_it.token import Token

from mdsel_ext.assembling.assemble import assemble
from mdsel_ext.dialects.github import engine
from mdsel_ext.model.page import BARE_LINKS, TASKS, Definition, Page, Provenance, RenderedLink
from mdsel_ext.model.source import Source
from mdsel_ext.parsing.github.drafts import TokenDrafts, lines_of
from mdsel_ext.parsing.github.rendering import TokenRendering
from mdsel_ext.site.config import GITHUB
from mdsel_ext.text.front_matter import front_matter_warning, header_of
from mdsel_ext.text.margins import MARGIN_CHARS
from mdsel_ext.text.words import one_line


def source_of(namespace: str, file: str, text: str) -> Source:
    """Split a file's text into its front matter and its Markdown."""
    header = header_of(text, key_values=False)
    source = Source.of_text(namespace, file, header, text[len(header) :])
    problem = None if header else front_matter_warning(text)
    return source.with_warnings(problem) if problem else source


def parse(source: Source, words: str) -> Page:
    """Return the page of a source, or raise MdselError if it exceeds a limit."""
    env: dict[str, Any] = {}
    # With a final line break, the last line of an unclosed fence ends as all the others do.
    tokens = engine.block_parser().parse("\n".join(source.lines).removesuffix("\n") + "\n", env)
    definitions = list(_definitions(source, tokens))
    env[engine.FOOTNOTES] = {item.label.lower() for item in definitions if item.kind == "footnote"}
    empty = Page(source, (), "", words, definitions=definitions, has_math=True, dialect=GITHUB)
    read = TokenDrafts(empty, tokens, env)
    page, drafts = assemble(empty, read.document, code_text=lambda draft: str(draft.content[0]))
    found = read.content.links
    links = [RenderedLink(number, *link) for number, draft in enumerate(drafts) for link in found.get(draft, ())]
    return page._replace(
        warnings=[*page.warnings, *(_unclosed_fence(source, index) for index in read.unclosed_fences[:1])],
        inline_rules=(BARE_LINKS, TASKS),
        rendered_links=links,
        provenance=Provenance(partial(TokenRendering, tokens, [read.spans.get(draft) for draft in drafts])),
    )


def _definitions(source: Source, tokens: Sequence[Token]) -> Iterator[Definition]:
    for token in tokens:
        if token.type == "definition":
            yield Definition("link", one_line(token.meta["label"]).lower(), *lines_of(token))
        elif token.type == "footnote_reference_open":
            first, last = lines_of(token)
            while not source.lines[last].strip(MARGIN_CHARS):
                last -= 1
            yield Definition("footnote", token.meta["label"], first, last)


def _unclosed_fence(source: Source, index: int) -> str:
    problem = "is never closed, so the code runs to the end of its list item, its quote or the file. Close the fence."
    return f"{source.file}:{source.origins[index]}: the code fence {source.lines[index].strip()[:80]} {problem}"
