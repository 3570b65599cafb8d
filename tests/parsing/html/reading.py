import os
from functools import cache

from mdsel_ext.dependencies import InputWatch
from mdsel_ext.parsing.html.extensions import HTML_EXTENSIONS
from mdsel_ext.parsing.html.page import parse_html_page
from mdsel_ext.site.config import SiteConfig
from mdsel_ext.sources.files.provider import FileProvider
from mdsel_ext.sources.files.site_parser import SiteParser


@cache
def parser():
    site = SiteConfig.of_folder(os.devnull)._replace(extensions=HTML_EXTENSIONS)
    return SiteParser(FileProvider(site, InputWatch()), "cjk")


def read(html):
    return parse_html_page(html, "page", "page.md", parser().parse_source)


def in_main(content):
    return read(f"<main>{content}</main>")


def in_material(content):
    return read(f'<article class="md-content__inner md-typeset">{content}</article>')


def markdown(page):
    return "\n".join(page.source.lines).strip()


def ids(page):
    return {block.path: block.id for block in page.blocks if block.id}
