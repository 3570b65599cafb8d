"""The plugin's work after MkDocs has written the site: compare each page with its HTML, and publish it.

Here, `file` is one of MkDocs' File objects, and `path` is a file's path in the docs folder.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mkdocs.plugins import get_plugin_logger

from mdsel_ext.dependencies import Dependencies
from mdsel_ext.errors import MdselError
from mdsel_ext.hosts.build_files import BuildFiles
from mdsel_ext.plugin.browser_data import BrowserData
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publication import Publication, not_published
from mdsel_ext.site.privacy import meta_of
from mdsel_ext.text.front_matter import header_of

log = get_plugin_logger("mdsel")


def publish(
    build: BuildFiles, files: Any, nav: Any, options: Mapping[str, Any], output: Output, has_inspector: bool
) -> list[str]:
    """Write the published files of a finished build, and the inspector's data if `has_inspector` is true.

    `files` and `nav` are MkDocs' objects, and `options` are the plugin's. Return a warning for each file that could
    not be written.
    """
    layout = build.build_layout
    # If two pages have the same URL, the HTML is that of the later one.
    by_destination = {file.dest_uri: file for file in files.documentation_pages() if layout.has_known_url(file.src_uri)}
    host_files = {file.src_uri: file for file in by_destination.values()}
    built_pages = {path: built_page for path, file in host_files.items() if (built_page := _built_page(build, file))}
    for path in [path for path, built_page in built_pages.items() if built_page.original.source.embeds]:
        if lines := _remove_hidden_embeds(built_pages[path], built_pages, Path(host_files[path].abs_dest_path)):
            # The HTML file has changed, so read it again.
            built_pages[path] = _built_page(build, host_files[path]) or built_pages[path]
            log.warning(
                f"{path}:{lines[0]}: This embed's text was removed from the HTML, because the built source page "
                "hides it. The search index may still contain the text, so remove the embed."
            )

    publication = Publication(build.site, options, lambda path, reason: log.info(not_published(path, reason)))
    for path, file in host_files.items():
        built_page = built_pages.get(path)
        was_skipped = path not in build.converted and path in output.previous_documents  # This happens with --dirty.
        if built_page is None and not was_skipped:
            continue
        is_public = publication.add(path, _meta(build, file), built_page)
        if is_public and built_page and (lines := built_page.left_out_lines()):
            log.info(
                f"{path}:{lines[0]}: This block is not published, because the built HTML does not show it "
                f"({len(lines)} in all on this page)."
            )

    published = {path: built_pages.get(path) for path in publication.metas}
    browser_data = BrowserData(published, layout, output, options, has_inspector)
    browser_data.write_site_files()
    load = partial(map, built_pages.__getitem__)
    result = publication.write(_nav_as_config(nav.items), layout, output, load, browser_data.write_page_files)
    for path, built_page in built_pages.items():
        browser_data.add_to_head(Path(host_files[path].abs_dest_path), built_page.original, layout.url_of(path))
    return result.warnings


def _built_page(build: BuildFiles, file: Any) -> BuiltPage | None:
    """Pair a file's page with its final HTML. Return None if this build did not convert it, or wrote no HTML."""
    page, html_file = build.converted.get(file.src_uri), Path(file.abs_dest_path)
    if page is None or not html_file.is_file():
        return None
    content = "" if file.src_uri in build.extended_late else file.page.content
    return BuiltPage(page, html_file.read_bytes().decode(errors="replace"), build.parser.parse_edited, content)


def _meta(build: BuildFiles, file: Any) -> Mapping[str, Any]:
    """Return a page's front matter as written, overlaid with MkDocs' `page.meta`.

    Both are needed, because plugins may add values to `page.meta` or remove those meant for them. A page whose front
    matter cannot be read is marked as private.
    """
    page = build.converted.get(file.src_uri)
    try:
        header = page.source.header if page else header_of(file.content_string, key_values=True)
        written = meta_of(build.site, file.src_uri, header, Dependencies(build.watch))
    except (MdselError, OSError, ValueError):
        return {"mdsel": False}
    return {**written, **(getattr(file.page, "meta", None) or {})}


def _remove_hidden_embeds(embedding: BuiltPage, built_pages: Mapping[str, BuiltPage], html_file: Path) -> list[int]:
    """Delete from the embedding page's HTML file any embedded text that its original page hides.

    A hook can hide text after another page has embedded it. Return the line numbers of the affected embeds.
    A passage is a piece of a block's text. Its `key` is that text without whitespace, and `runs` locate it in the HTML.
    """
    hidden_keys: dict[int, set[str]] = {}  # By the embed's line number, which is also that of its blocks.
    for embed in embedding.original.source.embeds:
        originals = (built_pages[path] for path in embed.files if path in built_pages)
        hidden_keys[embed.line] = {passage.key for original in originals for passage in original.hidden_passages()}
    if not any(hidden_keys.values()):
        return []
    shown = (passage for passage in embedding.comparison.passages if passage.runs and not passage.is_reworded)
    leaks = [passage for passage in shown if passage.key in hidden_keys.get(passage.block.lines[0], ())]
    if leaks:
        html, region = html_file.read_bytes().decode(errors="replace"), embedding.comparison.html
        offset, runs = html.index(region.html), [region.runs[run] for leak in leaks for run in leak.runs or ()]
        for run in sorted(runs, key=lambda run: -run.start):  # Delete from the end, so that other offsets stay valid.
            html = html[: offset + run.start] + html[offset + run.end :]
        html_file.write_bytes(html.encode())
    return sorted({leak.block.lines[0] for leak in leaks})


def _nav_as_config(items: Iterable[Any]) -> list[Any]:
    """Convert MkDocs' navigation objects to the lists and mappings of a config's `nav`."""
    nav: list[Any] = []
    for item in items:
        # `item.title` falls back to the page's content. Only a title from the navigation is in `vars(item)`.
        link = [{vars(item).get("title"): item.file.src_uri}] if item.is_page else []
        # A plugin can make a page the head of a section.
        nav += link if item.children is None else [{item.title: [*link, *_nav_as_config(item.children)]}]
    return nav
