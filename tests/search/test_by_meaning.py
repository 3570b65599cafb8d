"""Semantic search, run with the real model."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from mdsel_ext import MdselError, load
from mdsel_ext.search.model import DEFAULT_MODEL, DEFAULT_REVISION, Model

PAGE = "# Help\n\n## Payment\n\nInvoices are due monthly.\n\n## Knots\n\nTie a rope with `TIE_FAST`.\n"


@pytest.fixture
def embedded(monkeypatch):
    """Record the passages that the model embeds, and raise `KeyboardInterrupt` at the 50th."""
    texts, embed = [], Model.embed

    def watched(self, text):
        texts.extend([text] if "\n" in text else [])
        if len(texts) == 50:
            raise KeyboardInterrupt
        return embed(self, text)

    monkeypatch.setattr(Model, "embed", watched)
    return texts


def test_other_words_find_the_answer_and_an_edit_embeds_only_what_changed(write, embedded):
    write({"a.md": PAGE, "b.md": "Bills come by post."})
    assert not load().search("billing question", exclude="b.md")
    assert load().search("billing question", semantic=True, exclude="b.md")[0].node.selector == "a::#payment"
    embedded.clear()
    write({"a.md": PAGE.replace("monthly", "weekly")})
    assert load().search("TIE_FAST", semantic=True)[0].node.selector == "a::#knots"
    assert embedded == ["Help > Payment\nInvoices are due weekly."]


def test_an_interrupted_run_resumes_after_its_last_batch(write, embedded):
    write({"a.md": "".join(f"## Part {number}\n\nText.\n\n" for number in range(70))})
    with pytest.raises(KeyboardInterrupt):
        load().search("text", semantic=True)
    before = len(embedded)
    assert len(load().search("text", 150, semantic=True)) == 70 and len(embedded) - before == 70 - 32


def test_a_damaged_vector_cache_does_not_change_the_scores(write):
    write({"a.md": PAGE})
    before = [hit.score for hit in load().search("bills", semantic=True)]
    Path(os.environ["MDSEL_CACHE_DIR"], "vectors.sqlite").write_bytes(b"x" * 9_999)
    assert [hit.score for hit in load().search("bills", semantic=True)] == before


def test_a_model_in_a_folder_needs_a_tokenizer_and_valid_weights(write, monkeypatch):
    write({"a.md": PAGE, "model/model.onnx": "damaged"})
    monkeypatch.setenv("MDSEL_MODEL", "model")
    with pytest.raises(MdselError, match=r"no tokenizer\.json"):
        load().search("bills", semantic=True)
    shutil.copy(hf_hub_download(DEFAULT_MODEL, "tokenizer.json", revision=DEFAULT_REVISION), "model")
    with pytest.raises(MdselError, match="cannot be loaded"):
        load().search("bills", semantic=True)
    shutil.copy(
        hf_hub_download(DEFAULT_MODEL, "onnx/model_quantized.onnx", revision=DEFAULT_REVISION), "model/model.onnx"
    )
    assert load().search("bills", semantic=True)[0].node.selector == "a::#payment"


def test_a_model_that_cannot_be_fetched_is_an_error(write, shell):
    write({"a.md": PAGE})
    ran = shell("HF_HUB_CACHE=empty HF_HUB_OFFLINE=1 mdsel search a --semantic")
    assert ran.codes == ["MODEL_UNAVAILABLE"] and ran.data is None


def test_a_missing_extra_is_named(write, mdsel, monkeypatch):
    write({"a.md": PAGE})
    for name in ("mdsel_ext.search.by_meaning", "mdsel_ext.search.model"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    ran = mdsel("search", "bills", "--semantic")
    assert ran.codes == ["MISSING_EXTRA"] and "[semantic]" in ran.out
