"""How often the first reply holds the answer, and how often a reply is `weak` on questions for other docs.

The queries on odd lines were used to choose the constants. Those on even lines were not, so each half is reported.
"""

import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.harness import corpus, kit_parser, labelled_queries
from build_index.build import build_release
from frontdesk.docs.context import DocsContext
from frontdesk.docs.provider import open_release
from frontdesk.docs.tools.searching import search_docs
from frontdesk_cli.searching.queries import holds_answer, read_queries

ORIGIN = "http://127.0.0.1:8000"
# Each corpus, and one in the same language that does not cover its questions.
UNRELATED = {"aws": "ray", "ray": "aws", "tidb-zh": "vue-zh", "vue-zh": "tidb-zh"}


def by_half(outcomes):
    halves = {"tuned": outcomes[::2], "untuned": outcomes[1::2], "all": outcomes}
    return {"queries": len(outcomes)} | {name: round(statistics.fmean(half), 3) for name, half in halves.items()}


def answers(context, path):
    sources = {page.route: page.source for page in context.release.files.pages}
    answered = []
    by_excerpts = []
    sizes = []
    for case in read_queries(path).values():
        blocks = search_docs.present(search_docs.call(context, {"query": case.query}))
        hits = [hit for hit in json.loads(blocks[0]) if sources[hit["route"]] in case.relevant]
        answered.append(holds_answer(hits, case.answer_words()))
        by_excerpts.append(holds_answer([hit | {"content": ""} for hit in hits], case.answer_words()))
        sizes.append(len("".join(blocks)))
    return {
        "with_content": by_half(answered),
        "excerpts_only": by_half(by_excerpts),
        "median_chars": round(statistics.median(sizes)),
        "longest_chars": max(sizes),
    }


def weak_share(context, queries):
    return by_half([bool(search_docs.call(context, {"query": case["query"]}).weak) for case in queries])


def measure(kit, scratch):
    contexts = {}
    for name in UNRELATED:
        build_release(corpus(kit, name) / "docs", scratch / name)
        contexts[name] = DocsContext(open_release(scratch / name), ORIGIN)
    weak = {}
    for name, other in UNRELATED.items():
        queries = labelled_queries(corpus(kit, name))
        weak[name] = {
            "own_docs": weak_share(contexts[name], queries),
            "other_docs": weak_share(contexts[other], queries) | {"docs": other},
        }
    return {"answers": answers(contexts["aws"], kit / "corpora/queries/aws-answers.jsonl"), "weak": weak}


if __name__ == "__main__":
    arguments = kit_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(arguments.kit, Path(scratch))))
