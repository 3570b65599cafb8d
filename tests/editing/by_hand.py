"""Recording the URLs of a change whose new files a test writes out."""

import os

from mdsel_ext import load
from mdsel_ext.editing.change import PendingChange, make_change
from mdsel_ext.editing.urls.keeping import record_urls
from mdsel_ext.site.redirects import Address, MovedUrl


def record(pages, moved, host="mkdocs", keep=True):
    """Give pages a new text, or delete them with None. `moved` has the new address for each old one."""

    def build(source):
        site = source.roots[0].site
        change = PendingChange(source, site.root)
        for name, text in pages.items():
            path = os.path.join(site.docs_dir, name)
            if text is None:
                change.delete(change.file(path))
            elif os.path.exists(path):
                change.replace(change.file(path), (0, len(change.file(path).text)), text)
            else:
                change.create(path, text.encode())
        record_urls(change, site, [MovedUrl(*map(Address.parse, pair)) for pair in moved.items()], keep)
        return change

    return make_change(load(host=host)._pages, [], False, build)
