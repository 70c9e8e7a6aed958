import io

from tests.access.support import succeed
from tests.support.manual import recipes


def test_every_command_in_the_manual_works(gateway, tmp_path, monkeypatch):
    gateway.key()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("acme\n"))
    for recipe in recipes("billing.md"):
        for command in recipe:
            succeed(gateway, *command[1:])
    assert (tmp_path / "acme-export/manifest.json").exists()
    assert gateway.admin.directory.organisations() == []
