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


def test_two_trusted_sites_keep_their_modules_apart(write):
    for name in ("one", "two"):
        write(
            {
                f"{name}/mkdocs.yml": "markdown_extensions: [own]",
                f"{name}/own.py": EXTENSION.format("import helpers.value; return [helpers.value.V]"),
                f"{name}/helpers/value.py": f"V = {name!r}",
                f"{name}/docs/{name}.md": "x",
            }
        )
    path = list(sys.path)
    assert [node.text for node in load("one", "two", trust=True).select("block")] == ["one", "two"]
    assert sys.path == path and not {"own", "helpers"} & sys.modules.keys()


@pytest.fixture
def installed(write, shell):
    """Runs the command with an extension that is installed, outside the project."""

    def installed(step, *arguments):
        entry_points = "[markdown.extensions]\nsteered = steered:makeExtension"
        write(
            {
                "../packages/steered.py": EXTENSION.format(step),
                "../packages/steered-1.dist-info/METADATA": "Name: steered\nVersion: 1",
                "../packages/steered-1.dist-info/entry_points.txt": entry_points,
                "../private.txt": "secret",
                "part.txt": "part",
                "mkdocs.yml": "markdown_extensions: [steered]",
                "docs/a.md": "x",
            }
        )
        return shell(f"PYTHONPATH=../packages mdsel select a.md -f text {' '.join(arguments)}")

    return installed


def test_an_installed_extension_reads_inside_the_project(installed):
    assert installed("return [open('part.txt').read()]").out == "part\n"


@pytest.mark.parametrize(
    "step",
    [
        "return [open('../private.txt').read()]",
        "import subprocess; return [subprocess.check_output(['cat', '../private.txt'], text=True)]",
    ],
)
def test_it_needs_trust_to_read_outside_or_to_start_a_program(installed, step):
    refused = installed(step)
    assert refused.status == 1 and "--trust" in refused.err and "secret" not in refused.out
    assert installed(step, "--trust").out == "secret\n"


def test_a_page_has_no_module_imported_without_trust(write, shell):
    write(
        {
            "mkdocs.yml": "markdown_extensions: [mkdocs-click]",
            "docs/a.md": "::: mkdocs-click\n    :module: this\n    :command: s",
        }
    )
    ran = shell("mdsel index -f text")
    assert "Zen of Python" not in ran.out and "imports the modules that pages name" in ran.err
    assert "Zen of Python" in shell("mdsel index -f text --trust").out
