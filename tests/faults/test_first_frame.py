from dataclasses import replace

from simmux.v1.screen_pb2 import StreamState
from simmux_daemon.hosts.simlock import lease
from tests.fakes import simlock as fake_simlock
from tests.harness import serve_in_process
from tests.hosts.harness import format_host_table


async def test_simlock_has_its_own_first_frame_timeout(tmp_path, monkeypatch):
    """Simlock's own timeout is 30 s, and an earlier disconnect would restart its capture each time."""
    assert lease.LEASE_SOURCE_TIMEOUTS.keyframe > 30
    monkeypatch.setattr(lease, "LEASE_SOURCE_TIMEOUTS", replace(lease.LEASE_SOURCE_TIMEOUTS, keyframe=1e-6))
    with fake_simlock.start_fake_simlock() as simlock:
        (tmp_path / "config.toml").write_text(
            format_host_table("pool", "simlock", url=simlock.url, token=fake_simlock.TOKEN)
        )
        async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as client:
            async with client.attach((await client.boot("pool/android")).name) as viewer:
                async for response in viewer:
                    if response.status.state > StreamState.STREAM_STATE_CONNECTING:
                        break
            assert "no frame within 1e-06 s" in response.status.cause.message
