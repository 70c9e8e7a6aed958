import re

import pytest
import zstandard
from werkzeug.wrappers import Response

from tests.publish.editions import id_of, served, write_edition
from tests.support.published import s3_error
from tests.support.samples import COMPRESSED, read
from tests.support.tools import ROOT


@pytest.fixture
def publish(cloud, edition):
    def publish(*words, keep=10):
        for word in words:
            cloud.succeed("publish", edition(word), "--keep", keep)

    return publish


def everything_stored(cloud):
    """The content of every version of every object."""
    versions = cloud.s3.list_object_versions(Bucket=cloud.name)["Versions"]
    contents = [cloud.read(version["Key"], VersionId=version["VersionId"]) for version in versions]
    return b"".join(
        zstandard.decompress(data) if data.startswith(zstandard.FRAME_HEADER) else data for data in contents
    )


def test_releases_are_listed_with_the_live_one_first(cloud, edition, publish):
    assert cloud.releases() == []
    publish("apple", "pear")
    rows = [(row["id"], row["live"], row["pages"], row["engine"]) for row in cloud.releases()]
    assert rows == [(id_of(edition("pear")), True, 3, "default"), (id_of(edition("apple")), False, 3, "default")]
    assert id_of(edition("apple")) in cloud.succeed("releases")


def test_each_rollback_goes_further_back_and_passes_over_what_was_rolled_back(cloud, publish):
    publish("apple", "pear", "plum")
    cloud.succeed("rollback")
    publish("fig")
    for word in ("pear", "apple"):
        cloud.succeed("rollback")
        assert served(cloud.function()) == word
    assert "no earlier release" in cloud.run("rollback").err


def test_rollback_takes_the_start_of_an_id_and_can_go_forward(cloud, edition, publish):
    publish("apple", "pear")
    for word in ("apple", "pear"):
        cloud.succeed("rollback", id_of(edition(word))[:6].upper())
        assert served(cloud.function()) == word
    assert "There is no release 'nonesuch'" in cloud.run("rollback", "nonesuch").err
    assert "too short" in cloud.run("rollback", "").err


def test_rollback_to_a_release_that_the_function_cannot_open_is_refused(cloud, publish):
    publish("apple")
    parts = {key for key in cloud.stored() if key.startswith("files/")}
    publish("pear")
    cloud.intercept = lambda method, key, _: key in parts and s3_error(404, "NoSuchKey")
    run = cloud.run("rollback")
    cloud.intercept = None
    assert run.status == 1
    assert "could not open it" in run.err
    assert served(cloud.function()) == "pear"


def test_pruning_spares_what_is_kept_what_a_warm_function_may_read_and_what_is_not_ours(cloud, publish, clock):
    cloud.s3.put_object(Bucket=cloud.name, Key="pages/notes.txt", Body=b"the owner's")
    publish("apple", "pear", "plum", keep=2)
    assert len(cloud.releases()) == 3

    clock.sleep(3600)
    publish("plum", keep=2)

    stored = everything_stored(cloud)
    assert b"apple" not in stored
    assert b"the owner's" in stored
    in_use = {part["key"] for release in cloud.state()["releases"] for part in release["parts"]}
    assert cloud.stored() == in_use | {"live.json", "pages/notes.txt"}
    cloud.succeed("rollback")
    assert served(cloud.function()) == "pear"


def test_a_failure_to_prune_is_a_warning(cloud, edition, publish, clock):
    publish("apple", "pear")
    clock.sleep(3600)
    cloud.intercept = lambda method, key, _: method == "POST" and s3_error(403, "AccessDenied")
    run = cloud.run("publish", edition("plum"), "--keep", "1")
    assert run.status == 0
    assert "not pruned" in run.err
    assert served(cloud.function()) == "plum"


@pytest.mark.parametrize("versioned", [False, True])
def test_purge_leaves_no_trace(cloud, edition, publish, clock, versioned):
    if versioned:
        cloud.s3.put_bucket_versioning(Bucket=cloud.name, VersioningConfiguration={"Status": "Enabled"})
    publish("apple", "secret")
    provider, mistake = cloud.provider(), id_of(edition("secret"))
    provider.store_large_reply(provider.current(), "everything", "text/plain", lambda: [b"secret"])
    assert "is live" in cloud.run("releases", "--purge", mistake).err
    cloud.succeed("rollback")

    cloud.succeed("releases", "--purge", mistake)

    assert clock.ahead > 30  # Warm functions had time to let go.
    assert b"secret" not in everything_stored(cloud)
    assert mistake.encode() not in everything_stored(cloud)
    assert cloud.run("rollback", mistake).status == 1
    assert served(cloud.function()) == "apple"


def test_a_purge_that_was_cut_short_can_be_run_again(cloud, edition, publish):
    publish("secret", "apple")
    cloud.intercept = lambda method, key, _: method == "POST" and s3_error(403, "AccessDenied")
    run = cloud.run("releases", "--purge", id_of(edition("secret")))
    assert (run.status, "purge it again" in run.err) == (1, True)
    cloud.intercept = None
    assert "now gone for good" in cloud.run("releases", "--purge", id_of(edition("secret"))).err
    assert b"secret" not in everything_stored(cloud)


def test_an_object_that_a_batch_delete_leaves_fails_the_purge(cloud, edition, publish):
    publish("secret", "apple")
    kept = "<DeleteResult><Error><Key>pages/0/a</Key><Code>InternalError</Code></Error></DeleteResult>"
    cloud.intercept = lambda method, key, _: method == "POST" and Response(kept, mimetype="application/xml")
    run = cloud.run("releases", "--purge", id_of(edition("secret")))
    assert (run.status, "S3 did not delete pages/0/a" in run.err) == (1, True)


def test_purge_leaves_no_trace_after_the_list_of_releases_was_lost(cloud, edition, publish):
    publish("apple", "pear", "plum", "fig", "secret")
    cloud.s3.delete_object(Bucket=cloud.name, Key="live.json")
    publish("secret", "apple")
    cloud.succeed("releases", "--purge", id_of(edition("secret")))
    assert b"secret" not in everything_stored(cloud)
    assert served(cloud.function()) == "apple"


def test_a_warm_function_lets_go_of_a_purged_release_even_if_it_cannot_open_the_live_one(cloud, edition, publish):
    publish("apple", "secret")
    warm = cloud.function()
    assert served(warm) == "secret"
    cloud.succeed("rollback")
    cloud.succeed("releases", "--purge", id_of(edition("secret")))

    cloud.intercept = lambda method, key, _: key.startswith("files/") and s3_error(503, "SlowDown")
    assert warm.get("/install.md").json()["code"] == "DOCS_UNAVAILABLE"
    cloud.intercept = None
    assert served(warm) == "apple"


def test_the_manuals_commands_work(cloud, edition, publish, tmp_path, monkeypatch):
    publish("apple")
    write_edition(tmp_path / "docs", "pear")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/publishing.md").read_text(encoding="utf-8")
    commands = re.findall(r"^frontdesk ([^#\n]+)", page, re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        cloud.succeed(*command.replace("3f9c2a", id_of(edition("pear"))).split())
    assert [row["id"] for row in cloud.releases()] == [id_of(edition("apple"))]


def test_pages_that_an_earlier_version_stored_one_by_one_last_until_their_release_is_purged(cloud, publish):
    for key, text in read(ROOT / "tests/formats/samples/0.1.0/DocsBucket.json").items():
        body = zstandard.compress(text.encode()) if key.startswith(COMPRESSED) else text.encode()
        cloud.s3.put_object(Bucket=cloud.name, Key=key, Body=body)
    [earlier] = cloud.releases()
    pages = {key for key in cloud.stored() if key.startswith("pages/")}

    publish("apple", "pear")
    assert pages
    assert pages <= cloud.stored()
    cloud.succeed("releases", "--purge", earlier["id"])
    assert not pages & cloud.stored()
    assert b"euros" not in everything_stored(cloud)
