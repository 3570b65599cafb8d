"""Tests of moving sections in pages that are Jinja templates."""

import re
from pathlib import Path

import pytest

from mdsel_ext import mv

MACROS = "plugins: [macros]\nextra: {internal: false}\n"
SECTIONS = "## One\n\nFirst {{ v }}.\n\n## Two\n\nSecond.\n"
SET = '{% set v = "1.2" %}'


def page(above="", below="", sections=SECTIONS):
    return f"# A\n\n{above}\n\n{sections}\n{below}\n"


@pytest.mark.parametrize(
    ("text", "section", "line", "problem"),
    [
        (page("{% if internal %}", "{% endif %}"), "one", 5, "takes it out of {% if internal %}"),
        (page("{%- if internal -%}", "{%- endif %}"), "two", 5, "takes it out of {%- if internal -%}"),
        (page("{% if a %}x{% else %}", "{% endif %}"), "one", 5, "takes it out of {% if a %}"),
        (page("{% for v in [1, 2] %}", "{% endfor %}"), "one", 5, "takes it out of {% for v in [1, 2] %}"),
        (page("{#", "#}"), "one", 5, "takes it out of a comment"),
        (page("{% raw %}", "{% endraw %}"), "one", 7, "takes it out of a raw block"),
        (page("{% raw %}", "{% endraw %}"), "two", 7, "takes it out of a raw block"),
        (page("{% raw %}", "{% endraw %}", "## Two\n"), "two", 7, "takes it out of a raw block"),
        (page(SET), "one", 7, f"separates it from {SET}, which defines `v`"),
        (page("{% set v %}\n1\n{% endset %}"), "one", 9, "separates it from {% set v %},"),
        (page("{% macro v() %}1{% endmacro %}"), "one", 7, "which defines `v`"),
        (page("{% from 'm.txt' import u as v %}"), "one", 7, "which defines `v`"),
        (page(SET, sections="## One\n\n{% include 'm.txt' %}\n"), "one", 7, "which defines `v`"),
        (page(sections=f"## Zero\n\n{SET}\n\n{SECTIONS}"), "zero", 11, "which defines `v`"),
        ("\ufeff" + f"---\na: '{{% raw %}}'\n---\n{page(SET)}".replace("\n", "\r\n"), "one", 10, "which defines `v`"),
    ],
)
def test_a_line_cannot_leave_what_it_depends_on(site, refused, text, section, line, problem):
    site({"a.md": text}, MACROS)
    error = refused(f"a#{section}", "n.md")
    assert (error.code, error.file, error.line) == ("NOT_EDITABLE", "docs/a.md", line) and problem in error.message


@pytest.mark.parametrize(
    ("destination", "problem"),
    [
        ("{% raw %}\n\n## B\n\n## C\n\n{% endraw %}\n", "puts it into a raw block"),
        ("{% if internal %}\n\n## B\n\n## C\n\n{% endif %}\n", "puts it into {% if internal %}"),
        (f"{SET}\n\n## B\n", f"would take `v` from {SET}"),
    ],
)
def test_a_line_cannot_arrive_in_another_context(site, refused, destination, problem):
    site({"a.md": page(), "b.md": destination}, MACROS)
    assert problem in refused("a#one", "b#b").message


def test_a_move_within_a_page_and_a_merge_are_checked(site, refused):
    site({"a.md": page(sections=f"## Zero\n\n{SET}\n\n{SECTIONS}"), "b.md": "{% set w = 1 %}\n\n# B {{ w }}\n"}, MACROS)
    assert "defines `v`" in refused("a#one", "a#zero", before=True).message
    assert refused("b.md", "a#a").file == "docs/b.md"


@pytest.mark.parametrize(
    ("options", "files", "problem"),
    [
        ("{render_by_default: false, force_render_paths: d/}", {}, "puts it into a raw block or a page that is not"),
        ("{}", {"d/.meta.yml": "v: 3"}, "separates it from the front matter `v: 3`"),
        ("{j2_block_start_string: '[%', j2_block_end_string: '%]'}", {"d/a.md": page("[% set v = 1 %]")}, "[% set"),
    ],
)
def test_the_sites_settings_count(site, refused, options, files, problem):
    site({"d/a.md": page(), **files}, f"plugins: [meta, macros: {options}]\n")
    assert problem in refused("d/a#one", "n.md").message


def test_zensicals_extension_counts(site, refused):
    site({"a.md": page(SET)}, extensions="[zensical.extensions.macros]")
    assert "defines `v`" in refused("a#one", "n.md", host="zensical").message


def test_a_snippet_is_not_a_template(site, write, refused):
    site({"a.md": '--8<-- "s.txt"\n'}, MACROS)
    write({"s.txt": page()})
    assert "takes it out of a raw block or a page that is not evaluated" in refused("a#one", "n.md").message


@pytest.mark.host
@pytest.mark.parametrize("host", ["mkdocs", "zensical"])
def test_an_independent_section_shows_the_same_afterwards(site, shell, host):
    def built():
        assert shell(f"{host} build --clean").status == 0
        return sorted(
            re.findall(r"<p[^>]*>(T-.*?)</p>", "".join(map(Path.read_text, Path("site").glob("*/index.html"))))
        )

    whole = "## Whole\n\n{% if internal %}\n\nT-staff\n\n{% else %}\n\nT-all\n\n{% endif %}\n"
    raw = "{% raw %}\n\n## Plain\n\nT-plain\n\n## Kept\n\nT-{{ w }}\n\n{% endraw %}\n"
    site({"a.md": page(SET, raw, f"{whole}\n## Same\n\nT-{{{{ v }}}}\n\n## End\n"), "b.md": f"# B\n\n{SET}\n"}, MACROS)
    before = built()
    for old, new in [("a#whole", "n.md"), ("a#same", "b.md"), ("a#plain", "p.md")]:
        assert mv(old, new, host=host).unmended == []
    assert built() == before == ["T-1.2", "T-all", "T-plain", "T-{{ w }}"]


@pytest.mark.parametrize("config", ["", "plugins: [macros: {render_by_default: false}]\n"])
def test_a_page_that_is_not_evaluated_has_no_blocks(moved, config):
    assert "n.md" in moved({"a.md": page("{% if internal %}", "{% endif %}")}, "a#one", "n.md", config)


def test_the_line_is_listed_if_a_hook_may_evaluate_the_page(site, write):
    site({"a.md": page("{% if internal %}", "{% endif %}")}, "hooks: [hook.py]\n")
    write({"hook.py": ""})
    (listed,) = mv("a#one", "n.md").unmended
    assert listed.startswith("docs/n.md:1: If a hook or a plugin evaluates") and "{% if internal %}" in listed
