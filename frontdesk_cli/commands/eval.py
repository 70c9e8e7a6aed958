"""`frontdesk eval`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import unquote

from frontdesk.problems import shorten
from frontdesk_cli.output import add_json_flag, print_json, print_rows, printable
from frontdesk_cli.searching.queries import DEPTH, LabelledQuery, ndcg, read_queries
from frontdesk_cli.searching.source import DocsClient, add_source_arguments, open_source


def configure(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("queries", type=Path, metavar="QUERIES.jsonl", help="each line: a query and its relevant pages")
    parser.add_argument("--min-ndcg", type=_fraction, default=0, metavar="X", help="fail if nDCG@10 is below this")
    add_json_flag(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    cases = read_queries(arguments.queries)
    with open_source(arguments) as source:
        pages = list(source.pages())
        routes = {page[name].strip("/"): page["route"] for name in ("route", "source") for page in pages}
        results = [_score(source, routes, case, f"{arguments.queries}:{line}") for line, case in cases.items()]
    misses = [result for result in results if not 1 <= (result["rank"] or 0) <= 5]
    mean = fmean(result["ndcg10"] for result in results)
    hit5 = 1 - len(misses) / len(results)
    if arguments.json:
        print_json({"queries": len(results), "ndcg10": round(mean, 3), "hit5": round(hit5, 3), "results": results})
    else:
        print_rows(map(_row, misses), as_json=False, empty="Every query has a relevant page in its top five.")
        print(f"\nQueries  {len(results)}\nnDCG@10  {mean:.3f}\nHit@5    {hit5:.3f}")
    if round(mean, 3) < arguments.min_ndcg:
        print(f"frontdesk: nDCG@10 is {mean:.3f}, below the minimum of {arguments.min_ndcg}.", file=sys.stderr)
        return 1
    return 0


def _score(source: DocsClient, routes: dict[str, str], case: LabelledQuery, where: str) -> dict[str, Any]:
    """Search for one query and score the hits. `routes` finds a page by its route or its source path."""
    relevant = []
    for label in case.relevant:
        name = label.replace("\\", "/").removeprefix("./").strip("/")
        route = routes.get(name) or routes.get(unquote(name.partition("#")[0]).strip("/"))
        if route is None:
            print(printable(f"warning: {where}: no listed page is '{label}', so it counts as missed."), file=sys.stderr)
        relevant.append(route or label)
    ranked = [hit["route"] for hit in source.search(case.query, DEPTH)["results"]]
    rank = next((position for position, route in enumerate(ranked, 1) if route in relevant), None)
    score = round(ndcg(ranked, set(relevant)), 4)
    return {"query": case.query, "relevant": relevant, "found": ranked, "rank": rank, "ndcg10": score}


def _row(result: dict[str, Any]) -> dict[str, object]:
    return {
        "query": shorten(result["query"], 60),
        "rank": result["rank"] or "-",
        "wanted": result["relevant"][0],
        "firstHit": result["found"][:1],
    }


def _fraction(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.8")
