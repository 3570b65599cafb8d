"""Noticing that the new text of a node is only an excerpt of its old text, which would erase the rest.

The excerpt has usually been edited a little, so texts are compared by their runs of three words.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate

from mdsel_ext import limits
from mdsel_ext.errors import MdselError
from mdsel_ext.excerpts.markdown_pieces import MarkdownPieces
from mdsel_ext.excerpts.windows import window
from mdsel_ext.excerpts.word_pages import TRUNCATION_MARKER, paginate
from mdsel_ext.model.block import Block, Part
from mdsel_ext.model.page import Page
from mdsel_ext.text.words import count_words, split_words

_MARKER = re.compile(rf"(?m){re.escape(TRUNCATION_MARKER.strip())}[ \t]*$")
_KEPT_SHARE = 0.7  # An edited excerpt still has at least this share of its runs.
_WORDS_AT_CUT = 12  # The number of words next to an excerpt's cut. An edited excerpt still has a run from them.
_NOTABLE_LOSS = 50  # If fewer words are lost, the edit is not suspected of being an excerpt of a custom size.

_Runs = Counter[tuple[str, ...]]


def check_for_excerpt(page: Page, node: Block, new: str, served: Iterable[str]) -> list[str]:
    """Raise TRUNCATED_TEXT if the text that replaces a node is an excerpt of it. Return a warning if it may be one.

    `served` has the excerpts of this node that the server has returned, whatever their size.
    """
    old = page.markdown_of(node)
    old_count, new_count = count_words(old, page.words), count_words(new, page.words)
    has_marker = len(_MARKER.findall(new)) > len(_MARKER.findall(old))
    if new_count >= old_count and not has_marker:
        return []
    old_runs, new_runs = _runs(old), _runs(_MARKER.sub("", new))
    is_mostly_old = _share(new_runs, old_runs) >= 0.5 if new_runs else old.startswith(new)
    lost = old_count - new_count
    excerpts = [*_default_excerpts(page, node, len(new)), *_parts_among(served, old, old_runs)]
    if has_marker and is_mostly_old:
        cause = f"it has the marker {TRUNCATION_MARKER.strip()}"
    elif new.strip() in {text.strip() for text, _ in excerpts} or _is_any_edited(excerpts, old_runs, new_runs):
        cause = "it starts or ends where `select` cuts that node"
    elif is_mostly_old and lost >= _NOTABLE_LOSS and _ends_mid_sentence(old, new):
        cause = "it ends in the middle of one of that node's sentences"
    else:
        is_notable = is_mostly_old and lost >= max(_NOTABLE_LOSS, old_count / 4)
        problem = f"The new text keeps only {new_count} of the {old_count} words of {node.path}."
        return [f"{problem} If it came from an excerpt, restore the rest from the patch."] if is_notable else []
    message = (
        f"No file was changed, because the new text looks like an excerpt of {node.path}: {cause}. It has {new_count} "
        f"words, and would replace {old_count}. Change or remove only the text that you mean with --old and --new, or "
        "read the whole node with --full and edit that. In Python and the server, these are `old`, `new` and `full`."
    )
    raise MdselError("TRUNCATED_TEXT", message, file=page.provenance.file_path, line=node.lines[0])


def _runs(text: str) -> _Runs:
    words = [word.strip() for word in split_words(text.strip())]
    return Counter(zip(words, words[1:], words[2:], strict=False))


def _default_excerpts(page: Page, node: Block, length: int) -> Iterator[tuple[str, str]]:
    """Yield each excerpt that `select` returns for a node by default, in the form of `_with_cut`.

    A user may have read several, so the first few are also joined into one of about `length` characters.
    """
    markdown, max_words = page.markdown_of(node), limits.max_words(None)
    divisions = [paginate(markdown, max_words, page.words), [window(markdown).content]]
    if len(divisions[0]) > 1 and not isinstance(node, Part):
        pieces = MarkdownPieces(page, node, page.lines_of(node))
        divisions.append([cut.content(pieces.text) for cut in pieces.cut(max_words)])
    divisions[1].append(markdown[len(divisions[1][0]) :])
    for *parts, last in (parts for parts in divisions if len(parts) > 1 and parts[-1]):
        lengths = enumerate(accumulate(map(len, parts)), 1)
        count, _ = min(lengths, key=lambda counted: abs(counted[1] - length))
        for part in [*parts, "\n".join(parts[:count])]:
            yield _with_cut(part, is_last=False)
        yield _with_cut(last, is_last=True)


def _parts_among(texts: Iterable[str], old: str, old_runs: _Runs) -> Iterator[tuple[str, str]]:
    """Yield each of the texts that is a part of the old text, in the form of `_with_cut`."""
    for text in (_MARKER.sub("", text).strip() for text in texts):
        if text and text != old.strip() and (old.startswith(text) or _share(_runs(text), old_runs) >= _KEPT_SHARE):
            yield _with_cut(text, is_last=old.rstrip().endswith(text[-200:]) and not old.startswith(text))


def _with_cut(part: str, is_last: bool) -> tuple[str, str]:
    """Pair an excerpt with the words next to its cut: its last words or, for a node's last excerpt, its first."""
    words = split_words(part[:1_000])[:_WORDS_AT_CUT] if is_last else split_words(part[-1_000:])[-_WORDS_AT_CUT:]
    return part, "".join(words)


def _share(runs: _Runs, others: _Runs) -> float:
    """Return which share of some runs the others have too."""
    return (runs & others).total() / max(runs.total(), 1)


def _is_any_edited(excerpts: Iterable[tuple[str, str]], old: _Runs, new: _Runs) -> bool:
    """Return whether the new text has most of one excerpt, up to its cut, and nothing in place of the rest."""
    old_total, new_total, kept_total = old.total(), new.total(), (new & old).total()
    for own, at_cut in (map(_runs, excerpt) for excerpt in excerpts):
        kept, rest = (own & new).total(), old_total - own.total()
        # A few of the rest's runs may be in the new text by chance.
        has_some_of_rest = kept_total - kept > min(2 + own.total() // 100, rest // 3)
        replaces_rest = 2 * (new_total - own.total()) >= rest
        if kept >= _KEPT_SHARE * own.total() and at_cut & new and not (has_some_of_rest or replaces_rest):
            return True
    return False


def _ends_mid_sentence(old: str, new: str) -> bool:
    """Return whether the new text ends with words that always have more words after them on their old line."""
    end = new.rstrip().rpartition("\n")[2][-40:]
    following = [old[found.end() : found.end() + 2] for found in re.finditer(re.escape(end), old)]
    is_unfinished = len(end) >= 10 and (end[-1].isalnum() or end[-1] == ",")
    return is_unfinished and bool(following) and all(re.fullmatch(r" \S", text) for text in following)
