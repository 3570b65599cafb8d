"""Benchmarks of mdsel-ext on a real site.

usage: python -m benchmarks.site MKDOCS_YML [OLDER_MKDOCS_YML]

This script builds the site, so it runs the config's code.
"""

import compileall
import contextlib
import logging
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import mdsel_ext
from benchmarks.measure import best, call, process, program, report, table_header

MDSEL = program("mdsel")
CONVERT = """
import sys, markdown, mkdocs.config, mkdocs.structure.files as files, mkdocs.utils.meta as meta
config = mkdocs.config.load_config(sys.argv[1])
md = markdown.Markdown(extensions=config.markdown_extensions, extension_configs=config.mdx_configs)
for file in files.get_files(config).documentation_pages():
    md.reset().convert(meta.get_data(file.content_string)[0])
"""


def conversion(config, files):
    """Compare Python-Markdown's conversion time with and without the extension."""
    import markdown
    from mkdocs.utils.meta import get_data

    def convert(text, more):
        extensions = [*config.markdown_extensions, *more]
        markdown.Markdown(extensions=extensions, extension_configs=config.mdx_configs).convert(text)

    texts = [get_data(file.content_string)[0] for file in files]
    costs = [best(5, call(convert, text, ["mdsel"]), call(convert, text, [])) for text in texts]
    ours, plain = (sum(cost.cpu for cost in column) for column in zip(*costs, strict=True))
    report("conversion with the extension / without", ours, plain, "at most 1.2")


def builds(path, config):
    """Compare a plain build with the plugin, `mdsel build`, mkdocs-llmstxt and `mdsel check --links`."""

    def build(name, plugin):
        plugins = ", ".join([*(name for name in config.plugins if name != "mdsel"), *filter(None, [plugin])])
        path.with_name(name).write_text(f"INHERIT: {path.name}\nplugins: [{plugins}]\n")
        return process(program("mkdocs"), "build", "-q", "-f", name, "-d", path.parent.parent / "out", cwd=path.parent)

    llmstxt = "{llmstxt: {full_output: llms-full.txt, sections: {All: ['*.md']}}}"
    command = process(MDSEL, "build", "plain.yml", cwd=path.parent)
    links = process(MDSEL, "check", "--links", path, cache=path.parent.parent / "cache", allowed=(0, 1, 4))
    # These ratios are close to their targets, and single builds vary by more than the difference.
    ours, plain, whole, checked = best(12, build("ours.yml", "mdsel"), build("plain.yml", ""), command, links)
    report("cached check --links / a build", checked.wall, plain.wall, "at most 0.25")
    report("mdsel build / the host's own", whole.wall, plain.wall, "at most 1.3")
    report("build with the plugin / without", ours.wall, plain.wall, "at most 1.25")
    theirs, plain = best(3, build("theirs.yml", llmstxt), build("plain.yml", ""))
    report("build with mkdocs-llmstxt / without", theirs.wall, plain.wall)


def lookups(path, files, older):
    """Measure `index` and `select`, and `diff` if there is an `older` config."""
    cache = path.parent.parent / "cache"

    def cold_index():
        shutil.rmtree(cache, ignore_errors=True)
        return process(MDSEL, "index", path, cache=cache)()

    cold, plain = best(3, cold_index, process(sys.executable, "-c", CONVERT, path, cwd=path.parent))
    report("CPU time of a cold index / of converting the site", cold.cpu, plain.cpu, "at most 1")

    page = sorted(files, key=lambda file: len(file.content_bytes))[len(files) // 2]
    selector = f"{page.src_uri.rpartition('.')[0]}::heading[0]"
    ours, theirs = best(
        40,
        process(MDSEL, "select", selector, path, "--full", "-f", "markdown", cache=cache),
        process(program("mdselect"), "select", "--mpath", ".", page.abs_src_path),
    )
    report("cached select / mdselect, on the page of median size", ours.wall, theirs.wall, "at most 1.25")
    out = path.parent.parent / "snapshot"
    process(MDSEL, "export", path, "--out", out, cache=cache)()
    stored, cached = best(
        40,
        process(MDSEL, "select", selector, out / "mdsel.json", "--full", "-f", "markdown", cache=cache),
        process(MDSEL, "select", selector, path, "--full", "-f", "markdown", cache=cache),
    )
    report("select from a snapshot / a cached one", stored.wall, cached.wall, "at most 1.25")
    size = sum(file.stat().st_size for file in (out / "mdsel.json", *out.glob("mdsel-pages/*")))
    sources = sum(len(file.content_bytes) for file in files)
    print(f"The snapshot has {size / 1e6:.2f} MB, and the sources {sources / 1e6:.2f} MB.")
    if older:
        (diff,) = best(4, process(MDSEL, "diff", older, path, cache=cache))
        report("cached diff / one cold index", diff.wall, cold.wall, "under 1")


def searches(path):
    """Compare semantic search with search by words."""
    cache, question = path.parent.parent / "search-cache", "how do I show a banner above the header"
    process(MDSEL, "search", question, path, cache=cache)()
    cold = process(MDSEL, "search", question, path, "--semantic", cache=cache)()
    print(f"The first semantic search took {cold.wall:.0f} s and {cold.megabytes:.0f} MB.")
    commands = (process(MDSEL, "search", question, path, *more, cache=cache) for more in (["--semantic"], []))
    meaning, words = best(5, *commands)
    report("a later semantic search / one by words, as commands", meaning.wall, words.wall)
    os.environ["MDSEL_CACHE_DIR"] = str(cache / "mdsel")
    site = mdsel_ext.load(path)
    meaning, words = best(20, call(partial(site.search, question, semantic=True)), call(site.search, question))
    report("a warm semantic search / one by words", meaning.wall, words.wall, "the first within 0.1 s")


def main(given, older=None):
    """Run every benchmark on a temporary copy of the site whose config is `given`."""
    from mkdocs.config import load_config
    from mkdocs.structure.files import get_files

    # Compile the package as an ordinary install would, in case this one is editable and has no bytecode.
    compileall.compile_dir(Path(mdsel_ext.__file__).parent, quiet=1)
    logging.disable(logging.WARNING)
    given, older = Path(given).resolve(), older and Path(older).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "site")
        shutil.copytree(
            given.parent, folder, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(".git", ".venv")
        )
        for inner in (folder, *filter(Path.is_dir, folder.rglob("*"))):
            inner.chmod(0o755)
        with contextlib.chdir(folder):
            config = load_config(given.name)
            files = get_files(config).documentation_pages()
            table_header()
            conversion(config, files)
            lookups(folder / given.name, files, older)
            searches(folder / given.name)
            builds(folder / given.name, config)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
