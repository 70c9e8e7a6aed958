import pytest

from build_index.compiler import compile_site
from build_index.config import Config
from build_index.diagnostics import Diagnostics
from tests.compiler.support import Built
from tests.support.clients import run_cli
from tests.support.docs import write_files


@pytest.fixture
def run_build(tmp_path, monkeypatch):
    """Writes files under site/ and builds that folder, or one inside it, into release/."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site").mkdir()

    def run(files, folder=""):
        return run_cli("build", write_files(tmp_path / "site", files) / folder, "--out", tmp_path / "release")

    return run


@pytest.fixture
def build(run_build, tmp_path):
    return lambda files, folder="": Built(run_build(files, folder), tmp_path / "release")


@pytest.fixture(scope="module")
def compile_page(tmp_path_factory):
    """Compiles one page. It skips the search index, which would take most of the time."""
    folders = {suffix: tmp_path_factory.mktemp(suffix) for suffix in ("md", "mdx")}

    def compile_page(text, suffix):
        folder = write_files(folders[suffix], {f"a.{suffix}": text})
        return compile_site(folder, Config(), Diagnostics(), lambda *_: None).pages[0]

    return compile_page
