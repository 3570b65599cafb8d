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
        text = f"origin={file}\n\n## Shared\n\n## Only {'fr' if 'fr' in file else 'en'}\n\n"
        common_name = re.sub(r"^(en|fr)/|\.fr(?=\.)", "", file)
        for label in itertools.islice(labels, 60 if file.endswith(".md") else 0):
            name = rng.choice([*FILES, "gone.md", "A.md"])
            anchor = rng.choice(["", "#shared", "#only-fr", "#only-en"]) if name.endswith(".md") else ""
            url = rng.choice(spellings(name, common_name)) + anchor
            written[label] = file, text.count("\n") + 1
            text += rng.choice(FORMS[:-1] if name.endswith(".md") else FORMS).format(label=label, url=url) + "\n\n"
        contents[f"docs/{file}"] = text
    settings = f"site_name: s\nsite_url: {SITE_URL}\nuse_directory_urls: {str(directory_urls).lower()}\n"
    write({"mkdocs.yml": settings + config, **contents})
    return written


def built_files():
    paths = (path for path in Path("site").rglob("*") if path.suffix in (".html", ".png"))
    return {path.relative_to("site").as_posix(): path.read_text(errors="replace") for path in paths}


def follow(files, url):
    """Return the original path of the file at a URL and the number of the heading, or None if the link is dead.

    The result is "outside" for another site, and "copy" for the Markdown that mdsel publishes beside a page.
    """
    address, _, anchor = unquote(url).partition("#")
    if not f"{address}/".startswith(SITE_URL):
        return "outside"
    path = address[len(SITE_URL) :]
    if path.endswith(".md") and Path("site", path).is_file():
        return "copy"
    content = files.get(path) or files.get(posixpath.join(path, "index.html"))
    ids = re.findall(r'<h2 id="(.*?)"', content or "")
    if content is None or (anchor and anchor not in ids):
        return None
    return re.search(r"origin=([\w./]+)", content)[1], ids.index(anchor) if anchor else None


def in_a_browser():
    """Return the target of each link in the built site, by label. A page is read in its own language only."""
    files, targets = built_files(), {}
    for path, html in files.items():
        source = re.search(r"origin=([\w./]+)", html)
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
    working = {label: target for label, target in truth.items() if isinstance(target, tuple)}
    assert truth.keys() == written.keys() and len(truth) / 5 < len(working) < len(truth) * 0.8

    # MkDocs warns of a Markdown link to a file that it does not know, even if a browser happens to find one.
    refused = set(re.findall(r"Doc file '(.*?)' contains a link '(.*?)', but the target", build.err))
    links = links_by_place(".", host=host)
    found = {label: links[place] for label, place in written.items() if (place[0], links[place]["url"]) not in refused}
    assert_agreement(found, truth, may_be_another_site=lambda url: "/fr/" in url and "i18n" not in kind)

    for snapshot in Path("site").rglob("mdsel.json"):
        links, is_french = links_by_place(snapshot, host=None), "fr" in snapshot.parts
        found = {label: links[place] for label, place in written.items() if ("fr" in place[0]) == is_french}
        found = {label: link for label, link in found.items() if (link["file"], link["url"]) not in refused}
        # A snapshot has one language, so it does not know the nodes of another.
        assert_agreement(found, truth, lambda url: "fr/" in url, with_nodes="i18n" not in kind)

    # The published Markdown has absolute links, which must lead where those of the HTML do.
    files, text = built_files(), Path("site/llms-full.txt").read_text()
    published = dict(re.findall(r"\[(L\d+)\]\(([^\s)]+)", text))
    published |= {label: url for url, label in re.findall(r'<a href="(.*?)">(L\d+)', text)}
    published |= dict(re.findall(r'(L\d+)" (?:poster|src)="(.*?)"', text))
    targets = {
        label: follow(files, re.sub(r"\.md\b", ".html", published[label])) for label in working & published.keys()
    }
    assert len(targets) > 40 and targets == {label: working[label] for label in targets}

    # A mention is only a guess. Here they are each file's first line, and links that lead out of the site. The other
    # reports are about another language's site, which the judge does not read.
    outcomes = [
        rename(f"{page}#shared", f"New {number}", host=host)
        for number, page in enumerate(file for file in SITES[kind][2] if "/b." in file)
    ]
    unmended = [problem for outcome in (*outcomes, mv(*move, host=host)) for problem in outcome.unmended]
    assert [
        problem for problem in unmended if not re.search("may mean|untranslated|link https://.*/fr/", problem)
    ] == []
    assert shell(f"{host} build --clean").status == 0
    after = in_a_browser()
    assert {label: after[label] for label in working} == working


def assert_agreement(links, truth, may_be_another_site, with_nodes=True):
    """Assert that each link's status and target are what a browser finds. Both mappings are keyed by label."""

    def agrees(link, target):
        if target is None:
            return link["status"] == "broken" or (link["status"] == "external" and may_be_another_site(link["url"]))
        if isinstance(target, str):
            return target == "copy" or link["status"] == "external"
        has_node = with_nodes and target[0].endswith(".md")
        return link["status"] != "broken" and (not has_node or link.get("to", "").startswith(f"{target[0][:-3]}::"))

    wrong = {label: link for label, link in links.items() if "unverified" in link or not agrees(link, truth[label])}
    assert not wrong, "\n".join(
        f"{link['file']}: {link['url']} is {link['status']} ({link.get('to')}), but a browser finds {truth[label]}"
        for label, link in wrong.items()
    )
