"""Each of these fails if an upstream package changes something that `upstream.py` relies on."""

from xml.etree.ElementTree import Element

import markdown
import pytest
from markdown.util import HTML_PLACEHOLDER

from mdsel_ext import upstream


def priorities(registry):
    return {item.name: item.priority for item in registry._priority}


def test_priorities_put_each_hook_between_the_right_processors():
    extensions = ["attr_list", "toc", "meta", "pymdownx.snippets", "pymdownx.critic", "pymdownx.superfences"]
    md = markdown.Markdown(
        extensions=[*extensions, "pymdownx.tabbed"], extension_configs={"pymdownx.tabbed": {"slugify": str}}
    )
    lines, tree = priorities(md.preprocessors), priorities(md.treeprocessors)
    lines.pop("pymdownx-pre-norm-ws", None)  # It only takes control characters out.
    assert upstream.BEFORE_INCLUDES > lines.pop("snippet") > upstream.AFTER_INCLUDES > upstream.EMBEDS
    assert max(lines.values()) < upstream.EMBEDS and min(lines.values()) > upstream.BEFORE_BLOCKS
    assert upstream.BEFORE_INLINE > tree["inline"] > tree["attr_list"] > upstream.BEFORE_TOC > tree["toc"]
    assert "tab_slugs" in tree and min(tree.values()) > upstream.AFTER_TREE


def test_the_block_loop_calls_processors_as_parse_blocks_does():
    class Watcher:
        enter = step = leave = lambda *arguments: None

    def asked(watcher):
        md, calls = markdown.Markdown(extensions=["extra", "admonition"]), []
        for processor in md.parser.blockprocessors:
            processor.test = lambda *given, test=processor.test: (
                calls.append((test.__qualname__, given[1])) or test(*given)
            )
        upstream.BlockLoop(md).watch(watcher)
        md.parser.parseBlocks(Element("div"), ["a\n# B", "- c\n    - d", "[e]: /f", "[g", "!!! note\n    > h"])
        return calls

    assert asked(Watcher()) == asked(None) != []


def test_placeholders():
    md = markdown.Markdown(extensions=["pymdownx.critic"])
    md.convert("{++a++}")
    line = md.lines[0]
    assert upstream.critic_mode(md) == "view"
    assert [found[0] for found in upstream.CRITIC_PLACEHOLDER.finditer(line)] == list(upstream.critic_marks(md)) != []
    assert upstream.PLACEHOLDER.fullmatch(HTML_PLACEHOLDER % 7)[1] == "7"
    assert HTML_PLACEHOLDER.startswith(upstream.STASH_OPENING)


def test_the_state_of_extensions_can_be_read():
    extensions = ["footnotes", "toc", "codehilite", "pymdownx.arithmatex"]
    md = markdown.Markdown(extensions=extensions, extension_configs={"toc": {"permalink_class": "own"}})
    html = md.convert("a[^n]\n\n[^n]: Note.")
    assert upstream.footnote_texts(md) == {"n": "Note."} and f'<li id="{upstream.footnote_id(md, "n")}"' in html
    assert (upstream.permalink_class(md), upstream.has_codehilite(md), upstream.has_math(md)) == ("own", True, True)


def test_every_snippet_goes_through_the_hooks(write):
    write({"a.txt": '--8<-- "b.txt"', "b.txt": "end"})
    md, seen = markdown.Markdown(extensions=["pymdownx.snippets"]), []
    snippets = upstream.Snippets(
        md,
        lambda name: seen.append(name) or snippets.find(name),
        lambda lines, *more, **options: seen.append(lines[0]) or snippets.expand(lines, *more, **options),
    )
    assert md.convert('--8<-- "a.txt"') == "<p>end</p>"
    assert seen == ['--8<-- "a.txt"', "a.txt", '--8<-- "b.txt"', "b.txt", "end"]
    assert snippets.is_restricted


@pytest.mark.parametrize(
    "extensions",
    [["fenced_code", "codehilite"], ["pymdownx.superfences", "pymdownx.highlight", "pymdownx.inlinehilite"]],
)
def test_skipping_decoration_leaves_pygments_out(extensions):
    source = "```py\nx = 1\n```\n\n`#!py y = 2`\n\n    :::py\n    z = 3"
    md = markdown.Markdown(extensions=extensions)
    upstream.skip_decoration(md)
    assert "<span" in markdown.markdown(source, extensions=extensions) and "<span" not in md.convert(source)
