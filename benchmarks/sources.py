"""An OpenAPI file, notebooks and a live site, each from its source to a searchable index, at two sizes.

The inputs are generated. The live site is on loopback, and its second fetch finds no page changed.
"""

import argparse
import json
import os
import random
import tempfile
from pathlib import Path

from benchmarks.harness import build
from frontdesk.docs.release import PageFiles
from tests.support.docs import write_files
from tests.support.services import description, operation, parameter
from tests.support.website import website

VOCABULARY = [f"word{number}" for number in range(5_000)]
SECTIONS = 6  # in each notebook, and in each page of the site
MENU_LINKS = 40


def paragraph(generator):
    return " ".join(generator.choices(VOCABULARY, k=60)) + "."


def build_seconds(source, release, min_pages):
    seconds = build(source, release)
    pages = len(PageFiles(release).pages)
    if pages < min_pages:
        raise RuntimeError(f"{source} gave {pages} pages, not {min_pages}")
    return round(seconds, 2)


def openapi(size, scratch, generator):
    """Each operation takes a schema of its own, which refers to one that they all share."""
    fields = {f"field{number}": {"type": "string", "description": f"Field {number}."} for number in range(10)}
    schemas = {"Shared": {"type": "object", "properties": fields}}
    shared = {"shared": {"$ref": "#/components/schemas/Shared"}}
    paths = {}
    for number in range(size):
        schemas[f"Thing{number}"] = {"type": "object", "properties": fields | shared}
        update = operation(
            f"update{number}",
            parameter("id", "path", required=True),
            body={"$ref": f"#/components/schemas/Thing{number}"},
            description=paragraph(generator),
            tags=[f"group{number // 20}"],
        )
        paths[f"/things{number}/{{id}}"] = {"post": update}
    write_files(scratch, {"openapi.json": json.dumps(description(paths, components={"schemas": schemas}))})
    return build_seconds(scratch / "openapi.json", scratch / "api-release", size)


def notebook(title, generator):
    text = {"output_type": "stream", "name": "stdout", "text": "done\n"}
    chart = {"output_type": "display_data", "data": {"image/png": "A" * 10_000}}
    cells = [{"cell_type": "markdown", "source": f"# {title}"}]
    for number in range(SECTIONS):
        cells.append({"cell_type": "markdown", "source": f"## Step {number}\n\n{paragraph(generator)}"})
        cells.append({"cell_type": "code", "source": f"plot(step={number})", "outputs": [text, chart]})
    return json.dumps({"nbformat": 4, "metadata": {"language_info": {"name": "python"}}, "cells": cells})


def notebooks(size, scratch, generator):
    files = {f"tour{number}.ipynb": notebook(f"Tour {number}", generator) for number in range(size)}
    return build_seconds(write_files(scratch / "notebooks", files), scratch / "notebook-release", size)


def html_page(title, linked, generator):
    menu = "".join(f'<li><a href="/page{number}">Page {number}</a>' for number in linked)
    body = "".join(f"<h2 id=s{number}>Step {number}</h2><p>{paragraph(generator)}" for number in range(SECTIONS))
    return f"<!doctype html><title>{title}</title><nav><ul>{menu}</ul></nav><main><h1>{title}</h1>{body}</main>"


def live_site(size, scratch, generator):
    """Return the seconds of the first build and of the second."""
    with website() as site:
        site.routes["/"] = html_page("Home", range(size), generator)
        for number in range(size):
            linked = [(number + step) % size for step in range(MENU_LINKS)]
            site.routes[f"/page{number}"] = html_page(f"Page {number}", linked, generator)
        return [build_seconds(site.url, scratch / "site-release", size) for _ in range(2)]


def measure(size):
    generator = random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
        first_fetch, second_fetch = live_site(size, scratch, generator)
        return {
            "An OpenAPI file": openapi(size, scratch, generator),
            "Notebooks": notebooks(size, scratch, generator),
            "A live site, first fetch": first_fetch,
            "A live site, second fetch": second_fetch,
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 3_000], help="operations, notebooks or pages")
    print(json.dumps({size: measure(size) for size in parser.parse_args().sizes}))
