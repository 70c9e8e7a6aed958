"""nDCG@10 of Frontdesk and its peers, on labelled queries and on two-word versions of the English ones.

Each set is split in two by its labels. Tune weights on the `tuning` half only, and judge them by the `held_out` half.
"""

import json
import math
import re
import tempfile
import zlib
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import corpus, debian_docs, kit_parser, labelled_queries, mean_ndcg, postgres_manual, ranking_of
from benchmarks.peers import blume_ranking, opensearch_rankings, qmd_index
from build_index.build import build_release
from frontdesk.docs.provider import open_release
from tests.support.opensearch import shared_opensearch

SETS = ("aws", "ray", "tidb-zh", "vue-zh", "postgres-index", "python-symbols")
PEERS = ("blume", "qmd", "opensearch")
NOT_SYMBOLS = ("std:doc", "std:label", "std:term", "std:token")  # roles in a Sphinx inventory


def is_held_out(case):
    """Queries about one page stay together, since they often share their wording."""
    return zlib.crc32(case["relevant"][0].encode()) % 2 == 1


def words_of(text):
    return re.findall(r"[a-z][a-z0-9]{2,}", text.lower())


def two_word_queries(folder, queries):
    """Cut each question to its two words with the highest tf-idf on its page. No product's analyzer is used."""
    docs = folder / "docs"
    pages = {
        path.relative_to(docs).as_posix(): Counter(words_of(path.read_text(encoding="utf-8")))
        for path in docs.rglob("*.md")
    }
    pages_with = Counter(word for counts in pages.values() for word in counts)
    shortened = {}
    for case in queries:
        counts = pages[case["relevant"][0]]
        tf_idf = {
            word: math.log1p(counts[word]) * math.log(len(pages) / pages_with[word])
            for word in words_of(case["query"])
            if counts[word]
        }
        if len(tf_idf) >= 2:
            best = sorted(tf_idf, key=tf_idf.get)[-2:]
            query = " ".join(word for word in tf_idf if word in best)
            shortened.setdefault(query, set()).update(case["relevant"])
    return [{"query": query, "relevant": sorted(relevant)} for query, relevant in shortened.items()]


def build(docs, scratch, semantic_model=None):
    scratch.mkdir()
    settings = f"[search]\nsemantic_model = {json.dumps(semantic_model)}" if semantic_model else ""
    (scratch / "frontdesk.toml").write_text(settings, encoding="utf-8")
    build_release(docs, scratch / "release", scratch / "frontdesk.toml")
    return open_release(scratch / "release")


def frontdesk_ranking(docs, scratch, semantic_model=None):
    return ranking_of(build(docs, scratch, semantic_model))


def scores(cases, rankings):
    """Score each product on all the queries, and Frontdesk also on each half."""
    found = {"queries": len(cases)}
    for product, ranks in rankings.items():
        found[product] = max(mean_ndcg(cases, rank) for rank in ranks)
        if product.startswith("frontdesk"):
            found[f"{product}_tuning"] = mean_ndcg([case for case in cases if not is_held_out(case)], ranks[0])
            found[f"{product}_held_out"] = mean_ndcg(list(filter(is_held_out, cases)), ranks[0])
    return found


def postgres_index(kit, scratch):
    """No peer here reads HTML."""
    queries = postgres_manual(kit, scratch / "docs")
    return {"labelled": scores(queries, {"frontdesk": [frontdesk_ranking(scratch / "docs", scratch / "out")]})}


def python_symbols(kit, scratch):
    """Return the share of the symbols in Python's inventory whose first hit is their definition, at its anchor."""
    html = debian_docs(kit, "python3.11-doc") / "python3.11/html"
    *_, packed = (html / "objects.inv").read_bytes().split(b"\n", 4)
    definitions = {}
    for line in zlib.decompress(packed).decode().splitlines():
        name, role, url = re.match(r"(.+?) (\S+:\S+) -?\d+ (\S*)", line).groups()
        if role not in NOT_SYMBOLS:
            definitions.setdefault(name, set()).add(url.replace("$", name))
    release = build(html, scratch / "out")
    found = 0
    for name, urls in definitions.items():
        for hit in release.search.search(name, 1).hits:
            found += f"{release.files.pages[hit.page].source}#{hit.anchor}" in urls
    return {"symbols": {"queries": len(definitions), "first_at_anchor": round(found / len(definitions), 3)}}


def measure(kit, name, peers, semantic_model):
    built_sites = {"postgres-index": postgres_index, "python-symbols": python_symbols}
    if name in built_sites:
        with tempfile.TemporaryDirectory() as scratch:
            return built_sites[name](kit, Path(scratch))
    folder = corpus(kit, name)
    kinds = {"labelled": labelled_queries(folder)}
    if not name.endswith("-zh"):
        kinds["two_words"] = two_word_queries(folder, kinds["labelled"])
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rankings = {"frontdesk": [frontdesk_ranking(folder / "docs", scratch / "plain")]}
        if semantic_model:
            rankings["frontdesk_semantic"] = [frontdesk_ranking(folder / "docs", scratch / "semantic", semantic_model)]
        if "blume" in peers:
            rankings["blume"] = [stack.enter_context(blume_ranking(kit, folder))]
        if "qmd" in peers:
            _, search = stack.enter_context(qmd_index(folder))
            rankings["qmd"] = [search([case["query"] for cases in kinds.values() for case in cases]).get]
        if "opensearch" in peers:  # It is given the best of its settings for each kind of query.
            rankings["opensearch"] = opensearch_rankings(shared_opensearch(), folder)
        return {kind: scores(cases, rankings) for kind, cases in kinds.items()}


if __name__ == "__main__":
    parser = kit_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--semantic-model", help="also measure with this embedding model")
    arguments = parser.parse_args()
    print(
        json.dumps(
            {name: measure(arguments.kit, name, arguments.peers, arguments.semantic_model) for name in arguments.sets}
        )
    )
