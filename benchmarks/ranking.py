"""nDCG@10 of Frontdesk and its peers, on labelled queries and on two-word versions of the English ones."""

import json
import math
import re
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import DEPTH, corpus, kit_parser, labelled_queries, mean_ndcg
from benchmarks.peers import blume_ranking, opensearch_rankings, qmd_index
from build_index.build import build_release
from frontdesk.docs.provider import open_release
from tests.support.opensearch import shared_opensearch

SETS = ("aws", "ray", "tidb-zh", "vue-zh")
PEERS = ("blume", "qmd", "opensearch")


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


def frontdesk_ranking(folder, scratch, semantic_model=None):
    scratch.mkdir()
    settings = f"[search]\nsemantic_model = {json.dumps(semantic_model)}" if semantic_model else ""
    (scratch / "frontdesk.toml").write_text(settings, encoding="utf-8")
    build_release(folder / "docs", scratch / "release", scratch / "frontdesk.toml")
    release = open_release(scratch / "release")
    return lambda query: [release.files.pages[hit.page].source for hit in release.search.search(query, DEPTH).hits]


def measure(kit, name, peers, semantic_model):
    folder = corpus(kit, name)
    kinds = {"labelled": labelled_queries(folder)}
    if not name.endswith("-zh"):
        kinds["two_words"] = two_word_queries(folder, kinds["labelled"])
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rankings = {"frontdesk": [frontdesk_ranking(folder, scratch / "plain")]}
        if semantic_model:
            rankings["frontdesk_semantic"] = [frontdesk_ranking(folder, scratch / "semantic", semantic_model)]
        if "blume" in peers:
            rankings["blume"] = [stack.enter_context(blume_ranking(kit, folder))]
        if "qmd" in peers:
            _, search = stack.enter_context(qmd_index(folder))
            rankings["qmd"] = [search([case["query"] for cases in kinds.values() for case in cases]).get]
        if "opensearch" in peers:  # It is given the best of its settings for each kind of query.
            rankings["opensearch"] = opensearch_rankings(shared_opensearch(), folder)
        return {
            kind: {"queries": len(cases)}
            | {product: max(mean_ndcg(cases, rank) for rank in ranks) for product, ranks in rankings.items()}
            for kind, cases in kinds.items()
        }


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
