import json
from pathlib import Path

import pytest


@pytest.mark.host
@pytest.mark.parametrize("host", ["mkdocs", "properdocs", "zensical"])
def test_the_page_being_converted_is_detected_under_each_host(write, shell, host):
    spy = """import json, markdown
from mdsel_ext.hosts.page import host_page, is_for_a_docstring
class Spy(markdown.preprocessors.Preprocessor):
    def run(self, lines):
        page = host_page(self.md)
        told = [page and page.host, page and page.file, is_for_a_docstring(self.md)]
        print(json.dumps(told), file=open("told.txt", "a"))
        return lines
class makeExtension(markdown.Extension):
    def extendMarkdown(self, md): md.preprocessors.register(Spy(md), "spy", 1)
"""
    config = "site_name: s\ntheme: material\nmarkdown_extensions: [spy]\nplugins: [mkdocstrings]"
    write({"mkdocs.yml": config, "spy.py": spy, "boat.py": '"""Rows."""', "docs/g/a.md": "::: boat"})
    assert shell(f"PYTHONPATH=. {host} build").status == 0
    told = [json.loads(line) for line in Path("told.txt").read_text().splitlines()]
    assert [page for page in told if not page[2]] == [[host, "g/a.md", False]] and len(told) > 1
