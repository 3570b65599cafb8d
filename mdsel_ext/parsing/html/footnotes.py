"""Give the footnotes of Python-Markdown, Sphinx and GitHub's dialect one form, and move them to the end."""

import re
from collections.abc import Iterator

from mdsel_ext.parsing.html.tree import REMOVED, Element, classes, move, plain_text, rewrite, sweep
from mdsel_ext.parsing.html_syntax import VERBATIM_TAG

FOOTNOTE_TAG = "mdsel-footnote"

_LABEL = re.compile(r"\w+(?:[ .:-]\w+)*")


def gather_footnotes(content: Element) -> set[str]:
    """Turn the footnotes into elements with a `label`, and their marks into `[^label]`. Return the labels."""
    labels: dict[str, str] = {}  # The label of each footnote, by its id.
    used: set[str] = set()
    for note, label in list(_footnotes(content)):
        if not _LABEL.fullmatch(label) or label in used:
            label = f"note-{len(used) + 1}"
        while label in used:
            label += "a"
        used.add(label)
        labels.setdefault(note.get("id", ""), label)
        note.tag = FOOTNOTE_TAG
        note.set("label", label)
        move(note, content)
    for mark in content.iter(VERBATIM_TAG):
        if (text := mark.text or "").startswith("[^"):  # A blog's excerpt can have marks without their footnotes.
            mark.text = f"[^{labels[name]}]" if (name := f"fn:{text[2:-1]}") in labels else ""
    for link in list(content.iter("a")) if labels else ():
        url = link.get("href", "")
        if link.get("data-footnote-backref") is not None:
            link.tag = REMOVED
        elif url.startswith("#") and url[1:] in labels and _is_mark(link):
            rewrite(link, VERBATIM_TAG, f"[^{labels[url[1:]]}]")
            if (parent := link.getparent()) is not None and parent.tag == "sup":
                parent.tag = "span"
    sweep(content)
    return used


def _is_mark(link: Element) -> bool:
    return link.get("data-footnote-ref") is not None or bool({"footnote-reference", "footnote-ref"} & {*classes(link)})


def _footnotes(content: Element) -> Iterator[tuple[Element, str]]:
    """Yield each footnote with its label, and mark what is around them for removal."""
    for element in list(content.iterdescendants("div", "section", "aside")):
        if not {"footnote", "footnotes"} & set(classes(element)):
            continue
        if notes := element.findall("ol/li[@id]"):
            element.tag = "section"
            for rule in element.findall("hr"):
                rule.tag = REMOVED
            yield from ((note, re.sub(r"^(?:user-content-)?fn[:-]?", "", note.get("id", ""))) for note in notes)
        elif element.get("id") and (label := element.find("span[@class='label']")) is not None:
            for span in (label, *element.findall("span[@class='backrefs']")):
                span.tag = REMOVED
            yield element, plain_text(label).strip("[]")
