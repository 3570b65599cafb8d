"""Restore the Markdown of maths, footnote marks and emoji in built HTML, before the HTML is converted."""

import re
from collections.abc import Container
from html import escape

from mdsel_ext.text.html import EMOJI_CLASSES, unescape

VERBATIM_TAG = "mdsel-verbatim"  # The text of an element with this tag is Markdown already.

_FOOTNOTE_MARK = re.compile(r"""(?s)<sup id=["']?fnref\d*:([^"'>]+)["']?>(?:(?!<sup id).)*?</sup>""")
_MATH = re.compile(r"""(?s)<(span|div) [^<>]*\barithmatex\b[^<>]*>([^<>]*)</\1>""")
# Maths for MathJax 2, with its preview. The groups are the mode of a block, and the TeX.
_MATH_SCRIPT = re.compile(
    r"""(?s)(?:<\w+ class=["']?MathJax_Preview[^<>]*>[^<>]*</\w+>\s*)?"""
    r"""<script type=["']?math/tex(; *mode=display)?[^<>]*>((?:(?!<script).)*?)</script>"""
)
_EMOJI_CLASS = "|".join(EMOJI_CLASSES)
_EMOJI = re.compile(rf"""<img(?=[^<>]*\sclass=["']?(?:{_EMOJI_CLASS})\b)[^<>]*?\salt=["']?([^\s"'<>]*)[^<>]*>""")


def restore_syntax(markup: str, footnotes: Container[str] | None = None) -> str:
    """Replace maths and footnote marks with verbatim elements, and images of emoji with their characters.

    If the labels of the page's `footnotes` are given, the marks of any other footnotes are removed.
    """

    def footnote(mark: re.Match[str]) -> str:
        return _verbatim(f"[^{mark[1]}]") if footnotes is None or mark[1] in footnotes else ""

    def tex(script: re.Match[str]) -> str:
        return f"<div>{_verbatim(rf'$${script[2]}$$')}</div>" if script[1] else _verbatim(rf"\({script[2]}\)")

    markup = _FOOTNOTE_MARK.sub(footnote, markup)
    if "arithmatex" in markup:  # A test for a substring is much faster than these patterns.
        markup = _MATH.sub(lambda math: f"<{math[1]}>{_verbatim(unescape(math[2]))}</{math[1]}>", markup)
    if "math/tex" in markup:
        markup = _MATH_SCRIPT.sub(tex, markup)
    return _EMOJI.sub(lambda image: image[1], markup)


def _verbatim(text: str) -> str:
    return f"<{VERBATIM_TAG}>{escape(text)}</{VERBATIM_TAG}>"
