"""The file that `-o` names: on a full disk, with two writers, and after a crash."""

import resource
import signal
import subprocess
from contextlib import contextmanager

import av
import pytest

from tests.harness import DEFAULT_TIMEOUT, SIMMUX, wait_until

OLD_CONTENT = b"an earlier take" * 1000


def limit_file_size(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@contextmanager
def start_recording(demo, path):
    command = [*SIMMUX, "record", "-d", "iphone", "-o", path]
    with subprocess.Popen(command, env=demo.build_cli_environment(), stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr.readline().startswith(b"Recording to")
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("command", ["record", "screenshot"])
@pytest.mark.parametrize("files", [{}, {"out": OLD_CONTENT}], ids=["new", "existing"])
def test_full_disk_leaves_the_directory_unchanged(demo, tmp_path, command, files):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    result = demo.run_cli(command, "-d", "iphone", "-o", tmp_path / "out", preexec_fn=limit_file_size(4096))
    assert result.returncode == 2 and f"Could not write {tmp_path / 'out'}: File too large." in result.stderr
    assert read_files(tmp_path) == files


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit a running process")
def test_full_disk_during_a_recording_keeps_both_files(demo, tmp_path):
    (path := tmp_path / "clip.mp4").write_bytes(OLD_CONTENT)
    with start_recording(demo, path) as process:
        (draft,) = tmp_path.glob(".*")
        first_size = draft.stat().st_size
        wait_until(lambda: draft.stat().st_size > first_size)
        limit = draft.stat().st_size + 10
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))
        assert process.wait(DEFAULT_TIMEOUT) == 2 and b"clip-2.mp4" in process.stderr.read()
    assert path.read_bytes() == OLD_CONTENT and list(av.open(tmp_path / "clip-2.mp4").decode())


@pytest.mark.parametrize("exists", [False, True])
def test_second_writer_of_a_file_is_rejected(demo, tmp_path, exists):
    path = tmp_path / "clip.mp4"
    if exists:
        path.write_bytes(OLD_CONTENT)
    (link := tmp_path / "link.mp4").symlink_to(path)
    with start_recording(demo, path) as first:
        for argv in (["record", "--seconds", 1, "-o", path], ["record", "-o", link], ["screenshot", "-o", path]):
            result = demo.run_cli(*argv, "-d", "pixel")
            assert result.returncode == 1 and "Another simmux command is writing" in result.stderr
        first.terminate()
        assert first.wait(DEFAULT_TIMEOUT) == 0
    assert list(av.open(path).decode()) and read_files(tmp_path).keys() == {"clip.mp4", "link.mp4"}


def test_sighup_commits_the_recording_and_keeps_the_file_mode(demo, tmp_path):
    (path := tmp_path / "clip.mp4").write_bytes(OLD_CONTENT)
    path.chmod(0o666)
    with start_recording(demo, path) as process:
        process.send_signal(signal.SIGHUP)
        assert process.wait(DEFAULT_TIMEOUT) == 0
    assert list(av.open(path).decode()) and path.stat().st_mode & 0o777 == 0o666


def test_killed_recording_keeps_the_old_file_and_does_not_block_the_next(demo, tmp_path):
    (path := tmp_path / "clip.mp4").write_bytes(OLD_CONTENT)
    with start_recording(demo, path) as process:
        process.kill()
    assert path.read_bytes() == OLD_CONTENT
    assert demo.run_cli("record", "-d", "iphone", "--seconds", 1, "-o", path).returncode == 0
    assert list(av.open(path).decode()) and list(tmp_path.iterdir()) == [path]
