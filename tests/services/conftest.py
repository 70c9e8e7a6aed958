import pytest

from frontdesk.access.caller import ASSET_SERVICE
from tests.support.gateway import clock, gateway
from tests.support.services import SyncedService, description, loopback_service, write_service

__all__ = ["clock", "gateway"]


@pytest.fixture
def server():
    with loopback_service() as running:
        yield running


@pytest.fixture
def shop(gateway, server, tmp_path):
    """Sync an API with these paths, which `server` answers under /v1."""

    def sync(paths, document=None, grants=(ASSET_SERVICE,), **fields):
        path = write_service(tmp_path, description(paths, **document or {}), url=f"{server.url}/v1", **fields)
        return SyncedService(gateway, path, *grants)

    return sync
