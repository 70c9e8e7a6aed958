import gc
import tempfile
import time
from functools import cache

import pytest

from build_index.build import build_release
from build_index.publish import publisher
from frontdesk.docs.published import provider
from tests.publish.editions import write_edition
from tests.support.published import running_cloud


@pytest.fixture(autouse=True)
def _small_heap():
    """A function collects garbage after each release, which is slow in a process that holds moto and every test."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def cloud():
    with running_cloud() as cloud:
        yield cloud


@pytest.fixture(scope="session")
def edition(tmp_path_factory):
    """The release of the docs whose changing pages all hold that word. Built once, so leave it as it is."""

    @cache
    def build(word):
        home = tmp_path_factory.mktemp(word)
        build_release(write_edition(home / "docs", word), home / "release")
        return home / "release"

    return build


class Clock:
    def __init__(self):
        self.ahead = 0

    def time(self):
        return time.time() + self.ahead

    def sleep(self, seconds):
        self.ahead += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The time that functions and publishers see. Sleeping moves it on at once."""
    clock = Clock()
    for module in (provider, publisher):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """The function's temporary disk."""
    (tmp_path / "disk").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "disk"))
    return tmp_path / "disk"
