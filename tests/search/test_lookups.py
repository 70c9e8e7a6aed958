"""What a query names comes before what only mentions it."""

import pytest

from tests.search.site import FILLER
from tests.support.docs import client_of

MENTIONS = "Use parcel.send, print, --force, E4012, burst_size and GET /parcels/{id}. Buttons and Modal props. " * 3
SITE = {
    **{f"guides/{n}.md": f"# Guide to props {n}\n\n## Parcel send guide\n\n{MENTIONS}\n" for n in range(100)},
    "api/parcel.md": f"# Reference\n\n{FILLER}## `parcel.Send`\n\nA class.\n\n## `parcel.send(to, *items)`\n\n"
    f"Posts.\n\n## `parcel.Crate.weigh_all`\n\nWeighs.\n\n## `print`\n\nLabels.\n\n{FILLER * 20}",
    "cli.md": f"# Commands\n\n{FILLER}## `-f, --force`\n\nAsks nothing.\n\n## `-F`\n\nFollows.\n",
    "faults.md": f"# Faults\n\n{FILLER}## E4012: Stale lock\n\nRemove it.\n",
    "limits.md": f"# Limits\n\n{FILLER}## Settings\n\n| Name | Default |\n|---|---|\n| `burst_size` | 5 |\n",
    "http/read.md": "# Read one\n\n`GET /parcels/{parcelId}`\n\nGives it.\n",
    "http/remove.md": "# Remove one\n\n```http\nDELETE /parcels/{parcelId}\n```\n",
    "http/all.md": f"# Others\n\n{FILLER}## GET /parcels\n\nLists them.\n",
    "components/buttons.md": f"# Buttons\n\nPress them.\n\n{FILLER}",
    "components/modal.md": f"# Modal\n\nA dialog.\n\n{FILLER}| Prop | Type |\n|---|---|\n| open | bool |\n",
    **{f"{name}/overview.md": f"# Overview\n\n{name} helps.\n\n{FILLER}" for name in ("router", "sorter")},
    "router/tuning.md": "# Tuning\n\nThe router is quick. Restart the router.\n",
    "private.md": "---\nhidden: true\n---\n# Private\n\n## `secret_key`\n",
}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return client_of(tmp_path_factory.mktemp("lookups"), SITE)


@pytest.mark.parametrize(
    ("query", "route", "section"),
    [
        ("parcel.send", "/api/parcel", "parcel.send(to, *items)"),
        ("`parcel.send()`", "/api/parcel", "parcel.send(to, *items)"),
        ("parcel.Send", "/api/parcel", "parcel.Send"),
        ("weigh_all", "/api/parcel", "parcel.Crate.weigh_all"),
        ("Crate.weigh_all", "/api/parcel", "parcel.Crate.weigh_all"),
        ("print", "/api/parcel", "print"),
        ("--force", "/cli", "-f, --force"),
        ("-f", "/cli", "-f, --force"),
        ("-F", "/cli", "-F"),
        ("E4012", "/faults", "E4012: Stale lock"),
        ("error E4012", "/faults", "E4012: Stale lock"),
        ("burst_size", "/limits", "Settings"),
        ("GET /parcels/{id}", "/http/read", None),
        ("get /parcels/:id", "/http/read", None),
        ("DELETE https://api.acme.example/parcels/17?hard=1", "/http/remove", None),
        ("GET /parcels", "/http/all", "GET /parcels"),
        ("Buttons guide", "/components/buttons", None),
        ("Modal props", "/components/modal", None),
        ("What does the router do?", "/router/overview", None),
        ("What does Modal do?", "/components/modal", None),
    ],
)
def test_a_definition_comes_before_its_mentions(reference, query, route, section):
    hit = reference.tool("search_docs", query=query)[0]
    assert (hit["route"], hit.get("section")) == (route, section)


def test_a_definition_is_not_taken_from_outside_the_scope(reference):
    assert {hit["route"][:7] for hit in reference.tool("search_docs", query="--force", prefix="/guides")} == {"/guides"}
    assert reference.tool("search_docs", query="secret_key") == []
