"""Benchmarks of GitHub's dialect, on a real repository and on generated pages.

usage: python -m benchmarks.github REPOSITORY

The repository is only read. Its site, if it has one, is read in GitHub's dialect too.
"""

import compileall
import gc
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean

import markdown_it

import mdsel_ext
from benchmarks.measure import Cost, best, call, process, program, report, table_header
from benchmarks.scale import LARGE_PAGE, SHAPES, page_of_shape

MDSEL = program("mdsel")
RENDER = """
import pathlib, sys, markdown_it, mdit_py_plugins.footnote as footnote
md = markdown_it.MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote.footnote_plugin)
for name in pathlib.Path(sys.argv[1]).read_text("utf-8").splitlines():
    md.render(pathlib.Path(name).read_text("utf-8"))
"""


def cold(cache, *arguments):
    """Return a function that runs mdsel with an empty cache."""

    def run():
        shutil.rmtree(cache, ignore_errors=True)
        return process(MDSEL, *arguments, cache=cache, allowed=(0, 4))()

    return run


def repository(path, scratch):
    """Compare a cold index with markdown-it-py's rendering of the same files."""
    files = [page.file_path for page in mdsel_ext.load(path, github=True, config=False, cache=False).values()]
    (scratch / "files").write_text("\n".join(files), "utf-8")
    index = cold(scratch / "cache", "index", "--github", "--no-config", path)
    ours, theirs = best(5, index, process(sys.executable, "-c", RENDER, scratch / "files"))
    report(f"cold index of {len(files)} files / rendering them", ours.wall, theirs.wall, "at most 2")
    report("the same in CPU time", ours.cpu, theirs.cpu, "at most 2")


def protection(path, scratch):
    """Measure what the comparison with GitHub's reading costs without the option. `--no-config` turns it off."""
    folder = scratch / "files for GitHub"
    folder.mkdir()
    for file in path.glob("*.md"):
        shutil.copy(file, folder)
    ours, plain = best(5, *(cold(scratch / "cache", "index", folder, *more) for more in ([], ["--no-config"])))
    report("cold index without the option / with --no-config", ours.cpu, plain.cpu)
    lookups = (["select", "README::heading[0]", folder, *more] for more in ([], ["--no-config"]))
    ours, plain = best(40, *(process(MDSEL, *lookup, cache=scratch / "cache") for lookup in lookups))
    report("cached select without the option / with --no-config", ours.wall, plain.wall, "about 1")


def changelog(size):
    """Return about `size` characters of versions with nested lists, followed by a link definition for each version."""
    versions = [f"{number // 100}.{number % 100}.0" for number in range(100, 100 + size // 150)]
    notes = "### Fixed\n\n- A leak ([#12](../../pull/12)):\n  - in the `kiln`\n  - in the shed\n\n"
    sections = "".join(f"## [{version}]\n\n{notes}" for version in versions)
    return sections + "".join(f"[{version}]: https://example.org/releases/{version}\n" for version in versions)


def mean_of(count, function, text):
    """Return a function that returns the mean Cost of `count` calls.

    A short run is likelier than a long one to fall in a quiet moment, so a small page is repeated to last as long.
    """

    def run():
        costs = []
        for _ in range(count):
            gc.collect()  # Otherwise a call pays for freeing the document of the call before it.
            costs.append(call(function, text)())
        return Cost(*map(fmean, zip(*costs, strict=True)))

    return run


def pages():
    """Measure how parsing, selecting and finding links scale with the size of a page."""

    def ours(text):
        document = mdsel_ext.parse(text, github=True)
        for node in [*document.walk(), *document.select("link")]:
            assert document.select(node.selector) == [node] and node.pin
        document.excerpt("document/page[0]?boundary=block")

    render = markdown_it.MarkdownIt("commonmark").enable("table").render
    for shape in [*SHAPES, "a changelog"]:
        make = partial(page_of_shape, shape) if shape in SHAPES else changelog
        sizes = [(1, make(10 * LARGE_PAGE)), (10, make(LARGE_PAGE))]
        costs = best(5, *(mean_of(count, function, text) for function in (ours, render) for count, text in sizes))
        report(f"{shape}, 1 MB / 100 kB", costs[0].cpu, costs[1].cpu, "at most 13")
        report("the same for markdown-it-py alone", costs[2].cpu, costs[3].cpu)


if __name__ == "__main__":
    compileall.compile_dir(Path(mdsel_ext.__file__).parent, quiet=1)
    print(f"markdown-it-py {markdown_it.__version__}")
    table_header()
    with tempfile.TemporaryDirectory() as temporary:
        for measure in (repository, protection):
            measure(Path(sys.argv[1]), Path(temporary))
    pages()
