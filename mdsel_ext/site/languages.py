"""How mkdocs-static-i18n chooses among the translations of a file, and where it publishes them.

The plugin builds the site once for each language. A translation's "common name" is its path without the language:
`a.md` for `a.fr.md`, or for `fr/a.md` if the site has a folder for each language.
"""

import posixpath
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

# The plugin takes a name of this form for a language even if the config does not list it.
_LOCALE = re.compile(r"[a-z]{2}(?:(?:-[A-Za-z]{4})?(?:-[A-Z]{2})?|_[A-Z]{2})")


class Languages(NamedTuple):
    """The languages of one site."""

    default: str
    locales: tuple[str, ...]
    by_folder: bool  # Whether a file's language is its top folder, and not a part of its name.
    has_fallback: bool  # Whether a language uses the default language's file where it has none of its own.

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Languages | None":
        """Read the plugin's options. Return None if they list no language."""
        listed = options.get("languages")
        items = [item for item in listed if isinstance(item, Mapping)] if isinstance(listed, list) else []
        if not items:
            return None
        default = next((item for item in items if item.get("default")), items[0])
        return cls(
            default=str(default.get("locale")),
            locales=tuple(str(item.get("locale")) for item in items),
            by_folder=options.get("docs_structure") == "folder",
            has_fallback=options.get("fallback_to_default") is not False,
        )

    def split(self, file: str) -> tuple[str | None, str]:
        """Return the language that a path names, or None, and its common name."""
        if self.by_folder:
            locale, _, name = file.partition("/")
        else:
            stem, suffix = posixpath.splitext(file)
            stem, dot_locale = posixpath.splitext(stem)
            locale, name = dot_locale[1:], stem + suffix
        return (locale, name) if name and (locale in self.locales or _LOCALE.fullmatch(locale)) else (None, file)

    def join(self, locale: str | None, name: str) -> str:
        """Return the path of a common name in a language. This reverses `split`."""
        if locale is None:
            return name
        stem, suffix = posixpath.splitext(name)
        return f"{locale}/{name}" if self.by_folder else f"{stem}.{locale}{suffix}"

    def language_of(self, file: str) -> str:
        return self.split(file)[0] or self.default

    def translation(self, name: str, language: str, exists: Callable[[str], bool]) -> str | None:
        """Return the file that a language's build uses for a common name, or None."""
        uses_default = self.has_fallback or language == self.default
        locales = (language, self.default, None) if uses_default else (language,)
        return next(filter(exists, (self.join(locale, name) for locale in locales)), None)

    def linked_file(self, path: str, language: str, exists: Callable[[str], bool]) -> str | None:
        """Return the file that a link to this path leads to from a page in this language, or None."""
        locale, name = self.split(path or "index.md")  # The plugin takes the docs folder to mean its index page.
        file = self.translation(name, language, exists)
        is_redirected = self.by_folder and (locale == language or (locale == self.default and self.has_fallback))
        return file if locale is None or file == path or is_redirected else None

    def folder_of(self, language: str) -> str:
        """Return the folder of the built site that has a language's pages, such as `fr/`."""
        return "" if language == self.default else f"{language}/"
