"""Publishes that are killed, that stall, and that run at once."""

import json
import sys
import threading
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

import pytest

from build_index.publish import lease
from build_index.publish.release_folder import ReleaseFolder
from frontdesk import aws
from frontdesk_cli.publishing import open_publisher
from frontdesk_cli.stack import Stack
from tests.publish.editions import id_of, served
from tests.support.processes import running, wait_until
from tests.support.published import running_cloud, s3_error

WORDS = ("apple", "pear", "plum", "fig")
WITH_SHORT_LEASE = (
    "import sys; from build_index.publish import lease; from frontdesk_cli.main import main;"
    "lease.LEASE_SECONDS = 0.5; sys.exit(main())"
)


@pytest.fixture(autouse=True)
def _quick_to_look_again(monkeypatch):
    monkeypatch.setattr(lease, "RETRY_SECONDS", 0.05)


def publish(cloud, release, keep=10):
    """As the command does, but safe to run in a thread."""
    outputs = {"DocsBucket": cloud.name, "DocsFunction": "docs", "AuditTable": cloud.name}
    stack = Stack(cloud.name, outputs, aws.new_session())
    return open_publisher(stack, Namespace(sandbox=False)).publish(ReleaseFolder(release), keep)


def run_out(cloud):
    """As if the holder had not renewed its lease in time."""
    state = cloud.state()
    state["lease"]["seconds"] = -1
    cloud.s3.put_object(Bucket=cloud.name, Key="live.json", Body=json.dumps(state))


def test_the_docs_are_whole_after_each_write_of_a_publish(cloud, edition, clock):
    """So wherever a publish is killed, it leaves them whole."""
    for word in ("plum", "apple"):
        cloud.succeed("publish", edition(word))
    clock.sleep(3600)
    seen, one_at_a_time = [], threading.Lock()

    def look_after_each_write(method, key, pass_on):
        if method != "GET":
            with one_at_a_time:
                response = pass_on()
                try:
                    seen.append(served(cloud.function()))
                except AssertionError as error:
                    seen.append(error)
            return response
        return None

    cloud.intercept = look_after_each_write
    cloud.succeed("publish", edition("pear"), "--keep", "1")

    assert seen == ["apple"] * seen.count("apple") + ["pear"] * seen.count("pear")
    assert (seen[0], seen[-1]) == ("apple", "pear")


def test_a_killed_publish_holds_the_next_up_only_briefly_and_its_uploads_are_reused(cloud, edition):
    cloud.succeed("publish", edition("apple"))
    reached, killed = threading.Event(), threading.Event()

    def stop_before_the_switch(event):
        if event["frontdesk"] == "try" and not killed.is_set():
            reached.set()
            killed.wait(60)
        return cloud.provider().inspect(event)

    cloud.invoke = stop_before_the_switch
    with running(
        [sys.executable, "-c", WITH_SHORT_LEASE, "publish", edition("pear"), "--stack", cloud.name]
    ) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    assert served(cloud.function()) == "apple"

    assert "Uploaded 0 parts" in cloud.succeed("publish", edition("pear"))
    assert served(cloud.function()) == "pear"


@pytest.mark.parametrize("stalls_at", ["the pointer", "the listing", "the deletion"])
def test_a_publish_that_wakes_after_its_lease_ran_out_does_no_harm(cloud, edition, clock, monkeypatch, stalls_at):
    for word in ("apple", "pear"):
        cloud.succeed("publish", edition(word))
    clock.sleep(3600)
    stalled, wake = threading.Event(), threading.Event()
    # It writes the state to take the lease, to move the pointer and to start pruning.
    call, state_writes = {"the pointer": (("PUT", "live.json"), 2), "the listing": (("GET", ""), 3)}.get(
        stalls_at, (("POST", ""), 3)
    )

    def stall(method, key, pass_on):
        if (
            (method, key) == call
            and cloud.requests.count(("PUT", "live.json")) == state_writes
            and not stalled.is_set()
        ):
            stalled.set()
            wake.wait(60)

    cloud.requests.clear()
    cloud.intercept = stall
    with ThreadPoolExecutor(1) as pool, monkeypatch.context() as patch:
        patch.setattr(lease, "LEASE_SECONDS", 3600)
        sleeper = pool.submit(publish, cloud, edition("plum"), keep=1)  # It means to delete apple.
        assert stalled.wait(60)
        run_out(cloud)
        cloud.succeed("publish", edition("apple"))
        wake.set()
        assert isinstance(sleeper.exception(), lease.LeaseLost) == (stalls_at == "the pointer")

    assert served(cloud.function()) == "apple"
    assert {part["key"] for part in cloud.state()["releases"][0]["parts"]} <= cloud.stored()


def test_a_slow_publish_renews_its_lease(cloud, edition, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.2)
    cloud.invoke = lambda event: (
        wait_until(lambda: event["frontdesk"] != "try" or cloud.state()["serial"] > 3)
        and cloud.provider().inspect(event)
    )
    cloud.succeed("publish", edition("apple"))
    assert served(cloud.function()) == "apple"


def test_a_write_whose_answer_is_lost_is_not_mistaken_for_a_rival(cloud, edition):
    def lose_every_other_answer(method, key, pass_on):
        if (method, key) == ("PUT", "live.json") and cloud.requests.count((method, key)) % 2:
            pass_on()
            return s3_error(412, "PreconditionFailed")  # What the client's own retry would be told.
        return None

    cloud.intercept = lose_every_other_answer
    cloud.succeed("publish", edition("apple"))
    assert served(cloud.function()) == "apple"
    assert cloud.state()["lease"] is None


def race(cloud, edition):
    releases = [edition(word) for word in WORDS]
    with ThreadPoolExecutor(len(releases)) as pool:
        list(pool.map(lambda release: publish(cloud, release), releases))
    assert {row["id"] for row in cloud.releases()} == set(map(id_of, releases))
    for word in WORDS:
        cloud.succeed("rollback", id_of(edition(word)))
        assert served(cloud.function()) == word


def test_publishes_at_once_take_turns(cloud, edition):
    race(cloud, edition)


@pytest.mark.services
def test_publishes_at_once_take_turns_on_a_server_that_does_not_queue_them(ministack, edition):
    with running_cloud(environment={"AWS_ENDPOINT_URL_S3": ministack.endpoint}) as cloud:
        race(cloud, edition)
