"""Finding the dialect of a page or a site by its name."""

from functools import cache

from mdsel_ext.dialects.interface import Dialect
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import GITHUB


@cache
def dialect_named(name: str) -> Dialect:
    if name == GITHUB:
        from mdsel_ext.dialects.github.dialect import GitHubDialect

        return GitHubDialect()
    from mdsel_ext.dialects.python_markdown.dialect import PythonMarkdownDialect

    return PythonMarkdownDialect()


def dialect_of(page: Page) -> Dialect:
    return dialect_named(page.dialect)
