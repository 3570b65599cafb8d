import pytest

from tests.parsing.html.reading import in_main, in_material, markdown, read

CONTENT = "<h1>Boats</h1><p>They float.</p>"
NAV = '<ul><li><a href="a">Elsewhere</a></ul>'


@pytest.mark.parametrize(
    "body",
    [
        f"<div>{NAV}</div><main>{CONTENT}</main><div>Copyright</div>",
        f"<div>{NAV}</div><div role=main>{CONTENT}</div>",
        f"<main><div>{NAV}</div><article role=main>{CONTENT}</article></main>",
        f"<div>{NAV}</div><article>{CONTENT}</article>",
        f"<main>{NAV}<article><div class='theme-doc-markdown markdown'><header>{CONTENT}</header></div></article>",
        f"<main><div class=vp-doc>{CONTENT}</div><div>Next page</div></main>",
        f"<main><nav>{NAV}</nav><ol class=breadcrumb><li>Home</ol>{CONTENT}<footer>Edit this page</footer></main>",
        f"<header>Site</header><div id=sidebar>{NAV}</div><aside>{NAV}</aside>{CONTENT}<div class=footer>2020</div>",
        f"<body>{CONTENT}<p hidden>No</p><p style='display: none'>No</p><button>Copy</button><script>no()</script>",
        "<body><h1>Boats</h1></body></html><p>They float.</p>",
    ],
)
def test_only_the_content_is_read(body):
    assert markdown(read(f"<!doctype html><title>T</title>{body}")) == "# Boats\n\nThey float."


def test_several_articles_are_all_read():
    assert read("<article><p>One</article><article><p>Two</article>").text == "One\n\nTwo"


def test_materials_furniture_is_removed_and_the_authors_asides_stay():
    page = in_material(
        '<a class="md-content__button" href="edit">Edit</a><h1 id=a>A<a class=headerlink href=#a>¶</a></h1>'
        "<aside><p>Mine</p></aside><aside class=md-source-file>Yesterday</aside><form class=md-feedback>Helpful?</form>"
    )
    assert page.text == "A\n\nMine"


@pytest.mark.parametrize("heading", ["<h1>Set: up</h1>", "<h1 id=__skip>Set: up</h1>"])
def test_the_themes_heading_becomes_the_title(heading):
    page = in_material(f"{heading}<p>Text</p>")
    assert page.title == "Set: up"
    assert [block.path for block in page.blocks] == ["document", "root", "root/block:paragraph[0]"]


def test_a_page_without_a_heading_has_the_windows_title():
    assert read('<title>A "b" - c - Site</title><main><p>Text</main>').title == 'A "b" - c'


@pytest.mark.parametrize(
    ("base", "urls"),
    [
        ("", ["a/b.html?x=1&y", "#top", "../é.png"]),
        ("/v1/docs/", ["/v1/docs/a/b.html?x=1&y", "/v1/docs/#top", "/v1/é.png"]),
        ("../", ["../a/b.html?x=1&y", "../#top", "../../é.png"]),
    ],
)
def test_urls_are_relative_to_the_page(base, urls):
    page = read(f'<base href="{base}"><main><a href="a/b.html?x=1&amp;y">A</a> <a href=#top>B</a> <img src=../é.png>')
    assert [link.url for link in page.rendered_links] == urls


def test_a_link_around_blocks_goes_to_their_first_text():
    page = in_main("<a href=u><div><h2>Card</h2><p>Text</p></div></a><p>After</p>")
    assert markdown(page) == "## [Card](u)\n\nText\n\nAfter"


@pytest.mark.parametrize("body", ["", "<p>Body.</p>"])
def test_a_home_page_has_content_outside_the_usual_element(body):
    page = read(f"<div id=app>{CONTENT}<div class=vp-doc><div>{body}</div></div></div><script>1</script>")
    assert page.text.split() == ["Boats", "They", "float.", *(["Body."] if body else [])]
