"""The public interface's types: what mypy accepts and rejects, and whether real results match their TypedDicts."""

import inspect
import os
import subprocess
import sys
from pathlib import Path
from types import UnionType
from typing import Literal, get_args, get_origin, get_type_hints, is_typeddict

import pytest

import mdsel_ext
from mdsel_ext.api.types import AttributeMode, Diff, ExtensionOptions, HostName, LoadOptions, WordMode
from mdsel_ext.excerpts.outline import OutlineArguments
from mdsel_ext.extension import ATTRIBUTE_MODES
from mdsel_ext.search.index import HitResult
from mdsel_ext.site.config import HOSTS
from mdsel_ext.text.words import MODES

# Under --strict an unused `type: ignore` is an error, so each marked line must fail, and with that code.
PROGRAM = """
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, assert_type

import mdsel_ext
from mdsel_ext import Chunk, Collection, Document, Excerpt, Hits, Link, Node, Outcome, Outline, Report

site = assert_type(mdsel_ext.load("a", [Path("b")], config=False, words="whitespace", host="zensical"), Collection)
doc = assert_type(mdsel_ext.parse("# A", words="cjk"), Document)
node = assert_type(site.select_one("#a"), Node)
assert_type(doc.excerpt("x", format="html", boundary="block"), Excerpt)
assert_type(node.excerpt(9, format="text"), Excerpt)
assert_type(node.read("none"), Outline)
outline = assert_type(site.read("x", include_content="structured", depth=1), Outline)
assert_type(outline["content_tree"][0]["children"][0]["headline"], str)
assert_type(outline["content_properties"]["children_total"], int)
hit = assert_type(site.search("x", 3, depth=3, include_content="markdown"), Hits)[0]
assert_type(hit.result["score"], float)
assert_type(hit.result["lines"], list[int])
chunk = next(assert_type(site.chunks(), Iterator[Chunk]))
assert_type(chunk.get("url"), str | None)
assert_type(site.links(), list[Link])
link = assert_type(mdsel_ext.links(".", to="#a", cache=False), list[Link])[0]
assert_type(link["from"], str)
assert_type(link["status"], Literal["ok", "broken", "external"])
changes = mdsel_ext.diff(site, "new", trust=True)
assert_type(changes["moved"][0]["old"], str)
assert_type(changes.get("nav", [])[0]["after"]["sections"], list[str])
assert_type(mdsel_ext.check(links=True, config=Path("mkdocs.yml")), Report)
assert_type(mdsel_ext.edit("#a", delete=True, trust=True), Outcome)
assert_type(mdsel_ext.rename("#a", "B", host=None), Outcome)
assert_type(mdsel_ext.mv("a.md", "b.md", words="cjk"), Outcome)
assert_type(mdsel_ext.count_words("x", "whitespace"), int)
assert_type(mdsel_ext.paginate("x", 3, "cjk"), list[str])
assert_type(mdsel_ext.__version__, str)
mdsel_ext.makeExtension(attributes="headings", docs_dir=Path("docs"), words=None)

mdsel_ext.anything  # type: ignore[attr-defined]

mdsel_ext.edit("#a", delete=True, trustt=True)  # type: ignore[call-arg]
mdsel_ext.rename("#a", "B", trustt=True)  # type: ignore[call-arg]
mdsel_ext.mv("a.md", "b.md", trustt=True)  # type: ignore[call-arg]
mdsel_ext.diff("a", "b", trustt=True)  # type: ignore[call-arg]
mdsel_ext.links(trustt=True)  # type: ignore[call-arg]
mdsel_ext.check(trustt=True)  # type: ignore[call-arg]
mdsel_ext.makeExtension(name="a")  # type: ignore[call-arg]
site.search("x", dept=3)  # type: ignore[call-arg]
doc.read("x", dept=3)  # type: ignore[call-arg]

mdsel_ext.check(trust="yes")  # type: ignore[arg-type]
mdsel_ext.check(host="sphinx")  # type: ignore[arg-type]
mdsel_ext.links(words="spaces")  # type: ignore[arg-type]
mdsel_ext.load(host="sphinx")  # type: ignore[arg-type]
mdsel_ext.load(words="spaces")  # type: ignore[arg-type]
mdsel_ext.parse("x", words="spaces")  # type: ignore[arg-type]
mdsel_ext.count_words("x", "spaces")  # type: ignore[arg-type]
mdsel_ext.paginate("x", words="spaces")  # type: ignore[arg-type]
mdsel_ext.truncate("x", words="spaces")  # type: ignore[arg-type]
mdsel_ext.makeExtension(words="spaces")  # type: ignore[arg-type]
mdsel_ext.makeExtension(attributes="some")  # type: ignore[arg-type]
doc.excerpt("x", format="txt")  # type: ignore[arg-type]
doc.excerpt("x", boundary="line")  # type: ignore[arg-type]
node.excerpt(format="txt")  # type: ignore[arg-type]
node.excerpt(boundary="line")  # type: ignore[arg-type]
node.read("tree")  # type: ignore[arg-type]
doc.read("x", include_content="tree")  # type: ignore[arg-type]
site.search("x", include_content="tree")  # type: ignore[arg-type]

chunk["text"]  # type: ignore[typeddict-item]
link["target"]  # type: ignore[typeddict-item]
outline["children"]  # type: ignore[typeddict-item]
hit.result["rank"]  # type: ignore[typeddict-item]
changes["added"][0]["old"]  # type: ignore[typeddict-item]
link["status"] == "dead"  # type: ignore[comparison-overlap]
"""

PAGE = """\
# Tides <a id="start"></a>

[ok](#height), [broken](gone.md), [external](mailto:a@b.test), [unverified](sitemap.xml), ![image](gone.png)

--mdsel-- "b.md#b/block[0]"

## Height

!!! note
    Tides rise.

    - and fall
"""


def test_mypy_accepts_right_calls_and_rejects_wrong_ones(write):
    every_name = "".join(f"mdsel_ext.{name}\n" for name in mdsel_ext.__all__)
    write({"program.py": PROGRAM + every_name})
    environment = {**os.environ, "MYPYPATH": str(Path(mdsel_ext.__file__).parents[1])}
    # As for an installed package, errors inside the package are not the program's concern.
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "program.py"]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_the_literals_list_the_choices_that_are_checked_at_run_time():
    assert (get_args(WordMode), get_args(HostName), get_args(AttributeMode)) == (MODES, HOSTS, ATTRIBUTE_MODES)


@pytest.mark.parametrize(
    ("options", "function"), [(LoadOptions, mdsel_ext.load), (OutlineArguments, mdsel_ext.Node.read)]
)
def test_typed_options_match_the_function_that_receives_them(options, function):
    hints, parameters = get_type_hints(function), inspect.signature(function).parameters.values()
    assert get_type_hints(options) == {p.name: hints[p.name] for p in parameters if p.default is not p.empty}


def test_typed_options_match_the_extension():
    assert ExtensionOptions.__optional_keys__ == mdsel_ext.makeExtension().config.keys()


def assert_conforms(value, hint):
    """Check a value against its type, including the keys of every nested TypedDict."""
    if is_typeddict(hint):
        fields = get_type_hints(hint)
        assert type(value) is dict and hint.__required_keys__ <= value.keys() <= fields.keys()
        for key, item in value.items():
            assert_conforms(item, fields[key])
    elif get_origin(hint) is list:
        assert type(value) is list
        for item in value:
            assert_conforms(item, *get_args(hint))
    elif get_origin(hint) is Literal:
        assert value in get_args(hint)
    else:
        assert type(value) in (get_args(hint) if isinstance(hint, UnionType) else [hint])


def assert_all_conform(results, hint):
    """Check each result, and check that the results between them use every declared key."""
    assert_conforms(results, list[hint])
    assert set().union(*results) == get_type_hints(hint).keys()


@pytest.fixture
def sites(write):
    """Load the same pages twice, from a named site with a URL and from a site with neither."""
    configs = {"with": "site_url: https://site.test/\n", "without": ""}
    for name, url in configs.items():
        config = f"site_name: s\n{url}markdown_extensions: [admonition, mdsel]"
        write({f"{name}/mkdocs.yml": config, f"{name}/docs/a.md": PAGE, f"{name}/docs/b.md": "# B\n\nTides turn."})
    write({"with/docs/c.md": "Tides, without a title."})
    return [mdsel_ext.load("named=with"), mdsel_ext.load("without")]


def test_chunks_have_their_declared_keys(sites):
    assert_all_conform([chunk for site in sites for chunk in site.chunks()], mdsel_ext.Chunk)


def test_links_have_their_declared_keys(sites):
    assert_all_conform([link for site in sites for link in site.links()], mdsel_ext.Link)


@pytest.mark.parametrize("mode", ["none", "markdown", "structured"])
def test_an_outline_has_its_required_keys_in_every_mode(sites, mode):
    assert_conforms(sites[0].read("a.md", include_content=mode), mdsel_ext.Outline)


def test_outlines_have_their_declared_keys(sites):
    nodes = list(sites[0]["named/a"].walk())
    assert_all_conform([node.read(mode) for node in nodes for mode in ("markdown", "structured")], mdsel_ext.Outline)


def test_hits_have_their_declared_keys(sites):
    modes = ("none", "markdown", "structured")
    results = [hit.result for site in sites for mode in modes for hit in site.search("tides", include_content=mode)]
    assert_conforms(results, list[HitResult])
    # Only containers, code and tables have a detail, and a hit is none of those.
    assert set().union(*results) == get_type_hints(HitResult).keys() - {"detail"}


def test_a_diff_has_its_declared_keys(write):
    old = "# A\n\nOne two three.\n\n## B\n\nb\n\n## C\n\nc\n\n## Gone\n\nlost"
    new = "# A\n\nOne two three four.\n\n## C\n\nc\n\n## B\n\nb\n\n## New\n\nfresh"
    write({"old.md": old, "new.md": new})
    changes = mdsel_ext.diff("old.md", "new.md")
    assert_conforms(changes, Diff)
    assert all(changes.values())


def test_changes_of_the_navigation_have_their_declared_keys(write):
    for side, nav in (("old", "[a.md, Gone: 'https://site.test/']"), ("new", "[Guide: [A: a.md]]")):
        write({f"{side}/mkdocs.yml": f"nav: {nav}", f"{side}/docs/a.md": "# A"})
    changes = mdsel_ext.diff("old", "new")
    assert_conforms(changes, Diff)
    assert {change["type"] for change in changes["nav"]} == {"page", "section", "link"}
