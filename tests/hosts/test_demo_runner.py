from simmux_daemon.hosts.attached.demo import DemoRunner
from simmux_daemon.transport.endpoint import Endpoint


async def test_container_is_emptied_without_a_find_executable(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    container = tmp_path / "container"
    for name in ("container/metadata", "container/Documents/a/b", "container/Library/Caches/c", "outside/d"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (container / "Documents/link").symlink_to(tmp_path / "outside")

    argv = ["find", str(container), "-mindepth", "2", "!", "-path", "*/container/Library/Caches", "-delete"]
    assert (await DemoRunner(Endpoint()).run(argv)).exit_code == 0

    remaining = {path.relative_to(container).as_posix() for path in container.rglob("*")}
    assert remaining == {"metadata", "Documents", "Library", "Library/Caches"}
    assert (tmp_path / "outside/d").exists()
