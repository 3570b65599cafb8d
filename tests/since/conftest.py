import shutil
from pathlib import Path

import pytest


@pytest.fixture
def change(write, git):
    """Return a function that commits one set of files, and then replaces the docs folder with another."""

    def change(old, new, config="", new_config=None):
        def site(files, config):
            pages = {name[1:] if name.startswith("/") else f"docs/{name}": text for name, text in files.items()}
            write({"mkdocs.yml": f"site_name: s\n{config}", "docs/index.md": "# Home\n", **pages})

        site(old, config)
        git("git init -q -b main . && save")
        shutil.rmtree("docs")
        for name in (name for name in old if name.startswith("/")):
            Path(name[1:]).unlink()
        site(new, config if new_config is None else new_config)

    return change


@pytest.fixture
def lost(mdsel):
    """Return a function that runs the check, and returns the suggestions for each lost URL and the warnings."""

    def lost(*options, since="HEAD"):
        reply = mdsel("check", "--since", since, *options).json
        errors = reply.get("errors", [])
        assert {error["code"] for error in errors} <= {"LOST_URL"}, errors
        return {error["message"].split()[2]: error["suggestions"] for error in errors}, reply.get("warnings", [])

    return lost
