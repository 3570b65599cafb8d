import inspect
import pickle
from pathlib import Path

import pytest
from markdown.extensions.toc import TocExtension

import mdsel_ext


def test_every_public_name_exists():
    assert all(getattr(mdsel_ext, name) for name in dir(mdsel_ext))
    assert not hasattr(mdsel_ext, "Page")


def test_a_collection_maps_namespaces_to_the_pages_that_can_be_read(write):
    write({"a.md": "---\nwhen: 2020-01-02\n---\n# A\n\nOne.", "sub/b.md": "# B", "bad.md": b"\xff"})
    site = mdsel_ext.load(Path())
    assert list(site) == ["a", "sub/b"] and "bad" not in site and "c" not in site
    assert [error.code for error in site.errors] == ["NOT_UTF8"] and site.warnings == []
    assert site["a"].meta["when"].year == 2020 and site["a"].title == "A" and site["a"].file_path == "a.md"
    assert site.select_one("b::#b") is site["sub/b"].select_one("#b")
    assert [node.title for node in site.select("heading[0]")] == ["A", "B"]
    assert site.excerpt("a.md#a?max_words=2").content == "# A [truncated]"
    assert site.read("a.md")["content"] == "- A\n  - One."
    with pytest.raises(KeyError):
        site["c"]


def test_load_raises_only_if_nothing_opens(write):
    write({"a.md": "# A"})
    assert [error.file for error in mdsel_ext.load("a.md", "gone.md").errors] == ["gone.md"]
    with pytest.raises(mdsel_ext.MdselError, match=r"gone\.md"):
        mdsel_ext.load(["gone.md"])


def test_a_cached_page_renders_what_was_read_not_what_is_on_disk(write):
    write({"a.md": "```py\nold = 1\n```"})
    mdsel_ext.load(".")["a"]
    doc = mdsel_ext.load(".")["a"]
    write({"a.md": "new"})
    assert '<span class="n">old</span>' in doc.excerpt("block:code", format="html").content


def test_parse_accepts_extension_objects_and_options():
    doc = mdsel_ext.parse("# A b", "n", [TocExtension(separator="_"), "mdsel"], {"mdsel": {"words": "whitespace"}})
    assert doc.select_one("n::#a-b").id == "a_b" == doc.tree[0].get("id")
    with pytest.raises(mdsel_ext.MdselError, match="no_such"):
        mdsel_ext.parse("x", extensions=["no_such"])


def test_a_node_selects_among_its_descendants():
    doc = mdsel_ext.parse("# A\n\none\n\n## B\n\n!!! tip\n    two\n")
    section = doc.select_one("#b")
    assert [node.text for node in section.select("block:paragraph")] == ["two"]
    assert section.select("#a") == section.select("document") == []
    assert section.parent.children[1] is section and section.parent.parent.parent is None
    assert section.select_one("block:paragraph").breadcrumb == ["A", "B", "Tip"]


def test_errors_survive_pickling():
    with pytest.raises(mdsel_ext.SelectorNotFound) as caught:
        mdsel_ext.parse("# Tide").select_one("#tied")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.code, copy.suggestions) == ("NO_MATCH", ["doc::#tide"])


def test_every_public_name_has_a_docstring_of_its_own():
    undocumented = []
    for name in mdsel_ext.__all__:
        item = getattr(mdsel_ext, name)
        members = inspect.getmembers(item) if inspect.isclass(item) else []
        for member in (item, *(value for key, value in members if not key.startswith("_"))):
            function = member.fget if isinstance(member, property) else getattr(member, "func", member)
            is_from_the_package = str(getattr(function, "__module__", "")).startswith("mdsel_ext")
            # A named tuple without a docstring gets its signature as its docstring.
            if is_from_the_package and (not function.__doc__ or function.__doc__.startswith(f"{name}(")):
                undocumented.append(function.__qualname__)
    assert undocumented == []


def test_the_types_of_results_are_exported(write):
    write({"a.md": "one two"})
    part = mdsel_ext.load().excerpt("block", max_words=1)
    results = [part, part.pagination, mdsel_ext.check(), mdsel_ext.compile("root"), mdsel_ext.window("x")]
    assert all(getattr(mdsel_ext, type(result).__name__) is type(result) for result in results)


def test_threads_share_a_collection(write, shell):
    program = """
import random, sys, mdsel_ext
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-5)
site = mdsel_ext.load(".")
def work(seed):
    found = {}
    for number in random.Random(seed).sample(range(20), 20):
        node = site.select_one(f"p{number}::#s")
        assert "--mdsel--" not in node.markdown and "<h2" in node.excerpt(format="html").content
        assert node in [hit.node for hit in site.search(f"word{number}x")] and len(site) == 20
        found[number] = node, node.elements
    return found
first, *others = ThreadPoolExecutor(4).map(work, range(4))
print(all(other == first for other in others))
"""
    embeds = {number: f'--mdsel-- "p{number - 1}.md#s/block[0]"' if number % 3 else "" for number in range(20)}
    write({"run.py": program, **{f"p{n}.md": f"## S\n\nword{n}x\n\n{embed}" for n, embed in embeds.items()}})
    assert shell("python run.py").out == "True\n"
