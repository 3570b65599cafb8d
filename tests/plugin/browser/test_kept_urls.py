"""A browser opens the URLs that a series of changes has kept."""

from pathlib import Path

import pytest

from mdsel_ext import mv, rename
from tests.editing.by_hand import record

# The first paragraph below the heading that the URL shows.
SHOWN = """() => {
    const target = location.hash ? document.getElementById(location.hash.slice(1)) : document.querySelector('h1');
    return target?.closest('h1, h2, h3')?.nextElementSibling?.textContent;
}"""
ARRIVALS = {
    "a/": "a",
    "a/#usage": "a1",
    "a/#glaze": "a2",
    "b/": "b",
    "b/#usage": "b1",
    "b/#hot": "b2",
    "old/#hot": "b2",
}


@pytest.mark.host
@pytest.mark.parametrize("host", ["mkdocs", "zensical"])
def test_old_urls_arrive_at_their_headings(write, shell, web_host, browser, host):
    a, b = "# A\n\na\n\n## Usage\n\na1\n\n", "# B\n\nb\n\n## Usage\n\nb1\n\n## Hot\n\nb2\n"
    config = "site_name: s\nplugins: [redirects: {redirect_maps: {old.md: b.md}}]\n"
    write({"mkdocs.yml": config, "docs/index.md": "# H\n", "docs/a.md": f"{a}## Glaze\n\na2\n", "docs/b.md": b})
    record({"a.md": a, "g.md": "# Glaze\n\na2\n"}, {"a.md#glaze": "g.md#glaze"}, host)
    merged = {"b.md": "a.md#b", "b.md#b": "a.md#b", "b.md#usage": "a.md#usage_1", "b.md#hot": "a.md#hot"}
    record({"a.md": a + b.replace("# ", "## "), "b.md": None}, merged, host)
    rename("a#hot", "Warm", keep_urls=True, host=host)
    assert mv("a.md", "c/d.md", keep_urls=True, host=host).lost_urls == []
    ran = shell(f"{host} build --strict")
    assert ran.status == 0, ran.err + Path("mkdocs.yml").read_text()
    origin = web_host().url.rstrip("/")
    with browser.new_context() as context:
        context.route(lambda url: not url.startswith(origin), lambda route: route.abort())
        for url, text in ARRIVALS.items():
            with context.new_page() as page:
                page.goto(f"{origin}/{url}", wait_until="commit")
                page.wait_for_function(f"() => ({SHOWN})() === '{text}'", timeout=15_000)
