"""Writing and opening a release's search index.

tantivy/                    the default engine's files
passages.bin, headings.txt  where each passage is
names.bin                   the passages that define each symbol or heading
titles.txt                  the terms of what each page is called
compounds.txt               the words that may be compounds
vocabularies.bin            the terms that each locale has, on a site with several
popularity.bin              a number for each page
words.txt                   the words that a misspelling can be corrected to
semantic/                   with `semantic_model`: the model, and vectors for pages and passages
"""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from frontdesk.content import Corpus
from frontdesk.problems import UserError
from frontdesk.search import tantivy_engine
from frontdesk.search.compounds import CompoundList
from frontdesk.search.documents import POPULARITY_FILE, DocumentBuilder
from frontdesk.search.engine import Engine, SearchDocument
from frontdesk.search.locales import LocaleChooser
from frontdesk.search.lookup import DefinitionFinder
from frontdesk.search.names import NameTable
from frontdesk.search.page_analysis import analyse_page
from frontdesk.search.page_labels import PageLabels, is_indexed
from frontdesk.search.passages import PassageTable
from frontdesk.search.query import QueryParser
from frontdesk.search.ranking import Ranker
from frontdesk.search.results import SearchIndex
from frontdesk.search.searcher import Searcher
from frontdesk.search.spelling import Speller
from frontdesk.search.titles import TitleTable

# Raise the number with any change to the terms, the documents or the files.
INDEX_VERSION = f"7-tantivy-{tantivy_engine.FORMAT}"

ENGINE_FOLDER = "tantivy"
_SEMANTIC = "semantic"
_SEMANTIC_SHORTLIST_PAGES = 30  # Meaning can lift a page from further down than passages can.


def documents(corpus: Corpus) -> Iterator[SearchDocument]:
    """Return what another engine must index to replace the default one."""
    builder = DocumentBuilder(corpus)
    return builder.documents(analyse_page(corpus, number, builder.analyzers) for number in builder.pages)


def write_index(corpus: Corpus, folder: Path, *, semantic_model: str | None = None) -> None:
    with writing_index(corpus, folder, semantic_model=semantic_model):
        pass


@contextmanager
def writing_index(corpus: Corpus, folder: Path, *, semantic_model: str | None = None) -> Iterator[None]:
    """Write the index. The caller's `with` block runs while the engine waits for the disk."""
    from frontdesk.search.worker import analysing  # A server that only reads need not import multiprocessing.

    builder = DocumentBuilder(corpus)
    with analysing(corpus, builder.pages, builder.analyzers) as analysed:  # It forks, so it must precede any thread.
        writers = tantivy_engine.add_documents(builder.documents(analysed), folder / ENGINE_FOLDER)
    with tantivy_engine.committing(writers, folder / ENGINE_FOLDER):
        builder.save_tables(folder)
        yield
    if semantic_model:
        try:
            from frontdesk.search.semantic.build import write_vectors  # optional, and slow to import

            write_vectors(corpus, builder.passages, semantic_model, folder / _SEMANTIC)
        except ModuleNotFoundError as error:
            raise UserError(f"Semantic search needs {error.name}. Install frontdesk[semantic].") from error


def open_index(corpus: Corpus, folder: Path, engine: Engine | None = None) -> SearchIndex:
    """With another engine, this reads no page's text, and only the files directly in `folder`."""
    passages = PassageTable.load(folder)
    engine = engine or tantivy_engine.TantivyEngine(folder / ENGINE_FOLDER, corpus, passages)
    indexed = list(filter(is_indexed, corpus.pages))
    compound_list = CompoundList(folder)
    parser = QueryParser(engine, Speller(folder), compound_list, len(indexed))
    labels = PageLabels(corpus.pages)
    definitions = DefinitionFinder(NameTable.load(folder), passages, labels)
    popularity = array("f", (folder / POPULARITY_FILE).read_bytes())
    ranker = Ranker(corpus, engine, passages, TitleTable(folder), definitions, popularity)
    searcher = Searcher(corpus, engine, passages, LocaleChooser(folder, parser, compound_list, indexed), ranker)
    if not (folder / _SEMANTIC).is_dir():
        return searcher
    try:
        from frontdesk.search.semantic.reranker import SemanticReranker  # optional, and slow to import
    except ModuleNotFoundError as error:
        return replace(searcher, caveat=f"Only words were matched: search by meaning needs {error.name} on the server.")
    reranker = SemanticReranker(folder / _SEMANTIC, labels, passages)
    return replace(searcher, ranker=replace(ranker, shortlist_size=_SEMANTIC_SHORTLIST_PAGES), rerank=reranker.rerank)
