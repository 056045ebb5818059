"""A full disk, simulated by a file size limit, and a crash during a write."""

import itertools
import resource
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from simmux import gestures, upload
from simmux.errors import SimmuxError
from simmux.v1 import auth_pb2, host_pb2
from simmux.v1.errors_pb2 import Reason
from tests.fakes.demo_builds import make_apk
from tests.faults.environment import OWN_HOST, OWN_PHONE, build_isolated_environment, get_own_phone
from tests.harness import FREE_PORTS, SIMMUX, Daemon, build_environment, read_files, wait_until
from tests.hosts.harness import add_host, create_persistent_token

# Smaller than any file, and large enough for a partial write.
MAX_FILE_BYTES = 10


@contextmanager
def simulate_full_disk(pid):
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs Linux, to limit a running process")
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, resource.RLIM_INFINITY))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))


def read_stored_files(home):
    return {path: data for path, data in read_files(home).items() if "demo" not in path.parts}


def test_full_disk_fails_writes_atomically_and_nothing_else(tmp_path):
    home, apk = tmp_path / "home", make_apk(tmp_path)
    with (
        Daemon(home, f"version = 1\n{OWN_HOST}", env=build_isolated_environment(tmp_path)) as daemon,
        daemon.create_client() as client,
    ):
        get_own_phone(daemon)
        create_persistent_token(daemon, "old")
        writes = [
            lambda: create_persistent_token(daemon, "new"),
            lambda: client.auth_service.RevokeToken(auth_pb2.RevokeTokenRequest(name="old")),
            lambda: upload.install(client, OWN_PHONE, apk),
            lambda: add_host(daemon, "more", "hub", url=daemon.web_url),
            lambda: client.host_service.RemoveHost(host_pb2.RemoveHostRequest(name="demo")),
        ]
        before = read_stored_files(home)
        with simulate_full_disk(daemon.pid):
            for write in writes:
                with pytest.raises(SimmuxError) as caught:
                    write()
                assert caught.value.reason == Reason.REASON_STORAGE_FAILED and "space" in caught.value.remedy
            assert read_stored_files(home) == before
            client.send_input(OWN_PHONE, *gestures.tap(0.5, 0.02))
            assert client.screenshot(OWN_PHONE, max_edge=100).height == 100

        for command in ("screenshot", "record"):
            failed = daemon.run_cli(command, "-o", tmp_path / "saved", preexec_fn=limit_file_size)
            assert failed.returncode and "File too large" in failed.stderr and "Traceback" not in failed.stderr
        for write in writes:
            write()


def test_write_failure_at_startup_leaves_no_partial_token(tmp_path):
    (tmp_path / "config.toml").write_text('[hosts.none]\nkind = "hub"\n')
    failed = subprocess.run(
        [*SIMMUX, "serve", *FREE_PORTS],
        env=build_environment(tmp_path),
        preexec_fn=limit_file_size,
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert failed.returncode and "Could not write" in failed.stderr and "Traceback" not in failed.stderr
    assert not list(tmp_path.glob("*owner.token*"))


def test_acknowledged_tokens_survive_a_kill_during_writes(tmp_path, rng):
    created_names = []

    def make_tokens():
        with suppress(SimmuxError), daemon.create_client() as client:
            for number in itertools.count():
                client.auth_service.CreateToken(auth_pb2.CreateTokenRequest(name=f"t{number}", scope="SCOPE_VIEW"))
                created_names.append(f"t{number}")

    with Daemon(tmp_path, '[hosts.none]\nkind = "hub"\n') as daemon:
        writer, minimum_count = threading.Thread(target=make_tokens), rng.randint(10, 30)
        writer.start()
        wait_until(lambda: len(created_names) > minimum_count)
        daemon.kill()
        writer.join()
        with daemon.start().create_client() as client:
            stored_tokens = client.auth_service.ListTokens(auth_pb2.ListTokensRequest()).tokens
    assert {token.name for token in stored_tokens} >= set(created_names)
