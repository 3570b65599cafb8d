"""Finding out which of the pages that are gone live on under a new name.

A "phrase" is three consecutive words. It is "distinctive" if it is on at most one page of each version of the site.
The wording of a template or a shared snippet is not distinctive, and so does not make two pages alike.
"""

import posixpath
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator

from mdsel_ext.diffing.content import fingerprint
from mdsel_ext.diffing.similarity import MAX_CANDIDATES, SIMILAR, Phrase, WordCounts, phrases_in, plain_words
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match
from mdsel_ext.text.sequences import indexes_by_item, pairs_by_key

# Pages with different titles must share this many distinctive phrases. Fewer could be a placeholder's text.
_MIN_PHRASES = 6
# Below this share of distinctive phrases, a page that kept the title is preferred. That matters when a page was split.
_CLOSE = 0.75
# A text that other pages have too identifies a page only if it is unchanged, and has at least this many words.
_MIN_COPIED_WORDS = 50

_Pairs = Iterator[tuple[Page, Page]]


def renamed_pages(
    gone: list[Page], fresh: list[Page], all_old: Collection[Page], all_new: Collection[Page]
) -> dict[Page, Page]:
    """Return the new version of each page in `gone` that has one in `fresh`.

    `all_old` and `all_new` are all pages of the two versions. The strongest kinds of evidence are tried first.
    """
    methods: list[Callable[[list[Page], list[Page]], _Pairs]] = [
        lambda olds, news: _with_equal_keys(olds, news, lambda page: (_content(page), _base_name(page))),
        lambda olds, news: _with_equal_keys(olds, news, _content),
        lambda olds, news: _with_shared_phrases(olds, news, all_old, all_new, _CLOSE),
        _with_the_same_title,
        lambda olds, news: _with_shared_phrases(olds, news, all_old, all_new, SIMILAR),
        _with_the_same_long_text,
    ]
    renamed: dict[Page, Page] = {}
    for find_pairs in methods:
        if gone and fresh:
            renamed.update(find_pairs(gone, fresh))
            taken = set(renamed.values())
            gone, fresh = [page for page in gone if page not in renamed], [page for page in fresh if page not in taken]
    return renamed


def _document(page: Page) -> Match:
    return Match(page, page.blocks[0])


def _base_name(page: Page) -> str:
    return posixpath.basename(page.namespace)


def _content(page: Page) -> Hashable:
    """Return a key for a page's content. The front matter counts only if the page has nothing else."""
    is_blank = not any(line.strip() for line in page.source.lines[: page.source.body_stop])
    return fingerprint(_document(page)), page.source.header if is_blank else ""


def _first_section(page: Page) -> Block | None:
    return next((child for child in page.children(page.blocks[0]) if child.is_section), None)


def _words(page: Page) -> list[str]:
    """Return the words of a page, without the title of its first section."""
    section = _first_section(page)
    start, length = (section.text_start, len(section.title or "")) if section else (0, 0)
    return plain_words(page.text[:start] + page.text[start + length :])


def _phrases(page: Page) -> set[Phrase]:
    return phrases_in(_words(page))


def _with_equal_keys(olds: list[Page], news: list[Page], key: Callable[[Page], Hashable]) -> _Pairs:
    """Pair the pages that have equal keys, in order."""
    return ((olds[old], news[new]) for old, new in pairs_by_key(map(key, olds), map(key, news)))


def _with_shared_phrases(
    olds: list[Page], news: list[Page], all_old: Collection[Page], all_new: Collection[Page], needed: float
) -> _Pairs:
    """Pair the pages that share at least half of their phrases, and the share `needed` of the distinctive ones.

    A distinctive phrase leads to only one new page, so the time is proportional to the length of the pages.
    """
    phrases = {page: _phrases(page) for page in (*olds, *news)}
    # Finding the distinctive phrases means reading the whole site, which is skipped if no page could have a partner.
    on_new_pages: set[Phrase] = set().union(*(phrases[page] for page in news))
    if all(_overlap(phrases[old], phrases[old] & on_new_pages) < SIMILAR for old in olds if phrases[old]):
        return
    relevant: set[Phrase] = set().union(*phrases.values())
    common: set[Phrase] = set()
    for pages in (all_old, all_new):
        seen: set[Phrase] = set()
        for page in pages:
            on_page = phrases.get(page) or _phrases(page) & relevant
            common |= on_page & seen
            seen |= on_page
    distinctive = {page: on_page - common for page, on_page in phrases.items()}
    owners = {phrase: page for page in news for phrase in distinctive[page]}
    scored = []
    for old in olds:
        for new, shared in Counter(owners[phrase] for phrase in distinctive[old] if phrase in owners).items():
            share = 2 * shared / (len(distinctive[old]) + len(distinctive[new]))
            if shared >= _MIN_PHRASES and share >= needed and _overlap(phrases[old], phrases[new]) >= SIMILAR:
                scored.append((share, old, new))
    paired: set[Page] = set()
    for _, old, new in sorted(scored, key=lambda item: (-item[0], item[1].namespace, item[2].namespace)):
        if paired.isdisjoint((old, new)):
            paired.update((old, new))
            yield old, new


def _overlap(old: set[Phrase], new: set[Phrase]) -> float:
    return 2 * len(old & new) / (len(old) + len(new))


def _with_the_same_title(olds: list[Page], news: list[Page]) -> _Pairs:
    """Pair the pages that kept the title of their first section, and at least half of their words."""

    def title(page: Page) -> str | None:
        return (_first_section(page) or page.blocks[0]).title

    waiting: dict[str | None, deque[Page]] = defaultdict(deque)
    for page in news:
        waiting[title(page)].append(page)
    counts = WordCounts()
    for old in (page for page in olds if page.text.strip()):
        free = waiting[title(old)]
        candidates = (free[index] for index in range(min(len(free), MAX_CANDIDATES)))
        scores = {new: counts.similarity(_document(old), _document(new)) for new in candidates}
        if scores and scores[best := max(scores, key=scores.__getitem__)] >= SIMILAR:
            free.remove(best)
            yield old, best


def _with_the_same_long_text(olds: list[Page], news: list[Page]) -> _Pairs:
    """Pair the long pages that differ only in their title, unless that leaves a choice between several pages."""
    old_texts, new_texts = (indexes_by_item(tuple(_words(page)) for page in pages) for pages in (olds, news))
    for text, indexes in old_texts.items():
        old = olds[indexes[0]]
        if len(indexes) == len(new_texts[text]) == 1 and old.blocks[0].word_count >= _MIN_COPIED_WORDS:
            yield old, news[new_texts[text][0]]
