"""Tests of each host's link rules. They are judged by real builds of generated sites, read as a browser would."""

import itertools
import posixpath
import random
import re
from pathlib import Path
from urllib.parse import unquote, urljoin

import pytest
from bs4 import BeautifulSoup

from mdsel_ext import load, mv, rename

pytestmark = pytest.mark.host

SITE_URL = "https://example.org/d/"  # It is only compared, and never fetched.
I18N = (
    "plugins: [{i18n: {docs_structure: %s, languages: [{locale: en, name: E, default: true}, {locale: fr, name: F}]}}]"
)
FILES = ["index.md", "a.md", "guide/index.md", "guide/b.md", "guide/sub/README.md", "p.png", "guide/q.png"]
TRANSLATED = ["index.md", "guide/b.md", "guide/q.png"]
# The host, its config, its files, and a file or folder to move with its new path.
SITES = {
    "mkdocs": ("mkdocs", "plugins: []", FILES, ("guide/b.md", "new/deep/c.md")),
    "zensical": ("zensical", "", FILES, ("guide/b.md", "new/deep/c.md")),
    "zensical from the root": (
        *("zensical", "validation: {links: {absolute_links: relative_to_docs}}"),
        *(FILES, ("guide", "new/deep")),
    ),
    "i18n by suffix": (
        *("mkdocs", I18N % "suffix"),
        *([*FILES, *(file.replace(".", ".fr.") for file in TRANSLATED)], ("guide", "new/deep")),
    ),
    "i18n by folder": (
        *("mkdocs", I18N % "folder"),
        *([*(f"en/{file}" for file in FILES), *(f"fr/{file}" for file in TRANSLATED)], ("en/a.md", "en/new/c.md")),
    ),
}
FORMS = [
    "[{label}]({url})",
    '[{label}]({url} "A\ntitle")',
    '<a href="{url}">{label}</a>',
    '<video title="{label}" poster="{url}"></video>',
    '<span><img alt="{label}" src="{url}"></span>',
]


def spellings(name, page):
    """Return the ways in which an author may write a link to a file, whether or not they work under a given host."""
    folder = posixpath.dirname(f"/{page}")
    as_url = re.sub(r"(index|README)\.md$", "", name).replace(".md", "/")
    paths = [name, as_url, as_url.rstrip("/"), re.sub(r"\.md$", ".html", name)]
    bases = [folder, f"{folder}/page"]
    relative = [posixpath.relpath(f"/{path}", base) + "/" * path.endswith("/") for path in paths for base in bases]
    return [*relative, *relative, f"/{name}", f"/d/{as_url}", SITE_URL + as_url, f"{SITE_URL}fr/{as_url}"]


def write_site(write, kind, directory_urls):
    """Write a site in which each file starts with its own path. Return each link's page and line, by its label."""
    _, config, files, _ = SITES[kind]
    rng, labels = random.Random(f"{kind} {directory_urls}"), (f"L{number}" for number in itertools.count())
    written, contents = {}, {}
    for file in files:
        text = f"file:{file}\n\n## Shared\n\n## Only {'fr' if 'fr' in file else 'en'}\n\n"
        common_name = re.sub(r"^(en|fr)/|\.fr(?=\.)", "", file)
        for label in itertools.islice(labels, 60 if file.endswith(".md") else 0):
            name = rng.choice([*FILES, "gone.md", "A.md"])
            anchor = rng.choice(["", "#shared", "#only-fr", "#only-en"]) if name.endswith(".md") else ""
            url = rng.choice(spellings(name, common_name)) + anchor
            written[label] = file, text.count("\n") + 1
            text += rng.choice(FORMS).format(label=label, url=url) + "\n\n"
        contents[f"docs/{file}"] = text
    settings = f"site_name: s\nsite_url: {SITE_URL}\nuse_directory_urls: {str(directory_urls).lower()}\n"
    write({"mkdocs.yml": settings + config, **contents})
    return written


def built_files():
    paths = (path for path in Path("site").rglob("*") if path.suffix in (".html", ".png"))
    return {path.relative_to("site").as_posix(): path.read_text() for path in paths}


def follow(files, url):
    """Return the original path of the file at a URL and the number of the heading, None if dead, or "outside"."""
    address, _, anchor = unquote(url).partition("#")
    if not f"{address}/".startswith(SITE_URL):
        return "outside"
    path = address[len(SITE_URL) :]
    content = files.get(path) or files.get(posixpath.join(path, "index.html"))
    ids = re.findall(r'<h2 id="(.*?)"', content or "")
    if content is None or (anchor and anchor not in ids):
        return None
    return re.search(r"file:([\w./]+)", content)[1], ids.index(anchor) if anchor else None


def in_a_browser():
    """Return the target of each link in the built site, by label. A page is read in its own language only."""
    files, targets = built_files(), {}
    for path, html in files.items():
        source = re.search(r"file:([\w./]+)", html)
        if source and path.endswith(".html") and path.startswith("fr/") == ("fr" in source[1]):
            for tag in BeautifulSoup(html, "html.parser").find_all(["a", "video", "img"]):
                if re.fullmatch(
                    r"L\d+", label := tag.get("title") if tag.name == "video" else tag.get("alt", tag.text)
                ):
                    url = tag.get("href") or tag.get("poster") or tag.get("src")
                    targets[label] = follow(files, urljoin(SITE_URL + path, url))
    return targets


def links_by_place(*paths, host):
    links = (link for path in paths for link in load(path, host=host).links())
    return {(link["file"].removeprefix("docs/"), link["line"]): link for link in links}


@pytest.mark.parametrize("directory_urls", [True, False])
@pytest.mark.parametrize("kind", SITES)
def test_checking_publishing_and_changing_agree_with_the_built_site(write, shell, kind, directory_urls):
    host, _, _, move = SITES[kind]
    written = write_site(write, kind, directory_urls)
    build = shell(f"mdsel build --host {host}")
    assert build.status == 0, build.out
    truth = in_a_browser()
    working = {label: target for label, target in truth.items() if target not in (None, "outside")}
    assert truth.keys() == written.keys() and len(truth) / 5 < len(working) < len(truth) * 0.8

    # MkDocs warns of a Markdown link to a file that it does not know, even if a browser happens to find one.
    refused = set(re.findall(r"Doc file '(.*?)' contains a link '(.*?)', but the target", build.err))
    links = links_by_place(".", host=host)
    for label, target in truth.items():
        link = links[written[label]]
        assert "unverified" not in link
        if (written[label][0], link["url"]) not in refused:
            assert (link["status"] == "broken") == (target is None) or is_another_site(link, kind), (
                label,
                link,
                target,
            )
        if label in working and link["status"] != "broken" and target[0].endswith(".md"):
            assert link["to"].startswith(target[0].removesuffix(".md") + "::"), (label, link, target)

    # The published Markdown has absolute links, which must lead where the HTML's do.
    files = built_files()
    published = "".join(path.read_text() for path in Path("site").rglob("llms-full.txt") if "fr" not in path.parts)
    for label, url in re.findall(r"\[(L\d+)\]\(([^\s)]+)", published) + [
        (label, url) for url, label in re.findall(r'<a href="(.*?)">(L\d+)', published)
    ]:
        if label in working:
            assert follow(files, re.sub(r"\.md\b", ".html", url)) == working[label], (label, url)

    for snapshot in Path("site").rglob("mdsel.json"):
        links = links_by_place(snapshot, host=None)
        for label, target in truth.items():
            if ("fr" in written[label][0]) == ("fr" in snapshot.parts):
                link = links[written[label]]
                assert "unverified" not in link
                if link["status"] != "external" or not kind.startswith("i18n"):
                    assert (link["status"] == "broken") == (target is None) or is_another_site(link, kind), (
                        label,
                        link,
                    )

    assert not rename(f"{load(host=host).select('heading')[0].selector}", "New", host=host).unmended
    assert not mv(*move, host=host).unmended
    assert shell(f"{host} build --clean").status == 0
    after = in_a_browser()
    assert {label: after[label] for label in working} == working


def is_another_site(link, kind):
    """Return whether a link is to a French site that this build lacks, and that may be deployed separately."""
    return link["status"] == "external" and "/fr/" in link["url"] and not kind.startswith("i18n")
