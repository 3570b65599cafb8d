"""Tests of what a build writes and reports for the option `anchor_redirects`."""

import json
import re

PAGES = {"docs/index.md": "# Home\n\nText.", "docs/a.md": "# A\n\n## Fire\n\nHot."}


def config(entries):
    return f"plugins: [{{mdsel: {{snapshot: true, anchor_redirects: {json.dumps(entries)}}}}}]"


def test_each_bad_entry_fails_a_strict_build(built):
    problems = {
        ("index.md#a", "gone.md#fire"): "the site has no page gone.md",
        ("index.md#b", "a.md#cold"): "the HTML of a.md has no id cold",
        ("index.md#c", "index.md#c"): "its redirects form a loop",
        ("gone.md#a", "a.md#fire"): "gone.md is not a page",
        ("index.md", "a.md"): "its key must be",
        ("index.md#d", None): "its target must be",
        ("index.md#e", "javascript://x"): "its target must be",
    }
    site = built(config(dict(problems.keys())), PAGES, status=1)
    reported = dict(re.findall(r"The entry (\S+) of anchor_redirects does not work: (.*)", site["log"]))
    assert len(reported) == len(problems) and "mdselRedirect" not in site["index.html"]
    assert all(reported[old].startswith(problem) for (old, _), problem in problems.items())


def test_only_the_old_page_has_a_script_and_a_dirty_build_replaces_it(built):
    site = built(config({"index.md#fire": "a.md#fire"}), PAGES)
    assert [name for name, text in site.items() if "mdselRedirect" in text] == ["index.html"]
    assert site["index.md"] == "# Home\n\nText.\n"
    html = built(config({"index.md#fire": "a.md#a"}), {}, "--dirty")["index.html"]
    assert html.count("data-mdsel-redirects") == 1 and '[["fire","a/#a"]]' in html
