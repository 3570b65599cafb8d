"""Writing llms.txt in the format of llmstxt.org, in such a way that its reference parser finds every page."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mdsel_ext.site.config import SiteConfig, patterns
from mdsel_ext.snapshot.format import UNNAMED_SITE
from mdsel_ext.text.titles import title_text
from mdsel_ext.text.urls import percent_encode
from mdsel_ext.text.words import one_line


class LlmsEntry(NamedTuple):
    """One page's line in llms.txt, with the section that lists it."""

    file: str
    section: str
    title: str
    link: str
    description: str | None


def head(site: SiteConfig, options: Mapping[str, Any]) -> str:
    """Return the site's title and summary, with which both llms.txt and llms-full.txt start."""
    title = f"# {as_text(title_text(site.site_name or '') or UNNAMED_SITE)}\n"
    description = options.get("description") or site.site_description
    return f"{title}\n> {as_text(description)}\n" if description else title


def llms_txt(site: SiteConfig, options: Mapping[str, Any], items: list[LlmsEntry], warnings: list[str]) -> str:
    """Return the text of llms.txt. Append a warning to `warnings` for each pattern that matches no page."""
    # The parser needs text after the summary. It reads any heading there as a section of links, so make those bold.
    preamble = re.sub(r"(?m)^#{2,} *(.*?)[ #]*$", r"**\1**", (options.get("preamble") or "").strip())
    parts = [head(site, options), f"\n{preamble or 'Each link leads to one page of the documentation.'}\n"]
    sections: dict[str, list[LlmsEntry]] = {}
    if options.get("sections"):
        items = list(_by_patterns(options["sections"], items, warnings))
    for item in items:
        sections.setdefault(as_text(item.section) or "Pages", []).append(item)
    for section, listed in sections.items():
        parts.append(f"\n## {section}\n\n")
        for item in listed:
            note = f": {as_text(item.description)}" if item.description else ""
            parts.append(f"- [{as_text(item.title)}]({percent_encode(item.link, '[() ]')}){note}\n")
    return "".join(parts)


def _by_patterns(sections: Mapping[str, list[Any]], items: list[LlmsEntry], warnings: list[str]) -> Iterator[LlmsEntry]:
    """Yield the pages in the order of the `sections` option, with the section and description that it assigns.

    Patterns are as in .gitignore, so one that starts with `!` excludes pages from its section. A page goes in the first
    section that includes it, at the first pattern that matches it. A page that no section includes is left out.
    """
    remaining = {item.file for item in items}
    for section, entries in sections.items():
        descriptions = {pattern: text for entry in entries for pattern, text in _with_descriptions(entry)}
        section_patterns = patterns("\n".join(descriptions))
        for pattern, description in descriptions.items():
            if pattern.startswith("!"):
                continue
            matching = [item for item in items if patterns(pattern).match_file(item.file)]
            if not matching:
                warnings.append(
                    f"The llms.txt section {section} lists {pattern}, which matches no published page. "
                    "Correct or remove it in the option `sections`, whose patterns are relative to `docs_dir`."
                )
            for item in matching:
                if section_patterns.match_file(item.file) and item.file in remaining:
                    remaining.remove(item.file)
                    yield item._replace(section=section, description=description or item.description)


def _with_descriptions(entry: Any) -> list[tuple[str, str | None]]:
    """Return the `(pattern, description)` pairs of one item in a section, which is a pattern or a mapping."""
    if isinstance(entry, dict):
        return [(str(pattern), description) for pattern, description in entry.items()]
    return [(str(entry), None)]


def as_heading(text: str) -> str:
    """Return a level 1 heading with this plain text, in which a final `#` or `{name}` is not read as syntax."""
    return "# " + re.sub(r"#$|\{(?=.*\}$)", r"\\\g<0>", as_text(text))


def as_text(text: object) -> str:
    """Escape plain text as one line of Markdown.

    Brackets become entities, because the reference parser ends a title at any `]`, even an escaped one.
    """
    escaped = re.sub(r"[\\`*]|(?<!\w)_+", lambda marks: "\\" + "\\".join(marks[0]), one_line(str(text)))
    return re.sub(r"&(?=#?\w+;)", "&amp;", escaped).replace("<", "&lt;").replace("[", "&#91;").replace("]", "&#93;")
