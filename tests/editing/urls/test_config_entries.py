"""Tests of how redirects are written into a config."""

from pathlib import Path

import pytest

from mdsel_ext import MdselError, mv

PAGES = {"docs/a.md": "# A\n", "docs/z.md": "# Z\n"}
# In the configs below, the change adds the text between « and », and removes the text between ‹ and ›.
YAML = [
    "site_name: s  # c\n«plugins:\n  - search\n  - redirects:\n      redirect_maps:\n        a.md: b.md\n»# end\n",
    "\ufeff# c\r\nsite_name: s«\r\nplugins:\r\n  - search\r\n  - redirects:"
    "\r\n      redirect_maps:\r\n        a.md: b.md»",
    "{site_name: s«, plugins: [search, {redirects: {redirect_maps: {a.md: b.md}}}]»}\n",
    "plugins:  # c\n«  - search\n  - redirects:\n      redirect_maps:\n        a.md: b.md\n»site_name: s\n",
    "plugins:‹ []›\n«  - redirects:\n      redirect_maps:\n        a.md: b.md\n»",
    "plugins: [search«, {redirects: {redirect_maps: {a.md: b.md}}}»]  # c\n",
    "plugins: [\n  search«,»  # c\n«  {redirects: {redirect_maps: {a.md: b.md}}}\n»]\n",
    "plugins: [«{»redirects«: {redirect_maps: {a.md: b.md}}}», search]\n",
    "plugins: [redirects: {redirect_maps: {x.md: z.md«, a.md: b.md»}}]\n",
    "plugins:\n- search:\n    lang: en # c\n«- redirects:\n    redirect_maps:\n      a.md: b.md\n»\n# d\nnav: []\n",
    "plugins:\n  - redirects«:»  # c\n«      redirect_maps:\n        a.md: b.md\n»  - search\n",
    "plugins:\n    search: {}\n«    redirects:\n        redirect_maps:\n            a.md: b.md\n»",
    "plugins:\n  redirects:‹ ~›\n«    redirect_maps:\n      a.md: b.md\n»  search:\n",
    "plugins:\n  - redirects:\n      redirect_maps:‹ {}› # c\n«        a.md: b.md\n»",
    "plugins:\n  - redirects:\n      redirect_maps:\n        # c\n        'x.md': !ENV [X, z.md] # d\n"
    "«        a.md: b.md\n»",
    "extra: &x {lang: en}\nplugins:\n  - search: *x\n«  - redirects:\n      redirect_maps:\n        a.md: b.md\n»",
    "plugins:\n- group:\n    enabled: !ENV [X, true]\n    plugins:\n    - redirects«:\n"
    "        redirect_maps:\n          a.md: b.md»\n- group:\n    plugins: [redirects]\n",
]
TOML = [
    '[project]\nsite_name = "s"\n[project.theme]\n«\n[project.plugins.redirects.redirect_maps]\n"a.md" = "b.md"\n»',
    'site_name = """\n[a]"""«\r\n\r\n[plugins.redirects.redirect_maps]\r\n"a.md" = "b.md"»'.replace("\n[a", "\r\n[a"),
    '[project.plugins.redirects.redirect_maps]\n  "x.md" = \'z.md\' # c\n«  "a.md" = "b.md"\n»\n[project.theme]\n',
    '[project.plugins.redirects.redirect_maps] # c\n«"a.md" = "b.md"\n»[project.theme]\n',
    '[project.plugins.redirects]\nenabled = true\n«\n[project.plugins.redirects.redirect_maps]\n"a.md" = "b.md"\n»',
    '[project.plugins.redirects]\nredirect_maps."x.md" = "z.md"\n«redirect_maps."a.md" = "b.md"\n»enabled = true\n',
    '[project]\nplugins.search.enabled = true\n«plugins.redirects.redirect_maps."a.md" = "b.md"\n»site_name = "s"\n',
    '[project.plugins]\nredirects = { redirect_maps = { "x.md" = "z.md"«, "a.md" = "b.md"» } }\n',
    '[project.plugins.redirects]\nredirect_maps = {\n  "x.md" = "z.md", # c\n«  "a.md" = "b.md",\n»}\n',
    '[project.plugins.redirects]\nredirect_maps = {«"a.md" = "b.md"»}\n',
    '[project]\nplugins = { search = {}«, redirects = { redirect_maps = { "a.md" = "b.md" } }» }\n',
    '[project]\nplugins = ["search"«, { redirects = { redirect_maps = { "a.md" = "b.md" } } }»]\n',
    '[project]\nplugins = [{ search = {} }«, { redirects = { redirect_maps = { "a.md" = "b.md" } } }»]\n',
    '[project]\nplugins = [‹"redirects"›«{ redirects = { redirect_maps = { "a.md" = "b.md" } } }», "search"]\n',
    '[project]\nplugins = [{ redirects = {«redirect_maps = { "a.md" = "b.md" }»} }, { search = {} }]\n',
    "[[project.plugins]]\nsearch = {}\n«\n[[project.plugins]]\n\n[project.plugins.redirects.redirect_maps]\n"
    '"a.md" = "b.md"\n»',
]
CONFIGS = [*(("mkdocs.yml", text) for text in YAML), *(("zensical.toml", text) for text in TOML)]


def read(name="mkdocs.yml"):
    return Path(name).read_bytes().decode()


def without(text, marks):
    first, *parts = text.split(marks[0])
    text = first + "".join(part.partition(marks[1])[2] for part in parts)
    return text.translate(dict.fromkeys(map(ord, "«»‹›")))


@pytest.mark.parametrize(("name", "text"), CONFIGS)
def test_a_redirect_is_added_in_the_style_of_the_config_and_can_be_removed(write, name, text):
    write({name: without(text, "«»"), **PAGES})
    assert mv("a.md", "b.md", keep_urls=True).lost_urls == []
    assert read(name) == without(text, "‹›")
    mv("b.md", "a.md", keep_urls=True)
    assert "a.md" not in read(name).replace("b.md: a.md", "").replace('"b.md" = "a.md"', "")
    assert read(name).count("# c") == text.count("# c")


@pytest.mark.parametrize(
    ("base", "child"),
    [
        ("plugins: [search«, {redirects: {redirect_maps: {a.md: b.md}}}»]\n", ""),
        ("plugins: {search: {}}\n", "«plugins:\n  redirects:\n    redirect_maps:\n      a.md: b.md\n»"),
        ("plugins: {redirects: {redirect_maps: {x.md: z.md«, a.md: b.md»}}}\n", "plugins: {search: {}}\n"),
        ("plugins: [redirects]\n", "plugins: [search«, {redirects: {redirect_maps: {a.md: b.md}}}»]\n"),
        ("plugins: [redirects]\n", "plugins: {search: {}«, redirects: {redirect_maps: {a.md: b.md}}»}\n"),
    ],
)
def test_inherited_lists_are_replaced_and_mappings_merged(write, base, child):
    texts = {"base.yml": base, "mkdocs.yml": f"INHERIT: base.yml\n{child}"}
    write({name: without(text, "«»") for name, text in texts.items()} | PAGES)
    warnings = mv("a.md", "b.md", keep_urls=True).warnings
    assert {name: read(name) for name in texts} == {name: without(text, "‹›") for name, text in texts.items()}
    assert any("inherits" in warning for warning in warnings) == ("«" in base)


@pytest.mark.parametrize(
    "plugins", ["[redirects: {enabled: !ENV [CI_ONLY, false]}]", "[group: {enabled: false, plugins: [redirects]}]"]
)
def test_a_disabled_plugin_keeps_nothing(write, plugins):
    write({"mkdocs.yml": f"plugins: {plugins}\n", **PAGES})
    outcome = mv("a.md", "b.md", keep_urls=True)
    assert outcome.lost_urls == ["/a/", "/a/#a"] and "redirects is disabled" in outcome.warnings[0]
    assert read() == f"plugins: {plugins}\n"


@pytest.mark.parametrize(
    "config",
    [
        "plugins: !ENV [PLUGINS, [search]]",
        "extra: {maps: &m {x.md: z.md}}\nplugins: [redirects: {redirect_maps: *m}]",
        "plugins: [redirects: {redirect_maps: &m {x.md: z.md}}]\nextra: {maps: *m}",
        "extra: &m {redirect_maps: {x.md: z.md}}\nplugins: [redirects: {<<: *m}]",
    ],
)
def test_options_that_come_from_elsewhere_are_refused(write, config):
    write({"mkdocs.yml": config, **PAGES})
    with pytest.raises(MdselError, match=r"redirects cannot be written in mkdocs\.yml"):
        mv("a.md", "b.md", keep_urls=True)
    assert read() == config and Path("docs/a.md").exists()


@pytest.mark.parametrize("name", ["mkdocs.yml", "zensical.toml"])
def test_a_path_stays_text(write, name):
    write({name: "nav = []" if "toml" in name else "nav: []", "docs/a: [b], 'c'.md": "# A\n"})
    assert mv("a: [b], 'c'.md", '"d".md', keep_urls=True).lost_urls == []


@pytest.mark.parametrize(("name", "text"), [("mkdocs.yml", ""), ("mkdocs.yml", "# c\n"), ("zensical.toml", "")])
def test_an_empty_config_is_refused(write, name, text):
    write({name: text, **PAGES})
    with pytest.raises(MdselError, match="it is empty"):
        mv("a.md", "b.md", keep_urls=True)
