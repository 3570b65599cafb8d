"""Converting a title from a config or from front matter to plain text.

The themes of all hosts insert such a title into the page without escaping it, so it is HTML.
"""

import re

from mdsel_ext.text.words import one_line

_ELEMENT_NAME = r"[a-z][a-z0-9-]*"
_ATTRIBUTE = r"\s[\w:-]+="


def title_text(title: object) -> str:
    """Return a title as one line of text, without its markup and with its entities decoded.

    A tag such as the one in `List<T>` or in `The <table> element` stays. A browser would drop it, but its author meant
    it as text. So a tag counts as markup only if it is closed, has an attribute with a value, or breaks a line.
    """
    text = str(title)
    if "<" not in text and "&" not in text:
        return one_line(text)
    from mdsel_ext.text.html import HTML_TAG, unescape

    text = re.sub(r"(?is)<!--.*?-->|<(script|style|svg|template)[\s>].*?</\1\s*>", "", text)
    tags = list(re.finditer(HTML_TAG, text))
    markup: set[re.Match[str]] = set()
    unclosed: dict[str, list[re.Match[str]]] = {}
    for tag in tags:
        name, attributes = tag["name"].lower(), tag["attributes"]
        if tag["slash"]:
            markup.update((unclosed[name].pop(), tag) if unclosed.get(name) else ())
            continue
        unclosed.setdefault(name, []).append(tag)
        if name in ("br", "wbr") or (re.fullmatch(_ELEMENT_NAME, tag["name"]) and re.search(_ATTRIBUTE, attributes)):
            markup.add(tag)
    pieces, position = [], 0
    for tag in filter(markup.__contains__, tags):
        pieces += [text[position : tag.start()], " " if tag["name"].lower() == "br" else ""]
        position = tag.end()
    return one_line(unescape("".join([*pieces, text[position:]])))
