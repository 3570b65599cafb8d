"""What the plugin does once the site is written: it holds each page to its HTML, and publishes it."""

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
    layout = build.build_layout
    # Of two pages with one URL, the later one wrote the HTML.
    built = {file.dest_uri: file for file in files.documentation_pages() if layout.is_built(file.src_uri)}
    by_name = {file.src_uri: file for file in built.values()}
    shown = {name: found for name, file in by_name.items() if (found := _judge(build, file))}
    for name in [name for name, found in shown.items() if found.original.source.embeds]:
        if lines := _take_back_embeds(shown[name], shown, Path(by_name[name].abs_dest_path)):
            shown[name] = _judge(build, by_name[name]) or shown[name]
            log.warning(
                f"{name}:{lines[0]}: The built source page withholds this embed's text, so it was taken out of the "
                "HTML. A search index may still have it: remove the embed."
            )

    publication = Publication(build.site, options, lambda file, reason: log.info(not_published(file, reason)))
    for name, file in by_name.items():
        page = shown.get(name)
        is_unchanged = name not in build.converted and output.previous.has(name)  # A dirty build skipped it.
        is_public = (page or is_unchanged) and publication.add(name, _meta(build, file), page)
        if is_public and page and (lines := page.left_out()):
            log.info(f"{name}:{lines[0]}: What its HTML does not show is not published ({len(lines)} in all).")

    if inspects:
        write_inspector_data({name: shown.get(name) for name in publication.metas}, layout, output)
    result = publication.write(_as_written(nav.items), layout, output, partial(map, shown.__getitem__))
    for warning in result.warnings:
        log.warning(warning)
    for name, found in shown.items():
        url, html = layout.url_of(name), Path(by_name[name].abs_dest_path)
        add_to_head(html, found.original, url, output, inspects, options["copy_button"])


def _judge(build: BuildFiles, file: Any) -> BuiltPage | None:
    page, path = build.converted.get(file.src_uri), Path(file.abs_dest_path)
    if page is None or not path.is_file():
        return None
    return BuiltPage(page, path.read_text("utf-8", "replace"), build.parser.parse_edited, file.page.content)


def _meta(build: BuildFiles, file: Any) -> Mapping[str, Any]:
    """Plugins may have added to it, or have taken out what was meant for them."""
    page = build.converted.get(file.src_uri)
    try:
        header = page.source.header if page else header_of(file.content_string, key_values=True)
        written = meta_of(build.site, file.src_uri, header, Dependencies(build.watch))
    except (MdselError, OSError, ValueError):
        return {"mdsel": False}
    return {**written, **(getattr(file.page, "meta", None) or {})}


def _take_back_embeds(host: BuiltPage, shown: Mapping[str, BuiltPage], path: Path) -> list[int]:
    """A hook can hide a page after another has embedded it. Returns the lines of the embeds that were emptied."""
    hidden = {
        embed.line: {passage.key for file in embed.files if file in shown for passage in shown[file].hidden_passages()}
        for embed in host.original.source.embeds
    }
    leaks = [p for p in host.passages if p.runs and p.key in hidden.get(p.block.lines[0], ())]
    if leaks:
        html = path.read_text("utf-8", "replace")
        for start, end in sorted((host.built.spans[run] for leak in leaks for run in leak.runs or ()), reverse=True):
            html = html[: host.built.offset + start] + html[host.built.offset + end :]
        path.write_text(html, "utf-8")
    return sorted({leak.block.lines[0] for leak in leaks})


def _as_written(items: Iterable[Any]) -> list[Any]:
    """The navigation, in the form that a config gives it."""
    written: list[Any] = []
    for item in items:
        # A page's `title` falls back on its content. Only one that the navigation gave is set on it.
        own = [{vars(item).get("title"): item.file.src_uri}] if item.is_page else []
        # A plugin can make a page the head of a section.
        written += own if item.children is None else [{item.title: [*own, *_as_written(item.children)]}]
    return written
