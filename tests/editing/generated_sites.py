"""Random sites with snippets, redirects and navigation plugins, and what a reader finds in their real builds.

Every page, paragraph and link has a word of its own, such as `PAGE3`, `TEXT17` or `LINK40`. That word identifies it
wherever it moves.
"""

import itertools
import posixpath
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin

import yaml
from bs4 import BeautifulSoup
from mkdocs.commands.build import build
from mkdocs.config import load_config

SITE_URL = "https://example.org/d/"  # It is only compared, and never fetched.
PAGES = ["index.md", "a.md", "b.md", "g/index.md", "g/c.md", "g/d.md", "g/h/e.md", "k/f.md"]
TITLES, ANCHORS = ["Use", "Use", "End"], ["", "#use", "#use_1", "#end"]
NAVIGATIONS = ["none", "config", "awesome-nav", "awesome-pages", "literate-nav"]
THEME = """
{% macro items(entries) %}{% for entry in entries %}
{% if entry.children %}{{ items(entry.children) }}
{% elif entry.url is defined %}<a href="{{ entry.url|url }}">x</a>{% endif %}
{% endfor %}{% endmacro %}
<nav>{{ items(nav) }}</nav><main>{{ page.content }}</main>
"""


def relative(path, start):
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{start}")) + ("/" if path[-1:] in ("", "/") else "")


class SiteWriter:
    """The files of one random site."""

    def __init__(self, rng, navigation):
        self.rng, self.numbers, self.files = rng, itertools.count(), {"theme/main.html": THEME}
        self.directory_urls = rng.random() < 0.7
        self.redirects = {"old.md": rng.choice(PAGES), "g/gone.md": rng.choice(PAGES) + rng.choice(ANCHORS)}
        snippets = {"base_path": [".", "docs/parts"], "auto_append": ["docs/parts/abbr.txt"]}
        self.config = {
            "site_name": "s",
            "site_url": SITE_URL,
            "use_directory_urls": self.directory_urls,
            "theme": {"name": None, "custom_dir": "theme"},
            "markdown_extensions": [
                "abbr",
                "admonition",
                "footnotes",
                "mdsel",
                "pymdownx.superfences",
                {"pymdownx.snippets": snippets},
            ],
            "plugins": ["include-markdown", {"redirects": {"redirect_maps": self.redirects}}],
        }
        self.files |= {
            "docs/parts/abbr.txt": "*[ABBR]: An abbreviation\n",
            "docs/parts/inner.txt": f"{self.text()} {self.link(None)}\n",
            "docs/parts/tag.txt": f"{self.text()} {self.link('parts/tag.txt', by_file=True)}\n",
            "outer.txt": f'{self.text()}\n\n--8<-- "docs/parts/inner.txt"\n',
            **{f"docs/{page}": self.page(number, page) for number, page in enumerate(PAGES)},
        }
        getattr(self, navigation.replace("-", "_") + "_navigation")()
        self.files["mkdocs.yml"] = yaml.safe_dump(self.config, default_flow_style=rng.choice([False, None]))

    def write(self):
        ending = self.rng.choice(["\n", "\r\n"])
        for name, text in self.files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.replace("\n", ending).encode())

    def text(self):
        return f"TEXT{next(self.numbers)}"

    def url_of(self, file):
        return file.replace("index.md", "").replace(".md", "/") if self.directory_urls else file.replace(".md", ".html")

    def link(self, page, by_file=False):
        """Return a link in a random style. Without a page, it is absolute."""
        word, target, anchor = f"LINK{next(self.numbers)}", self.rng.choice(PAGES), self.rng.choice(ANCHORS)
        styles = [f"[{word}]({SITE_URL}{self.url_of(target)}{anchor})", f"[{word}]({SITE_URL}{self.url_of('old.md')})"]
        if page:
            by_url = f'<a href="{relative(self.url_of(target), self.url_of(page))}{anchor}">{word}</a>'
            styles = [*([] if by_file else [*styles, by_url]), *3 * [f"[{word}]({relative(target, page)}{anchor})"]]
        return self.rng.choice(styles)

    def block(self, page):
        text, link = self.text, lambda: self.link(page)
        shapes = [
            lambda: f"{text()} {link()} ABBR",
            lambda: f"- {text()} {link()}\n- {text()}",
            lambda: f"1.  {text()}\n\n    ```sh\n    {text()}\n    ```\n\n2.  {text()} {link()}",
            lambda: f"| {text()} | b |\n|---|---|\n| {link()} | {text()} |",
            lambda: f"!!! note\n\n    {text()} {link()}",
            lambda: '--8<-- "outer.txt"',
            lambda: '--8<-- "inner.txt"',
            lambda: '--8<-- "docs/k/f.md:shared"' if page != "k/f.md" else text(),
            lambda: f'{{% include-markdown "./{relative("parts/tag.txt", page)}" %}}',
            lambda: '--mdsel-- "b.md#end/block:paragraph[0]"' if page != "b.md" else text(),
        ]
        return self.rng.choice(shapes)()

    def page(self, number, page):
        blocks = [f"# PAGE{number}"]
        if page == "k/f.md":
            blocks.append(f"<!-- --8<-- [start:shared] -->\n{self.text()}\n<!-- --8<-- [end:shared] -->")
        for title in TITLES:
            blocks += [
                f"## {title}",
                f"{self.text()} {self.link(page)}",
                self.block(page),
                self.text(),
                self.block(page),
            ]
        return "\n\n".join(blocks) + "\n"

    def none_navigation(self):
        pass

    def config_navigation(self):
        entries = [self.rng.choice([page, {f"Title {number}": page}]) for number, page in enumerate(PAGES)]
        self.config["nav"] = [*entries[:3], {"More": entries[3:]}, {"URL": self.url_of("g/c.md") + "#end"}]

    def add_yaml(self, name, choices):
        if nav := self.rng.choice(choices):
            self.files[f"docs/{name}"] = yaml.safe_dump({"nav": nav}, default_flow_style=self.rng.choice([False, None]))

    def awesome_nav_navigation(self):
        self.config["plugins"].append("awesome-nav")
        self.add_yaml(
            ".nav.yml", [None, ["index.md", {"A": "a.md"}, "b.md", "g", "k/f.md"], ["index.md", "g/*.md", "*"]]
        )
        self.add_yaml("g/.nav.yml", [None, ["index.md", {"C": "c.md"}, "d.md", "h/e.md"], ["d.md", "*"]])

    def awesome_pages_navigation(self):
        self.config["plugins"].append("awesome-pages")
        self.add_yaml(".pages", [None, ["index.md", {"A": "a.md"}, "b.md", "g", "k"], ["b.md", "..."]])
        self.add_yaml("g/.pages", [None, ["index.md", {"C": "c.md"}, "d.md", "h"], ["d.md", "..."]])

    def literate_nav_navigation(self):
        self.config["plugins"].append("literate-nav")
        rest = self.rng.choice(["- [G](g/)\n- k/*.md\n", "- G\n    - g/*.md\n    - [E](g/h/e.md)\n- [K](k/)\n"])
        self.files["docs/SUMMARY.md"] = f"- [Home](index.md)\n- [A](a.md)\n- [B](b.md)\n{rest}"
        if self.rng.random() < 0.5:
            self.files["docs/g/SUMMARY.md"] = "- [C](c.md)\n- *.md\n- [H](h/)\n"


class BuiltSite(NamedTuple):
    """What readers find. A target is a page's word and the first word below a heading, or None if it is dead."""

    texts: dict  # For each page, its words. Each comes with the name of the element that shows it.
    links: dict  # The target of each link, by its page and its own word.
    navigation: set  # The targets of the navigation's entries.
    redirects: dict  # The target of each redirect, by its built file.


def built_files():
    """Build the site in the working directory, and return its parsed HTML files."""
    build(load_config())
    paths = Path("site").rglob("*.html")
    return {path.relative_to("site").as_posix(): BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}


def arrival(files, file, link, redirects_left=3):
    """Follow a link as a browser would. Return the page, the fragment and the heading, or None if the link is dead."""
    url, _, anchor = unquote(urljoin(SITE_URL + file, link)).partition("#")
    path = url.removeprefix(SITE_URL)
    path = path if path in files else posixpath.join(path, "index.html")
    if path not in files or not redirects_left:
        return None
    if not files[path].main:
        onward = files[path].a["href"]
        return arrival(files, path, onward if "#" in onward else f"{onward}#{anchor}", redirects_left - 1)
    heading = files[path].main.find(id=anchor) if anchor else files[path].h1
    return heading and (files[path], anchor, heading)


def first_word(heading):
    return heading.find_next(string=re.compile("TEXT")).split()[0]


def built_site():
    """Build the site in the working directory, and follow every link."""
    files = built_files()

    def follow(file, link):
        page, anchor, heading = arrival(files, file, link) or (None, None, None)
        return page and (page.h1.text, anchor and first_word(heading))

    def words(html):
        strings = html.main.find_all(string=re.compile("TEXT|LINK|ABBR"))
        shown_by = ((string, string.find_parent(["pre", "td", "th", "li", "abbr"])) for string in strings)
        return [
            (word, tag and tag.name) for string, tag in shown_by for word in re.findall(r"(?:TEXT|ABBR)\w*", string)
        ]

    pages = {file: html for file, html in files.items() if html.main and html.h1}
    return BuiltSite(
        {html.h1.text: words(html) for html in pages.values()},
        {
            (html.h1.text, a.text): follow(file, a["href"])
            for file, html in pages.items()
            for a in html.select("main a")
        },
        {follow(file, a["href"]) for file, html in pages.items() for a in html.select("nav a")},
        {file: follow(file, "") for file, html in files.items() if not html.main},
    )


class SectionSiteWriter(SiteWriter):
    """A random site that also has subsections, and definitions whose labels are the same on every page."""

    def block(self, page):
        word, text = f"LINK{next(self.numbers)}", self.text()
        shapes = [
            f"{text} [{word}][{self.rng.choice('rs')}]",
            f"{text} NOTE[^{self.rng.choice('12')}]",
            f'{text} [{word}]({self.rng.choice(ANCHORS[1:])}), <a href="#end">{word}0000</a>',
            f"### Deep\n\n{text}",
        ]
        return self.rng.choice([*shapes, *3 * [super().block(page)]])

    def page(self, number, page):
        links = (f"[{label}]: {relative(self.rng.choice(PAGES), page)}{self.rng.choice(ANCHORS)}" for label in "rs")
        notes = (f"[^{label}]: {self.text()} [LINK{next(self.numbers)}][r]" for label in "12")
        return super().page(number, page) + "\n" + "\n".join([*links, "", *notes]) + "\n"


class BuiltSections(NamedTuple):
    """What readers find, whichever page it is on. A heading is known by its page's word, or the first word below it."""

    texts: dict  # For each heading, its words up to the next one. A footnote's words stand in place of its mark.
    links: dict  # The heading that each link leads to, by the link's heading and its own word.
    urls: dict  # The heading that each URL of a page, a heading or a redirect leads to.
    navigation: set  # The headings that the navigation leads to.


def built_sections():
    files = built_files()
    found = BuiltSections({}, {}, {}, set())

    def name_of(heading):
        return heading.text if "PAGE" in heading.text else first_word(heading)

    def follow(file, link):
        target = arrival(files, file, link)
        return target and name_of(target[2])

    def add(file, name, element):
        for item in element.descendants:
            if isinstance(item, str):
                tag = item.find_parent(["pre", "td", "th", "li", "abbr"])
                found.texts[name] += [(word, tag and tag.name) for word in re.findall(r"(?:TEXT|ABBR)\w*", item)]
            elif item.name == "a" and "LINK" in item.text:
                found.links[name, item.text] = follow(file, item["href"])
            elif item.name == "a" and "footnote-ref" in item.get("class", ()):
                add(file, name, files[file].find(id=item["href"][1:]))

    for file, html in files.items():
        url, name = SITE_URL + file.removesuffix("index.html"), None
        if html.main and not html.main.find(string=re.compile("PAGE|TEXT")):
            continue
        found.urls[url] = follow(file, "")
        found.navigation.update(follow(file, a["href"]) for a in html.select("nav a"))
        for element in html.main.find_all(recursive=False) if html.main else ():
            if re.fullmatch(r"h\d", element.name):
                found.texts[name := name_of(element)] = []
                found.urls[f"{url}#{element['id']}"] = name
            elif "footnote" not in element.get("class", ()):
                add(file, name, element)
    return found
