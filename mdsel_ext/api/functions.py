"""The public functions that parse text, and that load, compare and check sites."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack, cast

from mdsel_ext import limits
from mdsel_ext.api.collection import Collection
from mdsel_ext.api.document import Document
from mdsel_ext.api.types import Diff, HostName, LoadOptions, StrPath, WordMode
from mdsel_ext.checking import Report, verify
from mdsel_ext.dependencies import InputWatch
from mdsel_ext.diffing.compare import as_data, compare
from mdsel_ext.diffing.revisions import sides_in_git
from mdsel_ext.errors import MdselError, bad_argument, check_choice
from mdsel_ext.files import check_size
from mdsel_ext.linking.survey import Link
from mdsel_ext.selectors.syntax import Selector
from mdsel_ext.site.config import EXTENSION_NAMES, SiteConfig, is_mdsel_extension
from mdsel_ext.sources.files.options import ReadOptions
from mdsel_ext.sources.opening import Opener
from mdsel_ext.sources.protocol import Entry
from mdsel_ext.text.words import MODES, normal_form

if TYPE_CHECKING:
    from markdown import Markdown
    from markdown.extensions import Extension

    from mdsel_ext.sources.files.parsers import PageParser


def parse(
    source: str,
    namespace: str = "doc",
    extensions: Sequence[str | Extension] | None = None,
    extension_configs: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    words: WordMode | None = None,
    docs_dir: StrPath | None = None,
    github: bool | None = None,
) -> Document:
    """Parse a string of Markdown as one page.

    Args:
        source: The Markdown, with or without front matter.
        namespace: The page's name in selectors.
        extensions: Python-Markdown extensions, as names or objects, to use instead of the default set.
        extension_configs: The options of each extension, by its name, as for `markdown.Markdown`.
        words: How to count words: "cjk" (the default) or "whitespace". See `count_words`.
        docs_dir: The folder in which embeds look for pages. The default is the current folder.
        github: Parse the text as GitHub does, without extensions or embeds. If no extensions are passed, the default
            is `MDSEL_GITHUB` from the environment, or else False.

    Returns:
        The parsed page. An embed that fails is not an error: it appears in `Document.warnings`.

    Raises:
        MdselError: An extension cannot be set up, `words` is not one of its choices, or the page cannot be parsed (for
            example, because it is too large).
    """
    data = source.encode("utf-8", "surrogatepass")
    check_size(len(data), namespace)
    has_extensions = extensions is not None or bool(extension_configs)
    if github and has_extensions:
        raise bad_argument("GitHub's dialect has no extensions. Pass either `github` or the extensions.")
    if not has_extensions and limits.reads_as_github(github):
        from mdsel_ext.sources.files.github_parser import GitHubParser

        site = SiteConfig.of_repository(os.getcwd())
        parser: PageParser = GitHubParser(InputWatch(), check_choice("words", words or "cjk", MODES))
    else:
        site, parser = _parser_with_extensions(extensions, extension_configs, words, docs_dir)
    entry = Entry(normal_form(namespace), path="", display_path=namespace, file=f"{namespace}.md", site=site, data=data)
    page, _ = parser.parse(entry)
    return Document(page)


def _parser_with_extensions(
    extensions: Sequence[str | Extension] | None,
    extension_configs: Mapping[str, Mapping[str, Any]] | None,
    words: WordMode | None,
    docs_dir: StrPath | None,
) -> tuple[SiteConfig, PageParser]:
    """Return the site and the Python-Markdown parser for these arguments of `parse`."""
    from mdsel_ext.site.extensions import DEFAULT_EXTENSIONS
    from mdsel_ext.sources.files.provider import FileProvider
    from mdsel_ext.sources.files.site_parser import SiteParser

    configs = {name: dict(options) for name, options in (extension_configs or {}).items()}
    if extensions is None:
        extensions = list(DEFAULT_EXTENSIONS)
        configs |= {name: {**defaults, **configs.get(name, {})} for name, defaults in DEFAULT_EXTENSIONS.items()}
    # The parser always adds mdsel itself, so only the options of a listed mdsel extension are used.
    mdsel_options = {key: value for name in EXTENSION_NAMES for key, value in configs.get(name, {}).items()}
    other_extensions = [item for item in extensions if not is_mdsel_extension(item)]

    def build(file: str) -> Markdown:
        """Create a Markdown instance. The extensions are the same for every file."""
        return _new_markdown(other_extensions, configs)

    site = SiteConfig.of_folder(os.path.abspath(docs_dir or mdsel_options.get("docs_dir") or "."))
    word_mode = check_choice("words", words or mdsel_options.get("words", "cjk"), MODES)
    return site, SiteParser(FileProvider(site, InputWatch(), can_trust=False), word_mode, build)


def _new_markdown(extensions: Sequence[str | Extension], configs: Mapping[str, dict[str, Any]]) -> Markdown:
    """Create a Markdown instance, adding one extension at a time so that an error can name the one that failed."""
    from markdown import Markdown

    md = Markdown()
    memo: dict[int, Any] = {}
    setup_errors = (ImportError, KeyError, TypeError, ValueError, AttributeError)
    for extension in extensions:
        try:
            # Extensions keep state during a conversion, and embeds nest conversions, so each instance gets copies.
            md.registerExtensions([copy.deepcopy(extension, memo)], configs)
        except setup_errors as error:
            name = extension if isinstance(extension, str) else type(extension).__name__
            cause, advice = f"{type(error).__name__}: {error}", "Check `extensions` and `extension_configs`."
            if isinstance(error, ImportError):
                advice = "Check its name, and that it is installed."
            elif isinstance(error, KeyError) and name in configs:
                cause, advice = f"unknown option {error}", "Check its options in `extension_configs`."
            raise MdselError("BAD_CONFIG", f"the extension {name} cannot be set up ({cause}). {advice}") from error
    try:
        return md.set_output_format("xhtml").reset()  # The constructor does the same after it adds extensions.
    except setup_errors as error:
        problem = f"an extension cannot be reset ({type(error).__name__}: {error})."
        raise MdselError("BAD_CONFIG", f"{problem} Check `extensions` and `extension_configs`.") from error


def load(
    *paths: StrPath | Iterable[StrPath],
    config: StrPath | bool = True,
    trust: bool = False,
    cache: bool = True,
    words: WordMode | None = None,
    host: HostName | None = None,
    github: bool | None = None,
) -> Collection:
    """Open sites, folders, files, snapshots or URLs as a collection of pages.

    Args:
        *paths: Config files, folders, Markdown files, snapshots' `mdsel.json` files and URLs, or iterables of them.
            "NAME=PATH" puts "NAME/" before that path's namespaces. A URL among several paths is not contacted until one
            of its pages is needed. The default is the current folder.
        config: True to look for each path's own site config, the path of one config to use for all, or False to use
            none.
        trust: Let a config load any extension, run its own code, and read files outside its project's folder. Set this
            only for a site that you would build.
        cache: Keep parsed pages and search indexes on disk between runs.
        words: How to count words: "cjk" or "whitespace". The default is the site's own setting, or else "cjk".
        host: The site generator whose rules to parse by: "mkdocs", "properdocs" or "zensical". By default the config
            decides.
        github: Read the files outside a site's docs folder as GitHub does, and make a project's other Markdown files
            pages too. The default is `MDSEL_GITHUB` from the environment, or else False.

    Returns:
        A `Collection`. Its `errors` lists the paths and pages that could not be read.

    Raises:
        MdselError: None of the paths can be opened, or an argument is not valid.
    """
    all_paths: list[str] = []
    for item in paths or ["."]:
        all_paths += [os.fspath(item)] if isinstance(item, str | os.PathLike) else [os.fspath(path) for path in item]
    source = _opener(config, trust, cache, words, host, github).open(all_paths)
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
    """Compare two versions of some pages, as `mdsel diff` does.

    Call it as `diff(old, new)`, or as `diff(path, git="REV")`.

    Args:
        old: The old version, as a path or a `Collection`. With `git`, the one path to compare, which defaults to the
            current folder.
        new: The new version, as a path or a `Collection`. Omit it with `git`.
        git: A revision to compare with the working tree, or two revisions as "A..B" or "A...B".
        **options: The keyword arguments of `load`: `config`, `trust`, `cache`, `words`, `host` and `github`.

    Returns:
        A dictionary with the lists `added`, `removed`, `changed` and `moved`. Each entry has a node's `type`, and its
        selector as `old`, as `new` or as both. If the `nav` setting of a site changed, there is also a list `nav`.

    Raises:
        MdselError: A path or a page cannot be read, git fails, or the arguments fit neither form.
    """
    if git is not None and new is None and not isinstance(old, Collection):
        with sides_in_git(_opener(**options), git, os.fspath(old or ".")) as (old_side, new_side):
            changes = compare(old_side.source, new_side.source)
            for side in (old_side, new_side):
                errors, _warnings = side.problems()
                if errors:
                    raise errors[0]
            return cast(Diff, as_data(changes))
    if git is not None:
        raise bad_argument("With `git`, pass at most one other argument. It must be a path, not a Collection.")
    if old is None or new is None:
        raise bad_argument("diff needs two versions. Pass both `old` and `new`, or pass a revision as `git`.")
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
    """List the links, images and embeds under some paths. This is short for `load(*paths).links()`.

    Args:
        *paths: The paths to open, as for `load`.
        to: A selector. Keep only the links that lead to a matching node or into it.
        from_: A selector. Keep only the links that are written inside a matching node.
        **options: The keyword arguments of `load`: `config`, `trust`, `cache`, `words`, `host` and `github`.

    Returns:
        `Link` dictionaries, ordered by file and line.

    Raises:
        MdselError: None of the paths can be opened, or `to` or `from_` is not valid or matches nothing.
    """
    return load(*paths, **options).links(to=to, from_=from_)


def check(
    *paths: StrPath | Iterable[StrPath],
    selectors: StrPath | None = None,
    update: bool = False,
    links: bool = False,
    unverified: bool = False,
    since: StrPath | None = None,
    **options: Unpack[LoadOptions],
) -> Report:
    """Verify every embed under some paths, as `mdsel check` does.

    Args:
        *paths: The paths to open, as for `load`.
        selectors: A file with one selector on each line, to verify too.
        update: Rewrite the selectors whose content has moved or whose heading was renamed. This changes files.
        links: Verify every link, image and navigation entry too. External links are never fetched.
        unverified: Verify links, and give a warning for each that only a build can verify, in place of one for all.
        since: A git revision, a path or a URL. Verify that the page URLs and heading anchors of that version still
            work. With `update`, keep those whose content has moved.
        **options: The keyword arguments of `load`: `config`, `trust`, `cache`, `words`, `host` and `github`.

    Returns:
        A `Report`. The problems that were found are in its `errors`, and are not raised.

    Raises:
        MdselError: None of the paths can be opened, or `since` is not exactly one of a revision and a path.
    """
    listed, old = os.fspath(selectors) if selectors else None, None if since is None else os.fspath(since)
    return verify(load(*paths, **options)._pages, listed, update, links, unverified, old)


def _opener(
    config: StrPath | bool = True,
    trust: bool = False,
    cache: bool = True,
    words: WordMode | None = None,
    host: HostName | None = None,
    github: bool | None = None,
) -> Opener:
    """Return an `Opener` for the keyword arguments of `load`."""
    config = config if isinstance(config, bool) else os.fspath(config)
    return Opener(ReadOptions(config, trust, words, host=host or "", github=limits.reads_as_github(github)), cache)
