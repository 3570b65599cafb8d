"""Build real sites with and without the plugin, and compare.

usage: corpus_builds.py SITE_FOLDER...
It fails if the plugin adds a warning or changes the search index, or if a link that works in the HTML is broken in
the published Markdown.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import lxml.html
import markdown
from mkdocs.config import load_config


def build(site, name, plugins):
    (site / f"{name}.yml").write_text(f"INHERIT: mkdocs.yml\nplugins: {plugins}\n")
    out = site.parent / name
    command = [sys.executable, "-m", "mkdocs", "build", "-f", f"{name}.yml", "-d", out]
    log = subprocess.run(command, cwd=site, capture_output=True, text=True, check=True).stderr
    warnings = {line for line in log.splitlines() if line.startswith("WARNING")}
    return warnings, (out / "search/search_index.json").read_text("utf-8")


def internal_links(html, base, site_url):
    links = (urljoin(base, link) for link in lxml.html.fromstring(f"<div>{html}</div>").xpath("//a/@href | //img/@src"))
    return [unquote(urlsplit(link).path).lstrip("/") for link in links if link.startswith(site_url)]


def faults(folder, scratch):
    site, out = scratch / "site", scratch / "with"
    subprocess.run(["cp", "-r", "--no-preserve=mode", folder, site], check=True)
    before, after = build(site, "without", "[search]"), build(site, "with", "[search, mdsel]")
    yield from after[0] - before[0]
    if before[1] != after[1]:
        yield "the search index changed"

    def is_broken(path):
        return not ((out / path).is_file() or (out / path / "index.html").is_file())

    count = 0
    with contextlib.chdir(site):
        config = load_config("mkdocs.yml")
        # The published Markdown has its snippets expanded already.
        extensions = [name for name in config.markdown_extensions if name != "pymdownx.snippets"]
        md = markdown.Markdown(extensions=extensions, extension_configs=config.mdx_configs)
        for page in json.loads((out / "mdsel.json").read_text("utf-8"))["documents"]:
            path = out / unquote(page["markdown_url"].removeprefix(config.site_url))
            built = internal_links(path.with_suffix(".html").read_text("utf-8"), page["url"], config.site_url)
            links = internal_links(md.reset().convert(path.read_text("utf-8")), page["markdown_url"], config.site_url)
            count += len(links)
            yield from (f"{page['file_path']}: {link}" for link in set(filter(is_broken, links)) - set(built))
    print(f"{folder.name}: {count} internal links", flush=True)


if __name__ == "__main__":
    found = []
    for folder in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            found += faults(Path(folder).resolve(), Path(scratch))
    print(*found or ["All builds passed."], sep="\n")
    sys.exit(bool(found) or len(sys.argv) < 2)
