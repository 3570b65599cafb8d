from pathlib import Path

import pytest

from mdsel_ext import MdselError, mv

EXTENSIONS = "[abbr, admonition, attr_list, footnotes, md_in_html, mdsel, pymdownx.snippets, pymdownx.superfences]"


def files_in(folder="."):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in paths}


@pytest.fixture
def site(write):
    """Return a function that writes pages into the docs folder of a site."""

    def site(pages, config="", extensions=EXTENSIONS):
        settings = f"site_name: s\nmarkdown_extensions: {extensions}\n{config}"
        write({"mkdocs.yml": settings, **{f"docs/{name}": text for name, text in pages.items()}})

    return site


@pytest.fixture
def moved(site):
    """Return a function that writes a site, moves something in it without leaving work, and returns the pages."""

    def moved(pages, old, new, config="", **options):
        site(pages, config)
        assert mv(old, new, **options).unmended == []
        return files_in("docs")

    return moved


@pytest.fixture
def refused():
    """Return a function that tries a move, checks that it writes nothing, and returns its error."""

    def refused(old, new, **options):
        before = files_in()
        with pytest.raises(MdselError) as raised:
            mv(old, new, **options)
        assert files_in() == before
        return raised.value

    return refused
