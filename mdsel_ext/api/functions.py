"""The public functions that parse text and load sites."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack, cast

from mdsel_ext.api.collection import Collection
from mdsel_ext.api.document import Document
from mdsel_ext.api.types import Diff, HostName, LoadOptions, StrPath, WordMode
from mdsel_ext.checking import Report, verify
from mdsel_ext.dependencies import Watch
from mdsel_ext.diffing.compare import as_data, compare
from mdsel_ext.diffing.revisions import sides_in_git
from mdsel_ext.errors import MdselError, bad_argument, check_choice
from mdsel_ext.files import check_size
from mdsel_ext.linking.survey import Link
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.config import OWN_NAMES, SiteConfig, is_own_extension
from mdsel_ext.sources.files.source import ReadOptions
from mdsel_ext.sources.opening import Opener
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.words import MODES, normal_form

if TYPE_CHECKING:
    from markdown import Markdown
    from markdown.extensions import Extension


def parse(
    source: str,
    namespace: str = "doc",
    extensions: Sequence[str | Extension] | None = None,
    extension_configs: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    words: WordMode | None = None,
    docs_dir: StrPath | None = None,
) -> Document:
    """Parse one page, with these extensions or the default set. Embeds look for pages in `docs_dir`."""
    from markdown import Markdown

    from mdsel_ext.site.extensions import DEFAULT_EXTENSIONS
    from mdsel_ext.sources.files.provider import FileProvider
    from mdsel_ext.sources.files.site_parser import SiteParser

    configs = {name: dict(options) for name, options in (extension_configs or {}).items()}
    if extensions is None:
        extensions = list(DEFAULT_EXTENSIONS)
        configs |= {name: {**defaults, **configs.get(name, {})} for name, defaults in DEFAULT_EXTENSIONS.items()}
    mdsel_options = {key: value for name in OWN_NAMES for key, value in configs.get(name, {}).items()}
    other_extensions = [item for item in extensions if not is_own_extension(item)]

    def build(file: str) -> Markdown:
        try:
            # An extension object holds the state of its conversion, and one page can need several at once.
            return Markdown(extensions=copy.deepcopy(other_extensions), extension_configs=configs)
        except (ImportError, KeyError, TypeError, ValueError, AttributeError) as error:
            raise MdselError("BAD_CONFIG", f"an extension cannot be set up: {type(error).__name__}: {error}") from error

    site = SiteConfig.of_folder(os.path.abspath(docs_dir or mdsel_options.get("docs_dir") or "."))
    word_mode = check_choice("words", words or mdsel_options.get("words", "cjk"), MODES)
    parser = SiteParser(FileProvider(site, Watch(), can_trust=False), word_mode, build)
    data = source.encode("utf-8", "surrogatepass")
    check_size(len(data), namespace)
    page, _ = parser.parse(Entry(normal_form(namespace), "", namespace, f"{namespace}.md", site, data))
    return Document(page)


def load(
    *paths: StrPath | Iterable[StrPath],
    config: StrPath | bool = True,
    trust: bool = False,
    cache: bool = True,
    words: WordMode | None = None,
    host: HostName | None = None,
) -> Collection:
    """Open sites, folders and files, or a snapshot or a URL. `config` is one config for all, or False for none.

    `host` says whose rules to parse by.
    It raises only if none of the paths can be opened. Otherwise what failed is in `Collection.errors`.
    """
    all_paths: list[str] = []
    for item in paths or ["."]:
        all_paths += [os.fspath(item)] if isinstance(item, str | os.PathLike) else [os.fspath(path) for path in item]
    source = _opener(config, trust, cache, words, host).open(all_paths)
    if source.errors and not source.roots:
        raise source.errors[0]
    return Collection(source)


def diff(
    old: StrPath | Collection | None = None,
    new: StrPath | Collection | None = None,
    *,
    git: str | None = None,
    **options: Unpack[LoadOptions],
) -> Diff:
    """The `data` of `mdsel diff`. Paths are opened with the options of `load`. An unreadable page is an error.

    With `git`, a revision or two of them, the first argument is the one path to compare.
    """
    if git is not None and new is None and not isinstance(old, Collection):
        with sides_in_git(_opener(**options), git, os.fspath(old or ".")) as sides:
            changes = compare(sides[0].source, sides[1].source)
            if errors := [error for side in sides for error in side.problems()[0]]:
                raise errors[0]
            return cast(Diff, as_data(changes))
    if git is not None or old is None or new is None:
        raise bad_argument("give old and new, or git and at most one path.")
    before, after = (side if isinstance(side, Collection) else load(side, **options) for side in (old, new))
    if errors := before.errors + after.errors:
        raise errors[0]
    return cast(Diff, as_data(compare(before._pages, after._pages)))


def links(
    *paths: StrPath | Iterable[StrPath],
    to: str | Selector | None = None,
    from_: str | Selector | None = None,
    **options: Unpack[LoadOptions],
) -> list[Link]:
    """The `links` of `mdsel links`. Paths are opened with the options of `load`."""
    return load(*paths, **options).links(to=to, from_=from_)


def check(
    *paths: StrPath | Iterable[StrPath],
    selectors: StrPath | None = None,
    update: bool = False,
    links: bool = False,
    **options: Unpack[LoadOptions],
) -> Report:
    """Verify every embed under the paths, every selector in the file `selectors`, and with `links` every link."""
    return verify(load(*paths, **options)._pages, os.fspath(selectors) if selectors else None, update, links)


def _opener(
    config: StrPath | bool = True,
    trust: bool = False,
    cache: bool = True,
    words: WordMode | None = None,
    host: HostName | None = None,
) -> Opener:
    config = config if isinstance(config, bool) else os.fspath(config)
    return Opener(ReadOptions(config, trust, words, host=host or ""), cache)
