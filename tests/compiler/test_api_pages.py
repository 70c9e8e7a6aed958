"""Pages from OpenAPI descriptions."""

import json
import shlex

import pytest
import yaml

from tests.compiler.support import front
from tests.support.clients import run_cli
from tests.support.docs import write_files


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def body(schema, **more):
    return {"content": {"application/json": {"schema": schema, **more}}}


def spec(paths, schemas=(), **more):
    document = {"openapi": "3.1.0", "info": {"title": "Parcels", "version": "1"}, "paths": paths}
    return json.dumps(document | {"components": {"schemas": dict(schemas)}} | more, indent=1)


def one_body(schema, schemas=()):
    return {"openapi.json": spec({"/a": {"post": {"summary": "Add", "requestBody": body(schema)}}}, schemas)}


PARCELS = spec(
    {
        "/parcels": {
            "get": {"summary": "List parcels", "operationId": "parcelsList", "tags": ["Parcels"]},
            "post": {"summary": "Book a parcel", "tags": ["Parcels"], "requestBody": body(ref("Parcel"))},
        },
        "/parcels/{id}": {"get": {"summary": "Get a parcel (v2)", "operationId": "getParcel", "tags": ["Parcels"]}},
        "/quokka": {"get": {"summary": "Quokka", "x-internal": True}},
    },
    {"Parcel": {"properties": {"grams": {"type": "integer"}}}},
    webhooks={"parcel.lost": {"post": {"summary": "Parcel lost"}}},
)

WHOLE = """
openapi: 3.0.3
info: {title: Parcels, version: 1.10}
servers: [{url: "https://api.parcels.example/v1"}]
security: [{key: []}]
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  schemas:
    Size: {properties: {grams: {type: integer, minimum: 5, description: Gross *weight*.}}, required: [grams]}
    Parcel:
      allOf:
        - properties:
            id: {type: string, readOnly: true}
            speed: {type: string, enum: [slow, fast], default: slow, nullable: true}
        - $ref: "#/components/schemas/Size"
paths:
  /depots/{depot-id}/parcels:
    post:
      summary: Book a parcel
      description: Books it. See [the guide](guide.md).
      parameters:
        - {name: depot-id, in: path, schema: {type: string}}
        - {name: via, in: query, required: true, explode: false, schema: {items: {type: string}}, example: [a b, c]}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Parcel"}}}
      responses:
        201:
          description: Booked
          content: {application/json: {schema: {properties: {id: {type: string}}}, example: {id: p1}}}
        404:
          description: No such depot
          content: {application/json: {schema: {properties: {message: {type: string}}}}}
"""
PAGE = """# Book a parcel

## `POST /depots/{depot-id}/parcels`

Books it. See [the guide](/guide).

- Base URL: `https://api.parcels.example/v1`
- Authentication: API key in the header `X-Key`

## Path parameters

- `depot-id` (string, required)

## Query parameters

- `via` (array of string, required, comma-separated)

## Request body

`application/json` (Parcel object, required)

- `grams` (integer, required, min 5): Gross *weight*.
- `speed` (string or null, default `slow`, one of `slow`, `fast`)

## Example request

```bash
curl -X POST 'https://api.parcels.example/v1/depots/DEPOT_ID/parcels?via=a%20b,c' \\
  -H 'X-Key: YOUR_API_KEY' \\
  -H 'Content-Type: application/json' \\
  -d '{"grams": 5}'
```

## Responses

**201**: Booked

`application/json` (object)

- `id` (string)

Example:

```json
{"id": "p1"}
```

### Other responses

- **404**: No such depot
  - Body: object with `message`
"""


def curl_of(page):
    return shlex.split(page.partition("```bash\n")[2].partition("\n```")[0].replace("\\\n", ""))


def test_an_operation_is_a_page_with_all_that_a_caller_needs(build):
    site = build({"api.yaml": WHOLE, "guide.md": "# Guide\n\nText."})
    assert site.text("/api/book-a-parcel") == PAGE
    assert site.pages["/api/book-a-parcel"].description == "POST /depots/{depot-id}/parcels: Books it."
    assert "Version: 1.10" in site.text("/api")
    assert (site.warnings, site.losses) == ([], [])


def test_a_file_alone_is_grouped_by_tag_and_its_neighbours_are_not_read(build):
    site = build({"parcels.json": PARCELS, "notes.md": "# Quokka", "other.rst": "Text"}, "parcels.json")
    assert site.sidebar() == [
        "Parcels",
        {"Parcels": ["Parcels", "List parcels", "Book a parcel", "Get a parcel (v2)"]},
        {"Webhooks": ["Webhooks", "Parcel lost"]},
    ]
    assert "[Book a parcel](/parcels/book-a-parcel): `POST /parcels`" in site.text("/parcels")
    assert site.release.manifest.settings.title == "Parcels"
    assert not site.holds("quokka")
    assert site.losses == []
    routes = {"POST /parcels": "book-a-parcel", "GET /parcels/{id}": "get-a-parcel-v2", "GET /parcels": "list-parcels"}
    for query, route in routes.items():
        assert site.client.tool("search_docs", query=query)[0]["route"] == f"/parcels/{route}"


@pytest.mark.parametrize(
    ("summary", "route"),
    [
        ("Cafe\u0301 menu", "/café-menu"),
        ("पार्सल भेजें", "/पार्सल-भेजें"),
        ("Two\nlines", "/two-lines"),
        ("Index", "/index-page"),
    ],
)
def test_a_route_keeps_the_words_of_a_summary(build, summary, route):
    assert route in build({"api.json": spec({"/a": {"get": {"summary": summary}}})}, "api.json").pages


def test_a_file_alone_is_exported(tmp_path):
    file = write_files(tmp_path / "docs", {"parcels.json": PARCELS}) / "parcels.json"
    run = run_cli("export", file, "--out", tmp_path / "out", "--url", "https://docs.example")
    assert run.status == 0, run.err
    assert "`POST /parcels`" in (tmp_path / "out/parcels/book-a-parcel.md").read_text()


def test_a_plain_folder_publishes_only_the_descriptions_that_could_be_pages(build):
    private = PARCELS.replace("Book a parcel", "Wombat")
    files = dict.fromkeys(("_old/api.json", ".hidden.json", "staff/api.json", "api.draft.json"), private)
    files |= {"openapi.json": PARCELS, "openapi.yaml": yaml.dump(json.loads(PARCELS)), "broken.json": "{"}
    files |= {"package.json": '{"dependencies": {"swagger": "2.0.1"}}'}
    site = build(files | {"frontdesk.toml": 'content.exclude = ["staff/", "parcels"]'})
    assert [route for route in site.pages if "book" in route] == ["/openapi/parcels/book-a-parcel"]
    assert not site.holds("wombat")


def test_content_openapi_adds_a_reference_to_any_site(build, run_build):
    files = {"mkdocs.yml": "nav: [index.md]", "docs/index.md": "# Home\n\nText.", "specs/orders.json": PARCELS}
    site = build(files | {"frontdesk.toml": 'content.openapi = "specs/orders.json"'})
    assert [next(iter(node)) if isinstance(node, dict) else node for node in site.sidebar()] == ["Home", "Parcels"]
    assert "`grams`" in site.text("/specs/orders/parcels/book-a-parcel")
    run = run_build({"frontdesk.toml": '\ncontent.openapi = ["gone.json"]'})
    assert "frontdesk.toml:2: content.openapi: there is no file 'gone.json'" in run.err


def test_hidden_parts_are_in_no_list_and_no_example(build):
    hidden = {"x-internal": True, "type": "string"}
    schemas = {
        "Secret": {"x-internal": True, "properties": {"quokka5": {}}},
        "Parcel": {
            "required": ["quokka1", "grams"],
            "anyOf": [{"required": ["quokka1"]}, {"required": ["grams"]}],
            "properties": {
                "grams": {"type": "integer"},
                "quokka1": hidden,
                "quokka2": ref("Secret") | {"x-internal": False},
                "quokka3": {"type": "array", "items": {"allOf": [ref("Secret")]}},
                "inner": {"oneOf": [ref("Secret"), {"properties": {"quokka4": hidden, "shown": {}}}]},
            },
        },
    }
    example = {"grams": 7, "quokka1": "a", "quokka3": [], "inner": {"quokka4": "b", "quokka5": "c", "shown": 1}}
    headers = {"quokka7": {"schema": {"type": "array", "items": ref("Secret")}}}
    operation = {
        "summary": "Add",
        "description": "<!-- quokka --> Adds.",
        "parameters": [{"name": "quokka6", "in": "query", "required": True, "x-hidden": True}],
        "requestBody": body(ref("Parcel"), example=example),
        "responses": {"200": {"description": "Done", "headers": headers, **body(ref("Parcel"), example=example)}},
    }
    site = build({"openapi.json": spec({"/a": {"post": operation}}, schemas)})
    assert json.loads(curl_of(site.text("/openapi/add"))[-1]) == {"grams": 7, "inner": {"shown": 1}}
    assert not site.holds("quokka")


def test_recursive_and_huge_schemas_give_a_short_page(build):
    schemas = {f"S{n}": {"properties": {f"f{m}": ref(f"S{(n + m) % 60}") for m in range(60)}} for n in range(60)}
    schemas["S0"]["allOf"] = [ref("S0")]
    page = build(one_body(ref("S0"), schemas)).text("/openapi/add")
    assert "- `f0` (S0 object)\n  - Same fields as" in page
    assert "[omitted: 60 fields]" in page
    assert len(page) < 40_000


def test_a_list_that_is_cut_says_how_much_is_left_out(build):
    operation = {
        "summary": "Add",
        "servers": [{"url": f"https://region{n}.example"} for n in range(12)],
        "requestBody": {"content": {f"image/kind{n}": {} for n in range(13)}},
    }
    page = build({"openapi.json": spec({"/a": {"post": operation}})}).text("/openapi/add")
    assert "`https://region9.example` or [omitted: 2 more servers]" in page
    assert "[omitted: 3 more media types]" in page


def test_schemas_that_would_take_quadratic_work_are_refused(run_build):
    properties = {f"p{n}": ref("Wide") | {"description": "Itself."} for n in range(3000)}
    run = run_build(one_body(ref("Wide"), {"Wide": {"properties": properties}}))
    assert "openapi.json:1: with their $refs followed, the schemas are too large" in run.err


def test_a_description_cannot_add_a_command_to_the_example_call(build):
    text = "a'; $(reboot) `x`"
    form = {"properties": {"note": {"example": "@/etc/passwd"}, "photo": {"type": "string", "format": "binary"}}}
    operation = {
        "summary": "Add",
        "parameters": [{"name": "X-Note", "in": "header", "required": True, "example": text}],
        "requestBody": {"content": {"multipart/form-data": {"schema": form}}},
    }
    page = build({"openapi.json": spec({"/a": {"post": operation}})}).text("/openapi/add")
    options = ["-H", f"X-Note: {text}", "--form-string", "note=@/etc/passwd", "-F", "photo=@FILE"]
    assert curl_of(page) == ["curl", "-X", "POST", "BASE_URL/a", *options]


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("../outside.json", "names a dotfile, or a file outside the docs folder"),
        (".secret.json", "names a dotfile"),
        ("staff.json", "names a file that is excluded"),
        ("#/components/schemas/Loop", "leads back to itself"),
    ],
)
def test_a_reference_reads_only_what_an_include_may(build, target, reason):
    secret = '{"properties": {"quokka": {}}}'
    files = one_body({"properties": {"a": {"$ref": "part.yaml"}, "b": {"$ref": target}}}, {"Loop": ref("Loop")})
    files |= dict.fromkeys(["../outside.json", ".secret.json", "staff.json"], secret)
    site = build(files | {"part.yaml": "type: integer", "frontdesk.toml": 'content.exclude = ["staff.json"]'})
    assert "- `a` (integer)\n- `b` (unknown)" in site.text("/openapi/add")
    assert f"the $ref '{target}' {reason}" in site.warnings[0]
    assert site.losses[0].startswith("API operations lack a schema: POST /a.")
    assert not site.holds("quokka")


def test_a_broken_operation_is_reported_and_a_broken_description_stops_the_build(build, run_build):
    site = build({"openapi.json": spec({"/a": {"get": {}, "put": {"parameters": [{}]}}})})
    assert site.losses[0].startswith("API operations cannot be read: PUT /a.")
    assert "openapi.json:8: parameter 1 needs both 'name' and 'in'." in site.warnings[0]
    assert "openapi.json:2: not valid JSON" in run_build({"openapi.json": '{"openapi": "3.0.0",\n]'}).err


def mintlify(*groups, **files):
    navigation = {"groups": [{"group": "API", **group} for group in groups]}
    return {"docs.json": json.dumps({"name": "Acme", "navigation": navigation}), "openapi.json": PARCELS, **files}


def test_mintlify_generates_a_page_for_each_operation(build):
    site = build(mintlify({"openapi": {"source": "/openapi.json", "directory": "ref"}}))
    assert set(site.pages) == {
        *("/ref/parcels/list-parcels", "/ref/parcels/book-a-parcel", "/ref/parcels/get-a-parcel-v2", "/ref/parcel-lost")
    }
    parcels = {"Parcels": ["List parcels", "Book a parcel", "Get a parcel (v2)"]}
    assert site.sidebar() == [{"API": [parcels, {"Webhooks": ["Parcel lost"]}]}]


def test_mintlify_shows_only_the_endpoints_that_its_navigation_names(build):
    pages = ["intro", "POST /parcels", "GET /quokka", "GET /gone", "webhook parcel.lost"]
    intro = front("title: Intro", "[Book](/api-reference/parcels/book-a-parcel)")
    site = build(mintlify({"openapi": "openapi.json", "pages": pages}, **{"intro.mdx": intro}))
    assert site.sidebar() == [{"API": ["Intro", "Book a parcel", "Parcel lost"]}]
    assert len(site.pages) == 3
    assert [loss.partition(". ")[0].rpartition(": ")[2] for loss in site.losses] == ["GET /gone"]


def test_mintlify_fills_a_page_that_names_an_operation(build):
    pages = {"book.mdx": front("openapi: post /parcels", "Our words."), "x.mdx": front("openapi: GET /quokka", "")}
    site = build(mintlify({"pages": ["book", "x"]}, **pages))
    assert list(site.pages) == ["/book"]
    assert site.text("/book").startswith("# Book a parcel\n\n## `POST /parcels`\n\nOur words.\n\n## Request body")
    assert site.losses == []


def test_mintlify_extensions_move_and_restrict_pages(build):
    moved = {"x-mint": {"href": "/moved", "content": "<Note>Our words.</Note>", "metadata": {"title": "Moved"}}}
    paths = {"/a": {"get": moved}, "/quokka": {"x-mint": {"groups": ["staff"]}, "get": {}}}
    site = build(mintlify({"openapi": "openapi.json"}) | {"openapi.json": spec(paths)})
    assert [(page.route, page.title) for page in site.pages.values()] == [("/moved", "Moved")]
    assert "Our words." in site.text("/moved")
    assert not site.holds("quokka")


@pytest.mark.parametrize(
    ("setting", "loss"),
    [
        ("https://specs.example/openapi.json", "are missing, or are URLs"),
        ("gone.json", "are missing, or are URLs"),
        ({"source": "openapi.json", "overlays": ["public.yaml"]}, "an overlay changes them"),
    ],
)
def test_a_description_that_cannot_be_used_is_reported(build, setting, loss):
    site = build(
        mintlify({"openapi": setting, "pages": ["intro", "POST /parcels"]}, **{"intro.mdx": "# Intro\n\nText."})
    )
    assert list(site.pages) == ["/intro"]
    assert any(loss in line for line in site.losses)


FERN = """
instances: [{url: acme.docs.example}]
navigation:
  - api: API Reference
    layout:
      - section: Booking
        contents:
          - {endpoint: POST /parcels, slug: book, title: Book it}
          - {page: Guide, path: guide.mdx}
          - GET /gone
      - parcels: {title: Tracking, contents: [list]}
"""


def test_fern_places_operations_by_its_layout(build):
    files = {"fern/docs.yml": FERN, "fern/guide.mdx": "# Guide\n\nText.", "openapi.json": PARCELS}
    site = build(files | {"fern/generators.yml": "api: {specs: [{openapi: ../openapi.json}]}"}, "fern")
    assert {route.removeprefix("/api-reference") for route in site.pages} == {
        *("/booking/book", "/booking/guide", "/parcels/list", "/parcels/get-parcel", "/parcel-lost")
    }
    groups = [{"Booking": ["Book it", "Guide"]}, {"Tracking": ["List parcels", "Get a parcel (v2)"]}]
    assert site.sidebar() == [{"API Reference": [*groups, "Parcel lost"]}]
    assert site.pages["/api-reference/booking/book"].source == "../openapi.json#POST /parcels"
    assert "GET /gone" in site.losses[0]


def test_fern_audiences_overrides_and_viewers_hold_operations_back(build):
    public = {"x-fern-audiences": ["public"]}
    schema = {"properties": {"shown": {}, "quokka1": {"x-fern-audiences": ["staff"]}}}
    paths = {
        "/a": {"post": {"summary": "Add", "requestBody": body(schema), **public}},
        "/quokka2": {"get": {}, "put": public, "post": public},
    }
    layout = "[{endpoint: POST /quokka2, viewers: [staff]}]"
    files = {
        "docs.yml": f"instances: [a.example]\nnavigation: [{{api: API, audiences: [public], layout: {layout}}}]",
        "generators.yml": "api: {specs: [{openapi: api.json, overrides: more.yml}]}",
        "more.yml": "paths: {/quokka2: {put: {x-fern-ignore: true}}}",
    }
    site = build(files | {"api.json": spec(paths)})
    assert "`shown`" in site.text("/api/add")
    assert not site.holds("quokka")
