"""The `simmux` command against the demo phones."""

import asyncio
import io
import json
import os
import signal
import subprocess
from contextlib import suppress
from subprocess import PIPE

import av
import pytest
from PIL import Image, ImageChops, ImageStat

from simmux.cli.player import PlayerStream
from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import AttachRequest, VideoLimits
from tests.fakes.demo_hub import DemoHub
from tests.harness import DEFAULT_TIMEOUT, SIMMUX, require_tool, wait_until, wait_until_async
from tests.upstream import video

PHONES = ["iphone", "pixel", "webrtc"]


@pytest.fixture(scope="module")
def hub(demo):
    with demo.create_client() as client:
        wait_until(client.devices)
    return DemoHub.find_under(demo.home)


@pytest.fixture
def unread_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def run_cli(demo, *argv, **options):
    done = demo.run_cli(*argv, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def measure_difference(one, other):
    return max(ImageStat.Stat(ImageChops.difference(one, other.resize(one.size))).mean)


def decode_frames(pipe):
    """Decode Annex B from an unseekable stream, as a player does."""
    decoder = av.CodecContext.create("h264", "r")
    while chunk := pipe.read1():
        for packet in decoder.parse(chunk):
            yield from (frame.to_image() for frame in decoder.decode(packet))


@pytest.mark.parametrize("phone", PHONES)
def test_watch_shows_the_phone_responding_to_a_tap(demo, hub, phone):
    hub.reset(phone, "list")
    command = [*SIMMUX, "watch", "-d", phone]
    with subprocess.Popen(command, env=demo.build_cli_environment(), stdout=PIPE) as watch:
        try:
            shown = decode_frames(watch.stdout)
            before = next(shown)
            run_cli(demo, "input", "tap", *hub.get_center(phone, "row-3"), "-d", phone)
            hub.wait_for_state(phone, screen="detail", fingers=0)
            with demo.create_client() as client:

                def find_new_screen():
                    shot = Image.open(io.BytesIO(client.screenshot(phone, 640).data)).convert("RGB")
                    return measure_difference(before, shot) > 5 and shot

                after = wait_until(find_new_screen)
            assert any(measure_difference(picture, after) < 3 for picture in shown)
        finally:
            watch.terminate()


@pytest.mark.parametrize("phone", PHONES)
def test_ffmpeg_needs_no_options_to_show_a_still_screen_upright(demo, hub, phone):
    hub.reset(phone, "list")
    run_cli(demo, "input", "-d", phone, "rotate", "landscape-right")
    hub.wait_for_state(phone, orientation="landscape_right")
    player = [require_tool("ffmpeg"), "-i", "-", "-f", "image2pipe", "-frames:v", "1", "-c:v", "bmp", "-"]

    def has_expected_image():
        # A stream starts at its last keyframe, which may precede the rotation.
        with demo.create_client() as client, client.attach(phone) as screen:
            screen.request(AttachRequest(keyframe=True))
            next(event for event in screen if event.HasField("frame"))
            expected = Image.open(io.BytesIO(client.screenshot(phone).data)).convert("RGB")
        with subprocess.Popen([*SIMMUX, "watch", "-d", phone], env=demo.build_cli_environment(), stdout=PIPE) as watch:
            try:
                played = subprocess.run(
                    player, stdin=watch.stdout, capture_output=True, timeout=DEFAULT_TIMEOUT, check=True
                )
            finally:
                watch.terminate()
        shown = Image.open(io.BytesIO(played.stdout))
        return shown.width > shown.height and measure_difference(shown, expected) < 3

    wait_until(has_expected_image)
    run_cli(demo, "input", "-d", phone, "rotate", "portrait")


def test_player_gets_the_last_frame_and_a_clean_end():
    stream, frames = PlayerStream(), video.encode_clip(3)
    written = b"".join(map(stream.wrap_frame, frames)) + stream.mark_idle()
    assert len(list(decode_frames(io.BytesIO(written)))) == 3 and video.extract_slices(written) == video.extract_slices(
        *frames
    )
    assert len(list(av.open(io.BytesIO(written + stream.finish_stream()), format="h264").decode())) == 3


@pytest.mark.parametrize(("phone", "count"), [("iphone", 3), ("pixel", 15)])
def test_watch_reaches_the_frame_count_on_a_still_screen(demo, hub, phone, count):
    hub.reset(phone, "list")
    written = run_cli(demo, "watch", "--frames", count, text=False, env={"SIMMUX_DEVICE": phone})
    assert len(list(av.open(io.BytesIO(written), format="h264").decode())) == count and len(written) < 1_000_000


@pytest.mark.parametrize("phone", PHONES)
def test_text_keys_swipes_and_rotation_arrive(demo, hub, phone, tmp_path):
    hub.reset(phone, "notes")
    run_cli(demo, "input", "-d", phone, "tap", *hub.get_center(phone, "note"))
    run_cli(demo, "input", "-d", phone, "text", "-", input="It's 100% <fine>!")
    run_cli(demo, "input", "-d", phone, "key", "backspace")
    wait_until(lambda: hub.get_state(phone)["fields"].get("note") == "It's 100% <fine>")
    hub.reset(phone, "list")
    run_cli(demo, "input", "-d", phone, "rotate", "landscape-left")
    run_cli(demo, "input", "-d", phone, "swipe", 0.5, 0.8, 0.5, 0.4, "--duration", 100)
    assert hub.wait_for_state(phone, orientation="landscape_left", fingers=0)["scroll"]
    run_cli(demo, "screenshot", "-d", phone, "-o", tmp_path / "shot.jpg")
    with Image.open(tmp_path / "shot.jpg") as shot:
        assert shot.format == "JPEG" and shot.width > shot.height
    run_cli(demo, "input", "-d", phone, "rotate", "portrait")


def test_record_saves_a_playable_file_at_ctrl_c(demo, hub, tmp_path):
    path = tmp_path / "clip.mp4"
    with subprocess.Popen([*SIMMUX, "record", "-d", "iphone", "-o", path], env=demo.build_cli_environment()) as record:
        first_size = wait_until(lambda: path.exists() and path.stat().st_size > 5000 and path.stat().st_size)
        wait_until(lambda: path.stat().st_size > first_size)
        assert "iPhone" in run_cli(demo, "devices") and "live" in run_cli(demo, "status")
        record.send_signal(signal.SIGINT)
    assert record.returncode == 0 and len(list(av.open(path).decode())) >= 2
    assert run_cli(demo, "record", "-d", "pixel", "-o", path, "--seconds", 1).strip() == str(path)


def test_record_stopped_immediately_saves_a_frame(demo, hub, tmp_path):
    hub.reset("pixel", "list")
    command = [*SIMMUX, "record", "-d", "pixel", "-o", tmp_path / "clip.mp4"]
    with subprocess.Popen(command, env=demo.build_cli_environment(), stderr=PIPE) as record:
        assert record.stderr.readline().startswith(b"Recording to")
        record.send_signal(signal.SIGINT)
        assert record.wait(DEFAULT_TIMEOUT) == 0 and record.stderr.read() == b""
    assert list(av.open(tmp_path / "clip.mp4").decode())


def test_background_recording_includes_its_final_still_period(demo, hub, tmp_path):
    hub.reset("pixel", "list")
    path = tmp_path / "rest.mp4"
    command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *SIMMUX, "record", "-d", "pixel", "-o", path]

    def get_last_frame_seconds():
        with suppress(av.FFmpegError, ValueError, IndexError), av.open(path) as file:
            *_, last = (packet for packet in file.demux(video=0) if packet.size)
            return last.duration * last.time_base
        return 0

    with subprocess.Popen(command, env=demo.build_cli_environment()) as record:
        try:
            wait_until(lambda: get_last_frame_seconds() > 1)
            record.send_signal(signal.SIGINT)
            assert record.wait(DEFAULT_TIMEOUT) == 0
        finally:
            record.kill()
    assert get_last_frame_seconds() > 1 and list(av.open(path).decode())


def test_split_recording_replaces_only_the_named_file(demo, hub, tmp_path):
    hub.reset("pixel", "list")
    (tmp_path / "take-2.mp4").write_text("an earlier take")
    command = [*SIMMUX, "record", "-d", "pixel", "--split", "-o", tmp_path / "take.mp4"]
    with subprocess.Popen(command, env=demo.build_cli_environment(), stderr=PIPE, text=True) as record:
        try:
            record.stderr.readline()
            run_cli(demo, "input", "-d", "pixel", "rotate", "landscape-left")
            assert "take-3.mp4" in record.stderr.readline()
        finally:
            record.terminate()
    run_cli(demo, "input", "-d", "pixel", "rotate", "portrait")
    assert (tmp_path / "take-2.mp4").read_text() == "an earlier take"


def test_screenshot_keeps_the_mode_of_a_private_file(demo, hub, tmp_path):
    path = tmp_path / "shot.png"
    path.touch(0o600)
    run_cli(demo, "screenshot", "-d", "pixel", "-o", path)
    assert path.read_bytes().startswith(b"\x89PNG") and path.stat().st_mode & 0o777 == 0o600


def test_piped_text_is_normalized(demo, hub):
    hub.reset("pixel", "notes")
    run_cli(demo, "input", "-d", "pixel", "tap", *hub.get_center("pixel", "note"))
    refused = demo.run_cli("input", "-d", "pixel", "text", "-", input=b"caf\xe9", text=False)
    assert refused.returncode == 2 and b"not UTF-8" in refused.stderr
    run_cli(demo, "input", "-d", "pixel", "text", "-", input=b"\xef\xbb\xbfa\r\nb", text=False)
    wait_until(lambda: hub.get_state("pixel")["fields"].get("note") == "a\nb")


def test_closed_pipe_keeps_the_exit_code_and_the_boot(demo, hub, tmp_path, unread_pipe):
    (tmp_path / "steps.json").write_text('[{"tap": "id:nothing"}]')
    environment = demo.build_cli_environment(HOME=str(tmp_path))
    for argv, code in ((["run", "@~/steps.json", "-d", "pixel"], 4), (["boot", "spare_p"], 0)):
        command = [*SIMMUX, *argv]
        done = subprocess.run(command, env=environment, stdout=unread_pipe, stderr=unread_pipe, timeout=DEFAULT_TIMEOUT)
        assert done.returncode == code
    run_cli(demo, "input", "-d", "spare_p", "button", "home")
    run_cli(demo, "shutdown", "spare_p")


def test_devices_boot_and_shutdown(demo, hub):
    def get_device_state():
        listed = json.loads(run_cli(demo, "devices", "--json"))["devices"]
        return next(device["state"] for device in listed if device["name"] == "demo/Spare_Pixel")

    assert run_cli(demo, "boot", "spare_p") == "demo/Spare_Pixel\n"
    assert get_device_state() == "DEVICE_STATE_RUNNING"
    run_cli(demo, "shutdown", "spare_p")
    assert get_device_state() == "DEVICE_STATE_OFF"


async def test_ended_attachment_raises_the_cause_and_leaks_no_task(demo, hub):
    before = asyncio.all_tasks()
    async with demo.create_async_client() as client:
        await client.boot("spare_p")
        with pytest.raises(SimmuxError) as failure:
            async with client.attach("spare_p") as screen:
                await anext(screen)
                await client.shutdown("spare_p")
                async for _ in screen:
                    pass
        await wait_until_async(lambda: asyncio.all_tasks() <= before)
    assert failure.value.reason == Reason.REASON_DEVICE_NOT_RUNNING


async def test_both_clients_change_the_limits_of_an_open_stream(demo):
    limits = VideoLimits(max_edge=320)

    def is_small(response):
        return 0 < max(response.format.width, response.format.height) <= limits.max_edge

    with demo.create_client() as client, client.attach("pixel") as screen:
        assert not is_small(next(response for response in screen if response.HasField("format")))
        screen.set_limits(limits)
        assert any(map(is_small, screen))
    async with asyncio.timeout(DEFAULT_TIMEOUT), demo.create_async_client() as client, client.attach("pixel") as screen:
        screen.set_limits(limits)
        assert await anext(response async for response in screen if is_small(response))


def test_tokens_are_created_listed_and_revoked(demo):
    viewer = {"SIMMUX_TOKEN": run_cli(demo, "token", "create", "wall", "--expires", "12h").strip()}
    assert "wall" in run_cli(demo, "token", "list") and "#ticket=" in run_cli(demo, "panel", env=viewer)
    assert "needs the agent scope" in demo.run_cli("input", "-d", "pixel", "button", "home", env=viewer).stderr
    run_cli(demo, "token", "revoke", "wall")
    assert demo.run_cli("devices", env=viewer).returncode == 2


@pytest.mark.parametrize("closed", ["", ">&-"])
def test_token_is_revoked_if_its_secret_cannot_be_printed(demo, unread_pipe, closed):
    command = ["sh", "-c", f'"$@" {closed}', "sh", *SIMMUX, "token", "create", "unread"]
    done = subprocess.run(
        command, env=demo.build_cli_environment(), stdout=unread_pipe, stderr=PIPE, timeout=DEFAULT_TIMEOUT
    )
    assert done.returncode == 2 and b"could not be printed" in done.stderr
    assert "unread" not in run_cli(demo, "token", "list")


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-", "2</dev/null"])
def test_closed_standard_stream_keeps_the_exit_code(demo, hub, closed):
    for argv, code in ((["boot", "pixel"], 0), (["boot", "toaster"], 3), (["host", "add", "x", "--peer=x:1"], 1)):
        command = ["sh", "-c", f'"$@" {closed}', "sh", *SIMMUX, *argv]
        done = subprocess.run(
            command, env=demo.build_cli_environment(), input=b"", capture_output=True, timeout=DEFAULT_TIMEOUT
        )
        assert done.returncode == code and b"Traceback" not in done.stderr and b"simmux:" not in done.stdout


def test_ctrl_c_during_import_prints_nothing(demo, tmp_path):
    (tmp_path / "grpc.py").write_text("raise KeyboardInterrupt")
    done = demo.run_cli("token", "list", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (130, "")


def test_screenshot_accepts_the_longest_file_name(demo, hub, tmp_path):
    run_cli(demo, "screenshot", "-d", "pixel", "-o", path := tmp_path / f"{'a' * 251}.png")
    assert Image.open(path).format == "PNG"


def test_symlink_loop_is_reported(demo, hub, tmp_path):
    (link := tmp_path / "shot.png").symlink_to(link)
    done = demo.run_cli("screenshot", "-d", "pixel", "-o", link)
    assert done.returncode == 2 and "symbolic links" in done.stderr and link.is_symlink()


@pytest.mark.parametrize(
    ("argv", "code", "expected_text"),
    [
        (["input", "tap", "0.5"], 1, "required: y"),
        (["input", "-d", "pixel", "tap", "200", "300"], 1, "0 to 1"),
        (["input", "-d", "pixel", "tap", "nan", "0"], 1, "0 to 1"),
        (["input", "key", "cmd+nope"], 1, "'nope' is not a key"),
        (["input", "tap", "0.5", "0.5"], 1, "3 devices are running"),
        (["input", "-d", "iphone", "button", "back"], 2, "button back"),
        (["watch", "-d", "toaster"], 3, "No device is named 'toaster'"),
        (["watch", "-d", "spare i"], 3, "simmux boot"),
        (["token", "create", "x", "--expires", "soon"], 1, "with a unit"),
        (["boot", "caf\udce9"], 1, "not valid Unicode"),
        (["record", "-d", "pixel", "-o", "/dev/stdout"], 1, "goes to a file"),
    ],
)
def test_usage_errors_have_a_cause_and_exit_code(demo, hub, argv, code, expected_text):
    done = demo.run_cli(*argv)
    assert (done.returncode, expected_text in done.stderr) == (code, True), done.stderr
