"""Read the pages of real builds."""

import re
from pathlib import Path

import pytest

import mdsel_ext
from mdsel_ext.api.document import Document
from tests.parsing.html.reading import markdown, read

pytestmark = pytest.mark.host

CONFIG = """
site_name: Fleet
markdown_extensions:
  - abbr
  - admonition
  - attr_list
  - def_list
  - footnotes
  - md_in_html
  - tables
  - toc: {permalink: true}
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.details
  - pymdownx.highlight: {pygments_lang_class: true, anchor_linenums: true}
  - pymdownx.superfences:
      custom_fences:
        - {name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format ''}
  - pymdownx.tabbed: {alternate_style: true}
  - pymdownx.tasklist: {custom_checkbox: true}
"""
GUIDE = """\
# Guide

An API costs \\$5[^price], or $x_1 < y$.

## Version 1.2

- tight
    - nested
- [x] done

!!! warning "Mind the `gap`"

    1. loose

        ```py title="a.py" linenums="1"
        print(1)  # (1)!
        ```

    2. again

    ???+ tip

        === "One"

            > quoted

        === "Two"

            | a | b |
            | :--- | ---: |
            | `x|y` | 2 |

## Version 1.2

term
:   meaning

$$
a^2
$$

## 概要

```mermaid
graph LR
  A --> B
```

## Cards {#overview}

<!-- -->

<div class="grid cards" markdown>

- **Fast**

    ---

    Very.

</div>

[^price]: Without tax.

*[API]: An interface
"""
UNTITLED = "Only text.\n\n## Part\n\nMore.\n"


def facts(document):
    nodes = [node for node in document.walk() if node.type != "document"]
    return [(node.selector.split("::")[1], node.id, node.title, node.lang, node.kind, node.text) for node in nodes]


@pytest.mark.parametrize(
    ("host", "theme"),
    [("mkdocs", "material"), ("mkdocs", "mkdocs"), ("mkdocs", "readthedocs"), ("zensical", "material")],
)
def test_a_built_page_has_the_blocks_of_its_source(write, shell, host, theme):
    files = {"docs/index.md": "# Home\n", "docs/guide.md": GUIDE, "docs/untitled.md": UNTITLED}
    root = write({"mkdocs.yml": f"{CONFIG}theme: {{name: {theme}, font: false}}\n", **files})
    assert shell(f"{host} build").status == 0
    sources = mdsel_ext.load(root, host=host)
    guide, untitled = (read(Path("site", name, "index.html").read_text("utf-8")) for name in ("guide", "untitled"))
    assert facts(Document(guide)) == facts(sources["guide"])
    assert facts(Document(untitled)) == facts(sources["untitled"])
    assert untitled.title == "Untitled"
    assert markdown(guide) == GUIDE.replace(' linenums="1"', "").strip()


def test_plugins_pages(write, shell):
    config = "theme: {name: material, font: false}\nplugins: [blog, mkdocstrings, {encryptcontent: {kdf_pow: 1}}]\n"
    write(
        {
            "mkdocs.yml": CONFIG + config,
            "boat.py": 'def sail(knots: int) -> None:\n    """Go.\n\n    Args:\n        knots: The speed.\n    """\n',
            "docs/api.md": "# API\n\n::: boat.sail\n    options: {show_root_heading: true}\n",
            "docs/secret.md": "---\npassword: a-long-enough-Passw0rd-for-this\n---\n# Secret\n\nHidden.\n",
            "docs/blog/index.md": "# News\n",
            "docs/blog/posts/a.md": "---\ndate: 2020-01-02\n---\n# Launch\n\nAfloat.[^1]\n\n[^1]: Just.\n",
        }
    )
    ran = shell("mkdocs build")
    assert ran.status == 0, ran.err

    def page(path):
        return read(Path("site", path, "index.html").read_text("utf-8"))

    function = Document(page("api")).select_one("#boat.sail")
    assert (
        function.select_one("block:table").text == "Name\tType\tDescription\tDefault\nknots\tint\tThe speed.\trequired"
    )
    assert "Source code" not in function.text
    assert markdown(page("blog/2020/01/02/launch")) == "# Launch\n\nAfloat.[^1]\n\n[^1]: Just."
    assert page("blog").text.split()[:2] == ["News", "Launch"]
    with pytest.raises(mdsel_ext.MdselError, match="encrypted"):
        page("secret")


SPHINX = """\
Guide
=====

.. contents::

Costs :math:`x_1` [#price]_.

.. _sailing:

Version 1.2
-----------

- one
- two

.. code-block:: python
   :caption: a.py
   :linenos:

   print(1)

.. warning:: Deep water.

.. math:: a^2

= =
a b
= =
1 2
= =

.. py:function:: sail(knots: int) -> None

   Go.

   :param knots: The speed.

Version 1.2
-----------

.. toctree::

   other

.. [#price] Without tax.
"""
FROM_SPHINX = """\
# Guide

Costs $x_1$ [^1].

## Version 1.2

- one
- two

```python title="a.py"
print(1)
```

!!! warning

    Deep water.

$$
a^2
$$

| a | b |
| --- | --- |
| 1 | 2 |

`sail(knots: int) → None`

:   Go.

    Parameters:
    :   **knots** – The speed.

## Version 1.2

[^1]: Without tax."""


@pytest.mark.parametrize("theme", ["alabaster", "furo", "sphinx_rtd_theme", "pydata_sphinx_theme"])
def test_sphinx(write, shell, theme):
    write({"conf.py": f"html_theme = {theme!r}", "index.rst": SPHINX, "other.rst": "Other\n=====\n"})
    assert shell("sphinx-build -q . site").status == 0
    html = Path("site/index.html").read_text("utf-8")
    page = read(html)
    assert markdown(page) == FROM_SPHINX
    assert [heading.id for heading in page.blocks_of("heading")] == ["guide", "version-1-2", "id2"]
    assert {block.id for block in page.blocks if block.id} <= set(re.findall(r' id="([^"]+)"', html))
    found = [Document(page).select_one(f"#{name}").type for name in ("sailing", "sail", "price")]
    assert found == ["heading:h2", "block:definition", "block:footnote"]
