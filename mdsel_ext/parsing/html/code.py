"""Reduce each code block to a `<pre>` that has only text, with its language and title as attributes."""

import re
from itertools import islice

from mdsel_ext.parsing.html.tree import REMOVED, Element, classes, plain_text, raw_text, rewrite, sweep, with_class

_LANGUAGE_CLASS = re.compile(r"(?:language|lang|highlight(?:-source)?)-([\w#.+-]+)")
_NO_LANGUAGE = ("default", "none")  # Sphinx uses these names when the author gave none.
# The classes of the elements that a highlighter puts around a block.
_WRAPPER_CLASS = re.compile(r"highlight|codehilite|language-|literal-block-wrapper|codeBlock|sourceCode|^frame\b")
_TITLE_CLASS = re.compile(r"filename|code-block-caption|codeBlockTitle|title$")
_LINE_NUMBER_CLASSES = ("linenos", "lineno")
# The classes with which Shiki and Expressive Code mark a line as removed or added. Their style sheets draw the sign.
_DIFF_SIGNS = {("diff", "remove"): "-", ("diff", "add"): "+", ("ec-line", "del"): "-", ("ec-line", "ins"): "+"}


def simplify_code(content: Element) -> None:
    for table in content.iter("table"):
        if {"highlighttable", "codehilitetable"} & set(classes(table)):
            _remove_number_column(table)
    for diagram in with_class(content, "mermaid", "div"):
        if diagram.find(".//pre") is None:
            diagram.tag = "pre"
    for maths in with_class(content, "arithmatex", "pre"):
        maths.tag = "div"
    sweep(content)
    for pre in list(content.iter("pre")):
        wrappers = _wrappers(pre)
        language, title = _language(pre, wrappers), _take_title(wrappers)
        ids = [element_id for element in (pre, *wrappers) if (element_id := element.get("id"))]
        rewrite(pre, "pre", _code(pre), language=language, title=title, id=ids[0] if ids else "")
    sweep(content)


def _remove_number_column(table: Element) -> None:
    """Turn the table that puts line numbers beside code into plain wrappers."""
    for element in list(table.iter("table", "thead", "tbody", "tr", "th", "td", "div")):
        element.tag = REMOVED if "linenos" in classes(element) else "section"
        element.set("class", f"{element.get('class', '')} highlight")


def _wrappers(pre: Element) -> list[Element]:
    """Return the elements that a highlighter put around a block, innermost first, and retag them."""
    wrappers = []
    for parent in islice(pre.iterancestors(), 8):
        if parent.tag not in ("div", "figure", "section") or not _WRAPPER_CLASS.search(parent.get("class", "")):
            break
        wrappers.append(parent)
    for wrapper in wrappers:
        wrapper.tag = "section"  # A `<div>` would be taken for one that the author wrote.
    return wrappers


def _language(pre: Element, wrappers: list[Element]) -> str:
    """Return the language that the HTML names, or "" if it names none."""
    for element in (*islice(pre.iterchildren("code"), 1), pre, *wrappers):
        names = classes(element)
        declared = element.get("data-language") or element.get("data-lang")
        for name in [*names, f"language-{declared}"] if declared else names:
            if (found := _LANGUAGE_CLASS.fullmatch(name)) and found[1] not in _NO_LANGUAGE:
                return found[1]
        if "mermaid" in names:
            return "mermaid"
    return ""


def _take_title(wrappers: list[Element]) -> str:
    """Remove the title of a block from its wrappers, and return its text."""
    title = ""
    for wrapper in wrappers:
        for child in islice(wrapper, 3):
            # With line numbers, the title is in a row of its own.
            for element in islice(child.iter(), 4):
                if element.tag in ("pre", REMOVED):
                    break
                if element.tag == "span" and classes(element) == ["lang"]:  # VitePress repeats the language here.
                    element.tag = REMOVED
                elif not title and _TITLE_CLASS.match(element.get("class", "")) and element.find(".//pre") is None:
                    title, element.tag = plain_text(element), REMOVED
    return title


def _code(pre: Element) -> str:
    """Return a block's text without line numbers. Some highlighters end lines with elements instead of newlines."""
    for number in pre.xpath("descendant::span/@class[starts-with(., 'lineno')]/.."):
        if classes(number)[0] in _LINE_NUMBER_CLASSES:
            number.tag = REMOVED
    sweep(pre)
    _write_diff_signs(pre)
    for line_break in pre.iter("br"):
        line_break.tail = f"\n{line_break.tail or ''}"
    for line in reversed(list(pre.iter("div"))):
        if not raw_text(line).endswith("\n") and not (line.tail or "").startswith("\n"):
            line.tail = f"\n{line.tail or ''}"
    return re.sub(r"\r\n?", "\n", raw_text(pre))


def _write_diff_signs(pre: Element) -> None:
    """If some lines of a block are marked as removed or added, start each line as a diff does."""
    lines = [line for line in pre.iterfind("code/*") if not {"line", "ec-line"}.isdisjoint(classes(line))]
    signs = [next((sign for names, sign in _DIFF_SIGNS.items() if {*names} <= {*classes(line)}), " ") for line in lines]
    for line, sign in zip(lines, signs, strict=True) if "".join(signs).strip() else ():
        line.text = sign + (line.text or "")
