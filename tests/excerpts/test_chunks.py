from mdsel_ext import load

PAGE = "intro\n\n# A\n\nOne two three.\n\nFour five six.\n\n[r]: /u\n\n## B\n\nsame\n\n## B\n\nsame\n"


def test_chunks_follow_sections_and_cover_the_page_once(write):
    write({"mkdocs.yml": "site_url: https://example.org/", "docs/a.md": PAGE})
    site = load(".")
    chunks = list(site.chunks(max_words=6))
    assert "\n\n".join(chunk["content"] for chunk in chunks) == PAGE.strip()
    assert [chunk["lines"] for chunk in chunks] == [[1, 1], [3, 5], [7, 9], [11, 13], [15, 17]]
    assert (chunks[4]["url"], chunks[4]["breadcrumb"]) == ("https://example.org/a/#b_1", ["A", "B"])
    assert all(site.select(f"{chunk['selector']}?pin={chunk['pin']}") for chunk in chunks)
    assert len({chunk["id"] for chunk in chunks}) == 5


def test_an_edit_changes_only_the_id_of_its_own_chunk(write):
    write({"a.md": PAGE})
    before = {chunk["id"] for chunk in load(".").chunks()}
    write({"a.md": PAGE.replace("intro", "intro\n\n# New").replace("# A", "# Renamed")})
    assert [chunk["selector"] for chunk in load(".").chunks() if chunk["id"] not in before] == [
        "a::#new",
        "a::#renamed",
    ]
