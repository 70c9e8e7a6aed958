"""Fetching the model and embedding every passage."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
from tqdm import tqdm

from frontdesk.content import Corpus
from frontdesk.problems import UserError
from frontdesk.search.passages import PassageTable
from frontdesk.search.plain_text import read_passage
from frontdesk.search.semantic.model import TOKENIZER, WEIGHTS, EmbeddingModel, Vector, write_scripts
from frontdesk.search.semantic.reranker import INT8_SCALE, MODEL_FOLDER, PAGE_VECTORS, PASSAGE_VECTORS

_WEIGHTS_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CACHE_VERSION = b"1"  # Raise it when `EmbeddingModel.embed` gives other vectors for the same text.
_BATCH_SIZE = 256  # An interrupted build keeps every batch that it finished.


def write_vectors(corpus: Corpus, passages: PassageTable, name: str, folder: Path) -> None:
    model = _install(name, folder / MODEL_FOLDER)
    dimensions = len(model.embed("any text"))
    vectors = np.zeros((len(passages), dimensions), dtype=np.float32)
    texts = {passage: text for passage, text in _texts(corpus, passages) if model.can_read(text)}
    with closing(_open_cache(folder / MODEL_FOLDER)) as cache:
        embedded = tqdm(_embed(model, list(texts.values()), cache), "Embedding", len(texts), delay=5, mininterval=5)
        for passage, vector in zip(texts, embedded, strict=True):
            vectors[passage] = vector

    # A page's vector is the normalised sum of its passages' vectors.
    pages = np.zeros((len(corpus.pages), dimensions), dtype=np.float32)
    np.add.at(pages, [passages.page(passage) for passage in range(len(passages))], vectors)
    np.save(folder / PAGE_VECTORS, pages / np.linalg.norm(pages, axis=1, keepdims=True).clip(min=1e-9))
    np.save(folder / PASSAGE_VECTORS, (vectors * INT8_SCALE).round().astype(np.int8))


def _texts(corpus: Corpus, passages: PassageTable) -> Iterator[tuple[int, str]]:
    for passage in range(len(passages)):
        page, start, end = passages.location(passage)
        heading, _ = passages.heading_and_anchor(passage)
        names = dict.fromkeys(name for name in (corpus.pages[page].title, heading) if name)
        text = read_passage(corpus.text(page, start, end), start, corpus.structure(page))
        yield passage, f"{' - '.join(names)}: {text.one_line()}"


def _embed(model: EmbeddingModel, texts: list[str], cache: sqlite3.Connection) -> Iterator[Vector]:
    """Yield each text's vector, from the cache if it is there."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for start in range(0, len(texts), _BATCH_SIZE):
            batch = texts[start : start + _BATCH_SIZE]
            digests = {text: hashlib.sha256(text.encode()).digest() for text in batch}
            query = f"SELECT digest, vector FROM vectors WHERE digest IN ({','.join('?' * len(digests))})"
            stored = dict(cache.execute(query, list(digests.values())))
            missing = [text for text, digest in digests.items() if digest not in stored]
            computed = {}
            for text, vector in zip(missing, pool.map(model.embed, missing), strict=True):
                computed[digests[text]] = vector.astype(np.float16).tobytes()
            with cache:
                cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", computed.items())
            stored |= computed
            for text in batch:
                yield np.frombuffer(stored[digests[text]], dtype=np.float16).astype(np.float32)


def _open_cache(model: Path) -> sqlite3.Connection:
    digest = hashlib.sha256(_CACHE_VERSION + (model / WEIGHTS).read_bytes() + (model / TOKENIZER).read_bytes())
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "frontdesk", "embeddings")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{digest.hexdigest()[:16]}.sqlite"
    cache = sqlite3.connect(path, timeout=60)
    try:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)")
    except sqlite3.DatabaseError as error:
        cache.close()
        raise UserError(f"The embedding cache '{path}' cannot be used ({error}). Delete it and build again.") from error
    return cache


def _install(name: str, folder: Path) -> EmbeddingModel:
    folder.mkdir(parents=True)
    for target, sources in ((TOKENIZER, (TOKENIZER,)), (WEIGHTS, _WEIGHTS_FILES)):
        found = next(filter(None, (_find(name, source) for source in sources)), None)
        if found is None:
            raise UserError(f"The semantic model '{name}' has no {' or '.join(sources)}.")
        shutil.copyfile(found, folder / target)
    try:
        write_scripts(folder)
        model = EmbeddingModel(folder)
        model.embed("trial")
    except Exception as error:  # onnxruntime and tokenizers share no narrower class.
        raise UserError(f"'{name}' is not a sentence-embedding model that Frontdesk can run: {error}") from error
    return model


def _find(name: str, file: str) -> Path | None:
    """Return the path of one of a model's files, or None if it has no such file. `name` is a folder or a model's id."""
    if Path(name).is_dir():
        path = Path(name, file)
        return path if path.is_file() else None
    import huggingface_hub  # Slow to import, and a model in a folder does without it.

    try:
        return Path(huggingface_hub.hf_hub_download(name, file))
    except huggingface_hub.errors.EntryNotFoundError:
        return None
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"The semantic model '{name}' is neither a folder nor on Hugging Face: {reason}") from error
