import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.search.support import routes
from tests.support.clients import run_cli
from tests.support.docs import client_of, write_files

MODEL = "Xenova/all-MiniLM-L6-v2"
PAGES = {
    "refunds.md": "# Refunds\n\nWe reimburse your payment within five days.\n",
    "vehicles.md": "# Fleet\n\nOur trucks and vans are serviced by a mechanic.\n",
    "secret.md": "---\nhidden: true\n---\n# Reimbursement\n\nGet your money back.\n",
    "zh/a.md": "# 检索\n\n智能体能直接检索和阅读你的文档。\n",
    "zh/b.md": "# 阅读\n\n人也能阅读文档。\n",
}


def with_model(name):
    return PAGES | {"frontdesk.toml": f"[search]\nsemantic_model = {json.dumps(str(name))}\n"}


def hide(monkeypatch, package):
    for name in [name for name in sys.modules if name.startswith("frontdesk.search.semantic")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, package, None)


def build_error(tmp_path, model):
    run = run_cli("build", write_files(tmp_path / "docs", with_model(model)), "--out", tmp_path / "release")
    assert run.status == 1
    return run.err


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    import huggingface_hub.constants  # noqa: F401 - It must find the user's own cache of models first.

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("module", ["model", "reranker", "build"])
def test_telemetry_is_off_before_onnxruntime_is_imported(module):
    program = f"""
import os, sys

def stop_at_onnxruntime(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"], flush=True)
        os._exit(0)

sys.addaudithook(stop_at_onnxruntime)
import frontdesk.search.semantic.{module}
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0", "HF_HUB_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "1 1\n"


def test_a_missing_package_is_named(tmp_path, monkeypatch):
    hide(monkeypatch, "onnxruntime")
    assert "needs onnxruntime. Install frontdesk[semantic]." in build_error(tmp_path, MODEL)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"tokenizer.json": "{}"}, "has no onnx/model_quantized.onnx"),
        ({"tokenizer.json": "{}", "model.onnx": "broken"}, "not a sentence-embedding model"),
        ({}, "neither a folder nor on Hugging Face"),
    ],
)
def test_a_folder_that_holds_no_model_is_refused(tmp_path, files, said):
    assert said in build_error(tmp_path, write_files(tmp_path / "model", files))


@pytest.mark.services
class TestWithTheModel:
    def test_a_page_is_found_by_meaning_alone(self, tmp_path):
        plain, semantic = client_of(tmp_path / "plain", PAGES), client_of(tmp_path, with_model(MODEL))
        assert routes(plain, "get my money back") == []
        assert routes(semantic, "get my money back") == ["/refunds"]
        assert routes(semantic, "automobile repair")[0] == "/vehicles"
        assert routes(semantic, "get my money back", prefix="/zh") == []

    def test_a_script_that_the_model_does_not_know_ranks_as_before(self, tmp_path):
        plain, semantic = client_of(tmp_path / "plain", PAGES), client_of(tmp_path, with_model(MODEL))
        for query in ("检索文档", "阅读", "人"):
            assert routes(semantic, query) == routes(plain, query) != []

    def test_keywords_that_the_docs_often_use_rank_as_before(self, tmp_path):
        crates = {f"{n}.md": f"# Depot {n}\n\nA crate. {'Trucks come and go. ' * n}\n" for n in range(12)}
        crates["boxes.md"] = "# Boxes\n\nA wooden box.\n"
        plain, semantic = client_of(tmp_path / "plain", PAGES | crates), client_of(tmp_path, with_model(MODEL) | crates)
        assert routes(semantic, "crate", limit=20) == routes(plain, "crate", limit=20)
        assert "/boxes" in routes(semantic, "crate timber", limit=20)

    def test_a_rebuild_embeds_only_what_changed(self, tmp_path, cache, monkeypatch):
        from frontdesk.search.semantic.model import EmbeddingModel

        client_of(tmp_path, with_model(MODEL))
        embedded, embed = [], EmbeddingModel.embed
        monkeypatch.setattr(
            EmbeddingModel, "embed", lambda self, text, *more: embedded.append(text) or embed(self, text, *more)
        )
        client_of(tmp_path, with_model(MODEL) | {"refunds.md": "# Refunds\n\nThere are none.\n"})
        assert [text for text in embedded if ":" in text] == ["Refunds: There are none."]

    def test_the_release_carries_a_model_from_a_folder(self, tmp_path):
        client_of(tmp_path / "first", with_model(MODEL))
        folder = shutil.copytree(tmp_path / "first/release/search/semantic/model", tmp_path / "model")
        client_of(tmp_path, with_model(folder))
        shutil.rmtree(folder)
        assert "/refunds" in run_cli("search", tmp_path / "release", "get my money back").out

    def test_a_server_without_the_packages_matches_words_and_says_so(self, tmp_path, monkeypatch):
        client_of(tmp_path, with_model(MODEL))
        hide(monkeypatch, "onnxruntime")
        run = run_cli("search", tmp_path / "release", "refunds")
        assert "/refunds" in run.out
        assert "needs onnxruntime" in run.err
