"""`simmux selftest` against the demo phones."""

import json

import pytest

from simmux.v1 import action_pb2 as actions
from simmux.v1.automation_pb2 import DeviceCloseRequest, DeviceOpenRequest
from simmux.v1.device_pb2 import ORIENTATION_LANDSCAPE_LEFT

BROWSER = "com.apple.mobilesafari"


def run_selftest(demo, tmp_path, *argv):
    done = demo.run_cli("selftest", "-o", tmp_path / "report.json", *argv)
    report_text = (tmp_path / "report.json").read_text()
    return done, report_text, {result["check"]: result for result in json.loads(report_text)["results"]}


def read_state(client):
    return (
        client.action_service.GetSettings(actions.GetSettingsRequest(device="iphone")).settings,
        client.action_service.GetClipboard(actions.GetClipboardRequest(device="iphone")).text,
        client.action_service.GetForegroundApp(actions.GetForegroundAppRequest(device="iphone")).app_id,
        [device.holder for device in client.devices()],
    )


def test_selftest_passes_and_restores_the_device(demo, tmp_path):
    with demo.create_client() as client:
        settings = actions.Settings(appearance=actions.APPEARANCE_DARK, orientation=ORIENTATION_LANDSCAPE_LEFT)
        client.action_service.UpdateSettings(actions.UpdateSettingsRequest(device="iphone", settings=settings))
        client.action_service.SetClipboard(actions.SetClipboardRequest(device="iphone", text="clipboard-secret"))
        client.action_service.LaunchApp(actions.LaunchAppRequest(device="iphone", app_id=BROWSER))
        state = read_state(client)
        done, report_text, results = run_selftest(demo, tmp_path, "-d", "iphone")
        assert done.returncode == 0, done.stdout + done.stderr
        assert read_state(client) == state
    assert {result["status"] for result in results.values()} == {"passed"}
    assert {"first frame", "tree", "Unicode text", "logs", "appearance", "clipboard"} <= set(results)
    assert sum(name.startswith("tap in") for name in results) == 4
    assert "874x402" in results["tap in landscape-right"]["detail"]
    assert "install" in json.loads(report_text)["untested_capabilities"]
    assert not [text for text in ("clipboard-secret", str(demo.home), "iPhone Demo") if text in report_text]


def test_failed_check_is_reported_without_its_message(demo, tmp_path):
    done, report_text, results = run_selftest(demo, tmp_path, "-d", "pixel", "--app", "com.example.absent")
    assert done.returncode and "checks failed on demo/Pixel_Demo" in done.stderr
    assert (results["launch"]["status"], results["launch"]["detail"]) == ("failed", "REASON_APP_NOT_INSTALLED")
    assert results["first frame"]["status"] == "passed"
    assert "Unicode text" not in results
    assert "com.example.absent" in done.stdout and "com.example.absent" not in report_text


@pytest.mark.parametrize(("device", "expected_text"), [("Spare_Pixel", "is off"), ("webrtc", "other")])
def test_unavailable_device_is_rejected(demo, tmp_path, device, expected_text):
    with demo.create_client("agent", "other") as client:
        list(client.automation_service.DeviceOpen(DeviceOpenRequest(device="webrtc")))
        done = demo.run_cli("selftest", "-d", device, cwd=tmp_path)
        client.automation_service.DeviceClose(DeviceCloseRequest(device="webrtc"))
    assert done.returncode and expected_text in done.stderr
    assert not list(tmp_path.iterdir())
