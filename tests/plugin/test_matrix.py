"""The plugin's options beside each plugin that the manual names, in a build and under `serve`."""

import json
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from mdsel_ext.plugin import assets

pytestmark = pytest.mark.host
LANGUAGES = "languages: [{locale: en, name: English, default: true}, {locale: fr, name: Français}]"
PAGES = {"index.md": "# Home", "g/a.md": "# A\n\nPitch it.", "staff.md": "# Staff\n\nSecret."}


class Neighbour(NamedTuple):
    plugins: str
    files: dict[str, str]  # Relative to the docs folder.
    url: str  # A page that these plugins make or fill.
    text: str  # A part of that page's Markdown.
    folders: tuple[str, ...] = ("",)  # The folders that get their own published files.


BLOG = Neighbour(
    "blog",
    {**PAGES, "blog/index.md": "# Blog", "blog/posts/p.md": "---\ndate: 2020-01-02\n---\n# Out\n\nWe left."},
    "blog/2020/01/02/out/",
    "We left.",
)
GENERATORS = Neighbour(
    "{mkdocstrings: {handlers: {python: {paths: [.]}}}}, markdown-exec",
    {**PAGES, "api.md": '# API\n\n::: boat\n\n```python exec="1"\nprint(6 * 7)\n```', "../boat.py": '"""Row."""'},
    "api/",
    "Row.\n\n42",
)
SUFFIXES = Neighbour(f"{{i18n: {{{LANGUAGES}}}}}", {**PAGES, "index.fr.md": "# Accueil"}, "fr/", "Accueil", ("", "fr/"))
FOLDERS = SUFFIXES._replace(
    plugins=f"{{i18n: {{docs_structure: folder, {LANGUAGES}}}}}",
    files={**{f"en/{name}": text for name, text in PAGES.items()}, "fr/index.md": "# Accueil"},
)


@pytest.fixture
def site(write):
    def site(neighbour, options, is_first):
        plugins = [f"{{mdsel: {{exclude: [staff.md], {options}}}}}", neighbour.plugins]
        config = (
            "site_name: s\ntheme: material\nmarkdown_extensions: [pymdownx.superfences]\n"
            f"plugins: [{', '.join(plugins if is_first else reversed(plugins))}]"
        )
        write({"mkdocs.yml": config, **{f"docs/{name}": text for name, text in neighbour.files.items()}})

    return site


def read(path):
    return Path("site", path).read_text("utf-8")


def assert_everything_works(get, neighbour, base_url):
    """Check a site that has all features on. `get` returns the text at a path, or raises OSError."""
    expected_assets = sorted([*assets.contents("inspector").values(), *assets.contents("copy-page").values()])
    for url in (neighbour.url, *(f"{folder}g/a/" for folder in neighbour.folders)):
        html = get(f"{url}index.html")
        linked = [get(urljoin(url, href)) for href in re.findall(r'"([^"]*assets/mdsel/[^"]*)"', html)]
        assert sorted(linked) == expected_assets and 'data-mdsel="' in html
        for name in ("mdsel-pins", "mdsel-markdown"):
            assert json.loads(get(urljoin(url, re.search(f'name="{name}" content="(.*?)"', html)[1])))
    assert neighbour.text in get(f"{neighbour.url}index.md")
    for folder in neighbour.folders:
        documents = json.loads(get(f"{folder}mdsel.json"))["documents"]
        links = re.findall(r"\]\((.*)\)", get(f"{folder}llms.txt"))
        assert f"{base_url}{folder}g/a/index.md" in links
        assert sorted(links) == sorted(document["markdown_url"] for document in documents)
        for document in documents:
            assert get(document["markdown_url"].removeprefix(base_url)).startswith(f"# {document['title']}\n")
            assert "Secret" not in get(folder + document["snapshot"]["path"])
        assert "Secret" not in get(f"{folder}llms-full.txt")


@pytest.mark.parametrize(
    ("host", "neighbour", "is_first"),
    [
        ("mkdocs", BLOG, True),
        ("properdocs", GENERATORS, False),
        ("mkdocs", SUFFIXES, False),
        ("properdocs", FOLDERS, True),
    ],
    ids=["blog", "generators", "i18n-suffixes", "i18n-folders"],
)
def test_a_build_with_every_feature(site, shell, host, neighbour, is_first):
    site(neighbour, "inspector: true, copy_button: true, base_url: 'https://e.org/v', sections: {All: ['*']}", is_first)
    ran = shell(f"{host} build --strict")
    assert ran.status == 0, ran.err
    assert_everything_works(read, neighbour, "https://e.org/v/")
    assert all(re.findall("## (.*)", read(f"{folder}llms.txt")) == ["All"] for folder in neighbour.folders)


def test_a_build_with_only_llms_txt_beside_all_the_plugins_that_work_together(site, shell):
    both = SUFFIXES._replace(
        plugins=f"{GENERATORS.plugins}, {SUFFIXES.plugins}", files={**GENERATORS.files, **SUFFIXES.files}
    )
    site(both, "index: false, markdown: false, llms_full_txt: false, attributes: none", is_first=True)
    assert shell("mkdocs build --strict").status == 0
    assert "[API](api/)" in read("fr/llms.txt") and "mdsel" not in read("fr/api/index.html")
    assert [path for pattern in ("*.md", "mdsel*", "llms-*") for path in Path("site").rglob(pattern)] == []


def test_the_site_s_own_script_is_used_in_a_language_that_has_no_fallback(site, shell):
    plugins = f"{{i18n: {{fallback_to_default: false, {LANGUAGES}}}}}"
    files = {**SUFFIXES.files, "assets/mdsel/copy-page.js": "own()"}
    site(SUFFIXES._replace(plugins=plugins, files=files), "copy_button: true", is_first=True)
    assert shell("mkdocs build").status == 0
    assert read("assets/mdsel/copy-page.js") == "own()" and "../assets/mdsel/copy-page.js" in read("fr/index.html")


@pytest.mark.parametrize(
    ("command", "neighbour", "is_first"),
    [("properdocs serve", BLOG, False), ("mkdocs serve --dirty", GENERATORS, True), ("mkdocs serve", SUFFIXES, True)],
    ids=["blog", "generators", "i18n"],
)
def test_serving_and_rebuilding(site, write, unused_port, command, neighbour, is_first):
    site(neighbour, "copy_button: true", is_first)
    base_url = f"http://127.0.0.1:{unused_port}/"

    def get(path):
        with urlopen(base_url + path, timeout=60) as reply:  # The server answers when the running build has ended.
            return reply.read().decode()

    def wait_for(text):
        for _ in range(300):
            assert server.poll() is None
            with suppress(OSError):
                if all(text in get(f"{folder}llms-full.txt") for folder in neighbour.folders):
                    return
            time.sleep(0.2)
        pytest.fail(f"The site never had the text {text}")

    with subprocess.Popen([*command.split(), "--livereload", "-a", f"127.0.0.1:{unused_port}"]) as server:
        try:
            wait_for("Pitch it")
            assert_everything_works(get, neighbour, base_url)
            write({"docs/g/a.md": "# A\n\nRaise it."})
            wait_for("Raise it")
            assert_everything_works(get, neighbour, base_url)
        finally:
            server.terminate()
