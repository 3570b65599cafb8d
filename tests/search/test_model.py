"""Loading the real model: its tokenizer, its revision, and the telemetry of the libraries that it needs."""

import json
import shutil
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from os import environ
from pathlib import Path
from threading import Thread

import numpy
import pytest
from huggingface_hub import hf_hub_download

from mdsel_ext.search.model import DEFAULT_MODEL, DEFAULT_REVISION, Model

FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
OTHER_REVISION = "1" * 40


def download(name):
    return hf_hub_download(DEFAULT_MODEL, name, revision=DEFAULT_REVISION)


@pytest.fixture
def home(write):
    """Return a home folder, in a new working directory that has one page."""
    return write({"a.md": "# Payment\n\nInvoices are due monthly."}) / "home"


def cache_model(home, revision, files=FILES):
    """Fill the cache of huggingface_hub as a download of `main` does while that branch is at `revision`."""
    folder = home / ".cache/huggingface/hub" / f"models--{DEFAULT_MODEL.replace('/', '--')}"
    (folder / "snapshots" / revision / "onnx").mkdir(parents=True)
    (folder / "refs").mkdir(exist_ok=True)
    (folder / "refs/main").write_text(revision)
    for name in files:
        (folder / "snapshots" / revision / name).symlink_to(download(name))
    return folder / "snapshots" / revision


def search(home, *wrapper, **variables):
    """Search in a new process and return its error codes. It does not inherit `CI`, which turns off telemetry too."""
    inherited = {name: environ[name] for name in ("PATH", "PYTHONPATH") if name in environ}
    command = [*wrapper, sys.executable, "-m", "mdsel_ext", "search", "bills", "a.md", "--semantic"]
    environment = {**inherited, "HOME": str(home), **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.stdout, done.stderr
    return [error["code"] for error in json.loads(done.stdout).get("errors", [])]


@pytest.fixture
def empty_hub():
    """Serve a hub that has no files. Return the variables that select it, and the paths that it is asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "ORT_DISABLE_TELEMETRY": "1"}, paths
        server.shutdown()


@pytest.mark.parametrize("length", [0, 3, 200, 400])
def test_a_text_is_not_padded_and_is_cut_at_256_tokens(length):
    """The model's tokenizer.json asks for exactly 128 tokens."""
    from onnxruntime import InferenceSession  # The model's module must be imported first, to turn off telemetry.

    words = (["tide"] * 2 + ["harbour"] * 150 + ["rope"] * 248)[:length]
    vocabulary = json.loads(Path(download("tokenizer.json")).read_bytes())["model"]["vocab"]
    ids = [vocabulary[token] for token in ("[CLS]", *words[:254], "[SEP]")]
    inputs = {"input_ids": [ids], "attention_mask": [[1] * len(ids)], "token_type_ids": [[0] * len(ids)]}
    expected = InferenceSession(download(FILES[1])).run(None, inputs)[0][0].mean(axis=0)
    assert Model().embed(" ".join(words)) == pytest.approx(expected / numpy.linalg.norm(expected), abs=1e-5)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("", f"{DEFAULT_MODEL}/resolve/{DEFAULT_REVISION}"),
        (DEFAULT_MODEL, f"{DEFAULT_MODEL}/resolve/main"),
        ("own/model", "own/model/resolve/main"),
        ("own/model@v2", "own/model/resolve/v2"),
    ],
)
def test_the_hub_is_asked_for_the_right_revision_and_for_nothing_else(home, empty_hub, model, expected):
    variables, paths = empty_hub
    assert search(home, MDSEL_MODEL=model, **variables) == ["MODEL_UNAVAILABLE"]
    assert set(paths) == {f"/{expected}/tokenizer.json"}


def test_the_pinned_revision_is_preferred_to_a_cached_branch_and_needs_no_request(home, empty_hub):
    variables, paths = empty_hub
    cache_model(home, DEFAULT_REVISION)
    (cache_model(home, OTHER_REVISION, FILES[:1]) / FILES[1]).write_text("damaged")
    assert search(home, **variables) == [] and paths == []


@pytest.mark.parametrize("revision", [DEFAULT_REVISION, OTHER_REVISION])
def test_a_model_that_an_earlier_release_cached_works_offline(home, revision):
    cache_model(home, revision)
    assert search(home, HF_HUB_OFFLINE="1", ORT_DISABLE_TELEMETRY="1") == []


def test_another_cached_revision_is_used_without_retries_if_the_hub_cannot_be_reached(home, unused_port):
    cache_model(home, OTHER_REVISION)
    start = time.monotonic()
    assert search(home, HF_ENDPOINT=f"http://127.0.0.1:{unused_port}", ORT_DISABLE_TELEMETRY="1") == []
    assert time.monotonic() - start < 20  # The retries of a download wait for 23 seconds.


def test_a_revision_that_the_user_pinned_is_never_replaced(home):
    cache_model(home, OTHER_REVISION)
    variables = {"HF_HUB_OFFLINE": "1", "ORT_DISABLE_TELEMETRY": "1"}
    assert search(home, MDSEL_MODEL=f"{DEFAULT_MODEL}@{OTHER_REVISION}", **variables) == []
    assert search(home, MDSEL_MODEL=f"{DEFAULT_MODEL}@{DEFAULT_REVISION}", **variables) == ["MODEL_UNAVAILABLE"]


def test_the_name_of_a_folder_may_contain_an_at_sign(home, monkeypatch):
    cache_model(home, DEFAULT_REVISION).rename("model@2")
    monkeypatch.setenv("MDSEL_MODEL", "model@2")
    assert Model().size == 384


def test_the_manual_names_the_pinned_revision():
    for name in ("guides/pipelines.md", "reference/search.md"):
        assert DEFAULT_REVISION in (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("variables", "is_written"),
    [({}, False), ({"ORT_DISABLE_TELEMETRY": ""}, False), ({"ORT_DISABLE_TELEMETRY": "0"}, True)],
)
def test_onnxruntime_writes_a_device_id_only_if_the_user_allows_telemetry(home, variables, is_written):
    no_network = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*no_network, "true"], capture_output=True).returncode:
        pytest.skip("this test needs a network namespace, so that no telemetry can be sent")
    pytest.importorskip("onnxruntime", minversion="1.29")
    cache_model(home, DEFAULT_REVISION)
    assert search(home, *no_network, HF_HUB_OFFLINE="1", **variables) == []
    assert any(home.rglob("deviceid")) == is_written


@pytest.mark.parametrize(("value", "is_disabled"), [("", True), ("0", False)])
def test_the_telemetry_of_the_hub_is_off_unless_the_user_allows_it(shell, value, is_disabled):
    program = "import mdsel_ext.search.model, huggingface_hub.constants as c; print(c.HF_HUB_DISABLE_TELEMETRY)"
    variables = f"DO_NOT_TRACK= DISABLE_TELEMETRY= ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY={value}"
    assert shell(f"{variables} python -c '{program}'").out == f"{is_disabled}\n"
