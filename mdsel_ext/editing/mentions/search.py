"""Finding the words in a text that may mean a moved file or an old id."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from mdsel_ext.disk import is_below
from mdsel_ext.editing.autorefs import has_autorefs, ids_for_title
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.errors import MdselError
from mdsel_ext.files import relative_path
from mdsel_ext.site.plugins import enabled
from mdsel_ext.sources.git import Repository
from mdsel_ext.text.urls import has_markdown_suffix, id_in_fragment, namespace_of

WORD_CHARACTERS = r"[\w%./~+@:#-]"
# A path that is the whole of a string in quotes, or of a style sheet's `url()`.
QUOTED_PATH = re.compile(rf"""(?:(?<=["'])|(?<=url\())(?:{WORD_CHARACTERS}| ){{3,500}}(?=["')])""")
_REST_OF_WORD = re.compile(f"{WORD_CHARACTERS}{{0,500}}")
_TITLE_REFERENCE = re.compile(r"\[([^\[\]]{1,200})\]\[\]")
# The URL of a file on a branch. One that names a commit or a version goes on working.
_FILE_ON_GITHUB = re.compile(
    r"//(?:(?P<raw>raw\.githubusercontent)|github)\.com/(?P<repository>[^/]+/[^/]+)/(?(raw)|(?:blob|tree|raw|edit)/)"
    r"(?:refs/heads/)?(?![0-9a-f]{7,40}/|v?\d+\.[\d.]+/)[^/]+/(?P<path>.+)"
)


class OldNames(NamedTuple):
    """What a change leaves behind. Files are given by their old paths, relative to the docs folder."""

    moves: Mapping[str, str] = {}  # The new path of each file and folder that moves. The outermost comes first.
    ids: Mapping[str, Collection[str]] = {}  # For each page, the ids that it loses or gives to other content.
    post_slugs: Mapping[str, str] = {}  # For each post of a blog that may be linked, the likely end of its old URL.
    moved_posts: Collection[str] = ()  # The posts whose URL changes.
    is_merge: bool = False  # Whether the page in `moves` becomes a part of the other.


class _PathWord(NamedTuple):
    """A word of a file, taken apart."""

    text: str
    path: str  # Decoded, and without any host and anchor. A URL of the site becomes a path from the docs folder.
    id: str
    is_url: bool  # Whether it has the site's host or that of its repository.
    before: str  # The two characters before it.


class Mention(NamedTuple):
    """A word that may need an update."""

    offset: int
    word: str
    problem: str  # The message for it.


class NameSearch:
    """The search for one change's old names. The methods accept a file's full path from before the change."""

    def __init__(self, sites: SiteVersions, names: OldNames) -> None:
        self._sites, self._site, self._names = sites, sites.site, names
        self._layout = sites.old_resolver.files(sites.site).layout
        self._moved_top = next(iter(names.moves), "")
        self._docs_prefix = relative_path(sites.site.docs_dir, sites.site.root).removeprefix(".") + "/"
        self._files_by_name = {name: file for file in (*names.ids, *names.moves) for name in self._names_of(file)}
        # A docstring's link is relative to the page that shows it, so it may have only the end of a path.
        self._files_by_ending = {
            file.split("/", depth)[-1]: file
            for file in (*names.ids, *names.moves)
            for depth in range((self._moved_top or file).count("/") + 1)
            if self._layout.exists(file)
        }
        self._posts_by_slug = {slug: file for file, slug in names.post_slugs.items()}
        top_names = {posixpath.basename(name) for name in self._names_of(self._moved_top)} if names.moves else set()
        anchors = {prefix + id for ids in names.ids.values() for id in ids for prefix in ("#", "][")}
        texts = {*top_names, *anchors, *(names.post_slugs[file] for file in names.moved_posts)} - {""}
        needles = sorted({form for text in texts for form in (text, quote(text, safe="#]["))}, key=len, reverse=True)
        self._needle = re.compile("|".join(map(re.escape, needles)) or r"(?!)")
        self._has_autorefs = has_autorefs(sites.site)
        self._old_ids = {id for ids in names.ids.values() for id in ids}

    @cached_property
    def _repositories(self) -> set[str]:
        """The names, such as `owner/name`, that the project has on GitHub by its git remotes and its configs."""
        urls = [site.repo_url or "" for site in self._sites.before.configured_sites()]
        with suppress(MdselError):
            urls += Repository.containing(self._site.root).run("remote", "-v").split()
        names = (re.search(r"github\.com[:/]([^/]+/[^/]+?)(?:\.git)?/?$", url) for url in urls)
        return {name[1].lower() for name in names if name}

    def _names_of(self, file: str) -> set[str]:
        """Return a file's path, and a page's namespace and URL, all from the docs folder."""
        if not has_markdown_suffix(file) or self._site.is_repository:
            return {file}
        return {file, namespace_of(file), unquote(self._layout.url_of(file)).rstrip("/")}

    def in_file(self, path: str, text: str) -> Iterator[Mention]:
        """Yield each mention in a file's new text."""
        meanings = [(offset, word.text, self._meaning(word, path)) for offset, word in self._words(text)]
        for title in _TITLE_REFERENCE.finditer(text) if self._has_autorefs and not has_markdown_suffix(path) else ():
            lost = self._old_ids.intersection(ids_for_title(title[1]))
            meanings += [(title.start(), title[0], f"the old id {min(lost)}")] if lost else []
        for offset, word, meaning in meanings:
            if meaning:
                yield Mention(offset, word, f"This line has {word}, which may mean {meaning}. Update it if so.")

    def _words(self, text: str) -> Iterator[tuple[int, _PathWord]]:
        """Yield each word that has one of the old names in it, with its offset."""
        end = 0
        for needle in self._needle.finditer(text):
            if needle.start() < end:
                continue
            is_reference = needle[0].startswith("][")
            backwards = "" if is_reference else text[max(needle.start() - 500, end) : needle.start()][::-1]
            start = needle.start() + 2 * is_reference - len(_rest_of_word(backwards, 0))
            end = needle.end() + len(_rest_of_word(text, needle.end()))
            word, before = text[start:end].rstrip(".:"), text[max(start - 2, 0) : start]
            if is_reference:
                yield start, _PathWord(word, "", word, False, before)
                continue
            quoted = QUOTED_PATH.match(text, start) if start else None  # There a path may have spaces in it.
            for form in {word, quoted[0] if quoted else word}:
                if parsed := self._parsed(form, before):
                    yield start, parsed

    def _parsed(self, text: str, before: str) -> _PathWord | None:
        """Take a word apart. Return None for a URL of another site, or of an earlier version of this one."""
        address, _, fragment = text.partition("#")
        id = id_in_fragment(unquote(fragment)).partition("/")[0]
        if "//" not in address:  # A colon separates a path from a key before it, or from line numbers after it.
            parts = address.split(":")
            return _PathWord(
                text, unquote(next(filter(self._needle.search, parts), max(parts, key=len))), id, False, before
            )
        url = address[address.index("//") :]
        if (path := self._layout.path_in_site(url)) is not None:
            folder, _, rest = path.partition("/")
            is_version = re.fullmatch("[A-Za-z-]+", folder) and not self._layout.exists(f"{folder}.md")
            is_version = is_version and not os.path.isdir(os.path.join(self._site.docs_dir, folder))
            return _PathWord(text, rest if is_version else path, id, True, before)
        if self._site.is_repository:
            file = _FILE_ON_GITHUB.match(url)
            is_ours = file and (not self._repositories or file["repository"].lower() in self._repositories)
            return _PathWord(text, unquote(file["path"]), id, True, before) if file and is_ours else None
        repository = "/".join((self._site.repo_url or "").rstrip("/").split("/")[3:])
        is_permanent = re.search(r"/(?:[0-9a-f]{40}|v?\d+\.[\d.]+)/", url)
        if f"/{repository}".lower() not in url.lower() or self._docs_prefix not in url or is_permanent:
            return None
        return _PathWord(text, unquote(url.partition(self._docs_prefix)[2]), id, True, before)

    def _meaning(self, word: _PathWord, path: str) -> str | None:
        """Return what a word may refer to that has changed, or None."""
        names, file = self._names, self._file_meant(word, path)
        post = self._posts_by_slug.get(posixpath.basename(word.path.removesuffix(".html").rstrip("/")))
        if post in names.moved_posts and "/" in word.path:
            return f"the old URL of the post {post}"
        if file and file in names.moves and not self._still_exists(word, path):
            return (
                f"the page that is merged into {names.moves[file]}"
                if names.is_merge
                else f"the old path of {names.moves[file]}"
            )
        if not word.path and not word.is_url and not self._may_be_bare_anchor(word, path):
            return None
        pages = [file or post or ""] if word.path or word.is_url else list(names.ids)
        return next((f"the old id of content in {page}" for page in pages if word.id in names.ids.get(page, ())), None)

    def _file_meant(self, word: _PathWord, path: str) -> str | None:
        """Return the changed file or folder that a word's path would have named, or None."""
        written = word.path.removesuffix("index.html")
        name = re.sub(r"^(?:\.{0,2}/)+", "", written).rstrip("/")
        if word.is_url:
            return self._files_by_name.get(name) or self._moved_blog(name)
        is_dotted, is_page = written.startswith(("./", "../")), self._sites.is_page(path)
        is_closing_tag = word.before.endswith("<") and written == f"/{name}" and "." not in name
        if not name or is_closing_tag or not ("/" in written or "." in name or word.id):  # It is an ordinary word.
            return None
        # One name and a slash, as in `api/`, could be any folder. It counts only in the files that are about the site.
        is_weak = "/" not in name and "." not in name and not (is_dotted or word.id or written == f"/{name}/")
        if is_weak and not self._is_about_site(path):
            return None
        own = relative_path(os.path.join(os.path.dirname(self._sites.change.moved(path)), written), self._site.docs_dir)
        in_site = self._layout.path_in_site(written) if written.startswith("/") else None
        candidates = [own, name, f"/{name}".rpartition(f"/{self._docs_prefix}")[2], (in_site or name).rstrip("/")]
        if file := next((self._files_by_name[name] for name in candidates if name in self._files_by_name), None):
            return file
        if not word.id and (blog := self._moved_blog(name)):
            return blog
        has_other_meaning = (is_page and not is_dotted) or (bool(word.id) and self._still_exists(word, path))
        return None if has_other_meaning else self._files_by_ending.get(name)

    def _moved_blog(self, name: str) -> str | None:
        """Return the moved folder if it is a blog's, and `name` is the URL of one of the pages that the plugin adds."""
        is_generated = any(
            plugin.adds_url and plugin.adds_url(options, name) for plugin, options in enabled(self._site)
        )
        return self._moved_top if is_generated and name.startswith(f"{self._moved_top}/") else None

    def _still_exists(self, word: _PathWord, path: str) -> bool:
        """Return whether a word is the path of something that exists after the change."""
        folders = [os.path.dirname(self._sites.change.moved(path))]
        folders += [] if word.path.startswith("../") else [self._site.root, self._site.docs_dir]
        paths = (os.path.normpath(os.path.join(folder, word.path.lstrip("/"))) for folder in folders)
        return not word.is_url and any(map(self._sites.after.disk.exists, paths))

    def _may_be_bare_anchor(self, word: _PathWord, path: str) -> bool:
        """Return whether a word such as `#usage`, which names no page, may mean an id of one of the changed pages."""
        if has_markdown_suffix(path):  # There it means an id of the file's own, and real links have been followed.
            return False
        if word.before == "][":
            return self._has_autorefs
        return word.before == "](" or (self._is_about_site(path) and not word.before.endswith(("&", ": ")))

    def _is_about_site(self, path: str) -> bool:
        site = self._site
        if site.is_repository:
            return False
        own_files = {os.path.normpath(os.path.join(site.root, name)) for name in (site.config_name or "", *site.hooks)}
        return path in own_files or is_below(path, site.docs_dir) or is_below(path, site.custom_dir or site.docs_dir)


def _rest_of_word(text: str, offset: int) -> str:
    match = _REST_OF_WORD.match(text, offset)
    return match[0] if match else ""
