import os

import pytest


@pytest.fixture
def git(shell, monkeypatch):
    """Return a function that runs a shell command which must succeed, with git set up for tests."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "t")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "t@example.org")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)

    def git(command):
        ran = shell(f"save() {{ git add -A && git commit -qm t; }}; set -e; {command}")
        assert ran.status == 0, ran.err
        return ran.out + ran.err

    return git
