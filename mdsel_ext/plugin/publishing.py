"""The plugin's work after MkDocs has written the site: compare each page with its HTML, and publish it."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from mkdocs.plugins import get_plugin_logger

from mdsel_ext.dependencies import Dependencies
from mdsel_ext.errors import MdselError
from mdsel_ext.hosts.build_files import BuildFiles
from mdsel_ext.plugin.browser_data import add_to_head, write_inspector_data
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publication import Publication, not_published
from mdsel_ext.site.privacy import meta_of
from mdsel_ext.text.front_matter import header_of

log = get_plugin_logger("mdsel")


def publish(
    build: BuildFiles, files: Any, nav: Any, options: Mapping[str, Any], output: Output, inspects: bool
) -> None:
    """Write the published files of a finished build, and the inspector's data if `inspects` is true.

    `files` and `nav` are MkDocs' objects, and `options` are the plugin's.
    """
    layout = build.build_layout
    # If two pages have the same URL, the HTML is that of the later one.
    by_destination = {file.dest_uri: file for file in files.documentation_pages() if layout.has_known_url(file.src_uri)}
    by_name = {file.src_uri: file for file in by_destination.values()}
    built_pages = {name: built_page for name, file in by_name.items() if (built_page := _built_page(build, file))}
    for name in [name for name, built_page in built_pages.items() if built_page.original.source.embeds]:
        if lines := _remove_hidden_embeds(built_pages[name], built_pages, Path(by_name[name].abs_dest_path)):
            built_pages[name] = _built_page(build, by_name[name]) or built_pages[name]
            log.warning(
                f"{name}:{lines[0]}: This embed's text was removed from the HTML, because the built source page "
                "hides it. The search index may still contain the text, so remove the embed."
            )

    publication = Publication(build.site, options, lambda file, reason: log.info(not_published(file, reason)))
    for name, file in by_name.items():
        built_page = built_pages.get(name)
        is_unchanged = name not in build.converted and name in output.previous_documents  # A dirty build skipped it.
        is_public = (built_page or is_unchanged) and publication.add(name, _meta(build, file), built_page)
        if is_public and built_page and (lines := built_page.left_out_lines()):
            log.info(f"{name}:{lines[0]}: Blocks that the built HTML lacks are not published ({len(lines)} in all).")

    if inspects:
        write_inspector_data({name: built_pages.get(name) for name in publication.metas}, layout, output)
    result = publication.write(_nav_as_config(nav.items), layout, output, partial(map, built_pages.__getitem__))
    for warning in result.warnings:
        log.warning(warning)
    for name, built_page in built_pages.items():
        url, html = layout.url_of(name), Path(by_name[name].abs_dest_path)
        add_to_head(html, built_page.original, url, output, inspects, options["copy_button"])


def _built_page(build: BuildFiles, file: Any) -> BuiltPage | None:
    """Pair a file's page with its final HTML. Return None if this build did not convert it, or wrote no HTML."""
    page, path = build.converted.get(file.src_uri), Path(file.abs_dest_path)
    if page is None or not path.is_file():
        return None
    return BuiltPage(page, path.read_text("utf-8", "replace"), build.parser.parse_edited, file.page.content)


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


def _remove_hidden_embeds(embedding: BuiltPage, built_pages: Mapping[str, BuiltPage], path: Path) -> list[int]:
    """Delete embedded text that its source page hides from the HTML file at `path`.

    A hook can hide text after another page has embedded it. Return the line numbers of the affected embeds.
    """
    hidden: dict[int, set[str]] = {}  # The keys of the hidden passages, by the embed's line number.
    for embed in embedding.original.source.embeds:
        sources = (built_pages[file] for file in embed.files if file in built_pages)
        hidden[embed.line] = {passage.key for source in sources for passage in source.hidden_passages()}
    leaks = [p for p in embedding.passages if p.runs and p.key in hidden.get(p.block.lines[0], ())]
    if leaks:
        html, region = path.read_text("utf-8", "replace"), embedding.built_html
        for start, end in sorted((region.spans[run] for leak in leaks for run in leak.runs or ()), reverse=True):
            html = html[: region.offset + start] + html[region.offset + end :]
        path.write_text(html, "utf-8")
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
