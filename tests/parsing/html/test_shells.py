import pytest

from mdsel_ext import MdselError
from tests.parsing.html.reading import read


@pytest.mark.parametrize(
    "body",
    [
        '<div id="app">Please wait...</div><script>window.$docsify = {}</script>',
        '<nav>Home</nav><div data-app></div><script src="lib/docsify.min.js"></script>',
        '<noscript>You need to enable JavaScript.</noscript><div></div><script src="main.js"></script>',
        '<div id="root"></div><script type="module" src="main.js"></script>',
        '<app-root>Loading</app-root><script src="main.js"></script>',
        '<div id="manual"></div><script src="main.js"></script>',
    ],
)
def test_a_shell_is_refused(body):
    with pytest.raises(MdselError, match=r"runs its JavaScript.*Read the site's Markdown") as caught:
        read(f"<title>Docs</title><body>{body}")
    assert (caught.value.code, caught.value.type) == ("NEEDS_JAVASCRIPT", "PARSE_ERROR")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<!-- Nothing -->", ""),
        ('<body><script src="count.js"></script>', ""),
        ('<article class=md-content__inner></article><div id=app></div><script src="a.js"></script>', ""),
        ('<div id="app"><h1>Rendered</h1></div><script src="main.js"></script>', "Rendered"),
    ],
)
def test_an_empty_or_short_page_is_no_error(html, text):
    assert read(html).text == text
