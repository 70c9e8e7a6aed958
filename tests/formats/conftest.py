import time

import pytest

from tests.support.samples import MOMENT, SAMPLES


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def sample(request):
    return request.param


@pytest.fixture
def after(monkeypatch):
    """Stops the clock so many seconds after the sample was made."""

    def stop(seconds):
        monkeypatch.setattr(time, "time", lambda: MOMENT + seconds)

    stop(1)
    return stop
