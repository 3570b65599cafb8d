"""The warning that a result would differ with `--github`."""

import pytest

from mdsel_ext import load

README = (
    "# Steps\n\n- Wedge\n  - twice\n\n# Smoke & veil\n\nIt is ~~hot~~. See [steps](#smoke--veil).\n\n# Rest\n\nWait.\n"
)


def notices(ran):
    return (ran.out + ran.err).count("GitHub reads this file")


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("select #steps", 1),
        ("select #steps -f markdown", 0),
        ("select #smoke-veil -f text", 1),
        ("select #rest", 0),
        ("select README::#rest", 0),
        ("select README::#smoke--veil", 1),
        ("select README::#nowhere", 0),
        ("select block:list[1]", 1),
        ("select block:item -s block:list", 1),
        ("select link", 0),
        ("read #steps", 1),
        ("index", 1),
        ("chunks", 1),
        ("search wedge", 1),
        ("search wait", 0),
        ("links", 1),
        ("check", 0),
        ("check --links", 1),
        ("edit README::#smoke--veil --delete", 1),
        ("edit README::#rest --append Then. --dry-run", 0),
        ("rename README::#smoke--veil New", 1),
        ("index --github", 0),
        ("index --no-config", 0),
    ],
)
def test_a_result_has_one_warning_if_it_would_differ(write, mdsel, command, count):
    write({"README.md": README, "OTHER.md": README})
    for _cold_and_cached in range(2):
        assert notices(mdsel(*command.split())) == count


@pytest.mark.parametrize(
    "syntax",
    ["!!! note", '=== "Tab"', "# A {#id}", "![a](b){ width=5 }", "<div markdown>a</div>", "[TOC]", "*[A]: b", "a\n: b"],
)
def test_syntax_that_only_python_markdown_has_turns_the_warning_off(write, mdsel, syntax):
    write({"own.md": f"{README}\n{syntax}\n", "quoted.md": f"{README}\n```\n{syntax}\n```\n"})
    assert (notices(mdsel("index", "own.md")), notices(mdsel("index", "quoted.md"))) == (0, 1)


def test_a_site_s_page_and_a_file_that_reads_the_same_have_no_warning(write, mdsel):
    write({"mkdocs.yml": "site_name: s", "docs/a.md": README, "README.md": README, "SAME.md": "# A\n\n- b\n    - c\n"})
    assert [notices(mdsel("index", path)) for path in (".", "SAME.md", "README.md")] == [0, 0, 1]
    assert notices(mdsel("index", "README.md", "--config", "mkdocs.yml")) == 0


def test_a_diff_and_the_python_interface(write, mdsel):
    write({"a.md": README, "b.md": README.replace("twice", "thrice")})
    assert notices(mdsel("diff", "a.md", "b.md")) == 1
    assert len(load().warnings) == len(load()["a"].warnings) == 1 and load(github=True).warnings == []
