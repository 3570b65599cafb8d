"""Finding the tags of mkdocs-include-markdown-plugin, such as `{% include-markdown "./a.md" %}`, and their files."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from wcmatch import glob

from mdsel_ext.disk import DISK, Disk
from mdsel_ext.files import relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.globs import split_pattern
from mdsel_ext.site.plugin_options import PluginOptions
from mdsel_ext.site.plugins import enabled

_DIRECTIVES = ("include-markdown", "include")
_GLOB_FLAGS = glob.EXTGLOB | glob.GLOBSTAR | glob.BRACE
_STRING = r"""(?:"(?:\\"|[^"])+"|'(?:\\'|[^'])+')"""
_ARGUMENT = re.compile(rf"([\w-]+)=({_STRING}|\w*)")


class Include(NamedTuple):
    """A path or a pattern in a tag: either the files to include, or those that its argument `exclude` names."""

    span: tuple[int, int]  # The offsets of the path in the file's text, without its quotes.
    name: str
    is_exclusion: bool
    rewrites_links: bool  # Whether the included links are relative to their own file, and not to the including page.
    delimiters: tuple[str, ...]  # The texts between which the files are included, from `start` and `end`.

    def base(self, including_path: str, site: SiteConfig) -> str:
        """Return the folder that the path is relative to."""
        return os.path.dirname(including_path) if self.name.startswith(("./", "../")) else site.docs_dir

    def files(self, including_path: str, site: SiteConfig) -> list[str]:
        """Return the full paths of the project's files on disk that it names, in alphabetical order."""
        folder, pattern = self._folder_and_pattern(including_path, site, DISK)
        if not DISK.is_inside(folder, site.root):
            return []
        names = glob.glob(pattern, flags=_GLOB_FLAGS, root_dir=folder) if pattern else [""]
        return sorted(filter(os.path.isfile, (os.path.normpath(os.path.join(folder, name)) for name in names)))

    def matches(self, path: str, including_path: str, site: SiteConfig, disk: Disk) -> bool:
        """Return whether it names the file at a full path."""
        folder, pattern = self._folder_and_pattern(including_path, site, disk)
        return glob.globmatch(relative_path(path, folder), pattern, flags=_GLOB_FLAGS) if pattern else path == folder

    def _folder_and_pattern(self, including_path: str, site: SiteConfig, disk: Disk) -> tuple[str, str]:
        """Return the full path of its fixed part, and the pattern below that, which is empty for a plain path."""
        base = self.base(including_path, site)
        is_plain = disk.is_file(os.path.normpath(os.path.join(base, self.name)))
        fixed, pattern = (self.name, "") if is_plain else split_pattern(self.name)
        return os.path.normpath(os.path.join(base, fixed)), pattern


def has_include_tags(site: SiteConfig) -> bool:
    return any(plugin.has_include_tags for plugin, _ in enabled(site))


def includes_in(text: str, site: SiteConfig) -> Iterator[Include]:
    """Yield the paths in a text's tags, except URLs. The plugin expands a tag anywhere, even in a code block."""
    instances = (options for plugin, options in enabled(site) if plugin.has_include_tags)
    # Two instances of the plugin may read the same tags.
    yield from {found.span: found for options in instances for found in _includes_of_instance(text, options)}.values()


def _includes_of_instance(text: str, options: PluginOptions) -> Iterator[Include]:
    renamed = options.get("directives")
    names = {name: str(renamed.get(name, name)) if isinstance(renamed, dict) else name for name in _DIRECTIVES}
    opening, closing = str(options.get("opening_tag", "{%")), str(options.get("closing_tag", "%}"))
    directive = "|".join(map(re.escape, names.values()))
    for tag in re.finditer(rf"{re.escape(opening)}\s*({directive})\s+({_STRING})", text):
        end = text.find(closing, tag.end())
        if end < 0:
            return
        arguments = {match[1]: match for match in _ARGUMENT.finditer(text, tag.end(), end)}
        values = {name: _unquoted(match[2]) for name, match in arguments.items()}
        rewrites = values.get("rewrite-relative-urls", str(options.get("rewrite_relative_urls", True)).lower())
        rewrites_links = tag[1] == names["include-markdown"] and rewrites != "false"
        delimiters = tuple(str(found) for name in ("start", "end") if (found := values.get(name, options.get(name))))
        for match in filter(None, (tag, arguments.get("exclude"))):
            if "://" not in match[2] and match[2].startswith(("'", '"')):
                span = match.start(2) + 1, match.end(2) - 1
                yield Include(span, _unquoted(match[2]), match is not tag, rewrites_links, delimiters)


def _unquoted(value: str) -> str:
    quote = value[:1]
    return value[1:-1].replace(f"\\{quote}", quote) if quote in ("'", '"') else value
