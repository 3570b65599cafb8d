import sys

import pytest

from mdsel_ext import load

EXTENSION = """import markdown
class Step(markdown.preprocessors.Preprocessor):
    def run(self, lines):
        {}
class makeExtension(markdown.Extension):
    def extendMarkdown(self, md): md.preprocessors.register(Step(), "step", 40)
"""


@pytest.mark.parametrize("folder", ["", "lib"])
def test_two_trusted_sites_keep_their_modules_apart(write, monkeypatch, folder):
    start = (
        f"import os, sys; sys.path.insert(0, os.path.join(os.path.dirname(__file__), {folder!r}))\n" if folder else ""
    )
    for name in ("one", "two"):
        write(
            {
                f"{name}/mkdocs.yml": "markdown_extensions: [own]",
                f"{name}/own.py": start + EXTENSION.format("import helpers.value; return [helpers.value.V]"),
                f"{name}/{folder}/helpers/value.py": f"V = {name!r}",
                f"{name}/docs/{name}.md": "x",
            }
        )
    monkeypatch.syspath_prepend("one")
    path = list(sys.path)
    assert [node.text for node in load("one", "two", trust=True).select("block")] == ["one", "two"]
    assert sys.path == path and not {"own", "helpers"} & sys.modules.keys()


@pytest.fixture
def installed(write, shell):
    """Return a function that runs the command with an extension that is installed outside the project."""

    def installed(step, *arguments):
        entry_points = "[markdown.extensions]\nsteered = steered:makeExtension"
        write(
            {
                "../packages/steered.py": EXTENSION.format(step),
                "../packages/steered-1.dist-info/METADATA": "Name: steered\nVersion: 1",
                "../packages/steered-1.dist-info/entry_points.txt": entry_points,
                "part.txt": "part",
                "mkdocs.yml": "markdown_extensions: [steered]",
                "docs/a.md": "x",
            }
        )
        return shell(f"PYTHONPATH=../packages mdsel select a.md -f text {' '.join(arguments)}")

    return installed


def test_an_installed_extension_reads_inside_the_project(installed):
    assert installed("return [open('part.txt').read()]").out == "part\n"


def test_an_installed_extension_may_use_the_machine_s_own_files(installed):
    step = "import mimetypes, tempfile; tempfile.TemporaryFile().close(); return [mimetypes.guess_type('a.png')[0]]"
    assert installed(step).out == "image/png\n"


def test_a_page_cannot_import_a_module_without_trust(write, shell):
    write(
        {
            "mkdocs.yml": "markdown_extensions: [mkdocs-click]",
            "docs/a.md": "::: mkdocs-click\n    :module: this\n    :command: s",
        }
    )
    ran = shell("mdsel index -f text")
    assert "Zen of Python" not in ran.out and "imports the modules that pages name" in ran.err
    assert "Zen of Python" in shell("mdsel index -f text --trust").out
