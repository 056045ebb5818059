"""Runs the npm package's real server, with fakes for its native addon and xcrun.

test_real_serve_sim.py runs this file in a network namespace that has only loopback.
"""

import base64
import json
import socket
import subprocess
from pathlib import Path

import av
import pytest
from PIL import Image, ImageChops, ImageStat

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Capability, DeviceState, Orientation
from simmux.v1.screen_pb2 import Button, Edge, InputEvent, Scroll, StreamState
from simmux_daemon.core.errors import Reason
from simmux_daemon.hosts.attached.serve_sim import ServeSimHost
from simmux_daemon.transport.endpoint import Endpoint
from tests.harness import Daemon, install_npm_packages, require_tool, serve_in_process, wait_until, wait_until_async
from tests.hosts.harness import format_host_table
from tests.upstream import video
from tests.upstream.scripted_servers import DOWN, UDID, UP, make_touch
from tests.upstream.viewer import open_viewer

PACKAGE_DIRECTORY = Path(__file__).parent
CLIP = video.encode_clip()


@pytest.fixture
def server_url(tmp_path):
    entry = install_npm_packages(PACKAGE_DIRECTORY) / "serve-sim/dist/serve-sim.js"
    jpeg, *envelopes = (
        base64.b64encode(data).decode()
        for data in [video.encode_image(video.draw_image(0), "JPEG"), *video.build_envelopes(CLIP)]
    )
    (tmp_path / "video.json").write_text(json.dumps({"width": 96, "height": 208, "jpeg": jpeg, "envelopes": envelopes}))
    (tmp_path / "booted").touch()
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    # A private TMPDIR and PATH isolate it from other serve-sim processes, which it would signal, and from real tools.
    directories = dict.fromkeys(["HOME", "TMPDIR", "FAKE_STATE"], str(tmp_path))
    environment = {**directories, "PATH": str(PACKAGE_DIRECTORY / "bin"), "FAKE_UDID": UDID}
    command = [
        require_tool("node"),
        "-r",
        PACKAGE_DIRECTORY / "native.cjs",
        entry,
        UDID,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    output = tmp_path / "output.txt"
    with output.open("wb") as log, subprocess.Popen(command, env=environment, stdout=log, stderr=log) as server:
        try:
            wait_until(lambda: server.poll() is not None or f":{port}" in output.read_text())
            assert server.poll() is None, output.read_text()
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


async def test_listing_video_input_and_power(server_url, tmp_path):
    host = ServeSimHost(Endpoint(server_url, name="serve-sim"), None, attached=True)
    name = f"mac/{UDID}"
    async with serve_in_process(tmp_path / "home", mac=host) as daemon, daemon.create_async_client() as client:
        (device,) = await wait_until_async(daemon.fleet.list_devices)
        assert (device.name, device.os_version, device.state) == (name, "iOS 26.5", DeviceState.DEVICE_STATE_RUNNING)
        assert Capability.CAPABILITY_UNICODE_TEXT not in device.capabilities

        async with open_viewer(client, name) as viewer:
            await wait_until_async(lambda: video.extract_slices(*viewer.frames)[-8:] == video.extract_slices(*CLIP))
            assert video.decode_and_hash(viewer.frames)[-8:] == video.decode_and_hash(CLIP)
            await client.send_input(
                name,
                InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_RIGHT),
                make_touch(DOWN, 0.25, 1, edge=Edge.EDGE_BOTTOM),
                make_touch(UP, 0.25, 0.5),
                InputEvent(scroll=Scroll(x=0.5, y=0.5, dx=0.25)),
                InputEvent(text="!"),
                InputEvent(button=Button.BUTTON_VOLUME_UP),
            )
            await wait_until_async(lambda: "buttonHid" in (tmp_path / "calls.jsonl").read_text())
            assert [json.loads(line) for line in (tmp_path / "calls.jsonl").read_text().splitlines()] == [
                ["orientation", 3],
                ["touch", "begin", 0, 0.25, 96, 208, 1],
                ["touch", "end", 0.5, 0.25, 96, 208, 1],
                ["scroll", 0, 52, 0.5, 0.5, 96, 208],
                *(["key", *step] for step in [("down", 225), ("down", 30), ("up", 30), ("up", 225)]),
                ["buttonHid", 12, 233, "press"],
            ]
            await wait_until_async(lambda: viewer.formats[-1].rotation_degrees == 270)
            screenshot = await client.screenshot(name)
            assert (screenshot.width, screenshot.height) == (208, 96)
            assert (
                await (await daemon.fleet.get_running_device(name)).backend.driver.read_foreground_app()
                == "com.example.app"
            )
            with pytest.raises(SimmuxError) as raised:
                await client.send_input(name, InputEvent(text="é"))
            assert raised.value.reason == Reason.REASON_TEXT_UNSUPPORTED

            await client.shutdown(name)
            await wait_until_async(lambda: viewer.states[-1] == StreamState.STREAM_STATE_GONE)
        assert not (tmp_path / "booted").exists()
        assert (await client.boot(name)).state == DeviceState.DEVICE_STATE_RUNNING
        async with open_viewer(client, name) as viewer:
            assert video.decode_frames(await viewer.wait_for_frames(8))


def test_cli_watch_screenshot_and_tap(server_url, tmp_path):
    with Daemon(tmp_path / "home", format_host_table("mac", "serve-sim", url=server_url)) as daemon:

        def run_cli(*argv):
            result = daemon.run_cli(*argv, cwd=tmp_path, text=False)
            assert result.returncode == 0, result.stderr
            return result.stdout

        # On a busy machine the JPEG seed is forwarded first, and displaces the clip's last frame.
        (tmp_path / "watched.h264").write_bytes(run_cli("watch", "--frames", len(CLIP)))
        with av.open(tmp_path / "watched.h264") as container:
            decoded = video.hash_frames(list(container.decode(video=0)))
        assert video.decode_and_hash(CLIP)[:-1] in (decoded[:-1], decoded[1:])

        run_cli("screenshot", "-o", "screen.png")
        actual, expected = Image.open(tmp_path / "screen.png").convert("RGB"), video.decode_frames(CLIP)[-1].to_image()
        assert actual.size == expected.size
        assert max(ImageStat.Stat(ImageChops.difference(actual, expected)).mean) < 2

        assert b"Tapped 1" in run_cli("tap", "id:counter", "--snapshot")
        calls = [json.loads(line) for line in (tmp_path / "calls.jsonl").read_text().splitlines()]
        assert [call[:4] for call in calls] == [["touch", phase, 0.375, 0.75] for phase in ("begin", "end")]

        (tmp_path / "no-hid").touch()
        rejected = daemon.run_cli("tap", "id:counter", cwd=tmp_path)
        assert rejected.returncode and "rejected the input" in rejected.stdout + rejected.stderr
