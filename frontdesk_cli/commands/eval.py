"""`frontdesk eval`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import unquote

from frontdesk.problems import UserError, shorten
from frontdesk_cli.output import add_json_flag, print_json, print_rows, printable
from frontdesk_cli.searching.queries import DEPTH, LabelledQuery, holds_answer, ndcg, read_queries
from frontdesk_cli.searching.source import DocsClient, add_source_arguments, open_source


def configure(parser: ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("queries", type=Path, metavar="QUERIES.jsonl", help="each line: a query and its relevant pages")
    parser.add_argument("--min-ndcg", type=_fraction, default=0, metavar="X", help="fail if nDCG@10 is below this")
    parser.add_argument("--min-answered", type=_fraction, default=0, metavar="X", help="fail if fewer are answered")
    add_json_flag(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> int:
    cases = read_queries(arguments.queries)
    if arguments.min_answered and not any(case.answer_words() for case in cases.values()):
        raise UserError(f"--min-answered needs queries with an \"answer\", and '{arguments.queries}' has none.")
    with open_source(arguments) as source:
        pages = list(source.pages())
        routes = {page[name].strip("/"): page["route"] for name in ("route", "source") for page in pages}
        results = [_score(source, routes, case, f"{arguments.queries}:{line}") for line, case in cases.items()]

    scores = {
        "ndcg10": round(fmean(result["ndcg10"] for result in results), 3),
        "hit5": round(fmean(map(_is_in_top_five, results)), 3),
    }
    answered = [result["answered"] for result in results if "answered" in result]
    if answered:
        scores["answered"] = round(fmean(answered), 3)
    if arguments.json:
        print_json({"queries": len(results), **scores, "results": results})
    else:
        _print_report(results, scores, len(answered))

    status = 0
    for name, score, minimum in (
        ("nDCG@10", scores["ndcg10"], arguments.min_ndcg),
        ("The share answered", scores.get("answered", 0), arguments.min_answered),
    ):
        if score < minimum:
            print(f"frontdesk: {name} is {score:.3f}, below the minimum of {minimum}.", file=sys.stderr)
            status = 1
    return status


def _is_in_top_five(result: dict[str, Any]) -> bool:
    return bool(result["rank"] and result["rank"] <= 5)


def _print_report(results: list[dict[str, Any]], scores: dict[str, float], answer_count: int) -> None:
    misses = [result for result in results if not (_is_in_top_five(result) and result.get("answered", True))]
    print_rows(map(_row, misses), as_json=False, empty="Every query has a relevant page in its top five.")
    print(f"\nQueries  {len(results)}\nnDCG@10  {scores['ndcg10']:.3f}\nHit@5    {scores['hit5']:.3f}")
    if answer_count:
        print(f"Answered {scores['answered']:.3f} of the {answer_count} with an answer")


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
    result = {"query": case.query, "relevant": relevant, "found": ranked, "rank": rank, "ndcg10": score}

    answer_words = case.answer_words()
    if answer_words:
        # An agent's first call has the default limit, which leaves more room for content.
        hits = [hit for hit in source.search(case.query)["results"] if hit["route"] in relevant]
        result["answered"] = holds_answer(hits, answer_words)
    elif case.answer not in (None, ""):
        print(printable(f"warning: {where}: the answer is not text with words, so it is not scored."), file=sys.stderr)
    return result


def _row(result: dict[str, Any]) -> dict[str, object]:
    answered = None
    if "answered" in result:
        answered = "yes" if result["answered"] else "no"
    return {
        "query": shorten(result["query"], 60),
        "rank": result["rank"] or "-",
        "answered": answered,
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
