import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdsel_ext import MdselError, window

texts = st.lists(st.tuples(st.sampled_from(["x", "ab ", "Go. ", "\n\n", "帆。"]), st.integers(1, 900)), max_size=12)


@given(
    texts.map(lambda runs: "".join(text * count for text, count in runs)),
    st.integers(1_000, 100_000) | st.integers(1_000, 1_500),
)
def test_windows_join_to_the_text_for_any_limit(text, limit):
    parts = [window(text, limit=limit)]
    while parts[-1].has_more:
        parts.append(window(text, limit=limit, cursor=parts[-1].next_cursor, context_id=parts[0].context_id))
    assert "".join(part.content for part in parts) == text
    for index, part in enumerate(parts, 1):
        assert (part.chunk_index, part.total_chunks) == (index, len(parts)) and len(part.content) <= limit
        assert part.context_before == text[: part.offset][-200:]


@pytest.mark.parametrize(("start", "end"), [("a\n\nb. c ", 3), ("a. b c", 3), ("a b", 2), ("", 1000)])
def test_a_window_ends_at_the_best_break_within_its_limit(start, end):
    assert window(start + "x" * 2000, limit=1000).next_cursor == f"offset:{end}"


def test_cursor_offset_and_environment_set_the_range(monkeypatch):
    text = "x" * 5000
    assert window(text, cursor='{"offset": 500, "limit": 1000}')[3:9] == (500, 1000, True, "offset:1500", 2, 6)
    assert window(text, offset=9000).content == "" and "past the end" in window(text, offset=9000).warnings[0]
    monkeypatch.setenv("MDSEL_LIMIT", "2000")
    assert window(text).limit == 2000
    monkeypatch.setenv("MDSEL_LIMIT", "many")
    with pytest.raises(MdselError, match="MDSEL_LIMIT"):
        window(text)


@given(
    st.text(min_size=1) | st.sampled_from(["offset:-1", "[]", "{}", '{"offset": "1"}', '{"offset": true}', "[" * 9999])
)
def test_an_unreadable_cursor_starts_at_zero_with_a_warning(cursor):
    part = window("some text", offset=3, cursor=cursor)
    assert (part.content, len(part.warnings)) == ("some text", 1)


def test_a_context_id_of_another_text_is_an_error():
    with pytest.raises(MdselError) as caught:
        window("new", context_id=window("old").context_id)
    assert caught.value.code == "STALE_CONTEXT"
