"""An ONNX sentence-embedding model, as a release carries it."""

import json
import unicodedata
from collections import Counter
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

Vector = NDArray[np.float32]

WEIGHTS = "model.onnx"
TOKENIZER = "tokenizer.json"
SCRIPTS = "scripts.json"

_MAX_TOKENS = 160
# An English vocabulary has a few hundred Chinese characters, which is too few to embed Chinese usefully.
_MIN_TOKENS_PER_SCRIPT = 1000


class EmbeddingModel:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # More threads spin while they wait, which Lambda bills.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options, providers=["CPUExecutionProvider"])
        self._inputs = [found.name for found in self._session.get_inputs()]
        self._scripts = set(json.loads((folder / SCRIPTS).read_bytes()))

    def can_read(self, text: str) -> bool:
        """Whether nearly all of the text is in scripts that the model knows."""
        if text.isascii() and "LATIN" in self._scripts:
            return True
        scripts = [_script(letter) for letter in text if letter.isalpha()]
        return sum(script not in self._scripts for script in scripts) <= len(scripts) / 50

    def embed(self, text: str, max_tokens: int = _MAX_TOKENS) -> Vector:
        """Embed one text. In a batch, a quantised model's vector for each text would depend on the others."""
        encoding = self._tokenizer.encode(text[: max_tokens * 10], padding=None, truncation=Truncation(max_tokens))
        ids = np.array([encoding.ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {name: given[name] for name in self._inputs})
        vector: Vector = outputs[0][0]
        if vector.ndim == 2:  # The model gives a vector for each token.
            vector = vector.mean(axis=0)
        return vector / np.linalg.norm(vector)


def write_scripts(folder: Path) -> None:
    """Record which scripts the model's vocabulary covers."""
    vocabulary = json.loads((folder / TOKENIZER).read_bytes())["model"]["vocab"]
    tokens = vocabulary if isinstance(vocabulary, dict) else [token for token, _ in vocabulary]
    counts = Counter(_script(token[-1]) for token in tokens if token[-1:].isalpha())
    known = sorted(script for script, count in counts.items() if count >= _MIN_TOKENS_PER_SCRIPT)
    (folder / SCRIPTS).write_text(json.dumps(known), encoding="utf-8")


@lru_cache(maxsize=10_000)
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name
