import shutil

import pytest
from werkzeug.wrappers import Response

from build_index.publish import release_folder
from tests.publish.editions import altered, id_of, served, write_edition
from tests.support.published import URL, running_cloud, s3_error


def test_published_docs_are_served(cloud, tmp_path):
    function = cloud.function()
    assert function.get("/api/docs/pages.json").json()["code"] == "NOTHING_PUBLISHED"

    out = cloud.succeed("publish", write_edition(tmp_path, "apple"))

    assert served(function) == "apple"
    assert "DocsAccess is public" in out
    assert f"claude mcp add --transport http docs {URL}/mcp\n" in out


def test_publishing_private_docs_says_that_a_key_is_needed(edition):
    with running_cloud("key") as cloud:
        out = cloud.succeed("publish", edition("apple"))
    assert "DocsAccess is key" in out
    assert "acme-docs" in out
    assert "--header 'Authorization: Bearer YOUR_KEY'" in out


def test_one_changed_page_uploads_only_the_parts_that_changed(cloud, tmp_path, monkeypatch):
    monkeypatch.setattr(release_folder, "TEXT_PART_BYTES", 2000)
    for number in range(40):
        (tmp_path / f"p{number}.md").write_text(f"# Page {number}\n\n{'Filler. ' * 50}\n", encoding="utf-8")
    cloud.succeed("publish", tmp_path)
    before = cloud.stored()
    cloud.requests.clear()

    (tmp_path / "p17.md").write_text("# Page 17\n\nShorter now.\n", encoding="utf-8")
    cloud.succeed("publish", tmp_path)

    written = {key for method, key in cloud.requests if method == "PUT"} - {"live.json"}
    assert not written & before
    parts = cloud.state()["releases"][0]["parts"]
    text_keys = {part["key"] for part in parts if part["spans"][0][0] == "pages.md"}
    assert len(text_keys) > 4
    assert len(text_keys & written) <= 2
    assert cloud.function().get("/p17.md").text == "# Page 17\n\nShorter now.\n"


def test_a_first_publish_does_not_send_an_object_for_each_page(cloud, tmp_path):
    for number in range(100):
        (tmp_path / f"p{number}.md").write_text(f"# Page {number}\n\nText.\n", encoding="utf-8")
    cloud.succeed("publish", tmp_path)
    assert len(cloud.stored()) < 15
    assert cloud.function().get("/p99.md").text == "# Page 99\n\nText.\n"


def test_a_release_that_lost_its_hidden_files_as_a_ci_artifact_is_published(cloud, edition, tmp_path):
    artifact = shutil.copytree(edition("apple"), tmp_path / "release", ignore=shutil.ignore_patterns(".*"))
    cloud.succeed("publish", artifact)
    assert served(cloud.function()) == "apple"


def test_unchanged_docs_upload_nothing(cloud, tmp_path):
    cloud.succeed("publish", write_edition(tmp_path, "apple"))
    before = cloud.stored()
    assert "is already live" in cloud.succeed("publish", tmp_path)
    assert cloud.stored() == before
    assert len(cloud.releases()) == 1


@pytest.mark.parametrize("harm", ["deleted", "overwritten"])
def test_publishing_again_mends_a_damaged_bucket(cloud, edition, harm):
    cloud.succeed("publish", edition("apple"))
    for key in cloud.stored() - {"live.json"}:
        if harm == "deleted":
            cloud.s3.delete_object(Bucket=cloud.name, Key=key)
        elif key.startswith("files/"):
            cloud.s3.put_object(Bucket=cloud.name, Key=key, Body=b"junk")
    assert cloud.function().get("/install.md").status_code == 503

    cloud.succeed("publish", edition("apple"))

    assert served(cloud.function()) == "apple"


class TestRefusal:
    @pytest.fixture(autouse=True)
    def _apple_stays_live(self, cloud, edition):
        cloud.succeed("publish", edition("apple"))
        yield
        cloud.intercept = None
        assert [release["id"] for release in cloud.releases()] == [id_of(edition("apple"))]
        assert served(cloud.function()) == "apple"

    def refusal(self, cloud, *arguments):
        run = cloud.run("publish", *arguments)
        assert run.status != 0
        return run.err

    def test_of_docs_that_are_empty_missing_or_broken(self, cloud, tmp_path):
        assert str(tmp_path) in self.refusal(cloud, tmp_path)
        assert "does not exist" in self.refusal(cloud, tmp_path / "nowhere")
        (tmp_path / "latin.md").write_bytes(b"# Caf\xe9\n")
        assert "latin.md" in self.refusal(cloud, tmp_path)

    def test_of_a_release_changed_since_its_build(self, cloud, edition, tmp_path):
        release = shutil.copytree(edition("pear"), tmp_path / "release")
        (release / "pages.md").write_bytes((release / "pages.md").read_bytes().replace(b"pear", b"plum"))
        assert "pages.md has changed" in self.refusal(cloud, release)

    def test_of_a_manifest_that_names_a_file_outside_the_release(self, cloud, edition, tmp_path):
        (tmp_path / "outside").touch()
        release = altered(edition("pear"), tmp_path / "release", files={"../outside": {"sha256": "", "size": 0}})
        assert "not a path inside a release" in self.refusal(cloud, release)

    def test_of_a_newer_format(self, cloud, edition, tmp_path):
        assert "format 99" in self.refusal(cloud, altered(edition("pear"), tmp_path / "release", format=99))

    @pytest.mark.parametrize(
        ("deployed", "remedy"),
        [
            ({"format": 0}, "same version"),
            ({"layout": 2}, "same version"),
            ({"disk_mb": 0}, "DocsStorage, or move to OpenSearch"),
            ({"memory_mb": 64}, "DocsMemory"),
        ],
    )
    def test_of_what_the_function_cannot_read_or_hold_comes_before_any_upload(self, cloud, edition, deployed, remedy):
        cloud.invoke = lambda event: cloud.provider().inspect(event) | deployed
        cloud.requests.clear()
        assert remedy in self.refusal(cloud, edition("pear"))
        assert cloud.requests == []

    def test_of_semantic_search_on_a_stack_without_it(self, cloud, edition, tmp_path):
        cloud.invoke = lambda event: cloud.provider().inspect(event) | {"semantic": False}
        release = altered(edition("pear"), tmp_path / "release", settings={"semantic_model": "some/model"})
        assert "SemanticSearch=on" in self.refusal(cloud, release)

    def test_of_a_release_that_crashes_the_function(self, cloud, edition):
        crash = Response('{"errorType": "Runtime.OutOfMemory"}', headers={"X-Amz-Function-Error": "Unhandled"})
        cloud.invoke = lambda event: crash if event["frontdesk"] == "try" else cloud.provider().inspect(event)
        assert "Runtime.OutOfMemory" in self.refusal(cloud, edition("pear"))

    def test_by_s3_of_an_upload(self, cloud, edition):
        cloud.intercept = lambda method, key, _: method == "PUT" and "files/" in key and s3_error(403, "AccessDenied")
        assert "AccessDenied" in self.refusal(cloud, edition("pear"))

    def test_to_keep_no_release(self, cloud, edition):
        assert "at least 1" in self.refusal(cloud, edition("pear"), "--keep", "0")


@pytest.mark.parametrize(("state", "message"), [(b'{"format": 2}', "format 2"), (b"{}", "damaged"), (b"<", "damaged")])
def test_a_newer_or_damaged_bucket_is_left_alone(cloud, edition, state, message):
    cloud.s3.put_object(Bucket=cloud.name, Key="live.json", Body=state)
    run = cloud.run("publish", edition("apple"))
    assert (run.status, cloud.stored(), cloud.read("live.json")) == (1, {"live.json"}, state)
    assert message in run.err


@pytest.mark.services
def test_a_semantic_model_travels_with_the_release_and_is_uploaded_once(cloud, tmp_path):
    settings = '[search]\nsemantic_model = "Xenova/all-MiniLM-L6-v2"\n'
    (write_edition(tmp_path, "apple") / "frontdesk.toml").write_text(settings, encoding="utf-8")
    cloud.succeed("publish", tmp_path)
    before = cloud.sizes()

    cloud.succeed("publish", write_edition(tmp_path, "pear"))

    assert sum(before.values()) > 10_000_000
    assert sum(size for key, size in cloud.sizes().items() if key not in before) < 50_000
    assert cloud.function().tool("search_docs", query="maximum file size allowed")[0]["route"] == "/limits"
