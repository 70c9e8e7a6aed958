"""The default engine: two tantivy indexes in the release's own folder."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import tantivy
from tantivy import Occur, Query
from tantivy.tantivy import __version__

from frontdesk.content import Corpus, Scope
from frontdesk.problems import UserError
from frontdesk.search.engine import FIELDS, Clause, DocumentKind, SearchDocument
from frontdesk.search.passages import PassageTable

FORMAT = __version__.rpartition(" ")[2]  # from "tantivy v0.27.0, index_format v7"

_WRITER_MEMORY = 200_000_000
_BATCH_SIZE = 1000


def add_documents(documents: Iterable[SearchDocument], folder: Path) -> list[tantivy.IndexWriter]:
    """Create an index for each kind of document. Return their writers, which have yet to commit."""
    writers = {kind: _create(kind, folder / kind).writer(_WRITER_MEMORY, num_threads=1) for kind in FIELDS}
    entries = ((document.kind, _entry(document)) for document in documents)
    # Given one document at a time, a writer's thread would wake for each, and find the processor's caches cold.
    while batch := list(islice(entries, _BATCH_SIZE)):
        for kind, entry in batch:
            writers[kind].add_document(entry)
    return list(writers.values())


@contextmanager
def committing(writers: list[tantivy.IndexWriter], folder: Path) -> Iterator[None]:
    """Commit each index in its own thread while the caller's `with` block runs."""
    with ThreadPoolExecutor(len(writers)) as pool:
        finishing = pool.map(_finish, writers)
        yield
        list(finishing)
    for file in folder.glob("*/*.json"):  # tantivy makes these private, but Lambda runs as another user.
        file.chmod(0o644)


def _entry(document: SearchDocument) -> tantivy.Document:
    entry = tantivy.Document()
    entry.add_unsigned("id", document.id)
    entry.add_text("labels", " ".join(map(_label_term, document.labels)))
    for name, terms in document.fields.items():
        entry.add_text(name, terms)
    return entry


def _finish(writer: tantivy.IndexWriter) -> None:
    writer.commit()
    writer.wait_merging_threads()


def _create(kind: DocumentKind, folder: Path) -> tantivy.Index:
    schema = tantivy.SchemaBuilder()
    schema.add_unsigned_field("id", fast=True)
    schema.add_text_field("labels", tokenizer_name="whitespace", index_option="basic")
    for name in FIELDS[kind]:
        schema.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    folder.mkdir(parents=True)
    return tantivy.Index(schema.build(), str(folder))


@lru_cache(maxsize=8192)
def _label_term(label: str) -> str:
    """Return a digest of the label, since a label may hold spaces and be of any length."""
    return blake2b(label.encode(errors="replace"), digest_size=12).hexdigest()


class TantivyEngine:
    def __init__(self, folder: Path, corpus: Corpus, passages: PassageTable) -> None:
        self._corpus = corpus
        self._passages = passages
        indexes = {kind: _open(folder / kind) for kind in FIELDS}
        self._schemas = {kind: index.schema for kind, index in indexes.items()}
        self._searchers = {kind: index.searcher() for kind, index in indexes.items()}
        self._label_queries = {
            kind: lru_cache(8192)(partial(_label_query, schema)) for kind, schema in self._schemas.items()
        }

    def top(self, kind: DocumentKind, clauses: Sequence[Clause], scope: Scope, limit: int) -> list[tuple[int, float]]:
        schema = self._schemas[kind]
        searcher = self._searchers[kind]
        subqueries = [
            (Occur.Should, Query.boost_query(Query.term_query(schema, field, term, "freq"), weight))
            for field, term, weight in clauses
        ]
        for labels in scope:
            # A filter is slow, and on most sites every page has the one locale and version.
            if kind == "passages" or not _selects_all(searcher, labels):
                subqueries.append((Occur.Must, self._any_label(kind, labels)))
        query = Query.boolean_query(subqueries, minimum_number_should_match=1)
        hits = searcher.search(query, limit, count=False).hits
        ids = searcher.fast_field_values("id", [address for _, address in hits])
        return list(zip(ids, [score for score, _ in hits], strict=True))  # type: ignore[arg-type]  # ids are ints

    def _any_label(self, kind: DocumentKind, labels: frozenset[str]) -> Query:
        alternatives = list(map(self._label_queries[kind], labels))
        return Query.const_score_query(Query.boolean_query(alternatives), 0)

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        count = self._searchers["pages"].doc_freq
        return [count("body", term) for term in terms]

    def texts(self, passages: Sequence[int]) -> list[bytes]:
        return [self._corpus.text(*self._passages.location(passage)) for passage in passages]


def _selects_all(searcher: tantivy.Searcher, labels: frozenset[str]) -> bool:
    return any(searcher.doc_freq("labels", _label_term(label)) == searcher.num_docs for label in labels)


def _label_query(schema: tantivy.Schema, label: str) -> tuple[Occur, Query]:
    return Occur.Should, Query.term_query(schema, "labels", _label_term(label), "basic")


def _open(folder: Path) -> tantivy.Index:
    try:
        return _open_in_place(folder)
    except ValueError:
        # tantivy writes a lock file even to read, so a read-only index is opened through links in a writable folder.
        # It maps every file as it opens, so the links can then go.
        with TemporaryDirectory() as writable:
            for file in folder.glob("[!.]*"):
                Path(writable, file.name).symlink_to(file.absolute())
            try:
                return _open_in_place(Path(writable))
            except ValueError as error:
                raise UserError(f"The search index in '{folder}' is damaged. Build the release again.") from error


def _open_in_place(folder: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")  # A release never changes, so nothing need watch it.
    return index
