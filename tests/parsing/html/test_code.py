import pytest

from tests.parsing.html.reading import in_main


@pytest.mark.parametrize(
    ("html", "lang", "title"),
    [
        ("<pre>a\n  b</pre>", None, None),
        ("<div class=highlight-default><div class=highlight><pre>a\n  b\n</pre></div></div>", None, None),
        ("<div class=language-en><p>Text</p><ul><li><pre>a\n  b</pre></ul></div>", None, None),
        ("<pre><code class='language-c++ hljs'>a\n  b</code></pre>", "c++", None),
        ("<pre class=language-js><span>a<br></span><span>  b<br></span><button>Copy</button></pre>", "js", None),
        ("<pre data-language=sh><div><div>a</div></div><div><div>  b</div></div></pre>", "sh", None),
        ("<pre><span class=linenos>1</span>a\n<span class=linenos>2</span>  b</pre>", None, None),
        ("<div class=mermaid>a\n  b</div>", "mermaid", None),
        ('<div class=highlight><span class=filename>say "a"</span><pre>a\n  b</pre></div>', None, 'say "a"'),
    ],
)
def test_code_has_its_language_and_title(html, lang, title):
    page = in_main(html)
    (code,) = page.blocks_of("block:code")
    assert (page.text_of(code), code.lang, code.title) == ("a\n  b", lang, title)


@pytest.mark.parametrize(
    "lines",
    [
        "<span class=line>f(</span>\n<span class='line diff remove'> 1</span>\n<span class='line diff add'> 2</span>",
        "<div class=ec-line>f(</div><div class='ec-line del'> 1</div><div class='ec-line ins'><div> 2</div></div>",
    ],
)
def test_removed_and_added_lines_keep_their_signs(lines):
    caption = "<figcaption class=header><span class=title>a.js</span></figcaption>"
    page = in_main(f"<figure class='frame has-title'>{caption}<pre><code>{lines}</code></pre></figure>")
    (code,) = page.blocks_of("block:code")
    assert (page.text, code.title) == (" f(\n- 1\n+ 2", "a.js")
