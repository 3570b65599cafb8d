"""Finding the places in a page where a build adds content, and the ids that this content could have.

Such a "placeholder" is a plugin's directive, a template tag, or text that a hook looks for.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mdsel_ext.linking.hook_strings import hook_strings
from mdsel_ext.linking.possible_ids import AnyId, ApiIds, ArgumentIds, IdKind, RewordedIds, words_of
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.hooks import Hook, HookModule
from mdsel_ext.site.plugins import enabled, rewriting_plugins, traits_by_prefix
from mdsel_ext.sources.files.directives import directives_of, without_code_spans
from mdsel_ext.text.front_matter import header_value
from mdsel_ext.text.margins import MARGIN_CHARS

# A template tag that may add more than a few words to a sentence: a statement, a call, or a tag on its own.
_LARGE_TEMPLATE = re.compile(r"\{%|\{\{[^{}]*[(|]|^\{\{.*\}\}$|(?:#|\b(?:id|name)=.?)[\w-]*\{\{")
_API_DIRECTIVE = re.compile(r"(?:#+ *)?::: ?([\w.]+)")
_MATERIAL_IDS = re.compile(r"__(?:comments|consent|drawer|search|skip|source|toc|(?:nav|palette)_[\d_]+)")
_CODE_ID_WORDS = frozenset({"tabbed", "codelineno", *map(str, range(1000))})  # as in `__tabbed_1_2`
_USUAL_FRONT_MATTER = frozenset({"title", "description", "hide", "tags", "icon", "status", "date", "search", "social"})


class _Placeholder(NamedTuple):
    line_index: int | None  # Its line's index in the source, or None if it concerns the whole page.
    maker: str  # What replaces it, as the subject of a sentence.
    ids: IdKind = AnyId()  # How the ids of its content are made.
    text: str = ""  # What they are made from.
    may_link: bool = True  # Whether its content may have links.


class Placeholders:
    """The placeholders of one page. They do not keep the page in memory."""

    def __init__(self, page: Page, site: SiteConfig, hooks: Sequence[Hook]) -> None:
        self._site, self._file, self._origins = site, page.file, page.source.origins
        self._all = list(_Finder(page, site).find(hooks))

    @cached_property
    def _by_kind(self) -> dict[IdKind, dict[str, _Placeholder]]:
        """The first placeholder with each key, for each way of making ids."""
        by_kind: dict[IdKind, dict[str, _Placeholder]] = {}
        for placeholder in self._all:
            for key in placeholder.ids.keys_of_line(placeholder.text):
                by_kind.setdefault(placeholder.ids, {}).setdefault(key, placeholder)
        return by_kind

    def why_may_make(self, id: str) -> str | None:
        """Return the reason to think that a build may give the page an id, or None if nothing could."""
        if self._site.has_material_theme and _MATERIAL_IDS.fullmatch(id):
            return "the theme may add this id"
        matches = (by_key.get(key) for kind, by_key in self._by_kind.items() for key in kind.keys_of_id(id))
        found = next(filter(None, matches), None)
        if found is None:
            return None
        line = "" if found.line_index is None else f":{self._origins[found.line_index]}"
        return f"{found.maker} may add this id at {self._file}{line}"

    def with_links(self) -> list[tuple[int, str]]:
        """Return the line number and the maker of each placeholder whose content may have links, in source order."""
        found = (placeholder for placeholder in self._all if placeholder.may_link)
        return sorted({(1 if index is None else self._origins[index] or 1, maker) for index, maker, *_ in found})


class _Finder:
    """Searches one page for placeholders."""

    def __init__(self, page: Page, site: SiteConfig) -> None:
        self._page, self._site = page, site

    def find(self, hooks: Sequence[Hook]) -> Iterator[_Placeholder]:
        """Yield the placeholders of the site's plugins and extensions, and then those of its hooks."""
        yield from self._of_plugins()
        for hook in hooks:
            if hook.rewrites_pages:
                yield from self._of_hook(hook)

    def _lines_with(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the index of each line that has a text outside code, and the line without its margin."""
        page = self._page
        for index, line in enumerate(page.source.lines) if text in page.derived(_whole_text) else ():
            if (
                text in line
                and page.verbatim_line_types.get(index) != "block:code"
                and text in without_code_spans(line)
            ):
                yield index, line.lstrip(MARGIN_CHARS).rstrip()

    def _of_plugins(self) -> Iterator[_Placeholder]:
        page, site = self._page, self._site
        plugins = traits_by_prefix([*site.plugins, *(site.extensions or ())]) if page.directives else []
        code_includes = "|".join(plugin.code_include for plugin in plugins if plugin.code_include)
        for index in directives_of(page, site, with_templates=False) if page.directives else ():
            if code_includes and re.search(code_includes, page.source.lines[index]):
                yield _Placeholder(index, "an extension", ArgumentIds(_CODE_ID_WORDS), may_link=False)
                continue
            name = self._api_name(index)
            yield _Placeholder(index, "a plugin or extension", ApiIds() if name else AnyId(), name)
        if any(plugin.lists_pages and plugin.lists_pages(options, page.file) for plugin, options in enabled(site)):
            yield _Placeholder(None, "a plugin's list of pages", may_link=False)
        if site.custom_dir and header_value(page.source.header, "template"):
            yield _Placeholder(None, "the page's template", may_link=False)
        if names := rewriting_plugins(site):
            maker = f"the plugin {names[0]}" if len(names) == 1 else "a plugin"
            yield from self._templates(maker)
            yield from (
                _Placeholder(index, maker) for index, line in self._lines_with(":::") if index not in page.directives
            )
            for index, line in self._lines_with("<!--"):
                # A comment that names the plugin is surely meant for it.
                if any(words_of(name) & words_of(line) - {"markdown", "mkdocs"} for name in names):
                    yield _Placeholder(index, maker)
                else:
                    yield _Placeholder(index, maker, ArgumentIds(), line, may_link=False)

    def _api_name(self, index: int) -> str:
        """Return the name of the Python object that a line documents, or "" if it is another kind of directive."""
        site, lines = self._site, self._page.source.lines
        directive = _API_DIRECTIVE.fullmatch(lines[index].lstrip(MARGIN_CHARS).rstrip())
        dotted = [plugin.has_dotted_ids(options) for plugin, options in enabled(site) if plugin.has_dotted_ids]
        is_python = bool(dotted) and all(dotted)
        is_shared = any(plugin.documents_objects for plugin in traits_by_prefix(site.extensions or ()))
        has_own_handler = any(re.match(r"[>\s]+handler:(?! *python)", line) for line in lines[index + 1 : index + 3])
        return directive[1] if directive and is_python and not (is_shared or has_own_handler) else ""

    def _templates(self, maker: str) -> Iterator[_Placeholder]:
        """Yield the template tags that could make an id. A variable in the middle of a sentence cannot."""
        for index, line in (*self._lines_with("{{"), *self._lines_with("{%")):
            if index in self._page.derived(_heading_titles) or _LARGE_TEMPLATE.search(line):
                yield _Placeholder(index, maker)

    def _of_hook(self, hook: Hook) -> Iterator[_Placeholder]:
        maker = f"the hook {hook.name}"
        if not hook.modules:  # It could not be read.
            yield from (_Placeholder(index, maker) for index, _ in self._lines_with("<!--"))
        if not hook.modules or any(not module.names.isdisjoint(("from_string", "Template")) for module in hook.modules):
            yield from self._templates(maker)
        if "on_page_read_source" in hook.events:
            yield _Placeholder(None, maker)
        for module in hook.modules:
            yield from self._of_module(module, maker)

    def _of_module(self, module: HookModule, maker: str) -> Iterator[_Placeholder]:
        """Yield the placeholders that one module of a hook may replace.

        A module that has no other input can make an id only from its own strings and from the line that it replaces.
        """
        page, strings = self._page, hook_strings(tuple(module.strings), module.replaced)
        if strings.id_words:  # It may add the same heading to any page.
            yield _Placeholder(None, maker, ArgumentIds(strings.id_words), may_link=False)
        if module.has_other_input:
            keys = set(re.findall(r"(?m)^([\w-]+):", page.source.header)) - _USUAL_FRONT_MATTER
            if not {page.file, posixpath.basename(page.file), *keys}.isdisjoint(module.strings):
                yield _Placeholder(None, maker)
        found = {
            index: line
            for first, alternatives in strings.markers.items()
            for index, line in self._lines_with(first)
            if any(all(map(line.__contains__, others)) for others in alternatives)
        }
        for line in strings.whole_lines & page.derived(_bare_lines):
            # Every paragraph of one word is a whole line, so a word alone is too weak a sign.
            found.update(item for item in self._lines_with(line) if item[1] == line and not line.isalpha())
        for index, line in found.items():
            if module.has_other_input:
                yield _Placeholder(index, maker)
            elif page.derived(_heading_titles).get(index):
                yield _Placeholder(index, maker, RewordedIds(line, strings.words), line, strings.may_link)
            else:
                yield _Placeholder(index, maker, ArgumentIds(strings.id_words), line, strings.may_link)


def _whole_text(page: Page) -> str:
    return "\n".join(page.source.lines)


def _bare_lines(page: Page) -> set[str]:
    return {line.lstrip(MARGIN_CHARS).rstrip() for line in page.source.lines}


def _heading_titles(page: Page) -> dict[int, str | None]:
    """Return the title of each heading, by the index of its line."""
    return {section.first: section.title for section in page.blocks_of("heading")}
