"""A sentence model, run by onnxruntime. Importing this needs the extra `semantic`."""

import os
from contextlib import suppress

import numpy
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer, Truncation

from mdsel_ext.errors import MdselError
from mdsel_ext.text.hashing import digest
from mdsel_ext.text.words import one_line

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = ("tokenizer.json",)
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MAX_TOKENS = 256

Vector = NDArray[numpy.float32]


class Model:
    """The one that `MDSEL_MODEL` names, as a folder or on the hub. `identity` differs whenever its files do."""

    def __init__(self) -> None:
        self._name = os.environ.get("MDSEL_MODEL") or DEFAULT_MODEL
        paths = [os.path.realpath(self._file(names)) for names in (_TOKENIZER, _WEIGHTS)]
        self.identity = digest(str([(path, os.path.getsize(path), os.path.getmtime(path)) for path in paths]))
        options = SessionOptions()
        options.log_severity_level = 4  # What goes wrong is raised.
        # Passages are embedded side by side, which is faster than one at a time on all cores.
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = Tokenizer.from_file(paths[0]).compile()
            self._session = InferenceSession(paths[1], options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Those of onnxruntime have no base of their own.
            raise self._unusable(f"it cannot be loaded ({one_line(str(error))}).") from None
        self._inputs = [item.name for item in self._session.get_inputs()]
        self.size = len(self.embed(""))

    def embed(self, text: str) -> Vector:
        """Of length 1. It takes one text, as a quantized model gives a text another vector in another batch."""
        text = text.encode("utf-8", "replace").decode()
        encoded = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS))
        feed = {"input_ids": encoded.ids, "attention_mask": encoded.attention_mask, "token_type_ids": encoded.type_ids}
        try:
            output = self._session.run(None, {name: numpy.array([feed[name]], "int64") for name in self._inputs})[0][0]
        except Exception as error:
            raise self._unusable(f"it is no sentence model ({one_line(str(error))}).") from None
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return numpy.asarray(vector / numpy.linalg.norm(vector), numpy.float32)

    def _file(self, names: tuple[str, ...]) -> str:
        """The first of these that the model has. The hub is asked only for what has not been downloaded."""
        if os.path.isdir(self._name):
            for path in (os.path.join(self._name, name) for name in names):
                if os.path.isfile(path):
                    return path
            raise self._unusable(f"that folder has no {' or '.join(names)}.")
        problems = []
        for name in names:
            with suppress(OSError, ValueError):
                return hf_hub_download(self._name, name, local_files_only=True)
        for name in names:
            try:
                return hf_hub_download(self._name, name)
            except Exception as error:  # The hub's client lets through those of its HTTP library.
                problems.append(one_line(str(error)))
        raise self._unusable(f"it is no folder, and its {names[0]} cannot be fetched from the hub ({problems[0]}).")

    def _unusable(self, problem: str) -> MdselError:
        advice = "MDSEL_MODEL names a model on the hub, or a folder, with tokenizer.json and an ONNX file."
        return MdselError("MODEL_UNAVAILABLE", f"The model {self._name} cannot be used: {problem} {advice}")
