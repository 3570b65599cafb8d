import pytest

from mdsel_ext import MdselError, load
from mdsel_ext.selectors.addresses import read_selector
from mdsel_ext.selectors.lookup import Pages

SITE = {
    "mkdocs.yml": "site_url: https://example.org/d/",
    "docs/index.md": "# Home",
    "docs/g/a b.md": "# A\n\n## 1.2\n\n## 12\n\nDip.",
    "docs/g/link.md": "# L\n\nText.",
    "README.md": "# Kiln\n\n## Install",
    ".private/notes.md": "# Secret",
}


@pytest.mark.parametrize(
    ("address", "selector"),
    [
        ("g/a b", "g/a b::document"),
        ("/g/a%20b/#a", "g/a b::#a"),
        ("/d/", "index::document"),
        ("g/a b.html#12/block[0]?full=true", "g/a b::#12/block:paragraph[0]"),
        ("g/link/block:paragraph", "g/link::#l/block:paragraph[0]"),
        ("https://example.org/d/", "index::document"),
        ("https://example.org/d/g/a%20b/?h=dip#12", "g/a b::#1.2"),
        ("https://example.org/d/g/a%20b/#12_1:~:text=Dip", "g/a b::#12"),
        ("https://example.org/d/g/link/index.md", "g/link::document"),
        ("https://example.org/d/g/link/#mdsel=%23l%2Fblock%3Aparagraph%5B0%5D", "g/link::#l/block:paragraph[0]"),
        ("http://localhost:8000/d/g/link#l", "g/link::#l"),
    ],
)
def test_a_page_name_or_url_works_as_a_selector(write, mdsel, address, selector):
    write(SITE)
    mdsel("export", "--out", "out")
    assert load().select_one(address).selector == load("out/mdsel.json").select_one(address).selector == selector


@pytest.mark.parametrize(
    ("address", "code", "suggestions"),
    [
        ("g/lnik#l", "INVALID_SYNTAX", ["g/link::document"]),
        ("blok[0]", "INVALID_SYNTAX", []),
        ("g/link#l/blok", "INVALID_SYNTAX", []),
        ("https://elsewhere.org/d/g/link/", "UNKNOWN_NAMESPACE", []),
        ("https://example.org/g/link/", "UNKNOWN_NAMESPACE", []),
    ],
)
def test_an_unknown_address_is_an_error(write, address, code, suggestions):
    write(SITE)
    with pytest.raises(MdselError) as caught:
        load().select_one(address)
    assert (caught.value.code, caught.value.suggestions) == (code, suggestions)


def test_a_file_outside_the_docs_folder_is_found_only_if_the_project_was_loaded(write):
    write({**SITE, "docs/e.md": '--mdsel-- "README.md#install"', "../above.md": "# Secret"})
    site = load()
    node = site.select_one("README.md#install")
    assert node.file == "README.md" and site.select(node.selector) == [node] and "README" not in site
    assert site["e"].select_one("heading").title == "Install"
    assert not (site.select(".private/notes.md") or site.select("../above.md") or load("docs").select("README.md"))


class UnavailablePages(Pages):
    """Pages that are listed but cannot be had, as those with a password are in a template."""

    def __init__(self):
        self.was_listed = False

    def get(self, namespace, file=None):
        return None

    def namespaces(self):
        self.was_listed = True
        return ["a/twice", "b/twice", "a/once"]


def test_a_mistyped_type_with_an_index_does_not_list_the_pages():
    pages = UnavailablePages()
    with pytest.raises(MdselError, match=r"but found 'blok\[0\]'\.$"):
        read_selector(pages, "blok[0]")
    assert not pages.was_listed


@pytest.mark.parametrize(
    ("name", "ending"),
    [("twice", "so add the page's folder."), ("once", "but found 'once'."), ("never", "is named 'never' either.")],
)
def test_a_syntax_error_says_whether_no_page_or_several_have_the_name(name, ending):
    with pytest.raises(MdselError) as caught:
        read_selector(UnavailablePages(), name)
    assert caught.value.message.endswith(ending)
