"""Build time, start-up, search latency and memory, beside Blume and qmd in one run."""

import json
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import peers
from benchmarks.harness import (
    build,
    corpus,
    kit_parser,
    labelled_queries,
    medians,
    milliseconds,
    peak_megabytes,
    searchable,
    timed,
)
from tests.support.processes import FRONTDESK, free_port

RUNS = 3
BUILD_ROUNDS = 5
PASSES = 5


def frontdesk(source):
    port = free_port()
    return searchable([*FRONTDESK, "serve", source, "--port", port], port)


def seconds_to_answer(server):
    with server as (_, _, seconds):
        return seconds


def median_of(measure, runs=RUNS):
    return round(statistics.median(measure() for _ in range(runs)), 2)


def build_times(kit, folder, release):
    def blume():
        (peers.blume_folder(folder) / "mcp-data.json").unlink()  # Without its snapshot it reads the folder again.
        return seconds_to_answer(peers.blume(kit, folder))

    def qmd():
        with peers.qmd_index(folder) as (seconds, _):
            return seconds

    seconds_to_answer(peers.blume(kit, folder))  # Installs Blume and copies the corpus for it.
    builders = {"frontdesk": lambda: build(folder / "docs", release), "blume": blume, "qmd": qmd}
    # They take turns, so that all meet the same load.
    return medians([{name: seconds() for name, seconds in builders.items()} for _ in range(BUILD_ROUNDS)])


def reconnect(connection):
    """A server may have dropped the connection while the others had their turns."""
    connection.connection.close()
    connection.connection.connect()


def reply_chars(connection, queries):
    reconnect(connection)
    return round(statistics.median(len("".join(connection.search(query))) for query in queries))


def serve_side_by_side(servers, queries):
    """Time searches on each server. They alternate after each pass over the queries, so all meet the same load."""
    with ExitStack() as stack:
        live = {name: stack.enter_context(server) for name, server in servers.items()}
        seconds = {name: [] for name in live}
        for _ in range(PASSES):
            for name, (_, connection, _) in live.items():
                reconnect(connection)
                seconds[name] += [timed(connection.search, query) for query in queries]
        return {
            name: milliseconds(seconds[name])
            | {"reply_chars": reply_chars(connection, queries), "peak_mb": peak_megabytes(process.pid)}
            for name, (process, connection, _) in live.items()
        }


def measure(kit, scratch, semantic_model):
    aws = corpus(kit, "aws")
    large = corpus(kit, "aws-large")
    release = scratch / "aws"
    large_release = scratch / "large"
    semantic = scratch / "semantic"
    builds = build_times(kit, aws, release)
    builds["frontdesk_large"] = median_of(lambda: build(large / "docs", large_release))
    seconds_to_answer(peers.blume(kit, aws, whole_site=True))  # Builds its site, the first time.
    starts = {
        "frontdesk": median_of(lambda: seconds_to_answer(frontdesk(release)), 7),
        "frontdesk_large": median_of(lambda: seconds_to_answer(frontdesk(large_release))),
        "blume": median_of(lambda: seconds_to_answer(peers.blume(kit, aws, whole_site=True))),
    }
    servers = {
        "frontdesk": frontdesk(release),
        "frontdesk_large": frontdesk(large_release),
        "blume": peers.blume(kit, aws, whole_site=True),
        "blume_handlers": peers.blume(kit, aws),
    }
    if semantic_model:
        (scratch / "semantic.toml").write_text(f'[search]\nsemantic_model = "{semantic_model}"', encoding="utf-8")
        build(aws / "docs", semantic, "--config", scratch / "semantic.toml")
        servers["frontdesk_semantic"] = frontdesk(semantic)
        starts["frontdesk_semantic"] = median_of(lambda: seconds_to_answer(frontdesk(semantic)))
    search = serve_side_by_side(servers, [case["query"] for case in labelled_queries(aws)])
    return {"build_s": builds, "first_answer_s": starts, "search": search}


if __name__ == "__main__":
    parser = kit_parser(__doc__)
    parser.add_argument("--semantic-model", help="also measure with this embedding model")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(arguments.kit, Path(scratch), arguments.semantic_model)))
