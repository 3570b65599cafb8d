"""Real builds, under each host."""

import json
import re
import subprocess
import time
from pathlib import Path
from urllib.parse import unquote, urljoin
from urllib.request import urlopen

import jsonschema
import pytest

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/mdsel.schema.json").read_text())
CONFIG = """site_name: Walks
site_description: Out and about.
markdown_extensions: [admonition, attr_list, footnotes]
"""
PAGES = {
    "docs/index.md": (
        "---\ndescription: Start [here].\n---\n# Home\n\nSee [kit].[^n]\n\n!!! tip\n\n"
        '    --mdsel-- "trips/kit.md#tent"\n\n[kit]: trips/kit.md#tent\n\n[^n]: Home note.'
    ),
    "docs/trips/kit.md": (
        "# Kit\n\n## Tent\n\nPitch it ![map](map.png) [kit], [home](../index.md), [diary](diary.md).[^n]\n\n"
        "[kit]: #kit\n\n[^n]: Kit note."
    ),
    "docs/trips/diary.md": "---\nmdsel: false\n---\n# Secret",
    "docs/trips/map.png": "",
}
API = {
    "boat.py": 'def row(oars: int):\n    """Row the *boat*.\n\n    ```py\n    row(2)\n    ```\n    """\n',
    "docs/api.md": (
        "# API\n\nBefore.\n\n::: boat.row\n    options:\n      show_root_heading: true\n\nAfter.\n\n## Later"
    ),
}
PUBLISHED = ("mdsel.json", "llms.txt", "llms-full.txt")


def read(path):
    return Path(path).read_text("utf-8")


def published(folder):
    return {
        str(path.relative_to(folder)): read(path)
        for path in Path(folder).rglob("*")
        if path.suffix == ".md" or path.name in PUBLISHED
    }


def broken_links(folder):
    for name, text in published(folder).items():
        for link in re.findall(r"(?m)(?:\]\(|^\[[^^\]]+\]: )([^)\s#]*)", text) if name != "mdsel.json" else ():
            target = Path(
                folder, unquote(urljoin(f"https://example.org/{name}", link)).removeprefix("https://example.org/")
            )
            if not (target.is_file() or (target / "index.html").is_file()):
                yield name, link


@pytest.fixture
def build(write, shell):
    def build(config="plugins: [mdsel]", files=PAGES, command="mkdocs build --strict", status=0):
        write({"mkdocs.yml": CONFIG + config, **files})
        ran = shell(command)
        assert ran.status == status, ran.err
        return ran

    return build


@pytest.mark.parametrize(
    ("host", "config", "kit"),
    [
        ("mkdocs", "theme: mkdocs", "trips/kit/index.md"),
        ("mkdocs", "theme: material\nsite_url: https://example.org/", "trips/kit/index.md"),
        ("mkdocs", "use_directory_urls: false\nnav: [{Gear: [{Packing: trips/kit.md}]}]", "trips/kit.md"),
        ("properdocs", "theme: material", "trips/kit/index.md"),
    ],
)
def test_the_plugin_and_export_publish_the_same_working_files(build, mdsel, host, config, kit):
    build(f"plugins: [mdsel]\n{config}", command=f"{host} build --strict")
    files = published("site")
    assert set(files) == {*PUBLISHED, "index.md", kit} and not any("Secret" in text for text in files.values())
    assert list(broken_links("site")) == [] and "inspector" not in read("site/index.html")
    assert re.findall(r"\[\^(.*)\]: ", files["llms-full.txt"]) in (["n", "n-2", "n-3"], ["n", "n-2", "n-2-2"])
    assert 'data-mdsel="#tent/block:paragraph[0]"' in read("site/index.html")
    index = json.loads(files["mdsel.json"])
    jsonschema.validate(index, SCHEMA)
    assert next(page for page in index["documents"] if page["namespace"] == "index")["headings"][0]["lines"] == [4, 14]
    assert mdsel("export", "--out", "out").status == 0
    # Only a built site shows which links work, so the files that record that have other digests.
    assert without_links_files(published("out")) == without_links_files(files)


def without_links_files(files):
    index = json.loads(files["mdsel.json"])
    for document in index["documents"]:
        index["files"].pop(document["snapshot"].pop("links")["path"], None)
    return {**files, "mdsel.json": index}


def test_llms_txt_follows_the_navigation_and_keeps_titles_as_text(build):
    nav = "nav: [{Gear: [{Deep: [trips/kit.md]}]}, {'<script>](x)': index.md}]"
    build(
        f"plugins: [{{mdsel: {{description: For agents., exclude: [_*]}}}}]\n{nav}\ndraft_docs: soon.md",
        {**PAGES, "docs/no_title.md": "x", "docs/_part.md": "x", "docs/soon.md": "x"},
    )
    assert read("site/llms.txt") == (
        "# Walks\n\n> For agents.\n\nEach link leads to one page of the documentation.\n\n"
        "## Gear\n\n- [Kit](trips/kit/index.md)\n\n"
        "## Pages\n\n- [&lt;script>&#93;(x)](index.md): Start &#91;here&#93;.\n\n"
        "## Other pages\n\n- [No title](no_title/index.md)\n"
    )


def test_what_is_published_can_be_chosen(build):
    build("plugins: [{mdsel: {markdown: false, index: false, llms_full_txt: false, attributes: none}}]")
    assert list(published("site")) == ["llms.txt"] and "(trips/kit/)" in read("site/llms.txt")
    assert "data-mdsel" not in read("site/index.html")


def test_the_site_s_own_files_are_never_overwritten(build, mdsel, write):
    assert "llms.txt was not written" in build(files={**PAGES, "docs/llms.txt": "own"}, status=1).err
    write({"site/llms-full.txt": "also own", "docs/trips/kit.md": "---\nmdsel: false\n---\n## Tent"})
    assert len(mdsel("export", "--out", "site").json["warnings"]) == 2
    assert (read("site/llms.txt"), read("site/llms-full.txt")) == ("own", "also own")
    assert not Path("site/trips/kit/index.md").exists()
    assert mdsel("export", "--out", "mkdocs.yml/out").codes == ["WRITE_FAILED"]


def test_embeds_need_no_plugin_and_a_broken_one_fails_a_strict_build(build):
    config = "markdown_extensions: [admonition, footnotes, mdsel]"
    build(config)
    assert 'src="trips/map.png"' in read("site/index.html")
    assert "index.md:10: " in build(config, {"docs/trips/kit.md": "# Kit\n\n## Tents {#tent}"}, status=1).err


def test_mkdocstrings_reference_is_readable_and_addressable(build, mdsel):
    config = (
        "theme: material\nmarkdown_extensions: [pymdownx.superfences]\n"
        "plugins: [mdsel, {mkdocstrings: {handlers: {python: {paths: [.]}}}}]"
    )
    build(config, API)
    page = read("site/api/index.md")
    assert re.search(
        r"Before\.\n\n## `boat\.row\(oars\)` \{#boat\.row\}\n\nRow the \*boat\*\.\n\n```\nrow\(2\)\n```", page
    ) and page.endswith("After.\n\n## Later\n")
    headings = json.loads(read("site/mdsel.json"))["documents"][0]["headings"]
    assert [(heading["selector"], heading["lines"]) for heading in headings] == [
        ("api::#api", [1, 11]),
        ("api::#boat.row", [5, 5]),
        ("api::#later", [11, 11]),
    ]
    html = read("site/api/index.html")
    assert '<h2 data-mdsel="#boat.row"' in html and "<p>Row the" in html
    assert mdsel("export", "--out", "site").status == 0 and read("site/api/index.md") == page


def test_a_dirty_build_leaves_complete_files(build):
    config = "plugins: [mdsel, {mkdocstrings: {handlers: {python: {paths: [.]}}}}]"
    build(config, {**PAGES, **API})
    before = published("site")
    build(config, {"docs/trips/kit.md": PAGES["docs/trips/kit.md"].replace("Pitch", "Raise")}, "mkdocs build --dirty")
    assert "Raise it" in read("site/index.html")
    assert published("site")["llms-full.txt"] == before["llms-full.txt"].replace("Pitch", "Raise")


def test_material_s_blog(build):
    post = '---\ndate: 2024-05-01\n{}---\n# {}\n\n--mdsel-- "trips/kit.md#tent/block"\n\n<!-- more -->\n\nRest.'
    files = {
        "docs/blog/posts/a.md": post.format("", "Setting out"),
        "docs/blog/posts/b.md": post.format("draft: true\n", "Secret"),
    }
    build("theme: material\nplugins: [blog, mdsel]", {**PAGES, **files})
    assert read("site/blog/2024/05/01/setting-out/index.md").startswith("# Setting out\n\nPitch it")
    assert "Pitch it" in read("site/blog/index.html") and "#setting-out/" not in read("site/blog/index.html")
    assert "Secret" not in read("site/llms-full.txt") and list(broken_links("site")) == []


def test_each_language_gets_its_own_files(build):
    languages = "[{locale: en, name: English, default: true}, {locale: fr, name: Français}]"
    build(
        f"theme: material\nplugins: [mdsel, {{i18n: {{languages: {languages}}}}}]",
        {**PAGES, "docs/index.fr.md": "# Accueil\n\n[kit](trips/kit.md)"},
    )
    assert "[Home](index.md)" in read("site/llms.txt") and "[Accueil](index.md)" in read("site/fr/llms.txt")
    assert read("site/fr/index.md") == "# Accueil\n\n[kit](trips/kit/index.md)\n" and list(broken_links("site")) == []


def test_zensical_with_the_extension_and_export(write, shell):
    toml = '[project]\nsite_name = "Walks"\n[project.markdown_extensions]\nadmonition = {}\nfootnotes = {}\nmdsel = {}'
    write({"zensical.toml": toml, **PAGES})
    ran = shell("zensical build && mdsel export --out site")
    assert ran.status == 0, ran.out + ran.err
    assert 'data-mdsel="#tent/block:paragraph[0]"' in read("site/index.html") and "trips/map.png" in read(
        "site/index.html"
    )
    assert "Pitch it" in read("site/index.md") and list(broken_links("site")) == []


def test_template_functions(build):
    template = "\n".join(
        f"{{{{ {call} }}}}"
        for call in (
            "mdsel_words()",
            "mdsel_abstract()",
            "mdsel_abstract(format='html')",
            "mdsel_excerpt('trips/kit.md#tent/block', max_words=2)",
            "mdsel_excerpt('trips/kit.md#tent/block', format='html')",
            "mdsel_excerpt('#absent') ~ mdsel_excerpt('root/page[9]')",
        )
    )
    files = {
        "theme/main.html": template,
        "docs/a.md": '# A\n\n"One" & [two][t].\n\n<!-- more -->\n\nRest.\n\n[t]: index.md',
    }
    build("plugins: [mdsel]\ntheme: {name: null, custom_dir: theme}", {**PAGES, **files})
    lines = read("site/a/index.html").split("\n")
    assert lines[:4] == ["5", "&#34;One&#34; &amp; two.", '<p>"One" &amp; <a href="../">two</a>.</p>', "Pitch it…"]
    assert 'src="../trips/map.png"' in lines[4] and lines[5] == ""
    assert read("site/index.html").split("\n")[1] == "See kit."
    ran = build(
        "plugins: [mdsel]\ntheme: {name: null, custom_dir: theme}",
        {"theme/main.html": "x{{ mdsel_words('a.md#b') }}"},
        status=1,
    )
    assert "main.html: The page 'a' has no section or block named #b" in ran.err


def test_serve_shows_an_edit_of_the_source_on_the_embedding_page(write, unused_port):
    write({"mkdocs.yml": CONFIG + "plugins: [mdsel]", **PAGES})

    def wait_for(path, text):
        for _ in range(200):
            try:
                with urlopen(f"http://127.0.0.1:{unused_port}/{path}", timeout=10) as reply:
                    if text in reply.read().decode():
                        return True
            except OSError:
                pass
            time.sleep(0.2)
        return False

    command = ["mkdocs", "serve", "--livereload", "-a", f"127.0.0.1:{unused_port}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            assert wait_for("", "inspector.js")
            write({"docs/trips/kit.md": PAGES["docs/trips/kit.md"].replace("Pitch", "Raise")})
            assert wait_for("", "Raise it") and wait_for("llms-full.txt", "Raise it")
        finally:
            server.terminate()
