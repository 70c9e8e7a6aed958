import os

import pytest

from tests.support.clients import run_cli

GOOD = {"good.md": "# Good\n"}


def test_one_run_reports_every_fault_and_keeps_the_last_release(build, run_build, tmp_path):
    before = (build(GOOD).folder / "manifest.json").read_bytes()
    (tmp_path / "site/latin.md").write_bytes(b"# Menu\n\ncaf\xe9\n")
    (tmp_path / "site/wide.md").write_text("# Wide\n", encoding="utf-16-le")
    (tmp_path / "site/gone.md").symlink_to("nowhere.md")
    os.mkfifo(tmp_path / "site/pipe.md")

    run = run_build(
        {
            "frontdesk.toml": 'title = "A"\n\n[mcp]\nroutes = "/x"\n',
            "colon.md": "---\ntitle: One\ndescription: two: three\n---\n",
            "open.md": "---\ndraft: true\n\n# Never closed\n",
            "toml.md": '+++\ntitle = "a"\ndraft = \n+++\n',
            "tight.md": "---\ndraft:true\n---\n",
            "maybe.md": "---\ntitle: A\ndraft: ture\n---\n",
            "twice.md": "---\ndraft: true\ndraft: false\n---\n",
            "boost.md": "---\nsearch:\n  boost: -1\n---\n",
            "comment.md": "---\ntitle: A\n---\nText.\n\n<!-- never closed\n",
            "include.md": "# A\n\n<include>missing.md</include>\n",
        }
    )

    assert run.status == 1
    places = [line.split(": ")[0].split("/")[-1].strip() for line in run.err.splitlines() if line.startswith("  ")]
    assert places == [
        *["frontdesk.toml:4", "boost.md:3", "colon.md:3", "comment.md:6", "gone.md:1", "include.md:3", "latin.md:3"],
        *["maybe.md:3", "open.md:1", "pipe.md:1", "tight.md:2", "toml.md:3", "twice.md:3"],
        "wide.md:1",
    ]
    assert (tmp_path / "release/manifest.json").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["release", "site"]


@pytest.mark.parametrize(
    ("files", "folder", "message"),
    [
        ({}, "guides", "does not exist"),
        (GOOD, "good.md", "is not a folder"),
        ({"notes.txt": "x"}, "", "holds no pages"),
        ({"a.md": "---\ndraft: true\n---\n"}, "", "holds only 1 unpublished page"),
        ({"mkdocs.yml": "nav: [a\n", "docs/a.md": "# A"}, "", "mkdocs.yml:1: not valid YAML"),
    ],
)
def test_nothing_to_build_is_an_error(run_build, tmp_path, files, folder, message):
    run = run_build(files, folder)
    assert (run.status, message in run.err) == (1, True), run.err
    assert not (tmp_path / "release").exists()


@pytest.mark.parametrize("out", ["mine", "site", ".", "release", "mine/notes.txt"])
def test_a_folder_that_is_not_just_a_release_is_never_replaced(build, tmp_path, out):
    build(GOOD)
    (tmp_path / "mine").mkdir()
    kept = [tmp_path / "mine/notes.txt", tmp_path / "release/notes.txt", tmp_path / "site/good.md"]
    for path in kept:
        path.write_text("mine", encoding="utf-8")

    assert run_cli("build", "site", "--out", out).status == 1
    assert [path.read_text(encoding="utf-8") for path in kept] == ["mine"] * 3


def test_a_release_inside_the_docs_is_not_read_as_docs(run_build):
    run_build(GOOD)
    summaries = [run_cli("build", "site", "--out", "site/out").out for _ in range(2)]
    assert all(summary.startswith("Built 1 page in") for summary in summaries)


def test_files_that_want_one_route_all_stay_reachable(build):
    site = build(
        {"a.md": "# First", "a/index.md": "# Second", "a-2.md": "# Third", "b.md": "---\nslug: a\n---\n# Last"}
    )
    assert {route: page.title for route, page in site.pages.items()} == {
        "/a": "First",
        "/a-2": "Third",
        "/a-3": "Second",
        "/a-4": "Last",
    }
    assert "a/index.md and a.md both want /a, so the first is at /a-3" in site.warnings[0]


def test_symlinks_within_the_folder_work_and_cannot_loop(build, tmp_path):
    (tmp_path / "site/latest").symlink_to("v2")
    (tmp_path / "site/v2").mkdir()
    (tmp_path / "site/v2/home").symlink_to("..")
    assert list(build({"v2/a.md": "# A"}).pages) == ["/latest/a", "/v2/a"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('titel = "A"', "1: unknown key 'titel'. Did you mean 'title'?"),
        ('[mcp]\nname = "a"\nsite = "https://a.example"', "3: unknown key 'mcp.site'. Did you mean 'site'?"),
        ("[content.types.rfc]\nfacet = []", "Did you mean 'content.types.NAME.facets'?"),
        ('site = "docs.example.com"', "site: write an address such as https://docs.example.com"),
        ('allowed_origins = ["https://a.example/app"]', "an origin has no path"),
        ('[mcp]\nroute = "/"', "2: mcp.route: write a path such as /mcp"),
        ('[mcp]\nroute = "/.well-known/x"', "write a path such as /mcp"),
        ('[mcp]\nroute = "/api/open/mcp"', "serves something else"),
        ('[i18n]\ndefault_locale = "English"', "2: i18n.default_locale: write a language code"),
        ('generator = "latex"', "Choose from blume, mintlify"),
        ("\ntitle = Acme", "2: not valid TOML"),
    ],
)
def test_wrong_settings_are_explained(run_build, settings, message):
    run = run_build(GOOD | {"frontdesk.toml": settings})
    assert (run.status, message in run.err) == (1, True), run.err


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.md": "x" * 20_000_001}, "larger than 20 MB"),
        ({"a.mdx": "<Note>" * 5000 + "</Note>" * 5000}, "nested more than 64 deep"),
        ({"a/" * 33 + "a.md": ""}, "nested more than 32 deep"),
        ({"a.md": ":::note\n" * 5000}, "nested more than 64 deep"),
        ({"a.md": "---\na: " + "[" * 100_000 + "\n---\n"}, "not valid YAML"),
        ({"a.md": "---\na: " + "[" * 51 + "]" * 51 + "\n---\n"}, "more than 50 levels"),
        ({"a.md": "+++\na = " + "[" * 100_000 + "\n+++\n"}, "not valid TOML"),
        (
            {
                "a.md": "---\nk0: &k0 [x]\n"
                + "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(40))
                + "---"
            },
            "500,000 values",
        ),
        (
            {"a.md": "<include>_b.md</include>", "_b.md": "\n<include>a.md</include>"},
            "_b.md:2: including 'a.md' makes a loop",
        ),
        (
            {"a.md": "<include>_0.md</include>", "_15.md": "x"}
            | {f"_{n}.md": f"<include>_{n + 1}.md</include>\n\n" * 9 for n in range(15)},
            "at most 2,000 files",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused(run_build, files, message):
    run = run_build(files)
    assert (run.status, message in run.err) == (1, True), run.err


@pytest.mark.parametrize("settings", ["{\n,", '{"navigation": {"$ref": "docs.json"}}'])
def test_broken_site_settings_do_not_hide_the_faults_of_pages(run_build, settings):
    includes = "<include>x.md</include>\n\n<include>y.md</include>"
    run = run_build({"docs.json": settings, "a.md": includes, "b.md": "\0"})
    assert run.status == 1
    assert all(place in run.err for place in ("4 errors", "docs.json:", "a.md:1:", "a.md:3:", "b.md:1:"))


@pytest.mark.parametrize(("space", "code"), [("\u00a0", "U+00A0"), ("\u3000", "U+3000")])
def test_a_key_indented_with_another_kind_of_space_stops_the_build(run_build, space, code):
    run = run_build({"a.md": f"---\nai:\n{space * 2}exclude: true\n---\n\nPrivate.\n"})
    assert run.status == 1
    assert f"a.md:3: not valid YAML: the key is indented with {code}" in run.err
