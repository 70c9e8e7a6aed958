"""Jupyter notebooks as pages."""

import json

import pytest


def notebook(*cells):
    return json.dumps({"nbformat": 4, "metadata": {"language_info": {"name": "python"}}, "cells": cells})


def prose(text, **metadata):
    return {"cell_type": "markdown", "source": text.splitlines(keepends=True), "metadata": metadata}


def code(source, *outputs, **metadata):
    return {"cell_type": "code", "source": source, "outputs": outputs, "metadata": metadata}


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


def test_a_notebook_gives_its_prose_code_and_text_output(build):
    chart = {"output_type": "display_data", "data": {"image/png": "iVBOR", "text/plain": "<Figure size 6x4>"}}
    error = {"output_type": "error", "ename": "KeyError", "evalue": "'a'", "traceback": ["/home/me/a.py"]}
    cells = [
        prose("# Tour\n\nSee [the next](02-next.ipynb) ![a map](attachment:map.png)."),
        code("run()", printed("10%\r\x1b[32m100%\x1b[0m\n"), printed("/home/me: warning", "stderr"), chart, error),
        code("%%bash\nls"),
        code(""),
    ]
    site = build({"01-tour.ipynb": notebook(*cells), "02-next.ipynb": notebook(prose("Text."))})
    assert site.text("/tour") == (
        "# Tour\n\nSee [the next](/next) [omitted: image a map].\n\n```python\nrun()\n```\n\n"
        "Output:\n\n```text\n100%\nKeyError: 'a'\n```\n\n[omitted: output that is not text]\n\n"
        "```bash\n%%bash\nls\n```\n"
    )
    assert site.losses == []


def test_long_output_is_cut_and_holds_no_encoded_data(build):
    page = build({"a.ipynb": notebook(code("run()", printed("data: " + "QUJD" * 900 + "\nline" * 99)))}).text("/a")
    assert "data: …\n" + "line\n" * 29 + "```\n\n[omitted: 70 more lines of output]" in page


def test_what_the_author_hid_stays_out(build):
    cells = [
        prose("quokka", tags=["remove-cell"]),
        prose("quokka", nbsphinx="hidden"),
        code("#| include: false\nquokka", printed("quokka")),
        code("#| hide\nquokka"),
        code("quokka", printed("first"), tags=["hide-input"]),
        code("quokka", printed("second"), hide_input=True),
        code("#| echo: false\nquokka", printed("third")),
        code("fourth", printed("quokka"), tags=["Remove_Output"]),
    ]
    draft = notebook({"cell_type": "raw", "source": "---\ndraft: true\n---"}, prose("quokka"))
    others = {"b.ipynb": draft, ".ipynb_checkpoints/a.ipynb": notebook(prose("quokka"))}
    others |= {"c.md": "---\ndraft: true\n---\n", "c.ipynb": notebook(prose("quokka"))}
    site = build({"a.ipynb": notebook(*cells), **others})
    assert all(word in site.text("/a") for word in ("first", "second", "third", "fourth"))
    assert not site.holds("quokka")


@pytest.mark.parametrize(
    ("settings", "routes"),
    [
        ({"mkdocs.yml": "site_name: A"}, {"/"}),
        ({"mkdocs.yml": "plugins: [mkdocs-jupyter]"}, {"/", "/tour"}),
        ({"mkdocs.yml": "plugins: [{mkdocs-jupyter: {ignore: ['t*.ipynb']}}]"}, {"/"}),
        ({"docs/conf.py": "extensions = ['myst_parser']"}, {"/"}),
        ({"docs/conf.py": "extensions = ['nbsphinx']"}, {"/", "/tour"}),
        ({"docs/_toc.yml": "root: index"}, {"/", "/tour"}),
    ],
)
def test_a_generator_has_notebooks_only_if_its_site_does(build, settings, routes):
    files = {"docs/index.md": "# Home\n\nText.", "docs/tour.ipynb": notebook(prose("Text."))}
    assert set(build(files | settings).pages) == routes


def test_the_tags_that_a_site_removes_stay_out(build):
    settings = "plugins: [{mkdocs-jupyter: {remove_tag_config: {remove_cell_tags: [setup]}}}]"
    site = build({"mkdocs.yml": settings, "docs/a.ipynb": notebook(prose("Text."), code("quokka", tags=["setup"]))})
    assert not site.holds("quokka")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{\n<<<<<<< HEAD", "a.ipynb:2: not valid JSON"),
        ("[]", "a.ipynb:1: this is not a notebook"),
        (notebook({"cell_type": "Code"}), "the cell_type of cell 1 must be"),
    ],
)
def test_a_broken_notebook_stops_the_build(run_build, text, message):
    assert message in run_build({"a.ipynb": text}).err
