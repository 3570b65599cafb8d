"""Finding where each page and section of an old version is now, and how sure that is.

A diff must give every node one counterpart or none. Here a wrong answer would send readers to the wrong place, so a
node may also have several candidates, or only weak ones. A node is a page's document, or a section.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from mdsel_ext.diffing.renames import renamed_pages
from mdsel_ext.diffing.section_text import MIN_PHRASES, PhraseIndex, SharedText, own_content, own_phrases, own_texts
from mdsel_ext.diffing.similarity import MAX_CANDIDATES, SIMILAR, WordCounts, phrases_in, plain_words
from mdsel_ext.model.block import Block
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.lookup import Match

_TRACE = 0.25  # A smaller share of phrases or words is no sign of a common origin.
_LEAD = 0.3  # The best of several candidates is certain only if its score is higher by this much.
_SIMILAR_TITLE = 0.6
_MIN_TITLE_WORDS = 3  # A shorter title, such as "Next steps", may be used for anything.
_MIN_COPIED_WORDS = 4  # A shorter text, such as "Coming soon", may be used anywhere.
_MAX_LISTED = 5


class Successor(NamedTuple):
    """The places where a node's content may be now, with the likeliest first. There are none if it is gone."""

    places: Sequence[Match] = ()
    is_found: bool = False  # Whether the content is surely at one of them, or divided among them.

    @property
    def certain(self) -> Match | None:
        return self.places[0] if self.is_found and len(self.places) == 1 else None


class _Evidence(NamedTuple):
    """The signs that a new section is the successor of an old one."""

    place: Match
    text: SharedText
    words: float  # The share of words in common, including those of subsections.
    title: float  # How alike the titles are. Only equal titles have 1.
    subsections: float  # The share of the old section's subsections that are now directly below the new one.
    is_new: bool  # Whether no other old section is known to have become the new one.
    in_page: bool  # Whether it is in the successor of the old section's page.
    in_position: bool  # Whether it is between the successors of the old section's two neighbours.
    has_unique_title: bool  # Whether both have the same title of several words, which no other new section has.
    follows_others: bool  # Whether other sections of the old page have moved to its page.
    has_text: bool  # Whether the old section has any own text.

    @property
    def score(self) -> float:
        context = self.subsections + self.in_page + self.in_position + self.is_new
        return 2 * self.text.share + self.words + (self.title == 1) + context / 2

    @property
    def is_strong(self) -> bool:
        has_same_title, has_trace = self.title == 1, self.text.share >= _TRACE
        if self.text.identifies or (self.text.share >= SIMILAR and has_same_title and self.is_new):
            return True
        if not self.is_new:
            return False
        if self.subsections > SIMILAR and (has_same_title or has_trace or self.in_page or not self.has_text):
            return True
        if has_same_title:
            is_related = self.text.distinctive >= MIN_PHRASES and (has_trace or self.words >= SIMILAR)
            return self.in_page or is_related or (self.has_unique_title and self.words >= _TRACE)
        if not (self.in_page and self.has_text):
            return False
        # Within its page, a renamed section needs three of these signs, or two if it kept most of its wording.
        has_wording = has_trace and (self.text.distinctive > 0 or self.words == 1)
        signs = has_wording + self.in_position + (self.title >= _SIMILAR_TITLE) + (self.words >= SIMILAR)
        return signs >= (2 if has_wording and self.text.share >= SIMILAR else 3)

    @property
    def is_weak(self) -> bool:
        if self.text.share >= _TRACE and self.text.distinctive >= MIN_PHRASES / 2:
            return True
        is_near = self.in_position or (self.in_page and self.title >= _SIMILAR_TITLE)
        has_title = self.title == 1 and (self.words >= _TRACE or self.follows_others or self.has_unique_title)
        return self.is_new and (self.subsections >= SIMILAR or is_near or has_title)


class Successors:
    """The successors of the nodes of the pages `olds`, among the pages `news`.

    `at_same_address` has the new node that each old node's URL still leads to. That is its successor, unless it has
    other content and the old content is found elsewhere.
    """

    def __init__(self, olds: Collection[Page], news: Collection[Page], at_same_address: Mapping[Block, Match]) -> None:
        self._found = {block: Successor([place], True) for block, place in at_same_address.items()}
        self._words = WordCounts()
        changed = [page for page in olds if not self._is_unchanged(page)]
        unchanged = {place.page for page in set(olds).difference(changed) if (place := self._place(page.blocks[0]))}
        fresh = [page for page in news if page not in unchanged]
        self._pair_pages(changed, fresh, olds, news)
        nodes = [Match(page, block) for page in changed for block in page.derived(own_texts)]
        staying = [(old, new) for old in nodes if (new := self._place(old.block)) and not _is_rewritten(old, new)]
        self._former = {new.block: old for old, new in staying if old.block in at_same_address}
        settled = {old.block for old, _ in staying if old.block in at_same_address}
        wanted = [node for node in nodes if node.block not in settled]
        if not wanted:
            return
        self._index = PhraseIndex(wanted, olds, fresh, self._former)
        self._destinations: dict[Page, set[Page]] = defaultdict(set)  # Where each old page's sections have gone.
        self._by_title: dict[str, list[Match]] = defaultdict(list)
        for node in (Match(page, block) for page in fresh for block in page.blocks_of("heading")):
            if node.block not in self._former:
                self._by_title[_title(node.block)].append(node)
        sections = [node for node in wanted if node.block.is_section]
        self._find_displaced([node for node in sections if node.block in at_same_address])
        missing = [node for node in sections if node.block not in at_same_address]
        self._find_sections(missing, only_namesakes=True)
        self._find_copies([node for node in missing if not self.of(node.block).is_found], olds, fresh)
        for page in changed:
            if page.blocks[0] not in at_same_address:
                self._find_page(page, settled)
            self._pair_titles(page)
        self._find_sections(sections, only_namesakes=False)
        for page, destinations in self._destinations.items():  # A page is not gone if some of its sections live on.
            if not self.of(page.blocks[0]).places:
                places = [Match(new, new.blocks[0]) for new in sorted(destinations, key=lambda new: new.namespace)]
                self._found[page.blocks[0]] = Successor(places[:_MAX_LISTED])
        self._suggest_same_names(changed, fresh, at_same_address)

    def of(self, block: Block) -> Successor:
        return self._found.get(block, Successor())

    def _place(self, block: Block | None) -> Match | None:
        return self.of(block).certain if block else None

    def _is_unchanged(self, page: Page) -> bool:
        place = self._place(page.blocks[0])
        return bool(place and place.page.text == page.text and all(map(self._place, page.blocks_of("heading"))))

    def _pair_pages(
        self, changed: list[Page], fresh: list[Page], olds: Collection[Page], news: Collection[Page]
    ) -> None:
        """Find the renamed pages, including those whose former URL now belongs to another page."""
        places = ((page, self._place(page.blocks[0])) for page in changed)
        staying = {page: place.page for page, place in places if place and _is_same_page(page, place.page)}
        gone = [page for page in changed if page not in staying and any(map(str.strip, page.source.lines))]
        taken = set(staying.values())
        for old, new in renamed_pages(gone, [page for page in fresh if page not in taken], olds, news).items():
            self._found[old.blocks[0]] = Successor([Match(new, new.blocks[0])], True)

    def _suggest_same_names(self, olds: list[Page], news: list[Page], at_same_address: Mapping[Block, Match]) -> None:
        """Give each page that was not found the new pages that have its file name, as weak candidates."""
        by_name, kept = defaultdict(list), {place.page for place in at_same_address.values()}
        for page in (page for page in news if page not in kept):
            by_name[_file_name(page)].append(Match(page, page.blocks[0]))
        for page in olds:
            if not self.of(page.blocks[0]).places and _file_name(page) not in ("index.md", "README.md"):
                self._found[page.blocks[0]] = Successor(by_name[_file_name(page)][:_MAX_LISTED])

    def _find_displaced(self, rewritten: list[Match]) -> None:
        """Find the sections whose id now belongs to another section. The rest were only rewritten in place."""
        for old in rewritten:
            here = self._found[old.block].places[0]
            elsewhere = [
                item
                for item in self._evidence(old)
                if item.is_strong
                and min(item.text.share, item.words) >= SIMILAR
                and here.block not in item.place.block.self_and_ancestors()
            ]
            if elsewhere and self._words.similarity(old, here) < SIMILAR:
                self._decide(old, elsewhere)
            else:
                self._former.setdefault(here.block, old)

    def _find_copies(self, missing: list[Match], olds: Collection[Page], news: Collection[Page]) -> None:
        """Find the short sections whose content is unchanged, and which no other section has in either version."""
        versions: list[dict[str, list[Match]]] = [defaultdict(list), defaultdict(list)]
        for by_content, pages in zip(versions, (olds, news) if missing else (), strict=False):
            for node in (Match(page, block) for page in pages for block in page.blocks_of("heading")):
                by_content[own_content(node)].append(node)
        for old in missing:
            content = own_content(old)
            if content and len(versions[0][content]) == len(versions[1][content]) == 1:
                new, is_stock_phrase = versions[1][content][0], len(content.split()) < _MIN_COPIED_WORDS
                if new.block not in self._former and (not is_stock_phrase or _title(old.block) == _title(new.block)):
                    self._found[old.block], self._former[new.block] = Successor([_with_title(new)], True), old
                    self._destinations[old.page].add(new.page)

    def _find_sections(self, sections: list[Match], only_namesakes: bool) -> None:
        """Look for the sections that have no certain place yet. Subsections go first, as they help to place parents."""
        for old in reversed(sections):
            if not self._place(old.block) and (not only_namesakes or _title(old.block) in self._by_title):
                evidence = sorted(self._evidence(old), key=lambda item: -item.score)
                best = next((item for item in evidence if item.is_strong), None)
                if not only_namesakes or (best and best.title == 1 and best.text.share >= SIMILAR):
                    self._decide(old, evidence)

    def _decide(self, old: Match, evidence: list[_Evidence]) -> None:
        ranked = sorted(evidence, key=lambda item: -item.score)
        strong = [item for item in ranked if item.is_strong]
        best = [item for item in strong if item.score > strong[0].score - _LEAD] or [
            item for item in ranked if item.is_weak
        ]
        places = dict.fromkeys(_with_title(item.place) for item in best[:_MAX_LISTED])
        self._found[old.block] = Successor(list(places), bool(strong))
        if place := self._place(old.block):
            self._destinations[old.page].add(place.page)
            self._former.setdefault(place.block, old)

    def _evidence(self, old: Match) -> Iterator[_Evidence]:
        """Yield the evidence for each section that shares text, a title, subsections or a position with `old`."""
        sharing, page = self._index.sharing(old.block), self._place(old.page.blocks[0])
        children = [child for child in old.page.children(old.block) if child.is_section]
        places = [place for place in map(self._place, children) if place and place.block.parent]
        parents = Counter(Match(place.page, place.block.parent or place.block) for place in places)
        nearby, in_position = self._nearby(old, page.page) if page else ([], None)
        traces = (node for node, text in sharing.items() if text.share >= _TRACE)
        by_text, title = sorted(traces, key=lambda node: -sharing[node].weight)[:MAX_CANDIDATES], _title(old.block)
        if any(text.identifies for text in sharing.values()):  # Nearby sections need not be tried then.
            nearby = []
        alike = (new for new in nearby if _likeness(title, _title(new.block)) >= _SIMILAR_TITLE)
        namesakes = self._by_title.get(title, [])[:MAX_CANDIDATES]
        for new in dict.fromkeys(filter(None, [*by_text, *parents, in_position, *alike, *namesakes])):
            yield _Evidence(
                place=new,
                text=sharing.get(new, SharedText()),
                words=self._words.similarity(old, new),
                title=_likeness(title, _title(new.block)),
                subsections=parents[new] / (len(children) or 1) if new.block.is_section else 0,
                is_new=new.block.is_section and new.block not in self._former,
                in_page=page is not None and new.page is page.page,
                in_position=new == in_position,
                has_unique_title=namesakes == [new] and len(title.split()) >= _MIN_TITLE_WORDS,
                follows_others=new.page in self._destinations[old.page],
                has_text=bool(old.page.derived(own_texts)[old.block]),
            )

    def _nearby(self, old: Match, page: Page) -> tuple[list[Match], Match | None]:
        """Return the new sections near an old section's position in `page`, and the one that is exactly there."""
        olds, news = old.page.numbers["heading"], page.numbers.get("heading", [])

        def new_index(index: int) -> int | None:
            if not 0 <= index < len(olds):
                return -1 if index < 0 else len(news)
            place = self._place(old.page.blocks[olds[index]])
            return bisect_left(news, place.block.number) if place and place.page is page else None

        index = bisect_left(olds, old.block.number)
        above, below = new_index(index - 1), new_index(index + 1)
        middle = next((found for found in (above, below) if found is not None), index)
        near = (page.blocks[number] for number in news[max(middle - MAX_CANDIDATES, 0) : middle + MAX_CANDIDATES])
        between = page.blocks[news[above + 1]] if above is not None and below == above + 2 else None
        return [Match(page, block) for block in near if block not in self._former], between and Match(page, between)

    def _find_page(self, page: Page, settled: set[Block]) -> None:
        """Decide where a page is whose URL is lost. It may have been renamed, copied, split or merged into another."""
        document, total = page.blocks[0], 0.0
        gathered: dict[Page, float] = defaultdict(float)  # How much of the old page's text each new page has.
        found, opening = 0.0, list[Match]()
        for block in (block for block in page.derived(own_texts) if block not in settled):
            sharing = {new: text for new, text in self._index.sharing(block).items() if text.share >= _TRACE}
            ranked = sorted(sharing, key=lambda new: -sharing[new].weight)
            for new_page, weight in {new.page: sharing[new].weight for new in reversed(ranked)}.items():
                gathered[new_page] += weight
            if ranked and not total:
                opening = [new for new in ranked if sharing[new].share > sharing[ranked[0]].share - _TRACE]
            found += sharing[ranked[0]].weight if ranked else 0
            total += self._index.weight(block)
        pages = sorted(gathered, key=lambda new: -gathered[new])
        rivals = [new for new in pages if gathered[new] >= 0.9 * gathered[pages[0]] >= 0.9 * SIMILAR * total]
        renamed, title = self._place(document), self._place(_title_section(page))
        is_found = found >= SIMILAR * total and (found >= MIN_PHRASES or title is not None)
        starts_elsewhere = renamed and title and _as_page(title) != renamed
        if renamed and not starts_elsewhere:
            # Another page with the same part of the text makes it doubtful, unless the file has kept its name.
            copies = [
                new
                for new in rivals
                if new is not renamed.page and gathered[new] + gathered[renamed.page] > 1.5 * found
            ]
            copies = [] if _file_name(renamed.page) == _file_name(page) else copies
            places = [renamed, *(Match(new, new.blocks[0]) for new in copies)]
        elif (is_found or starts_elsewhere) and (
            title or len(opening) == 1
        ):  # A reader of the old URL saw the start of the page.
            places = [_as_page(title or opening[0])]
        else:
            likely = [new for new in pages if gathered[new] >= MIN_PHRASES]
            places = [Match(new, new.blocks[0]) for new in (rivals if is_found and rivals else likely)]
        self._found[document] = Successor(places[:_MAX_LISTED], bool(places) and (is_found or renamed is not None))

    def _pair_titles(self, page: Page) -> None:
        """Give the heading that is a page's title the place of the page, unless its own text has gone elsewhere."""
        title, successor = _title_section(page), self.of(page.blocks[0])
        if title and not self._place(title) and (place := successor.certain):
            sharing = self._index.sharing(title).items()
            if not any(new.page is not place.page and text.share >= SIMILAR for new, text in sharing):
                block = place.block if place.block.is_section else _title_section(place.page) or place.block
                self._found[title] = Successor([Match(place.page, block)], True)
                self._former.setdefault(block, Match(page, title))


def _title_section(page: Page) -> Block | None:
    """Return the section whose heading is the page's title: the first, if it has level 1 or contains all others."""
    first = next(page.blocks_of("heading"), None)
    is_title = first and (first.type == "heading:h1" or first.stop > page.numbers["heading"][-1])
    return first if is_title else None


def _as_page(place: Match) -> Match:
    """Return the whole page in place of its first section, which a reader sees at the top anyway."""
    is_first = place.block is next(place.page.blocks_of("heading"), None)
    return Match(place.page, place.page.blocks[0]) if is_first else place


def _with_title(place: Match) -> Match:
    """Return the nearest section with a title, or else the page. A build may fill an empty heading, changing its id."""
    blocks = place.block.self_and_ancestors()
    return Match(place.page, next(block for block in blocks if (block.is_section and block.title) or not block.parent))


def _file_name(page: Page) -> str:
    return page.file.rpartition("/")[2]


def _title(block: Block) -> str:
    return " ".join(plain_words(block.title or "")) if block.is_section else ""


def _likeness(old: str, new: str) -> float:
    """Return how alike two titles are, from 0 to 1. Only their starts are compared, which bounds the time."""
    if old == new:
        return float(bool(old))
    has_same_words = old and new and (set(old.split()) <= set(new.split()) or set(new.split()) <= set(old.split()))
    if has_same_words:
        return 0.9
    matcher = SequenceMatcher(None, old[:100], new[:100])
    return min(matcher.ratio(), 0.9) if matcher.quick_ratio() >= _SIMILAR_TITLE else 0


def _is_rewritten(old: Match, new: Match) -> bool:
    """Return whether a node has lost nearly all its own text."""
    text, new_text = old.page.derived(own_texts)[old.block], new.page.derived(own_texts).get(new.block)
    if new_text is None or text == new_text:
        return False
    phrases = own_phrases(old)
    return len(phrases & own_phrases(new)) < _TRACE * len(phrases)


def _is_same_page(old: Page, new: Page) -> bool:
    """Return whether a page has kept its title and its introduction, or else some of its wording."""
    openings = [(title.title, page.derived(own_texts)[title]) for page in (old, new) if (title := _title_section(page))]
    if len(openings) == 2 and openings[0] == openings[1]:
        return True
    phrases = phrases_in(plain_words(old.text))
    return len(phrases & phrases_in(plain_words(new.text))) >= _TRACE * len(phrases)
