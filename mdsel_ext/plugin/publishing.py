"""What the plugin does once the site is written: it holds each page to its HTML, and publishes it."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mdsel_ext.dependencies import Dependencies
from mdsel_ext.errors import MdselError
from mdsel_ext.hosts.build_files import BuildFiles
from mdsel_ext.plugin.browser_data import add_to_head, write_inspector_data
from mdsel_ext.publish.built_html import contents_of
from mdsel_ext.publish.built_page import BuiltPage
from mdsel_ext.publish.output import Output
from mdsel_ext.publish.publisher import Publisher
from mdsel_ext.site.navigation import listing
from mdsel_ext.site.privacy import meta_of, opts_out
from mdsel_ext.text.front_matter import header_of

Log = logging.LoggerAdapter[Any]


def publish(
    build: BuildFiles,
    files: Any,
    nav: Any,
    options: Mapping[str, Any],
    output: Output,
    site_dir: str,
    inspects: bool,
    log: Log,
) -> None:
    # Of two pages with one URL, the later one wrote the HTML.
    built = {file.dest_uri: file for file in files.documentation_pages() if build.build_layout.is_built(file.src_uri)}
    by_name = {file.src_uri: file for file in built.values()}
    shown = {name: found for name, file in by_name.items() if (found := _judge(build, file))}
    for name in [name for name, found in shown.items() if found.original.source.embeds]:
        if lines := _take_back_embeds(shown[name], shown, Path(by_name[name].abs_dest_path)):
            shown[name] = _judge(build, by_name[name]) or shown[name]
            log.warning(
                f"{name}:{lines[0]}: The built source page withholds this embed's text, so it was taken out of the "
                "HTML. A search index may still have it: remove the embed."
            )

    pages: dict[str, BuiltPage | None] = {}
    metas = {}
    for name, file in by_name.items():
        metas[name] = _meta(build, file)
        if opts_out(options, name, metas[name]):
            continue
        if name not in shown:  # A dirty build has left its HTML as it was.
            if name not in build.converted and output.previous.has(name):
                pages[name] = None
        elif shown[name].is_withheld:
            log.info(f"{name} is not published, as its HTML does not show its text.")
        else:
            pages[name] = shown[name]
            if lines := shown[name].left_out():
                log.info(f"{name}:{lines[0]}: What its HTML does not show is not published ({len(lines)} in all).")

    if inspects:
        write_inspector_data(pages, build.build_layout, output, site_dir)
    listed = [item._replace(is_kept=not pages[item.file]) for item in listing(_as_written(nav.items), pages, metas)]
    publisher = Publisher(build.site, build.build_layout, options, listed, output)
    for warning in publisher.publish(pages[item.file] for item in listed).warnings:
        log.warning(warning)
    for name, found in shown.items():
        url, html = build.build_layout.url_of(name), Path(by_name[name].abs_dest_path)
        add_to_head(html, found.original, url, output, inspects, options["copy_button"])


def _judge(build: BuildFiles, file: Any) -> BuiltPage | None:
    page, path = build.converted.get(file.src_uri), Path(file.abs_dest_path)
    if page is None or not path.is_file():
        return None
    return BuiltPage(
        page, contents_of(path.read_text("utf-8", "replace"), file.page.content), build.parser.parse_edited
    )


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
