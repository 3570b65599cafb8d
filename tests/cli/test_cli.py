import json
import os
import pty
import re
import signal
import subprocess
import time

import pytest

from mdsel_ext.cli.arguments import COMMANDS, parser_for
from mdsel_ext.excerpts.outline import READ_VIEW, SEARCH_VIEW

PAGE = "Intro.\n\n# Tide\n\nOne two three.\n\n## Ebb\n\n```sh\nls\n```\n"
SLOW = {f"{number}.md": "A *b* [c](d).\n\n" * 1500 for number in range(12)}


def test_index(write, mdsel):
    write({"a.md": PAGE})
    ran = mdsel("index", "--max-words", 6)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", ran.json["timestamp"])
    assert list(ran.json) == ["success", "command", "timestamp", "data"]
    (document,) = ran.data["documents"]
    assert document["headings"][0] == {
        "selector": "a::#tide",
        "ordinal": "a::heading:h1[0]",
        "type": "heading:h1",
        "lines": [3, 11],
        "depth": 1,
        "text": "Tide",
        "content_preview": "Tide",
        "word_count": 1,
        "truncated": False,
        "children_count": 2,
        "section_word_count": 6,
        "section_truncated": True,
    }
    assert mdsel("index", "-f", "text").out == (
        "a  (a.md; paragraphs: 2, code blocks: 1)\n  (before the first heading)  a::root  (1 word)\n"
        "  Tide  a::#tide  (6 words)\n    Ebb  a::#ebb  (2 words)\n"
    )


def test_next_selects_the_following_page(write, mdsel):
    write({"a.md": PAGE})
    match = mdsel("select", "section[0]", "--max-words", 4, "a.md").data["matches"][0]
    assert (match["type"], match["next"]) == ("section", "a::#tide/page[1]?max_words=4")
    match = mdsel("select", match["next"]).data["matches"][0]
    assert (match["type"], match["content"]) == ("page", "three.\n\n## Ebb\n\n```sh\n")


def test_partial_results_are_returned_with_the_errors(write, mdsel):
    write({"a.md": PAGE, "bad.md": b"\xff"})
    ran = mdsel("select", "a::#ebb", "-s", "a::#eb", "-s", "a::]", "-s", "bad::root")
    assert (ran.status, ran.json["partial_results"], ran.codes) == (
        4,
        ["a::#ebb"],
        ["NOT_UTF8", "NO_MATCH", "INVALID_SYNTAX"],
    )
    assert ran.json["unresolved_selectors"] == ["a::#eb", "a::]", "bad::root"]
    assert [mdsel(*arguments).status for arguments in (["select", "a::#ebb"], ["search", "ebb"], ["chunks"])] == [
        0,
        4,
        4,
    ]
    assert mdsel("index", "gone.md").json["data"] is None
    assert mdsel("select", "a::]", "-f", "text").err.endswith("  a::]\n     ^\n")


def test_formats(write, mdsel):
    write({"a.md": PAGE})
    assert [mdsel("select", "root", "-f", form).out for form in ("text", "html")] == ["Intro.\n", "<p>Intro.</p>\n"]
    assert (
        mdsel("read", "#tide", "--depth", 1, "-f", "text").out
        == "Tide\na::#tide\n- One two three.\n- Ebb\nShowing 2 of 3 children.\n"
    )
    assert mdsel("search", "-f", "text", "--", "-ls").out == "Tide > Ebb\na::#ebb\nls\n"


def test_windows(write, mdsel):
    write({"a.md": "word " * 1000 + "\n\nend"})
    first = mdsel("select", "root", "--limit", 4000).data["matches"][0]
    next_window = [
        "select",
        "root",
        "--cursor",
        first["window"]["next_cursor"],
        "--context-id",
        first["window"]["context_id"],
    ]
    assert first["content"] + mdsel(*next_window).data["matches"][0]["content"] == "word " * 1000 + "\n\nend"
    assert mdsel("select", "block", "--offset", 0).codes == ["NOT_ONE_MATCH"]
    write({"a.md": "changed"})
    assert mdsel(*next_window).codes == ["STALE_CONTEXT"]


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "frobnicate",
        "select",
        "select root --limit 999",
        "select root --max-words 0",
        "search a --max-results 0",
        "index --config x --no-config",
        "serve -",
        "export",
        "export --out .",
    ],
)
def test_wrong_usage(write, mdsel, arguments):
    write({"a.md": PAGE})
    ran = mdsel(*arguments.split())
    assert (ran.status, ran.out) == (2, "") and "usage" in ran.err


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples(mdsel, command):
    ran = mdsel(*command.split(), "--help")
    assert ran.status == 0 and f"  mdsel {command}" in ran.out.partition("examples:")[2]


def test_pipes_and_locales(write, shell):
    write({"yaml.py": "raise SystemExit('a module of the site ran')", "mkdocs.yml": "", "docs/a.md": "# Café"})
    assert shell("echo '# 帆' | LC_ALL=C PYTHONUTF8=0 mdsel select stdin::#%E5%B8%86 - -f markdown").out == "# 帆\n"
    assert shell("python -m mdsel_ext select heading -f text").out == "Café\n"
    assert "No space" in shell("mdsel index > /dev/full").err


def test_chunks_end_quietly_when_the_pipe_closes(write, shell):
    write(SLOW)
    ran = shell("mdsel chunks --max-words 5 | head -1")
    assert (ran.status, ran.err, json.loads(ran.out)["selector"]) == (0, "", "0::root")


def test_a_terminal_shows_progress_and_ctrl_c_ends_it_quietly(write):
    write(SLOW)
    terminal, far_end = pty.openpty()
    with subprocess.Popen(
        ["mdsel", "index"],
        stdout=subprocess.DEVNULL,
        stderr=far_end,
        start_new_session=True,
        env={**os.environ, "TQDM_NCOLS": "80", "TQDM_NROWS": "24"},
    ) as child:
        os.close(far_end)
        shown = b""
        while b"Parsing" not in shown:
            shown += os.read(terminal, 4096)
        time.sleep(0.2)
        os.killpg(child.pid, signal.SIGINT)
        assert child.wait(30) == 130
    with open(terminal, "rb", buffering=0) as rest, pytest.raises(OSError):
        while True:
            shown += rest.read(4096)
    assert b"Traceback" not in shown


def test_truncation_is_always_reported(write, mdsel):
    write({"a.md": "# A\n\n" + "word " * 600})
    assert "a::#a was truncated. Use --full" in mdsel("select", "#a", "-f", "html").err
    assert "--cursor offset:" in mdsel("select", "#a", "--limit", 1_000, "-f", "text").err
    assert mdsel("select", "#a", "-f", "text", "-q").err == mdsel("select", "#a", "-f", "text", "--full").err == ""
    assert mdsel("select", "#a?heading=omit").data["matches"][0]["next"] == "a::#a/page[1]?heading=omit"


@pytest.mark.parametrize(
    ("fence", "attributes"),
    [
        ("py title='a b.py' linenums=\"1\"", {"title": "a b.py", "linenums": "1"}),
        ('{ .py .no-copy #one test="skip" fast }', {"class": "no-copy", "id": "one", "test": "skip", "fast": ""}),
        ("", {}),
    ],
)
def test_a_code_match_has_its_file_code_and_attributes(write, mdsel, fence, attributes):
    write({"a.md": f"- item\n\n    ```{fence}\n    x = 1\n    ```"})
    (match,) = mdsel("select", "block:code").data["matches"]
    assert (match["file"], match["code"], match["word_count"], match["attributes"]) == ("a.md", "x = 1", 3, attributes)


@pytest.mark.parametrize(("command", "defaults"), [("read", READ_VIEW), ("search", SEARCH_VIEW)])
def test_outline_options_have_the_same_defaults_as_in_python(command, defaults):
    assert vars(parser_for(command).parse_args(["x"])).items() >= defaults._asdict().items()
