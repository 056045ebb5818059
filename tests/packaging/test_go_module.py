import shutil
import sys

from tests.generated.toolchains import run_tool
from tests.harness import ROOT, skip_missing


def test_another_module_builds_against_the_packed_module_without_replace(tmp_path, monkeypatch):
    if not (ROOT / ".git").exists():
        skip_missing("a git checkout")
    run_tool("go", "mod", "download", cwd=ROOT / "clients/go")
    run_tool(sys.executable, "tools/pack_go_module.py", tmp_path / "proxy")
    download_cache = f"file://{run_tool('go', 'env', 'GOMODCACHE').strip()}/cache/download"
    monkeypatch.setenv("GOPROXY", f"{(tmp_path / 'proxy').as_uri()},{download_cache}")
    monkeypatch.setenv("GOSUMDB", "off")
    consumer = shutil.copytree(ROOT / "clients/go/examples/tour", tmp_path / "consumer")
    run_tool("go", "mod", "init", "example.com/consumer", cwd=consumer)
    run_tool("go", "get", "simmux.dev/simmux@latest", cwd=consumer)
    run_tool("go", "build", "-o", "tour", cwd=consumer)
    assert (consumer / "tour").exists() and "replace" not in (consumer / "go.mod").read_text()
