"""Finding a site's pages from its llms.txt, its sitemap or its links."""

import gzip

import pytest

import mdsel_ext
from mdsel_ext.sources.web.address import namespace_at_path, normal_path, version_folder
from tests.web_host import html_page, sitemap

PAGES = {
    "": html_page("Home", links=["guide/install/", "faq.html", "logo.png", "../outside/", "mailto:a@example.org"]),
    "guide/install/": html_page("Install", '<h2 id="with-pip">Pip</h2><p>Run it.</p>', links=["../deep/#x"]),
    "guide/deep/": html_page("Deep", "<p>Zircon.</p>", links=["../install/index.html", "../../gone/"]),
    "faq.html": html_page("FAQ"),
    "../outside/": html_page("Outside"),
}
PATHS = ("", "guide/install/", "guide/deep/", "faq.html")
NAMES = ["faq", "guide/deep", "guide/install", "index"]


@pytest.fixture
def host(web_host):
    host = web_host()
    host.deploy(PAGES)
    return host


def names_at(url):
    site = mdsel_ext.load(url)
    assert site.errors == []
    return sorted(site)


@pytest.mark.parametrize(
    ("path", "namespace"),
    [
        ("/d/", "index"),
        ("/d", "index"),
        ("/d/index.html", "index"),
        ("/d/guide/install/", "guide/install"),
        ("/d/guide/install.html", "guide/install"),
        ("/d/guide/index.html", "guide"),
        ("/d/reindex.html", "reindex"),
        ("/d/v1.2", "v1.2"),
        ("/d/cafe%CC%81%20x/", "café x"),
    ],
)
def test_the_namespace_of_a_page(path, namespace):
    assert namespace_at_path(path, "/d/") == namespace


@pytest.mark.parametrize("path", ["/d/../x", "/d/%2e%2e/x", "/d/%2E%2E%2Fx", "/d/..\\x", "//x"])
def test_no_way_of_writing_a_path_hides_that_it_leaves_a_folder(path):
    assert normal_path(path) == "/x"


@pytest.mark.parametrize(
    ("folder", "path", "expected"),
    [
        ("/", "/en/latest/", "/en/latest/"),
        ("/d/", "/d/2.1/start/", "/d/2.1/"),
        ("/d/latest/", "/d/2.1/", "/d/2.1/"),
        ("/d/latest/", "/d/latest/", None),
        ("/d/", "/d/intro/", None),
        ("/d/", "/latest/", None),
    ],
)
def test_a_redirect_to_a_version(folder, path, expected):
    assert version_folder(path, folder) == expected


@pytest.mark.parametrize("listed_under", [None, "https://example.org/docs/", "https://example.org/"])
def test_a_sitemap_lists_the_pages_even_on_a_mirror(host, mdsel, listed_under):
    base = listed_under or host.url
    host.deploy({"sitemap.xml": sitemap(base, *PATHS, "unlinked/", "a.pdf"), "unlinked/": html_page("Unlinked")})
    ran = mdsel("select", "guide/install::#with-pip/block", host.url)
    (match,) = ran.data["matches"]
    assert (match["content"], match["url"]) == ("Run it.", f"{host.url}guide/install/#with-pip")
    assert "lines and pins are not those" in ran.json["warnings"][0]
    assert host.take_pages() == ["guide/install/"]
    assert names_at(host.url) == [*NAMES, "unlinked"]


def test_a_sitemap_s_pages_outside_the_folder_are_not_requested(host, web_host):
    other = web_host()
    listed = sitemap("", *(host.url + path for path in (*PATHS, "../outside/", "%2e%2e/outside/")), other.url)
    host.deploy({"sitemap.xml": listed})
    assert names_at(host.url) == NAMES
    assert other.requests == [] and not any("outside" in path for path in host.requests)


def test_a_sitemap_may_list_other_sitemaps(host):
    index = "".join(f"<sitemap><loc>{host.url}{name}</loc></sitemap>" for name in ("a.xml", "b.xml.gz", "c.xml"))
    host.deploy({"sitemap.xml": f"\n<sitemapindex>{index}</sitemapindex>", "a.xml": sitemap(host.url, "")})
    host.deploy({"b.xml.gz": gzip.compress(sitemap(host.url, "faq.html").encode())})
    site = mdsel_ext.load(host.url)
    assert sorted(site) == ["faq", "index"] and [error.file for error in site.errors] == [f"{host.url}c.xml"]


@pytest.mark.parametrize("listed", [None, sitemap(""), sitemap("None", ""), "<urlset><url><loc>ht"])
def test_without_a_usable_sitemap_the_links_are_followed(host, mdsel, listed):
    host.deploy({"sitemap.xml": listed} if listed else {})
    assert names_at(host.url) == NAMES
    assert host.take_pages() == sorted([*PATHS, "gone/"])
    ran = mdsel("search", "zircon", host.url)
    assert ran.data["results"][0]["url"] == f"{host.url}guide/deep/#deep" and host.take_pages() == []
    assert ("is damaged" in ran.out) == (listed == "<urlset><url><loc>ht")


@pytest.mark.parametrize("namespace", ["guide/deep", "guide/deep/index"])
def test_a_named_page_is_found_without_following_the_links(host, mdsel, namespace):
    assert mdsel("select", f"{namespace}::block", host.url, "-f", "text").out == "Zircon.\n"
    assert [path for path in host.take_pages() if not path.startswith("guide/deep")] == [""]


def test_a_missing_page_gets_suggestions(host, mdsel):
    (error,) = mdsel("select", "guide/dep::block", host.url).json["errors"]
    assert error["code"] == "UNKNOWN_NAMESPACE" and error["suggestions"][0].startswith("guide/deep::")


def test_a_host_that_answers_every_path_with_a_page(host, mdsel):
    host.missing = (200, {"Content-Type": "text/html"}, html_page("Sorry", links=["more/"]))
    assert mdsel("select", "nothing::document", host.url).codes == ["UNKNOWN_NAMESPACE"]
    assert names_at(host.url) == NAMES


@pytest.mark.parametrize(
    "missing", [(403, {}, ""), (302, {"Location": "/"}, ""), (302, {"Location": "//a.invalid/"}, "")]
)
def test_other_answers_for_a_missing_file(host, missing):
    host.missing = missing
    assert names_at(host.url) == NAMES


def test_a_folder_that_links_to_itself_ends(host):
    (host.folder / "site/again").symlink_to(".")
    host.deploy({"": html_page("Home", links=["again/"])})
    assert names_at(host.url) == ["index"]


def test_sphinx_s_indexes_and_listings_are_not_pages(web_host):
    host, extras = web_host(), ["genindex.html", "py-modindex.html", "_modules/a.html", "find.html"]
    host.deploy({"": html_page("Home", head='<link rel="search" href="find.html">', links=[*extras, "search.html"])})
    host.deploy({name: html_page(f"P{number}") for number, name in enumerate([*extras, "search.html"])})
    assert names_at(host.url) == ["index", "search"]
    host.deploy({"sitemap.xml": sitemap(host.url, "index.html", *extras, "search.html")})
    assert names_at(host.url) == ["find", "index"]


def test_a_page_in_another_encoding(web_host):
    host = web_host(
        {"/site/b.html": (200, {"Content-Type": "text/html; charset=shift_jis"}, "<h1>窯</h1>".encode("sjis"))}
    )
    host.deploy({"": html_page("Café", links=["b.html"]).replace("utf-8", "latin-1").encode("latin-1")})
    assert [document.select_one("heading").title for document in mdsel_ext.load(host.url).values()] == ["Café", "窯"]


@pytest.mark.parametrize("in_html", [True, False])
def test_a_versioned_site_is_read_at_the_version_that_it_redirects_to(web_host, in_html):
    host = web_host({} if in_html else {"/site/": (302, {"Location": "/site/latest/"}, b"")})
    redirect = '<html><head><noscript><meta http-equiv="refresh" content="1; url=%s" /></noscript></head></html>'
    host.deploy({"": redirect % "latest/", "latest/": redirect % "../2.1/", "sitemap.xml": sitemap(host.url, "1.0/")})
    host.deploy({f"2.1/{path}": PAGES[path] for path in PATHS} | {"1.0/": html_page("Old")})
    host.deploy({"2.1/sitemap.xml": sitemap(f"{host.url}latest/", *PATHS)})
    site = mdsel_ext.load(host.url)
    assert sorted(site) == NAMES and site["faq"].url == f"{host.url}2.1/faq.html"


def test_a_top_page_that_redirects_elsewhere_is_an_error(host, web_host, mdsel):
    other = web_host()
    for target, where in (("/login/", "another folder"), (other.url, "another origin")):
        host.answers["/site/"] = (302, {"Location": target}, b"")
        ran = mdsel("index", host.url)
        assert ran.codes == ["FETCH_FAILED"] and where in ran.out
    assert "/login/" not in host.requests and other.requests == []


def test_listed_pages_that_redirect_or_are_missing(host, mdsel):
    host.answers["/site/away/"] = (301, {"Location": "/outside/"}, b"")
    host.deploy({"old/": '<meta http-equiv="Refresh" content="0; URL=\'../faq.html\'">'})
    host.deploy({"sitemap.xml": sitemap(host.url, *PATHS, "old/", "away/", "gone/")})
    ran = mdsel("index", host.url)
    assert sorted(document["namespace"] for document in ran.data["documents"]) == NAMES
    assert (ran.status, ran.codes) == (4, ["FILE_NOT_FOUND"]) and "away, which redirects to" in ran.out
    ran = mdsel("select", "old::heading", host.url)
    assert ran.data["matches"][0]["selector"] == "faq::#faq" and "old redirects to faq" in ran.out
    assert "another folder" in mdsel("select", "away::heading", host.url).out and "/outside/" not in host.requests


def test_two_pages_with_one_name_are_both_read(host):
    host.deploy(
        {"faq/": html_page("Folder"), "sitemap.xml": sitemap(host.url, "", "faq/", "faq.html", "faq/index.html")}
    )
    assert names_at(host.url) == ["faq", "faq.html", "index"]


@pytest.mark.parametrize("listed_in", ["sitemap.xml", "llms.txt", ""])
def test_a_site_over_the_limit_is_refused_before_its_pages_are_fetched(host, mdsel, listed_in):
    paths = [f"p{number}/" for number in range(10_001)]
    lists = {
        "sitemap.xml": sitemap(host.url, *paths),
        "llms.txt": "".join(f"- [P]({path})\n" for path in paths),
        "": html_page("Home", links=paths),
    }
    host.deploy({listed_in: lists[listed_in]})
    ran = mdsel("search", "x", host.url)
    assert (ran.status, ran.codes) == (1, ["TOO_MANY_PAGES"]) and set(host.take_pages()) <= {""}


def test_llms_txt_lists_markdown_html_and_other_lists(host, web_host, mdsel):
    other = web_host()
    links = [
        f"{host.url}g/a/index.md",
        "b.html.md",
        f"{other.url}c.md",
        "../d.md",
        "faq.html",
        "b.html",
        "llms-full.txt",
    ]
    host.deploy({"llms.txt": "\ufeff# S\r\n\r\n" + "".join(f"- [L]({link}): x\r\n" for link in [*links, "m/llms.txt"])})
    host.deploy({"g/a/index.md": '# A\n\n--mdsel-- "b.md"', "b.html.md": "# B\r\n\r\ntide", "m/e.md": "# E"})
    host.deploy({"m/llms.txt": "- [E](e.md)\n- [Back](../llms.txt)\n"})
    ran = mdsel("index", host.url)
    assert [document["namespace"] for document in ran.data["documents"]] == ["g/a", "b", "faq", "m/e"]
    assert all(words in ran.out for words in ("a guess", "made from its HTML", "2 of its links"))
    assert mdsel("search", "tide", host.url).data["results"][0]["selector"] == "b::#b" and other.requests == []


def test_an_llms_txt_that_lists_no_page_is_passed_over(host):
    host.deploy({"llms.txt": "# S\n\n- [All](llms-full.txt)\n- [Code](https://example.org/)\n"})
    assert names_at(host.url) == NAMES


def test_one_document_is_read_by_its_url(host, mdsel):
    host.deploy({"README.md": "# Kiln\n\n1) Plug it in.\n", "page.md": PAGES[""]})
    ran = mdsel("select", "block:item", f"{host.url}README.md?token=sesame", "--github")
    assert ran.data["matches"][0]["url"] == f"{host.url}README.md#kiln" and "sesame" not in ran.out
    assert host.requests == ["/site/README.md?token=sesame"]
    assert names_at(f"{host.url}faq.html") == ["faq"]
    assert "Markdown was expected" in mdsel("index", f"{host.url}page.md").out
    assert mdsel("index", f"{host.url}gone.md").codes == ["FILE_NOT_FOUND"]


def test_a_page_that_needs_javascript(web_host, mdsel):
    host = web_host()
    host.deploy({"": '<!doctype html><body><div id="app"></div><script src="app.js"></script></body>'})
    ran = mdsel("search", "x", host.url)
    assert (ran.status, ran.codes) == (1, ["NEEDS_JAVASCRIPT"]) and ran.json["errors"][0]["file"] == host.url


def test_links_are_followed_as_a_browser_does(host, mdsel):
    urls = ["guide/install/#with-pip", "guide/install/#gone", "gone/", "logo.png", "../outside/", "#home"]
    host.deploy({"": html_page("Home", "".join(f'<p><a href="{url}">Link</a></p>' for url in urls))})
    links = mdsel("links", "--from", "index", host.url).data["links"]
    assert [("unverified" if link.get("unverified") else link["status"], link.get("to")) for link in links] == [
        ("ok", "guide/install::#with-pip"),
        ("broken", None),
        ("broken", None),
        ("unverified", None),
        ("external", None),
        ("ok", "index::#home"),
    ]
    assert mdsel("check", "--links", host.url).codes == ["BROKEN_LINK"] * 2
    portable = mdsel("select", "index::block[0]", host.url, "--portable", "-f", "markdown")
    assert portable.out == f"[Link]({host.url}guide/install/#with-pip)\n"
    assert mdsel("select", f"{host.url}guide/install/#with-pip", host.url, "-f", "html").out.count("<p>Run it.") == 1


@pytest.mark.parametrize("body", ["<div>404</div>", "Not found", "", '<?xml version="1.0"?><html><p>No</p></html>'])
def test_a_host_that_answers_every_path_with_something_else(host, body):
    host.missing = (200, {"Content-Type": "text/html"}, body)
    host.deploy({"sitemap.xml": sitemap(host.url, *PATHS)})
    assert names_at(host.url) == NAMES


def test_the_type_of_a_file_decides_whether_it_is_a_page(host):
    host.answers["/site/next.config.js"] = (200, {"Content-Type": "text/html"}, html_page("Config"))
    host.answers["/site/setup.py"] = (200, {"Content-Type": "text/plain"}, "# A comment")
    host.deploy(
        {"sitemap.xml": sitemap(host.url, "", "next.config.js", "setup.py", "print.html"), "print.html": "<p>A"}
    )
    assert names_at(host.url) == ["index", "next.config.js", "print"]


def test_the_parts_of_a_sitemap_may_differ_in_their_queries(host):
    index = "".join(f"<sitemap><loc>{host.url}s.xml{query}</loc></sitemap>" for query in ("", "?p=2", ""))
    host.deploy({"sitemap.xml": f"<sitemapindex>{index}</sitemapindex>", "s.xml": sitemap(host.url, "")})
    host.answers["/site/s.xml?p=2"] = (200, {}, sitemap(host.url, "faq.html"))
    assert names_at(host.url) == ["faq", "index"] and host.requests.count("/site/s.xml") == 1


@pytest.mark.parametrize("target", ["/sitemap.xml", "//cdn.invalid/sitemap.xml"])
def test_a_sitemap_that_is_somewhere_else_is_not_taken_for_a_mirror_s(host, target):
    host.answers["/site/sitemap.xml"] = (301, {"Location": target}, b"")
    host.deploy({"../sitemap.xml": sitemap(f"{host.origin}/", "", "pricing/")})
    assert names_at(host.url) == NAMES


def test_a_listed_top_page_may_redirect_to_a_version(host):
    host.answers["/site/"] = (302, {"Location": "latest/"}, b"")
    host.deploy({f"latest/{path}": PAGES[path] for path in PATHS} | {"sitemap.xml": sitemap(host.url, "")})
    assert names_at(host.url) == NAMES


def test_the_forms_of_a_list_in_llms_txt(host):
    lines = [
        "- [A](a/index.md): see [x](x.md)",
        "- [A](a.md)",
        "* **B**: [b](b.md), [c](c%2B%2B.md)",
        "[D](d.md) - [y](y.md)",
    ]
    host.deploy(dict.fromkeys(("a/index.md", "a.md", "b.md", "c++.md", "d.md"), "# T"))
    host.deploy({"llms.txt": "\n".join(["Read [z](z.md).", *lines])})
    assert names_at(host.url) == ["a", "a.md", "b", "c++", "d"] and "/site/c%2B%2B.md" in host.requests


def test_skipped_pages_are_not_taken_for_absent_ones(host, web_host, mdsel):
    host.deploy({"sitemap.xml": sitemap(host.url, *PATHS)})
    new = web_host({"/robots.txt": (200, {}, "User-agent: *\nDisallow: /site/faq")})
    new.answers["/site/guide/deep/"] = (302, {"Location": "/login"}, b"")
    assert mdsel("diff", host.url, new.url).data["removed"] == []
    new.answers |= {f"/site/{path}": new.answers["/site/guide/deep/"] for path in PATHS}
    ran = mdsel("chunks", new.url, "--no-cache")
    assert (ran.status, ran.out) == (1, "") and "error:" in ran.err and "/login" in ran.err


def test_pages_that_llms_txt_leaves_out_get_a_warning_and_can_be_read_as_html(host, mdsel):
    host.deploy({"llms.txt": "- [F](faq.html.md)", "faq.html.md": "# F", "sitemap.xml": sitemap(host.url, *PATHS)})
    warning = mdsel("index", host.url).json["warnings"][-1]
    assert "leaves out 3 of the pages" in warning and warning.endswith(f"pass {host.url}sitemap.xml.")
    assert names_at(host.url) == ["faq"] and names_at(f"{host.url}sitemap.xml") == NAMES


def test_a_top_page_without_a_final_slash_is_cited_so(host):
    host.answers["/site/clean"] = (200, {"Content-Type": "text/html"}, html_page("Clean", '<a href="faq.html">F</a>'))
    page = mdsel_ext.load(f"{host.url}clean")["index"]
    assert page.url == f"{host.url}clean" and f"({host.url}faq.html)" in page.excerpt("block", portable=True).content


def test_a_login_form_is_not_taken_for_a_site(web_host, mdsel):
    host = web_host({"*": (200, {"Content-Type": "text/html"}, html_page("Sign in", "<input type=password>"))})
    ran = mdsel("index", host.url)
    assert ran.codes == ["FETCH_FAILED"] and "login form" in ran.out
    assert "start it with https://" in mdsel("index", host.url.removeprefix("http://")).out


@pytest.mark.parametrize("is_mirror", [True, False])
def test_the_parts_of_a_sitemap_are_all_translated_as_its_index_is(host, is_mirror):
    origin = "https://example.org" if is_mirror else host.origin
    parts = {"a.xml": ["site/", "site/faq.html"], "b.xml": ["site/guide/deep/"], "c.xml": ["blog/", "blog/post/"]}
    index = "".join(f"<sitemap><loc>{origin}/site/{name}</loc></sitemap>" for name in parts)
    host.deploy({name: sitemap(f"{origin}/", *paths) for name, paths in parts.items()})
    host.deploy({"sitemap.xml": f"<sitemapindex>{index}</sitemapindex>"})
    assert names_at(host.url) == ["faq", "guide/deep", "index"]


def test_a_list_of_versions_is_not_read_as_the_site_while_the_top_page_fails(host, mdsel):
    host.answers["/site/"] = (500, {}, b"")
    host.deploy({"sitemap.xml": sitemap(host.url, "en/latest/"), "en/latest/": html_page("Latest")})
    ran = mdsel("index", host.url)
    assert (ran.status, ran.codes) == (1, ["FETCH_FAILED"])


def test_links_between_markdown_pages_are_followed_from_their_urls(host, mdsel):
    host.deploy({"llms.txt": "- [A](a/index.md)\n- [B](b.md)", "b.md": "# B"})
    host.deploy({"a/index.md": "[1](../b.md#b) [2](../b.md#gone) [3](../c.md)"})
    links = mdsel("links", host.url).data["links"]
    assert [(link["status"], link.get("to"), "unverified" in link) for link in links] == [
        ("ok", "b::#b", False),
        ("broken", None, False),
        ("ok", None, True),
    ]


def test_mdbook_s_copy_of_the_whole_book_is_not_a_page(web_host):
    host = web_host()
    host.deploy({"": html_page("Home", '<a href="print.html" title="Print this book">Print</a>')})
    host.deploy({"print.html": html_page("All")})
    assert names_at(host.url) == ["index"]
