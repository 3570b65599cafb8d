"""Tests of where redirects take a browser on a built site, and that the link resolver predicts it."""

import json
from urllib.parse import unquote

import pytest

from mdsel_ext.linking.resolver import LinkResolver
from mdsel_ext.linking.targets import BROKEN, LinkOrigin
from mdsel_ext.site.redirects import Address
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.opening import open_source

PAGES = {
    "docs/index.md": '# Home\n\n<a id="out" href="a/#gone">out</a> <a id="in" href="a/">in</a>',
    "docs/a.md": '# A\n\n<a id="here" href="#gone">here</a>\n\n## Usage\n\n## B\n\n### Usage\n\n### Other',
    "docs/g/c.md": '# C\n\n## Gone\n\n<h2 id="thé">Tea</h2>',
}
MOVED = {"b.md": "a.md#b", "f.md": "a.md", "m.md": "a.md#b"}
ANCHORS = {
    "a.md#gone": "g/c.md#gone",
    "a.md#café": "g/c.md#thé",
    "a.md#usage": "g/c.md",
    "a.md#</script>": "a.md#other",
    "b.md#usage": "a.md#usage_1",
    "g/c.md#chain": "b.md#usage",
    "f.md#x": "g/c.md#gone",
}
ON_EVERY_HOST = {
    "a.md#gone": "g/c.md#gone",
    "a.md#café": "g/c.md#thé",
    "a.md#</script>": "a.md#other",
    "a.md#constructor": "a.md#constructor",
    "b.md": "a.md#b",
    "b.md#usage": "a.md#usage_1",
    "g/c.md#chain": "a.md#usage_1",
    "f.md#x": "g/c.md#gone",
    "f.md#gone": "g/c.md#gone",
    "m.md#other": "a.md#b#other",
}
UNDER_MKDOCS = {**ON_EVERY_HOST, "a.md#usage": "a.md#usage", "b.md#other": "a.md#other"}
UNDER_ZENSICAL = {**ON_EVERY_HOST, "a.md#usage": "g/c.md", "b.md#other": "a.md#b#other"}
OFF = dict.fromkeys(("index", "markdown", "snapshot", "llms_txt", "llms_full_txt"), False)


def plugins(*others, **options):
    listed = [*others, {"mdsel": {"anchor_redirects": ANCHORS, **options}}, {"redirects": {"redirect_maps": MOVED}}]
    return f"plugins: {json.dumps(listed)}"


def arrives(page, url):
    page.wait_for_url(lambda current: unquote(current) == url)


def check_visits(visitor, expected):
    page, url = visitor
    source = open_source(["."], ReadOptions(), use_cache=False)
    resolver, site = LinkResolver(source), source.roots[0].site
    origin = LinkOrigin(site, "index.md", resolver.files(site).layout)
    for old, new in ((Address.parse(old), Address.parse(new)) for old, new in expected.items()):
        page.goto("about:blank")
        page.goto(url + str(old._replace(file=origin.layout.url_of(old.file))), wait_until="commit")
        arrives(page, url + str(new._replace(file=origin.layout.url_of(new.file))))
        target, direct = resolver.visit(origin, old), resolver.anchors(site, new.file).node_with(new.id)
        assert (target.redirected_to or target.file, target.node) == (new.file, direct), old
        assert (target.status == BROKEN) == (direct is None), old


@pytest.mark.parametrize(
    "config",
    [
        f"theme: {{name: mkdocs, highlightjs: false}}\n{plugins()}",
        f"theme: {{name: readthedocs, highlightjs: false}}\nuse_directory_urls: false\n{plugins(**OFF)}",
    ],
    ids=["mkdocs", "readthedocs"],
)
def test_old_addresses_arrive_under_mkdocs(built, visitor, config):
    site = built(config, PAGES)
    assert len([text for text in site.values() if "mdselRedirect" in text]) == 4
    check_visits(visitor, UNDER_MKDOCS)


def test_old_addresses_arrive_under_zensical(write, shell, visitor):
    entries = "".join(f'"{old}" = "{new}"\n' for old, new in {**MOVED, **ANCHORS}.items())
    config = '[project]\nsite_name = "s"\ntheme.font = false\n[project.plugins.redirects.redirect_maps]\n'
    write({"zensical.toml": config + entries, **PAGES})
    assert shell("zensical build").status == 0
    check_visits(visitor, UNDER_ZENSICAL)


@pytest.mark.parametrize("features", ["[navigation.instant, navigation.tracking]", "[]"])
def test_links_are_redirected_and_the_back_button_works(built, visitor, features):
    page, url = visitor
    built(f"site_url: {url}\ntheme: {{name: material, font: false, features: {features}}}\n{plugins()}", PAGES)
    page.goto(url, wait_until="networkidle")
    page.click("#out")
    arrives(page, f"{url}g/c/#gone")
    page.go_back()
    page.wait_for_load_state("networkidle")
    page.evaluate("window.isSameDocument = true")
    page.click("#in")
    page.wait_for_selector("#here")
    assert page.evaluate("!!window.isSameDocument") == ("instant" in features)
    page.click("#here")
    arrives(page, f"{url}g/c/#gone")
    page.go_back()
    page.wait_for_selector("#here")
    page.evaluate("location.hash = 'café'")
    arrives(page, f"{url}g/c/#thé")
    page.goto(f"{url}b/#usage", wait_until="commit")
    arrives(page, f"{url}a/#usage_1")
    page.go_back()
    page.wait_for_url(f"{url}g/c/*")


def test_each_language_stays_in_its_own_pages_if_they_have_the_target(built, visitor):
    page, url = visitor
    languages = [{"locale": "en", "name": "en", "default": True}, {"locale": "fr", "name": "fr"}]
    config = f"theme: {{name: mkdocs, highlightjs: false}}\n{plugins({'i18n': {'languages': languages}})}"
    built(config, {**PAGES, "docs/g/c.fr.md": "# C\n\n## Gone"})
    visits = {"a/#gone": "g/c/#gone", "fr/a/#gone": "fr/g/c/#gone", "fr/a/#café": "g/c/#thé", "b/#usage": "a/#usage_1"}
    for old, new in visits.items():
        page.goto(url + old, wait_until="commit")
        arrives(page, url + new)
