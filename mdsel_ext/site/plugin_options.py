"""Functions that interpret the options of one plugin each. The table in `plugins.py` says whose they are."""

import posixpath
import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatch
from typing import Any

from mdsel_ext.site.config import as_list

PluginOptions = Mapping[str, Any]


def is_blog_post(options: PluginOptions, file: str) -> bool:
    """Return whether a file is in the blog's folder of posts."""
    posts = str(options.get("post_dir", "{blog}/posts")).replace("{blog}", str(options.get("blog_dir", "blog")))
    return file.startswith(f"{posixpath.normpath(posts)}/")


def may_be_blog_url(options: PluginOptions, path: str) -> bool:
    """Return whether the blog may put a post, an archive, a category or an author's page at this path."""
    prefix = _blog_prefix(options)
    if not path.startswith(prefix):
        return False
    in_blog = path.removeprefix(prefix)
    has_suffix = posixpath.splitext(in_blog)[1]
    return not has_suffix or in_blog.startswith(("archive/", "category/", "author/"))


def is_in_blog(options: PluginOptions, file: str) -> bool:
    """Return whether a file is in the blog's folder, where the plugin adds archives, categories and authors' pages."""
    return file.startswith(_blog_prefix(options))


def _blog_prefix(options: PluginOptions) -> str:
    folder = posixpath.normpath(str(options.get("blog_dir", "blog")))
    return "" if folder == "." else f"{folder}/"


def is_blog_index(options: PluginOptions, file: str) -> bool:
    """Return whether a file is the blog's first page, which shows the start of each post."""
    return file == posixpath.normpath(f"{options.get('blog_dir', 'blog')}/index.md")


def is_tag_index(options: PluginOptions, file: str) -> bool:
    """Return whether the options name a file as a list of tags."""
    extra_files = options.get("tags_extra_files")
    return file == options.get("tags_file") or (isinstance(extra_files, Mapping) and file in extra_files)


def literate_nav_file(options: PluginOptions) -> str:
    return str(options.get("nav_file", "SUMMARY.md"))


def documents_python(options: PluginOptions) -> bool:
    """Return whether mkdocstrings uses only its Python handler. Other handlers make ids in other ways."""
    handlers = options.get("handlers")
    names = {str(options.get("default_handler", "python")), *(handlers if isinstance(handlers, Mapping) else ())}
    return names == {"python"}


def language_folder(plugin: Any) -> str:
    """Return the folder of the language that the running plugin is building, or "" for the default language."""
    language = getattr(plugin, "current_language", None)
    return f"{language}/" if language and language != plugin.default_language else ""


def redirect_maps(options: PluginOptions) -> Mapping[str, str]:
    """Return the new file or URL for each old file."""
    maps = options.get("redirect_maps")
    return {str(old): str(new) for old, new in maps.items() if new} if isinstance(maps, Mapping) else {}


def exclusion_test(options: PluginOptions) -> Callable[[str], bool]:
    """Return a test for the files that the options `glob` and `regex` exclude. A bad pattern raises `re.error`."""
    globs, patterns = as_list(options.get("glob")), list(map(re.compile, as_list(options.get("regex"))))
    return lambda file: any(fnmatch(file, glob) for glob in globs) or any(regex.match(file) for regex in patterns)


def encryption_key(options: PluginOptions, meta: Mapping[str, Any]) -> str | None:
    """Return a name for the key that unlocks a page with this front matter, or None if the page is not encrypted."""
    if password := meta.get("password", options.get("global_password")):
        return f"password {password}"
    # In encryptcontent, a level is a named set of passwords. The level `_global` applies to pages that name none.
    has_global_level = options.get("password_file") or "_global" in (options.get("password_inventory") or ())
    if level := meta.get("level", "_global" if has_global_level else None):
        return f"level {level}"
    return f"obfuscate {meta['obfuscate']}" if meta.get("obfuscate") else None


def has_no_shadow_tags(options: PluginOptions) -> bool:
    """Return whether the tags plugin shows every tag. Its `shadow...` options can hide some."""
    return not any(name.startswith("shadow") for name in options)
