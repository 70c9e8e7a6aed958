"""Damaged API descriptions and notebooks give pages or a message, and never what their author hid."""

import copy
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from build_index.compiler import compile_site
from build_index.config import Config
from build_index.diagnostics import Diagnostics
from frontdesk.problems import UserError
from tests.compiler.test_api_pages import WHOLE, ref
from tests.compiler.test_notebooks import code, notebook, printed, prose
from tests.support.docs import write_files

KEYS = """$ref allOf oneOf items properties additionalProperties type enum const default example examples required
in name schema content style description summary tags headers x-mint x-codeSamples minimum pattern format
source text data text/plain image/png metadata output_type cell_type"""
WORDS = ["", "array", "object", "null", "query", "body", "formData", "file", "#", "#/paths", "<!--", "```", "\ud800\0"]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1.5, *WORDS, ref("Parcel"), ref("Gone")]) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
    max_leaves=6,
)
EDITS = st.lists(st.tuples(st.integers(0, 999), st.none() | st.sampled_from(KEYS.split()), VALUES), max_size=4)

OPENAPI = json.loads(json.dumps(yaml.safe_load(WHOLE)))
SWAGGER = {
    "swagger": "2.0",
    "host": "a.example",
    "paths": {
        "/a": {
            "post": {"parameters": [{"name": "a", "in": "formData", "type": "array", "items": {"type": "file"}}]},
            "put": {"parameters": [{"name": "a", "in": "body", "schema": {}}], "responses": {"200": {"schema": {}}}},
        }
    },
}
NOTEBOOK = json.loads(notebook(prose("# A\n\nText."), code("run()", printed("\x1b[1mdone"), {"data": {}})))


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def damaged(document, edits):
    """Each edit replaces a value, or adds one beside it."""
    document = copy.deepcopy(document)
    for position, new_key, value in edits:
        found = list(places(document))
        owner, key = found[position % len(found)]
        owner[new_key if new_key and isinstance(owner, dict) else key] = copy.deepcopy(value)
    return document


def check(folder, name, document):
    write_files(folder, {name: json.dumps(document)})
    try:
        pages = compile_site(folder, Config(), Diagnostics(), lambda *_: None).pages
    except UserError as error:
        message = str(error)
    else:
        message = ""
        for page in pages:
            assert page.markdown.startswith(b"# ")
            assert b"QUOKKA" not in page.markdown
            assert len(page.markdown) < 50_000
    assert not message or name in message or "no pages" in message or "unpublished" in message


@pytest.mark.parametrize("original", [OPENAPI, SWAGGER], ids=["3.0", "2.0"])
@given(edits=EDITS)
def test_any_description(tmp_path_factory, original, edits):
    document = damaged(original, edits)
    if isinstance(document["paths"], dict):
        document["paths"]["/QUOKKA"] = {"get": {"x-internal": True}}
    check(tmp_path_factory.mktemp("api"), "api.json", document)


@given(edits=EDITS)
def test_any_notebook(tmp_path_factory, edits):
    document = damaged(NOTEBOOK, edits)
    if isinstance(document["cells"], list):
        document["cells"].append(code("QUOKKA", printed("QUOKKA"), tags=["remove-cell"]))
    check(tmp_path_factory.mktemp("notebook"), "a.ipynb", document)
