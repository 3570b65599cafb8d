import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from mdsel_ext.cli.main import run
from tests.web_host import WebHost

common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **common)
settings.register_profile("brief", max_examples=12, derandomize=True, **common)
settings.register_profile("long", max_examples=5_000, **common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def own_environment(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MDSEL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for name in ("MDSEL_GITHUB", "MDSEL_LIMIT", "MDSEL_MAX_WORDS", "MDSEL_MODEL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Return a function that writes files into a new, empty working directory, whose parent is also private."""
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)

    def write(files):
        for name, content in files.items():
            path = project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return project

    return write


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def data(self):
        return self.json["data"]

    @property
    def codes(self):
        return [error["code"] for error in self.json.get("errors", [])]


@pytest.fixture
def mdsel(capsys):
    """Return a function that runs the command in this process."""

    def mdsel(*arguments):
        try:
            status = run(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capsys.readouterr())

    return mdsel


@pytest.fixture
def shell():
    def shell(command):
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True, timeout=120)
        assert "Traceback" not in done.stderr, done.stderr
        return Ran(done.returncode, done.stdout, done.stderr)

    return shell


@pytest.fixture
def web_host(write):
    """Return a function that starts a WebHost for a folder of the working directory. It is stopped after the test."""
    hosts = []

    def web_host(answers=None, folder=".", certificate=None):
        hosts.append(WebHost(write({}) / folder, answers, certificate))
        return hosts[-1]

    yield web_host
    for host in hosts:
        host.close()


@pytest.fixture
def unused_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def built(write, shell):
    """Return a function that builds a site with MkDocs, and returns the log and the text of the built files."""

    def built(config, files, options="--strict", status=0):
        root = write({"mkdocs.yml": f"site_name: s\n{config}", **files})
        ran = shell(f"mkdocs build {options}")
        assert ran.status == status, ran.err
        paths = (path for path in (root / "site").rglob("*") if path.suffix in (".md", ".html", ".txt", ".json"))
        return {"log": ran.err, **{str(path.relative_to(root / "site")): path.read_text("utf-8") for path in paths}}

    return built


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
