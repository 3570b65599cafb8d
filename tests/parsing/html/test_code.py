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
