"""Several sources as one set of pages. `PageSource` documents the public methods.

A member is one of those sources. It is opened when one of its pages is first needed, so a selector that names a local
page contacts no host, and a member that fails does not affect the others.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING

from mdsel_ext.cancellation import computed_once, holding
from mdsel_ext.errors import MdselError, SelectorNotFound
from mdsel_ext.model.page import Page
from mdsel_ext.selectors.addresses import old_namespace_at, page_at_url
from mdsel_ext.selectors.lookup import GitHubDifferences
from mdsel_ext.selectors.renamed import FormerHeading
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.cache import Cache, index_path
from mdsel_ext.sources.member import Member
from mdsel_ext.sources.names import name_from_url, usable_name
from mdsel_ext.sources.protocol import Entry, PageSource, Revision, Root, SourcePart
from mdsel_ext.sources.renaming import Renaming
from mdsel_ext.text.urls import namespace_in_selector, namespace_of

if TYPE_CHECKING:
    from mdsel_ext.selectors.old_pages import OldPage

_PUBLISHED = SiteConfig.of_folder(os.devnull)


class MixedSource(PageSource):
    """The pages of some members, each as it was when this object first needed it.

    `everyone` has all the members of the mix, of which `members` may be only a part. `index_of` returns the file in
    which to cache a search index.
    """

    def __init__(
        self,
        members: Sequence[Member],
        index_of: Callable[[str], str | None],
        everyone: Sequence[Member] | None = None,
        opened: Mapping[Member, PageSource] = {},
    ) -> None:
        self.members, self.everyone, self._index_of = members, everyone or members, index_of
        self._opened = dict(opened)
        self._locks = {member: Lock() for member in members}
        self._keeps_pages = False
        self._stand_in_names: dict[Member, str] = {}  # For the members whose sites could not be asked for their names.
        self._own_errors: dict[Member, MdselError] = {}  # For each member, what is wrong with its name.

    @classmethod
    def of(cls, members: Sequence[Member], cache: Cache, identity: str) -> "MixedSource":
        return cls(members, partial(index_path, cache, identity))

    @classmethod
    def around(cls, source: PageSource) -> "MixedSource":
        """Return a source as a mix, which has it as its only member unless it is a mix already."""
        if isinstance(source, MixedSource):
            return source
        label = ", ".join(root.display_path for root in source.roots)
        member = Member("", label, source.is_published, lambda: source)
        return cls([member], source.index_path)

    def only(self, members: Sequence[Member], opened: Mapping[Member, PageSource] = {}) -> "MixedSource":
        """Return the mix of some members. `opened` has the sources of any that have just been opened."""
        known = {member: source for member, source in {**self._opened, **opened}.items() if member in members}
        return MixedSource(members, self._index_of, self.everyone, known)

    def refreshed(self) -> "MixedSource":
        return MixedSource(self.members, self._index_of, self.everyone)

    def source_of(self, member: Member) -> PageSource:
        """Return a member's own source, whose namespaces do not have the member's name."""
        if member not in self._opened:
            with holding(self._locks[member]):
                if member not in self._opened:
                    source = member.current()
                    if self._keeps_pages:
                        source.keep_pages()
                    self._opened[member] = source
        return self._opened[member]

    def name_of(self, member: Member) -> str:
        """Return a member's name. One that takes its site's name is opened for that, and then keeps the name."""
        if member.name is None and member not in self._stand_in_names:
            source = self.source_of(member)
            try:
                member.name = self._unused(usable_name(source.site_name()), member)
            except MdselError as error:  # The site cannot be read at present.
                self._own_errors[member] = error
                name = name_from_url(member.label) if member.is_remote else member.label
                self._stand_in_names[member] = self._unused(usable_name(name), member)
        return self._stand_in_names[member] if member.name is None else member.name

    @computed_once
    def _whole(self) -> "MixedSource":
        return self if len(self.members) == len(self.everyone) else self.only(self.everyone)

    def _unused(self, name: str, member: Member) -> str:
        """Return a name, with a number if an earlier member or a folder of the unnamed local pages already has it."""
        earlier = self.everyone[: self.everyone.index(member)]
        known = [other.name for other in self.everyone if other.name and other is not member]
        taken = {other.casefold() for other in (*map(self._whole.name_of, earlier), *known)}
        for local in self._unnamed(self.everyone):
            pages = self._whole.source_of(local).namespaces()
            taken |= {namespace.partition("/")[0].casefold() for namespace in pages if "/" in namespace}
        numbered = (f"{name}-{number}" for number in range(2, len(taken) + 3))
        return next(option for option in (name, *numbered) if option.casefold() not in taken)

    @staticmethod
    def _unnamed(members: Iterable[Member]) -> list[Member]:
        return [member for member in members if member.name == ""]

    def _part(self, member: Member) -> SourcePart:
        return SourcePart(self.source_of(member), Renaming(self.name_of(member), member.is_published))

    def parts(self) -> list[SourcePart]:
        return [self._part(member) for member in self.members]

    def local_parts(self) -> list[SourcePart]:
        return [self._part(member) for member in self.members if not member.is_published]

    def _opened_parts(self) -> list[SourcePart]:
        """Return the parts that have been needed so far. Local paths are always opened, so that a wrong one is seen."""
        members = (member for member in self.members if member in self._opened or not member.is_remote)
        return [
            SourcePart(
                self.source_of(member),
                Renaming(self._stand_in_names.get(member, member.name or ""), member.is_published),
            )
            for member in members
        ]

    def _named_by(self, namespace: str) -> Member | None:
        """Return the member whose known name a namespace starts with."""
        named = (member for member in self.members if member.name)
        return next((m for m in named if Renaming(m.name or "", False).own_namespace(namespace) is not None), None)

    def _candidates(self, namespace: str) -> Iterator[SourcePart]:
        """Yield the parts that a namespace may belong to. Those that must be opened to learn their names come last."""
        if named := self._named_by(namespace):
            yield self._part(named)
            return
        yield from map(self._part, self._unnamed(self.members))
        for member in self.members if "/" in namespace else ():
            if member.name is None and (part := self._part(member)).renaming.own_namespace(namespace) is not None:
                yield part

    def part_of(self, namespace: str) -> SourcePart:
        return next(self._candidates(namespace), None) or self._part(self.members[0])

    def covers(self, namespace: str) -> bool:
        if len(self.members) == len(self.everyone) or self._named_by(namespace):
            return True
        is_in_doubt = "/" in namespace and any(member.name is None for member in self.everyone)
        return bool(self._unnamed(self.members)) and not (is_in_doubt or self._whole._named_by(namespace))

    @property
    def roots(self) -> list[Root]:  # type: ignore[override]
        """The roots of the members. A URL counts as one until it has failed to open."""
        roots = []
        for member in self.members:
            is_unopened = member.is_remote and member not in self._opened
            unopened = Root(member.label, member.label, _PUBLISHED, is_published=True)
            roots += [unopened] if is_unopened else self.source_of(member).roots
        return roots

    @property
    def _mix_errors(self) -> list[MdselError]:
        """The errors about names, apart from those that a member's own source has already."""
        errors = list(self._own_errors.items())
        return [error for member, error in errors if not (member.latest and error in member.latest.path_errors)]

    @property
    def path_errors(self) -> list[MdselError]:  # type: ignore[override]
        return [*(error for source, _ in self._opened_parts() for error in source.path_errors), *self._mix_errors]

    @property
    def path_warnings(self) -> list[str]:  # type: ignore[override]
        return [warning for source, _ in self._opened_parts() for warning in source.path_warnings]

    @property
    def errors(self) -> list[MdselError]:
        return [*(error for source, _ in self._opened_parts() for error in source.errors), *self._mix_errors]

    @property
    def warnings(self) -> list[str]:
        return [warning for source, _ in self._opened_parts() for warning in source.warnings]

    def shortfalls(self) -> list[str]:
        """Return a sentence on each snapshot or URL that has been needed, and that failed or fell short."""
        notes = []
        for member, source in list(self._opened.items()):
            if member.is_published:
                notes += source.shortfalls()
                for error in source.errors[:1]:
                    lost = f"{len(source.unreadable())} of its pages" if source.unreadable() else "It"
                    notes.append(f"{member.name or member.label}: {lost} could not be read. {error.message}")
        return notes

    def unreadable(self) -> set[str]:
        return {renaming.namespace(name) for source, renaming in self._opened_parts() for name in source.unreadable()}

    def readable(self) -> list[str]:
        return [renaming.namespace(name) for source, renaming in self.parts() for name in source.readable()]

    def keep_pages(self) -> None:
        self._keeps_pages = True
        for source in list(self._opened.values()):
            source.keep_pages()

    def index_path(self, kind: str) -> str | None:
        return self._index_of(kind)

    def configured_sites(self) -> list[SiteConfig]:
        return [site for source, _ in self.local_parts() for site in source.configured_sites()]

    def entries(self) -> Mapping[str, Entry]:
        return self._entries

    @computed_once
    def _entries(self) -> dict[str, Entry]:
        entries = {}
        for source, renaming in self.parts():
            for own, entry in source.entries().items():
                name = renaming.namespace(own)
                if renaming.name:
                    display_path = renaming.display_path(entry.display_path)
                    entries[name] = entry._replace(namespace=name, display_path=display_path, site_name=renaming.name)
                elif not self._is_hidden(entry):
                    entries[name] = entry
        return entries

    def _is_hidden(self, entry: Entry) -> bool:
        """Return whether a page of the unnamed paths is in a folder that has a member's name, and report it if so."""
        member = self._named_by(entry.namespace)
        if member:
            problem = f"{entry.display_path} cannot be read, because {member.name}/ is the start of another source's "
            problem += "namespaces. Give that source another name, or name this one too, as in ours=PATH."
            self._own_errors[member] = MdselError("AMBIGUOUS_NAMESPACE", problem, file=entry.display_path)
        return member is not None

    def get(self, namespace: str, file: str | None = None) -> Page | None:
        for source, renaming in self._candidates(namespace):
            own_file = file and (renaming.own_namespace(file) or file)
            if page := source.get(renaming.own_namespace(namespace) or "", own_file):
                return renaming.page(page)
        return None

    def in_project(self, file: str) -> Page | None:
        """Return a project's file, or else a page whose source's name was left out, if only one source has it."""
        for source, renaming in self._candidates(file):
            if page := source.in_project(renaming.own_namespace(file) or ""):
                return renaming.page(page)
        parts = () if self._named_by(file) else self.parts()
        found = [part for part in parts if part.renaming.name and part.source.roots and _has_file(part.source, file)]
        if len(found) > 1:
            message = f"{len(found)} sources have a page {file}. Put the source's name before it."
            names = [
                f"{namespace_in_selector(part.renaming.namespace(namespace_of(file)))}::document" for part in found
            ]
            raise SelectorNotFound("AMBIGUOUS_NAMESPACE", message, suggestions=names)
        page = _page_of_file(found[0].source, file) if found else None
        return page and found[0].renaming.page(page)

    def old_page(self, namespace: str) -> "OldPage | None":
        """Return a page's redirects. As in `in_project`, its source's name may be left out if only one has it."""
        for source, renaming in self._candidates(namespace):
            if old := source.old_page(renaming.own_namespace(namespace) or ""):
                return old.seen_through(renaming.page)
        parts = () if self._named_by(namespace) else self._opened_parts()
        found = [old.seen_through(part.renaming.page) for part in parts if (old := part.source.old_page(namespace))]
        return found[0]._replace(is_exact=False) if len(found) == 1 else None

    def namespace_at(self, url: str) -> str | None:
        # The site whose URL this one starts with is asked first, so that usually no other host is contacted.
        address = url.partition("://")[2]
        members = sorted(
            self.members, key=lambda member: not address.startswith(member.label.partition("://")[2] or "/")
        )
        for member in members:
            with suppress(MdselError):
                source = self.source_of(member)
                if name := source.namespace_at(url):
                    return self._part(member).renaming.namespace(name)
                if not member.is_remote and (page := page_at_url(source, url)):
                    return self._part(member).renaming.namespace(page.namespace)
                if not member.is_remote and (name := old_namespace_at(source, url)):
                    return self._part(member).renaming.namespace(name)
        return None

    def former_headings(self, page: Page) -> list[FormerHeading]:
        return self.part_of(page.namespace).source.former_headings(page)

    def maybe_for_github(self, wanted: Callable[[GitHubDifferences], bool]) -> Iterator[Page]:
        for source, renaming in self.local_parts():
            yield from map(renaming.page, source.maybe_for_github(wanted))

    def stream(self, entries: Iterable[Entry] | None = None) -> Iterator[Page]:
        for (source, renaming), own_entries in self._by_part(entries):
            yield from map(renaming.page, source.stream(own_entries))

    def revisions(self) -> Iterator[Revision]:
        for source, renaming in self.parts():
            for own, version, open_page in source.revisions():
                if renaming.name or not self._is_hidden(source.entries()[own]):
                    yield Revision(renaming.namespace(own), version, partial(_renamed, renaming, open_page))

    def _by_part(self, entries: Iterable[Entry] | None) -> Iterator[tuple[SourcePart, Collection[Entry]]]:
        """Yield each part that has some of these entries, or of all entries, with its own entries for them."""
        wanted: dict[str, list[str]] = defaultdict(list)
        for entry in self.entries().values() if entries is None else entries:
            wanted[entry.site_name].append(entry.namespace)
        for part in self.parts():
            if names := wanted.get(part.renaming.name):
                own = part.source.entries()
                yield part, [own[part.renaming.own_namespace(name) or ""] for name in names]


def _renamed(renaming: Renaming, open_page: Callable[[], Page]) -> Page:
    return renaming.page(open_page())


def _page_of_file(source: PageSource, file: str) -> Page | None:
    return source.get(namespace_of(file), file) or source.in_project(file)


def _has_file(source: PageSource, file: str) -> bool:
    """Return whether a source has a page or a project's file, even one that cannot be read."""
    try:
        return namespace_of(file) in source.namespaces() or _page_of_file(source, file) is not None
    except MdselError:
        return False
