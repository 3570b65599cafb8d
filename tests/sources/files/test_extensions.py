"""Which of a config's extensions are loaded, with and without trust."""


def test_trust_includes_from_the_config_s_folder_and_skips_what_needs_its_host(write, mdsel):
    config = "markdown_extensions: [mdx_include, {material.extensions.preview: {targets: {include: ['*']}}}]"
    write({"p/mkdocs.yml": config, "p/part.txt": "included", "p/docs/a.md": "{!part.txt!}"})
    assert mdsel("select", "a.md", "p", "--trust", "-f", "text") == (0, "included\n", "")


def test_a_harmless_extension_needs_no_trust(write, mdsel):
    write({"mkdocs.yml": "markdown_extensions: [mdx_truly_sane_lists]", "docs/a.md": "- a\n  - b"})
    assert mdsel("select", "a::block:list[1]", "-f", "text") == (0, "b\n", "")


def test_a_site_s_own_module_with_a_harmless_name_needs_trust(write, mdsel, monkeypatch):
    monkeypatch.syspath_prepend(
        write({"mkdocs.yml": "markdown_extensions: [mdx_math]", "mdx_math.py": "1/0", "docs/a.md": "a"})
    )
    assert "could run code or read files. Pass --trust" in mdsel("index").json["warnings"][0]


def test_trust_is_not_advised_for_what_is_not_installed(write, mdsel):
    write({"mkdocs.yml": "markdown_extensions: [no_such_kiln]", "docs/a.md": "a", "docs/b.md": "b"})
    assert mdsel("index").json["warnings"] == [
        "mkdocs.yml: the extension no_such_kiln was skipped, because it is not installed. "
        "Install it in the same environment as mdsel."
    ]
