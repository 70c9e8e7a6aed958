"""The docs function between and during publishes."""

import subprocess
import sys
import threading
import time

import httpx
import pytest

from frontdesk.docs.published import parts, provider, rebuild
from frontdesk.docs.release import PageFiles
from frontdesk.search import index
from tests.publish.editions import id_of, served
from tests.support.published import s3_error


@pytest.fixture
def warm(cloud, edition):
    cloud.succeed("publish", edition("apple"))
    function = cloud.function()
    assert served(function) == "apple"
    cloud.requests.clear()
    return function


def test_a_warm_function_takes_up_a_publish_and_a_rollback_within_30_seconds(cloud, edition, clock, warm):
    for command, word in ((("publish", edition("pear")), "pear"), (("rollback",), "apple")):
        cloud.succeed(*command)
        clock.sleep(30)
        assert served(warm) == word


def test_a_warm_function_reads_only_the_pointer_and_that_seldom(cloud, clock, warm):
    served(warm)
    clock.sleep(30)
    served(warm)
    assert cloud.requests == [("GET", "live.json")]


def test_a_warm_function_outlasts_a_failing_s3_and_asks_it_seldom(cloud, edition, clock, warm):
    cloud.succeed("publish", edition("pear"))
    cloud.intercept = lambda *_: s3_error(500, "InternalError")
    cloud.requests.clear()
    clock.sleep(30)
    assert [served(warm), served(warm)] == ["apple", "apple"]
    assert len(cloud.requests) == 1

    cloud.intercept = None
    clock.sleep(30)
    assert served(warm) == "pear"


def test_a_warm_function_does_not_wait_for_an_s3_that_hangs(cloud, clock, warm, monkeypatch):
    monkeypatch.setattr(provider, "POLL_TIMEOUT_SECONDS", 0.05)
    answered, waits = threading.Event(), []
    cloud.intercept = lambda *_: waits.append(answered.wait(60))
    clock.sleep(30)
    assert served(warm) == "apple"
    assert waits == []
    answered.set()


class TestAfterAPurge:
    """The function still holds the release "apple", which has been purged."""

    @pytest.fixture
    def purge(self, cloud, edition, warm, monkeypatch):
        monkeypatch.setattr(provider, "POLL_TIMEOUT_SECONDS", 0.01)
        cloud.succeed("publish", edition("pear"))
        return lambda: cloud.succeed("releases", "--purge", id_of(edition("apple")))

    @staticmethod
    def slow_pointer(method, key, _):
        if key == "live.json":
            time.sleep(0.2)

    def test_an_idle_function_waits_for_a_slow_pointer(self, cloud, warm, purge):
        purge()
        cloud.intercept = self.slow_pointer
        assert served(warm) == "pear"

    def test_so_does_a_function_whose_last_poll_was_too_slow(self, cloud, clock, warm, purge):
        cloud.intercept = self.slow_pointer
        clock.sleep(25)
        assert served(warm) == "apple"
        clock.sleep(16)  # A purge that began with the publish has now ended.
        assert served(warm) == "pear"

    def test_an_idle_function_that_cannot_read_the_pointer_serves_nothing(self, cloud, warm, purge):
        purge()
        cloud.intercept = lambda *_: s3_error(500, "InternalError")
        assert [warm.get("/install.md").status_code for _ in range(2)] == [503, 503]
        cloud.intercept = None
        assert served(warm) == "pear"


def test_a_busy_function_outlasts_a_long_outage_and_only_its_first_missed_poll_is_no_fault(cloud, clock, warm, caplog):
    def levels_logged_while_serving():
        caplog.clear()
        clock.sleep(25)
        assert served(warm) == "apple"
        return [record.levelname for record in caplog.records if record.name == provider.__name__]

    for _ in range(2):
        cloud.intercept = lambda *_: s3_error(500, "InternalError")
        assert [levels_logged_while_serving() for _ in range(3)] == [["WARNING"], ["ERROR"], ["ERROR"]]
        cloud.intercept = None
        assert levels_logged_while_serving() == []


def test_a_part_with_other_content_is_never_served(cloud, edition, clock, warm):
    def text_part(state):
        return next(part["key"] for part in state["releases"][0]["parts"] if part["spans"][0][0] == "pages.md")

    apple = text_part(cloud.state())
    cloud.succeed("publish", edition("grape"))
    cloud.s3.put_object(Bucket=cloud.name, Key=text_part(cloud.state()), Body=cloud.read(apple))
    clock.sleep(30)

    assert served(warm) == "apple"
    refusal = cloud.function().get("/install.md")
    assert (refusal.status_code, refusal.json()["code"]) == (503, "DOCS_UNAVAILABLE")
    assert "files/" not in refusal.text


def test_a_download_asks_for_no_more_parts_once_one_has_failed(cloud, warm, monkeypatch):
    monkeypatch.setattr(parts, "THREADS", 1)
    cloud.intercept = lambda method, key, _: key.startswith("files/") and s3_error(503, "SlowDown")
    cloud.requests.clear()
    assert cloud.function().get("/install.md").status_code == 503
    assert sum(key.startswith("files/") for _, key in cloud.requests) == 1


def test_a_cold_function_recovers_as_soon_as_s3_does(cloud, warm):
    cold = cloud.function()
    cloud.intercept = lambda *_: s3_error(503, "SlowDown")
    assert cold.get("/install.md").headers["retry-after"]
    cloud.intercept = None
    assert served(cold) == "apple"


def test_the_disk_holds_one_release_however_many_pass(cloud, edition, clock, disk):
    killed = (
        "import os; from frontdesk.docs.published.scratch import ScratchFolder; kept = ScratchFolder(); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", killed], env={"TMPDIR": str(disk)}, check=False)
    assert len(list(disk.iterdir())) == 1

    function = cloud.function()
    for word in ("apple", "pear", "plum"):
        cloud.succeed("publish", edition(word))
        clock.sleep(30)
        assert served(function) == word
        assert len(list(disk.iterdir())) == 1


def test_a_document_too_large_for_lambda_is_stored_once_and_redirected_to(cloud, tmp_path):
    for number in range(10):
        (tmp_path / f"p{number}.md").write_text(f"# Page {number}\n\n{'= ' * 500_000}\n\nEnd {number}.\n")
    cloud.succeed("publish", tmp_path)
    cloud.function().get("/llms-full.txt")
    cloud.requests.clear()

    redirect = cloud.function().get("/llms-full.txt")

    assert redirect.status_code == 307
    assert {method for method, _ in cloud.requests} == {"GET", "HEAD"}
    document = httpx.get(redirect.headers["location"], trust_env=False)
    assert document.headers["content-type"].startswith("text/")
    assert len(document.content) > 10_000_000
    assert all(f"End {number}." in document.text for number in range(10))


class TestAfterAnUpgrade:
    @pytest.fixture
    def writes(self, warm, monkeypatch):
        """The code now has another index version. Lists the releases that it indexes in full."""
        writes, write_index = [], index.write_index
        self.may_finish = threading.Event()
        self.may_finish.set()

        def watched(corpus, folder):
            if isinstance(corpus, PageFiles):
                writes.append(corpus)
                self.may_finish.wait(60)
            write_index(corpus, folder)

        monkeypatch.setattr(index, "INDEX_VERSION", "next")
        monkeypatch.setattr(index, "write_index", watched)
        return writes

    def test_one_function_rebuilds_the_index_for_all_and_pages_do_not_wait(self, cloud, writes):
        first = cloud.function()
        assert "apple" in first.get("/install.md").text
        assert writes == []
        assert [served(first), served(cloud.function())] == ["apple", "apple"]
        assert len(writes) == 1

    def test_titles_are_searched_while_a_long_rebuild_runs(self, cloud, writes, monkeypatch):
        function = cloud.function()
        self.may_finish.clear()
        with monkeypatch.context() as patch:
            patch.setattr(rebuild, "WAIT_SECONDS", 0)
            hits, hint = (block["text"] for block in function.call("search_docs", query="install")["content"])
        assert "/install" in hits
        assert "yet to be rebuilt" in hint

        self.may_finish.set()
        assert served(function) == "apple"

    def test_a_function_too_small_to_rebuild_stays_with_titles(self, cloud, writes, monkeypatch):
        monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "128")
        assert cloud.function().tool("search_docs", query="install")[0]["route"] == "/install"
        assert writes == []

    def test_releases_from_before_can_be_published_and_rolled_back_to(self, cloud, edition, writes):
        assert "will rebuild it" in cloud.run("publish", edition("pear")).err
        assert "rebuilds it" in cloud.run("rollback").err
        rebuilt_ahead = len(writes)
        assert served(cloud.function()) == "apple"
        assert len(writes) == rebuilt_ahead
