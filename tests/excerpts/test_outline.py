import pytest

from mdsel_ext import MdselError, parse

NODE = parse(
    "# A <a id='was'></a>\n\nOne\ntwo.\n\n- tight\n    - inner\n\nand\n\n1. loose\n\n    more\n\nTerm\n: meaning\n\n"
    '!!! tip\n    First.\n\n    Second.\n\n=== "Tab"\n    Body.\n\n```sh\nls\n```\n\n| h |\n|---|\n| 1 |'
).select_one("#a")


def test_each_type_of_block_has_its_headline():
    read = NODE.read()
    assert read["content"].split("\n") == [
        *(
            "- One two.",
            "- list",
            "  - tight",
            "    - list",
            "      - inner",
            "- and",
            "- list",
            "  - loose",
            "    - more",
        ),
        *("- Term :: meaning", "- Tip ;; First.", "  - Second.", "- Tab >> Body.", "- sh >> ls", "- table >> h 1"),
    ]
    assert read["aliases"] == ["was"]
    assert read["content_properties"] == {"children_rendered": 15, "children_total": 15, "content_truncated": False}


def test_an_outline_keeps_to_its_limits():
    assert NODE.read(depth=0)["content"] == "" and "content" not in NODE.read("none")
    tree = NODE.read("structured", depth=2, child_limit=4)["content_tree"]
    assert [(entry["title"], len(entry["children"])) for entry in tree] == [("One two.", 0), ("list", 1), ("and", 0)]
    clipped = NODE.read(max_content_length=100)
    assert len(clipped["content"]) <= 100 and clipped["content_properties"]["content_truncated"]
    assert parse("a\n\n" * 2500).read("root")["content_properties"]["children_total"] == 2000
    with pytest.raises(MdselError, match="0 to 10"):
        NODE.read(depth=11)
