"""Tests that a move is refused if one of its own steps goes wrong. Each test breaks one step."""

from pathlib import Path

import pytest

from mdsel_ext import MdselError, mv

SITE = {
    "mkdocs.yml": "site_name: s\nnav: [a.md]\nmarkdown_extensions: [mdsel, pymdownx.snippets]\n",
    "docs/a.md": "Shared.\n",
    "docs/link.md": "| k | v |\n|---|---|\n| [a](a.md) | Precious |\n",
    "docs/snippet.md": '--8<-- "docs/a.md"\n',
    "docs/embed.md": '--mdsel-- "a.md"\n',
}


@pytest.mark.parametrize(
    ("step", "result", "file", "words"),
    [
        ("links.spelled_like", "a.md", "docs/link.md", "a link would be damaged"),
        ("links.spelled_like", "link.md", "docs/link.md", "no longer leads to b.md"),
        ("links.spelled_like", "b.md) | (b.md", "docs/link.md", "another type or text"),
        ("links.spelled_like", "b.md)[](b.md", "docs/link.md", "read differently"),
        ("references.update_snippet_lines", None, "docs/snippet.md", "would include other text"),
        ("references.update_embeds", None, "docs/embed.md", "the embed a.md would fail"),
        ("config.quoted_like", "b.md]\nextra_key: [other", None, "other settings"),
        ("config.quoted_like", "[b.md", "mkdocs.yml", "could no longer be read"),
    ],
)
def test_a_wrong_update_is_not_written(write, monkeypatch, step, result, file, words):
    write(SITE)
    assert not mv("a.md", "b.md", dry_run=True).unmended
    monkeypatch.setattr(f"mdsel_ext.editing.refactor.{step}", lambda *_: result)
    with pytest.raises(MdselError, match=words) as caught:
        mv("a.md", "b.md")
    assert (caught.value.code, caught.value.file) == ("EDIT_SPILLS", file)
    assert {name: Path(name).read_text() for name in SITE} == SITE
