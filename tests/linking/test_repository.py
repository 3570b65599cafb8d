"""GitHub's rules for links."""

import pytest

from mdsel_ext import check, links

FILES = {
    "mkdocs.yml": "site_name: s\nsite_url: https://s.example/\nmarkdown_extensions: [attr_list]",
    "docs/guide.md": "!!! note\n\n## Smoke & veil\n\n## Tools {#kit}\n",
    "sub/README.md": '<h1 align="center">The sub</h1>\n\n<a name="Old"></a><h2>Inline</h2>\n',
    "inner/.git": "",
    "inner/a.md": "",
    "src/a.py": "",
    "build/out.md": "",
    ".gitignore": "build/\n",
}


@pytest.mark.parametrize(
    ("url", "status"),
    [
        *((url, "ok") for url in ("../docs/guide.md#smoke--veil", "/docs/guide.md#tools-kit", "/", "../sub/#the-sub")),
        *(
            (url, "ok")
            for url in ("/sub/README.md#Old", "/sub#user-content-The-Sub", "/src/a.py#L1", "#top", "#readme")
        ),
        *((url, "broken") for url in ("/docs/guide.md#smoke-veil", "/docs/guide.md#kit", "/docs/guide", "/sub#no")),
        *((url, "broken") for url in ("/docs/Guide.md", "/build/out.md", "../../project/mkdocs.yml")),
        ("https://s.example/guide/#kit", "external"),
        ("https://s.example/guide/#smoke--veil", "broken"),
        ("../../../issues", "external"),
        *(("/sub/README.md#inline", "ok"), ("/src#no", "broken"), ("/inner", "ok"), ("/inner/a.md", "broken")),
    ],
)
def test_where_a_link_leads(write, shell, url, status):
    write({**FILES, "notes/a.md": f'<details>\n\n- [a]({url})\n\n</details>\n\n<p><img src="{url}"></p>\n'})
    shell("git init -q")
    assert [link["status"] for link in links("notes", github=True)] == [status, status]


def test_a_link_to_a_site_s_page_leads_to_the_node_that_its_selectors_name(write):
    write({**FILES, "README.md": "[a](docs/guide.md#tools-kit)"})
    assert [(link["file"], link["to"]) for link in links(to="guide#kit", github=True)] == [("README.md", "guide::#kit")]


def test_a_site_s_pages_keep_the_site_s_rules(write):
    write({**FILES, "docs/a.md": "[ok](guide.md#kit) [no](guide.md#smoke--veil) [no](../sub/README.md)"})
    assert [link["status"] for link in links(github=True)] == ["ok", "broken", "broken"]


def test_without_git_a_missing_absolute_path_is_not_verified(write):
    write({"a.md": "[a](/a.md) [b](/b.md)"})
    report = check(unverified=True, github=True)
    assert report.errors == [] and ["/b.md was not verified" in warning for warning in report.warnings] == [True]
