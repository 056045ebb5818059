"""The verbs as commands: exit codes, claims from one command to the next, and files."""

import io
import signal
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from simmux.v1.daemon_pb2 import GetDaemonRequest
from tests.harness import DEFAULT_TIMEOUT, SIMMUX, wait_until


@pytest.mark.parametrize(
    ("words", "code", "expected_text"),
    [
        (["tpa"], 1, "Did you mean `tap`?"),
        (["tap"], 1, "needs `target`"),
        (["tap", "x", "--cuont", "2"], 1, "no such flag"),
        (["type", "two", "words"], 1, "Quote text"),
        (["swipe", "down", "100", "-d", "iphone"], 1, "takes a direction, or"),
        (["wait", "x", "--timeout", "5000"], 1, "In seconds"),
        (["wait", "2", "--timeout", "0", "-d", "iphone"], 124, "did not appear"),
        (["wait", "2", "-d", "iphone"], 1, "text:2"),
        (["wait", "500ms", "-d", "iphone"], 1, "reads as a duration"),
        (["screenshot", "iphone"], 1, "write -d iphone"),
        (["screenshot", "demo/pixel"], 1, "write -d demo/pixel"),
        (["app", "reset", "pixel"], 1, "write -d pixel"),
        (["snapshot", "iphone"], 1, "-d DEVICE"),
        (["watch", "iphone"], 1, "-d DEVICE"),
        (["shutdown", "spare i", "-d", "spare_p"], 1, "given twice"),
        (["device_open", "iphone", "-d", "pixel"], 1, "given twice"),
        (["run", "[]", "-d", "iphone", "-d", "pixel"], 1, "more than once"),
        (["run", "[]", "--vars", "a=1", "--vars", "a=2"], 1, "more than once"),
        (["snapshot", "-d", "spare i"], 3, "device_open"),
        (["snapshot"], 1, "3 devices are running"),
        (["flow", "run", "absent"], 1, "No flow is named"),
        (["app", "launch", "com.absent", "-d", "iphone"], 2, "com.absent"),
        (["snapshot", "-d", "toaster"], 3, "No device is named"),
        (["doctor", "-d", "spare i"], 3, "Failed: device"),
        (["tap", "id:absent", "-d", "iphone"], 4, "id:absent"),
        (["wait", "id:absent", "--timeout", "0.1", "-d", "iphone"], 124, "id:absent"),
    ],
)
def test_failure_exit_codes(cli, words, code, expected_text):
    done = cli.run(*words)
    assert (done.returncode, expected_text in done.stderr) == (code, True), done.stderr


def test_claim_persists_across_commands(cli, daemon):
    daemon.hub.reset("pixel", "menu")
    assert cli.run("device_open", "pixel", "--as", "ann").returncode == 0
    refused = cli.run("tap", "id:open-list", "-d", "pixel", "--as", "bob")
    assert (refused.returncode, "ann" in refused.stderr, daemon.hub.get_inputs("pixel")) == (3, True, [])
    assert "3 devices are running" in cli.run("snapshot", "--as", "bob").stderr
    assert cli.run("tap", "id:open-list", "--as", "ann").returncode == 0
    assert daemon.hub.get_state("pixel")["screen"] == "list"
    assert cli.run("device_close", "pix", "--as", "ann").returncode == 0
    assert "held by" not in cli.run("devices").stdout
    assert "3 devices are running" in cli.run("snapshot", "--as", "ann").stderr


def test_stopped_default_device_is_not_replaced(cli, project):
    (project / "simmux.toml").write_text('device = "iphone"')
    assert cli.run("device_open", "spare_p").returncode == 0
    assert cli.run("shutdown", "spare_p").returncode == 0
    assert "the device that you opened" in cli.run("tap", "xy:9,9").stderr
    assert cli.run("device_close").returncode == 0
    assert "* demo/DE300001" in cli.run("devices").stdout


def test_stdin_text_is_utf8_in_an_ascii_locale(cli, daemon):
    daemon.hub.reset("iphone", "notes")
    cli.environment |= {"SIMMUX_DEVICE": "iphone", "PYTHONIOENCODING": "cp1252"}
    cli.run("tap", "id:note")
    assert "日本語" in cli.run("type", "--stdin", "--snapshot", input="\ufeff-日本語\r\n").stdout
    assert daemon.hub.get_state("iphone")["fields"]["note"] == "-日本語"


def test_type_rejects_a_secret_placeholder(cli, daemon):
    daemon.hub.reset("iphone", "notes")
    cli.environment |= {"SIMMUX_DEVICE": "iphone", "SIMMUX_VAR_PIN": "4711"}
    cli.run("tap", "id:note")
    assert "Use `run`" in cli.run("type", "{{ pin }}").stderr
    cli.run("type", "{{ template }}")
    assert daemon.hub.get_state("iphone")["fields"]["note"] == "{{ template }}"


def test_failed_batch_prints_the_screen_before_the_error(cli, daemon):
    daemon.hub.reset("iphone", "menu")
    done = cli.run("run", "--steps", "-", "-d", "iphone", input='[{"screenshot": "first.PNG"}, {"tap": "id:absent"}]')
    assert (done.returncode, "#open-list" in done.stdout, "id:absent" in done.stderr) == (4, True, True)
    assert Image.open(cli.directory / ".simmux/screenshots/first.jpg").format == "JPEG"


def test_screenshot_to_a_file_is_full_size_unless_scaled(cli):
    cli.run("screenshot", "-d", "iphone", "-o", "full.png")
    assert Image.open(cli.directory / "full.png").size == (1206, 2622)
    command = [*SIMMUX, "screenshot", "-d", "iphone", "-o", "-", "--scale", "300"]
    piped = Image.open(io.BytesIO(subprocess.run(command, env=cli.environment, capture_output=True).stdout))
    assert (piped.format, piped.height) == ("PNG", 300)


def test_remaining_verbs_reach_the_device(cli, daemon):
    daemon.hub.reset("pixel", "list")
    cli.environment["SIMMUX_DEVICE"] = "pixel"
    for words, expected_text in (
        (["doctor"], "All is well"),
        (["measure", "id:row-2"], "Row 2"),
        (["swipe", "200,600", "200,400"], "changed"),
        (["permission", "allow", "camera"], "camera"),
        (["settings", "Appearance", "DARK"], "dark"),
        (["open", "simmuxdemo://x?a=1&b=$(c)", "--expect-app", "dev.simmux.demo"], "dev.simmux.demo"),
    ):
        done = cli.run(*words)
        assert done.returncode == 0 and expected_text in done.stdout, done
    state = daemon.hub.get_state("pixel")
    assert (state["link"], state["settings"]["appearance"]) == ("simmuxdemo://x?a=1&b=$(c)", "dark")


def get_saved_path(result):
    assert result.returncode == 0, result.stderr
    return Path(result.stdout.rpartition("Saved ")[2].strip())


def test_positional_file_names_are_files(cli):
    cli.environment["SIMMUX_DEVICE"] = "pixel"
    assert cli.run("screenshot", "out.png").returncode == 0
    assert Image.open(cli.directory / "out.png").format == "PNG"
    assert get_saved_path(cli.run("screenshot", "--name", "iphone")).name == "iphone.jpg"
    assert get_saved_path(cli.run("screenshot", "pix")).name == "pix.jpg"
    (cli.directory / "steps.json").write_text('[{"back": true}]')
    assert "Checked 1 step" in cli.run("run", "steps.json", "--dry-run").stdout


def test_named_screenshot_of_a_flow_is_kept_for_each_device(cli, daemon):
    assert cli.run("flow", "save", "shot", "--steps", '[{"screenshot": "home"}]').returncode == 0
    iphone_path = get_saved_path(cli.run("flow", "run", "shot", "-d", "iphone"))
    iphone_image = iphone_path.read_bytes()
    pixel_path = get_saved_path(cli.run("flow", "run", "shot", "-d", "pixel"))
    assert iphone_path.read_bytes() == iphone_image != pixel_path.read_bytes()
    assert (cli.directory / ".simmux/screenshots/home.jpg").read_bytes() == pixel_path.read_bytes()
    assert get_saved_path(cli.run("flow", "run", "shot", "-d", "demo/Pixel_Demo")) == pixel_path


def test_screenshots_outside_a_project_share_one_temporary_directory(cli, tmp_path):
    (cli.directory / "simmux.toml").unlink()
    (temporary_directory := tmp_path / "tmp").mkdir()
    cli.environment["TMPDIR"] = str(temporary_directory)
    paths = {get_saved_path(cli.run("screenshot", "-d", "pixel")) for _ in range(2)}
    (directory,) = temporary_directory.iterdir()
    assert set(directory.rglob("*.jpg")) == paths and len(paths) == 2 and directory.stat().st_mode & 0o077 == 0
    directory.symlink_to(directory.rename(tmp_path / "elsewhere"))
    assert "not a directory that you own" in cli.run("screenshot", "-d", "pixel").stderr


@pytest.mark.parametrize("interruption", ["ctrl-c", "shutdown"])
def test_interrupted_batch_prints_the_steps_that_ran(cli, daemon, interruption):
    assert cli.run("boot", "spare_p").returncode == 0
    daemon.hub.reset("Spare_Pixel", "menu")
    steps = '[{"tap": "id:open-list"}, {"tap": "id:row-2"}, {"wait": "id:never", "timeout": 600}]'
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [*SIMMUX, "run", steps, "-d", "spare_p"]
    with (
        daemon.create_client() as client,
        subprocess.Popen(command, env=cli.environment, cwd=cli.directory, **pipes) as batch,
    ):
        try:
            daemon.hub.wait_for_state("Spare_Pixel", DEFAULT_TIMEOUT, screen="detail")
            batch.send_signal(signal.SIGINT) if interruption == "ctrl-c" else client.shutdown("spare_p")
            stdout, stderr = batch.communicate(timeout=DEFAULT_TIMEOUT)
            wait_until(lambda: client.daemon_service.GetDaemon(GetDaemonRequest()).call_count == 1)
        finally:
            batch.kill()
            client.shutdown("spare_p")
    assert batch.returncode == (130 if interruption == "ctrl-c" else 3) and "Traceback" not in stderr
    assert stdout.startswith("[demo/Spare_Pixel] 1. ") and stdout.count("#open-list") == 1, stdout
