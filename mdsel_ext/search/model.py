"""A sentence embedding model, run by onnxruntime.

Importing this module needs the `semantic` extra. It also turns off the telemetry of onnxruntime and huggingface_hub for
the whole process, unless the user has set their variables.
"""

import json
import os
from contextlib import suppress
from typing import Any

# Both libraries read their variable when they are imported, which is also when onnxruntime writes a device id to disk.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ.get("ORT_DISABLE_TELEMETRY") or "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ.get("HF_HUB_DISABLE_TELEMETRY") or "1"

import numpy
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

# Before version 0.25, `huggingface_hub.errors` lacks some of these.
from huggingface_hub.utils import EntryNotFoundError, HFValidationError, LocalEntryNotFoundError  # type: ignore[attr-defined]
from numpy.typing import NDArray
from onnxruntime import InferenceSession, SessionOptions, disable_telemetry_events
from tokenizers import Tokenizer

from mdsel_ext.errors import MdselError
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import one_line

# Older Windows builds of onnxruntime ignore the variable, and the program may have imported onnxruntime already.
if os.environ["ORT_DISABLE_TELEMETRY"].lower() not in ("0", "false", "no", "off"):
    disable_telemetry_events()

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER = ("tokenizer.json",)
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MAX_TOKENS = 256

Vector = NDArray[numpy.float32]


def _load_tokenizer(path: str) -> Any:
    """Return a tokenizer that pads nothing and truncates at `_MAX_TOKENS`, whatever its file says.

    The settings are replaced in the JSON, because versions 0.2x and 1 of tokenizers have no setter in common.
    """
    with open(path, "rb") as file:
        settings = json.load(file)
    truncation = {"max_length": _MAX_TOKENS, "direction": "Right", "strategy": "LongestFirst", "stride": 0}
    tokenizer = Tokenizer.from_str(json.dumps({**settings, "padding": None, "truncation": truncation}))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # Version 1 encodes only when compiled.


def _cached_file(repository: str, revision: str | None, names: tuple[str, ...]) -> str | None:
    """Return the path of the first of these files that is in the cache of huggingface_hub, or None."""
    for name in names:
        with suppress(OSError, ValueError):
            return hf_hub_download(repository, name, revision=revision, local_files_only=True)
    return None


def _cached_default(revision: str) -> list[str] | None:
    """Return the paths of the default model's tokenizer and weights at a revision, or None unless both are cached."""
    tokenizer, weights = (_cached_file(DEFAULT_MODEL, revision, names) for names in (_TOKENIZER, _WEIGHTS))
    return [tokenizer, weights] if tokenizer and weights else None


class Model:
    """The model that `MDSEL_MODEL` names, or else the default.

    The variable has a folder, or a name on the Hugging Face Hub that may end in `@revision`.

    Attributes:
        identity: A hash that changes whenever the model's files do.
        size: The number of dimensions of its vectors.
    """

    def __init__(self) -> None:
        self._name = os.environ.get("MDSEL_MODEL") or DEFAULT_MODEL
        found = self._files(self._name) if os.environ.get("MDSEL_MODEL") else self._default_files()
        tokenizer_path, weights_path = paths = [os.path.realpath(path) for path in found]
        self.identity = digest(str([(path, os.path.getsize(path), os.path.getmtime(path)) for path in paths]))
        options = SessionOptions()
        options.log_severity_level = 4  # Errors are raised, so onnxruntime need not log them too.
        # Embedding several passages in parallel is faster than spreading each over all cores.
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = _load_tokenizer(tokenizer_path)
            self._session = InferenceSession(weights_path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # The exceptions of onnxruntime have no common base class.
            problem = f"The files of the model {self._name} cannot be loaded ({one_line(str(error))})."
            advice = "Delete the model and download it again, or set MDSEL_MODEL to another model."
            raise MdselError("MODEL_UNAVAILABLE", f"{problem} {advice}") from None
        self._inputs = [item.name for item in self._session.get_inputs()]
        self.size = len(self.embed(""))

    def embed(self, text: str) -> Vector:
        """Return a text's vector, scaled to length 1.

        Texts are never batched, because a quantized model's vector for a text depends on the rest of its batch.
        """
        text = text.encode("utf-8", "replace").decode()  # The tokenizer rejects lone surrogates.
        encoded = self._tokenizer.encode(text)
        feed = {"input_ids": encoded.ids, "attention_mask": encoded.attention_mask, "token_type_ids": encoded.type_ids}
        try:
            batch = {name: numpy.array([feed[name]], "int64") for name in self._inputs}
            output = self._session.run(None, batch)[0][0]  # This is the first output, for the batch's only text.
        except Exception as error:
            raise self._unusable(f"the ONNX file does not run as a sentence model ({one_line(str(error))}).") from None
        # Some models return a vector for each token, and others one for the whole text.
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return numpy.asarray(vector / numpy.linalg.norm(vector), numpy.float32)

    def _default_files(self) -> list[str]:
        """Return the paths of the default model's tokenizer and weights, at the pinned revision if possible."""
        if pinned := _cached_default(DEFAULT_REVISION):
            return pinned
        # Earlier releases downloaded the branch `main`, so a machine that is offline may have only another commit.
        earlier = _cached_default("main")
        try:
            if earlier:  # Without a connection this request fails at once, whereas a download is retried.
                get_hf_file_metadata(hf_hub_url(DEFAULT_MODEL, _TOKENIZER[0], revision=DEFAULT_REVISION))
            return self._files(f"{DEFAULT_MODEL}@{DEFAULT_REVISION}")
        except Exception:
            if not earlier:
                raise
            return earlier

    def _files(self, model: str) -> list[str]:
        """Return the paths of the tokenizer and the weights of a model, which is written as in `MDSEL_MODEL`."""
        return [self._file(model, names) for names in (_TOKENIZER, _WEIGHTS)]

    def _file(self, model: str, names: tuple[str, ...]) -> str:
        """Return the path of the first of these files that the model has, downloading one only if none is cached."""
        if os.path.isdir(model):
            for path in (os.path.join(model, name) for name in names):
                if os.path.isfile(path):
                    return path
            raise self._unusable(f"the folder has no {' or '.join(names)}.")
        repository, _, revision = model.partition("@")
        if cached := _cached_file(repository, revision or None, names):
            return cached
        errors = []
        for name in names:
            try:
                return hf_hub_download(repository, name, revision=revision or None)
            except Exception as error:  # The hub's client also raises its HTTP library's exceptions.
                errors.append(error)
        raise self._download_failed(names, errors)

    def _download_failed(self, names: tuple[str, ...], errors: list[Exception]) -> MdselError:
        """Return the error for a model of which none of these files could be downloaded. Each has one of `errors`."""
        if isinstance(errors[0], HFValidationError):
            return self._unusable("there is no such folder.")  # The name is not valid on the Hub, so it is a path.
        for error in errors:
            is_missing_on_hub = isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError)
            if not is_missing_on_hub:
                cause = "the Hub cannot be reached" if isinstance(error, LocalEntryNotFoundError) else str(error)
                return MdselError(
                    "MODEL_UNAVAILABLE",
                    f"The model {self._name} could not be downloaded from Hugging Face ({one_line(cause)}). "
                    "Check its name and your connection, and that HF_HUB_OFFLINE is not set. "
                    "To work offline, set MDSEL_MODEL to a folder that has tokenizer.json and model.onnx.",
                )
        return self._unusable(f"its Hugging Face repository has no {' or '.join(names)}.")

    def _unusable(self, problem: str) -> MdselError:
        """Return the error for a model whose files are missing or wrong."""
        advice = "MDSEL_MODEL must name a folder or a Hugging Face model with a tokenizer.json and an ONNX file."
        return MdselError("MODEL_UNAVAILABLE", f"The model {self._name} cannot be used: {problem} {advice}")
