"""The URLs of the files in a running MkDocs build."""

import os
from typing import Any

from mdsel_ext.files import is_inside, relative_path
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.site.source_layout import SiteLayout

# The folder in the site that receives embedded images from outside the docs folder.
_IMPORTED_IMAGES = "assets/mdsel/project"


class BuildLayout(SiteLayout):
    """A mapping from files to URLs that looks them up in MkDocs' own `files`, because plugins can move pages."""

    def __init__(self, site: SiteConfig, files: Any) -> None:
        super().__init__(site)
        self._files = files

    def _file(self, file: str) -> Any:
        """Return MkDocs' File object for a path in the docs folder, or None if there is none."""
        return self._files.src_uris.get(file) or self._files.get_file_from_path(file)

    def linked_file(self, path: str, from_file: str) -> str | None:
        host_file = self._files.get_file_from_path(path or ".")
        return None if host_file is None else str(host_file.src_uri)

    def url_from(self, file: str, from_file: str) -> str:
        return self.url_of(file)  # A build has only one language at a time.

    def site_contains(self, file: str) -> bool:
        return self.has_known_url(file)

    def has_known_url(self, file: str) -> bool:
        host_file = self._file(file)
        return host_file is not None and host_file.inclusion.is_included()

    def url_of(self, file: str) -> str:
        host_file = self._file(file)
        if host_file is None:
            return super().url_of(file)
        return "" if host_file.url in (".", "./") else str(host_file.url)

    def import_image(self, file: str) -> str | None:
        """Add an image from outside the docs folder to the build, and return its path in the site.

        Return None if the image does not exist or is outside the project.
        """
        path = os.path.normpath(os.path.join(self.docs_dir, file))
        if not (os.path.isfile(path) and is_inside(path, self.site.root)):
            return None
        name = f"{_IMPORTED_IMAGES}/{relative_path(path, self.site.root)}"
        if name not in self._files.src_uris:
            from mkdocs.structure.files import File, InclusionLevel

            site_dir = next(iter(self._files)).dest_dir
            image = File(name, None, site_dir, self.directory_urls, inclusion=InclusionLevel.INCLUDED)
            image.abs_src_path = path
            self._files.append(image)
        return name
