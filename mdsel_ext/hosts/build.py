"""The work of `mdsel build`: run the host in a temporary folder, and install its output only if it succeeds.

The host is MkDocs, ProperDocs or Zensical. The "published files" are those that mdsel adds to the built site, and the
"index" is mdsel.json, which lists them.
"""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mdsel_ext.errors import MdselError, bad_argument
from mdsel_ext.files import is_inside, unwritable
from mdsel_ext.hosts.zensical.upstream import check_version
from mdsel_ext.publish.output import Output
from mdsel_ext.site.config import HOSTS, SiteConfig
from mdsel_ext.snapshot.format import INDEX_NAME


class BuildResult(NamedTuple):
    """The outcome of a successful build."""

    files: list[str]  # The published files, relative to the output folder.
    snapshot: str  # The path of mdsel.json.
    warnings: list[str]


def build(site: SiteConfig, out: str | None) -> BuildResult:
    """Build a site and publish it with a snapshot.

    With `out`, only the published files are copied to that folder. Without it, the whole built site replaces the
    contents of the site's `site_dir`.
    """
    host = _choose_host(site)
    folder = out or site.site_dir
    is_inside_docs = is_inside(folder, site.docs_dir) and site.docs_dir != site.root
    if is_inside_docs or is_inside(site.docs_dir, folder) or is_inside(site.root, folder):
        message = f"Cannot build into {folder}, which overlaps the site's sources."
        raise bad_argument(f"{message} Choose another folder with --out.")
    with TemporaryDirectory(prefix="mdsel-") as scratch:
        temp_site = Path(scratch, "site")
        # `out` gets only mdsel's files, so they are kept apart from any that other plugins write under their names.
        destination = Path(scratch, "published") if out else temp_site
        warnings = _run_host(host, site, temp_site, destination, Path(scratch, "outcome.json"))
        published = _published_files(destination)
        if out:
            files = []
            for prefix, names in published.items():
                files += _copy_published(destination, prefix, names, out, warnings)
        else:
            _replace_site(temp_site, Path(folder))
            files = [name for names in published.values() for name in names]
    if INDEX_NAME not in files:
        message = f"Cannot write the snapshot: {folder} has a {INDEX_NAME} that mdsel did not write."
        raise MdselError("WRITE_FAILED", f"{message} Remove that file, or choose another folder with --out.")
    return BuildResult(files, os.path.join(folder, INDEX_NAME), warnings)


def _choose_host(site: SiteConfig) -> str:
    """Return the site's host, or the first installed one. Raise MISSING_EXTRA if it is not installed or too old."""
    host = site.host or next((name for name in HOSTS if find_spec(name)), HOSTS[0])
    if not find_spec(host):
        message = f"{site.config_name} needs {host}, which is not installed in mdsel's environment."
        raise MdselError("MISSING_EXTRA", f"{message} Run: pip install {host}")
    if host == "zensical":
        check_version()
    return host


def _run_host(host: str, site: SiteConfig, site_dir: Path, destination: Path, outcome_file: Path) -> list[str]:
    """Run the host in a subprocess, and return the warnings that it did not print. Raise BUILD_FAILED if it fails.

    The host's output goes to standard error. The subprocess writes the published files into `destination`, and its
    outcome to the JSON file `outcome_file`.
    """
    config = os.path.join(site.root, site.config_name or "")
    # -P keeps the project off Python's path, as the host's own command does. -B keeps bytecode out of the project.
    worker = [sys.executable, "-P", "-B", "-m", "mdsel_ext.hosts.worker"]
    command = [*worker, host, config, str(site_dir), str(destination), str(outcome_file)]
    status = subprocess.run(command, cwd=site.root, stdin=subprocess.DEVNULL, stdout=2).returncode
    if outcome_file.exists():
        outcome = json.loads(outcome_file.read_bytes())
    else:
        advice = f"Run `{host} build` to see whether it also fails on its own."
        outcome = {"error": f"Its process ended unexpectedly, with exit status {status}. {advice}"}
    if outcome.get("error"):
        message = f"{site.config_name}: the {host} build failed, and nothing was changed. {outcome['error']}"
        raise MdselError("BUILD_FAILED", message, file=site.config_name)
    return list(outcome["warnings"])


def _published_files(folder: Path) -> dict[str, list[str]]:
    """Return the published files in a folder, grouped by the folder prefix of the index that lists them.

    Each list ends with the index itself. The prefix is "", but with the i18n plugin each further language has its own
    index, with a prefix such as "fr/". Raise BUILD_FAILED if there is no top-level index.
    """
    files = {}
    for path in (*sorted(folder.glob(f"*/{INDEX_NAME}")), folder / INDEX_NAME):
        name = path.relative_to(folder).as_posix()
        prefix = name.removesuffix(INDEX_NAME)
        try:
            index = json.loads(path.read_bytes())
            if index["snapshot"]["folder"] == prefix:
                files[prefix] = [*index["files"], name]
        except (OSError, ValueError, LookupError, TypeError):  # The site has an unrelated file with this name.
            continue
    if "" not in files:
        raise MdselError("BUILD_FAILED", f"The build wrote no snapshot. If the site has a {INDEX_NAME}, rename it.")
    return files


def _copy_published(folder: Path, prefix: str, names: list[str], out: str, warnings: list[str]) -> list[str]:
    """Copy one index and its files to `out`, and return the names that were written.

    The index is the last of `names`. It is rewritten to list only the files that could be written. A warning about each
    of the others is appended to `warnings`.
    """
    *listed_names, index_name = names
    output = Output(out, prefix, is_provided=lambda name: False)
    for name in listed_names:
        output.write(name, (folder / name).read_bytes())
    index = {**json.loads((folder / index_name).read_bytes()), "files": output.written}
    output.write(index_name, json.dumps(index, ensure_ascii=False))
    output.finish()
    warnings += output.warnings
    return list(output.written)


def _replace_site(temp_site: Path, folder: Path) -> None:
    """Replace the contents of `folder` with the built site, but keep hidden files, as the hosts do.

    The old site is removed only after the new one has been moved onto the same file system.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".mdsel-", dir=folder) as staging:
            new, old = Path(shutil.move(temp_site, staging)), Path(staging, "old")
            old.mkdir()
            for path in list(folder.iterdir()):
                if not path.name.startswith(".") or (new / path.name).exists():
                    path.rename(old / path.name)
            for path in list(new.iterdir()):
                path.rename(folder / path.name)
    except OSError as error:
        raise unwritable(error, str(folder)) from None
