"""Verifying that a move leaves each page in the build, and warning if it publishes what was private."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from mdsel_ext.dependencies import Dependencies, InputWatch
from mdsel_ext.editing.verify.sites import SiteVersions
from mdsel_ext.model.page import Page
from mdsel_ext.site.config import SiteConfig, patterns
from mdsel_ext.site.plugins import enabled, redirects_of
from mdsel_ext.site.privacy import encryption_key_of, meta_file_names, meta_of, opts_out
from mdsel_ext.site.source_layout import SiteLayout
from mdsel_ext.sources.files.source import FileSource
from mdsel_ext.text.urls import has_markdown_suffix


class PublicationVerifier:
    """The checks of one move. `moves` has the new path of each file and folder, relative to the docs folder.

    Without `is_of_files`, only some text moves between those pages, and the old ones stay.
    """

    def __init__(self, sites: SiteVersions, moves: Mapping[str, str], is_of_files: bool = True) -> None:
        self._sites, self._moves, self._is_of_files = sites, moves, is_of_files
        self._old_files = sites.old_resolver.files(sites.site)
        self._new_files = sites.new_resolver.files(sites.new_site)
        self._moves_meta_file = any(posixpath.basename(file) in meta_file_names(sites.site) for file in moves)
        self._meta_file = " or ".join(meta_file_names(sites.site))
        self._published: dict[str, list[str]] = defaultdict(list)  # New paths, by what no longer protects them.

    def verify_files(self) -> None:
        """Raise EDIT_SPILLS if the move would take a page out of the build. Note the files that it adds to it."""
        sites, old_layout, new_layout = self._sites, self._old_files.layout, self._new_files.layout
        redirected = {new_layout.url_of(file) for file in redirects_of(sites.new_site) if "#" not in file}
        for old, new in self._moves.items():
            if not old_layout.exists(old):  # It is a folder.
                continue
            old_reason, new_reason = _why_left_out(old_layout, old), _why_left_out(new_layout, new)
            if old_reason and not new_reason:
                self._published[f"{old_reason} no longer applies, so the build publishes"].append(new)
            if has_markdown_suffix(old) and not old_reason and not old_layout.why_not_a_page(old):
                problem = f"{new_reason} applies to it" if new_reason else new_layout.why_not_a_page(new)
                if not problem and new_layout.url_of(new) in redirected:
                    problem = "a redirect would replace it"
                if problem:
                    advice = "Choose another path or, to take the page out of the site, move the file yourself."
                    raise sites.refusal(old, None, f"the site would not build {new}: {problem}", advice)
                self._require_same_blog_role(old, new)

    def _require_same_blog_role(self, old: str, new: str) -> None:
        """Refuse to move a blog's first page away from the folder in which the plugin looks for it."""
        if (
            self._is_of_files
            and _is_blog_index(self._sites.site, old)
            and not _is_blog_index(self._sites.new_site, new)
        ):
            advice = (
                "To move the whole blog, write its present folder as the plugin's option blog_dir, and then move that "
                "folder. mv updates the option."
            )
            raise self._sites.refusal(old, None, f"the blog plugin would not find its first page at {new}", advice)

    def verify_page(self, old: Page, new: Page) -> None:
        """Make the checks that depend on a page's front matter and on the files that supply its defaults."""
        sites = self._sites
        if not (old.file in self._moves or self._moves_meta_file):
            return
        old_meta, new_meta = _meta(sites.before, sites.site, old), _meta(sites.after, sites.new_site, new)
        was_built = self._old_files.layout.site_contains(old.file)
        was_built = was_built and not self._old_files.why_not_built(old.file, old.source.header)
        problem = self._new_files.why_not_built(new.file, new.source.header)
        if _is_post(sites.new_site, new.file) and "date" not in new_meta:
            problem = "a post of the blog needs a date in its front matter"
        if was_built and problem:
            reason = f"the site would not build {new.file}: {problem}"
            raise sites.refusal(old.file, None, reason, "Change its front matter first, or choose another path.")
        if problem or not self._new_files.layout.site_contains(new.file):
            return
        if not was_built and self._old_files.layout.site_contains(old.file):
            self._published["the page was not built before, but the build now publishes"].append(new.file)
        if encryption_key_of(sites.site, old_meta) and not encryption_key_of(sites.new_site, new_meta):
            self._published[f"the password in the front matter or in {self._meta_file} no longer protects"].append(
                new.file
            )
        if was_built and _is_hidden_from_search(old_meta) and not _is_hidden_from_search(new_meta):
            subject = f"`search.exclude` in the front matter or in {self._meta_file}"
            self._published[f"{subject} no longer applies, so the site's search finds"].append(new.file)
        was_withheld = was_built and "mdsel" in sites.site.plugins and _opts_out(sites.site, old.file, old_meta)
        if was_withheld and not _opts_out(sites.new_site, new.file, new_meta):
            subject = f"the mdsel plugin's `exclude`, or a setting in {self._meta_file},"
            self._published[f"{subject} no longer applies, so mdsel publishes the Markdown of"].append(new.file)

    def warnings(self) -> Iterator[str]:
        """Yield one warning for each way in which files become public."""
        for reason, files in self._published.items():
            others = f" and {len(files) - 1} more of the moved files" if len(files) > 1 else ""
            yield f"This move makes private content public: {reason} {min(files)}{others}."

    def report_separated_translations(self) -> None:
        """Report each file that would no longer have the same name as its translations."""
        layout = self._old_files.layout
        for old, new in self._moves.items():
            if (languages := layout.languages) and languages.split(old)[1] != languages.split(new)[1]:
                versions = (languages.join(locale, languages.split(old)[1]) for locale in (None, *languages.locales))
                if left := [file for file in versions if file not in self._moves and layout.exists(file)]:
                    problem = f"This is no longer a translation of {', '.join(left)}. Move the translations too."
                    if not self._is_of_files:
                        problem = f"The moved text is still in {', '.join(left)}. Move it in the translations too."
                    self._sites.change.report(os.path.join(layout.docs_dir, old), None, problem)


def _why_left_out(layout: SiteLayout, file: str) -> str | None:
    """Return the name of the setting or the rule that keeps a file out of the build, or None if none does."""
    site = layout.site
    if not layout.is_left_out(file):
        return None
    if site._replace(exclude_docs=None).excludes(file):
        return "the default of exclude_docs (`.*` and `/templates/`)"
    if site.excludes(file):
        return "exclude_docs"
    return "draft_docs" if patterns(site.draft_docs or "").match_file(file) else "the exclude plugin"


def _meta(source: FileSource, site: SiteConfig, page: Page) -> dict[str, Any]:
    return meta_of(site, page.file, page.source.header, Dependencies(InputWatch(source.disk)))


def _opts_out(site: SiteConfig, file: str, meta: Mapping[str, Any]) -> bool:
    return opts_out(site.mdsel_options, file, meta)


def _is_hidden_from_search(meta: Mapping[str, Any]) -> bool:
    return isinstance(search := meta.get("search"), Mapping) and bool(search.get("exclude"))


def _is_post(site: SiteConfig, file: str) -> bool:
    return any(plugin.moves_page and plugin.moves_page(options, file) for plugin, options in enabled(site))


def _is_blog_index(site: SiteConfig, file: str) -> bool:
    blogs = ((plugin, options) for plugin, options in enabled(site) if plugin.moves_page)
    return any(plugin.lists_pages and plugin.lists_pages(options, file) for plugin, options in blogs)
