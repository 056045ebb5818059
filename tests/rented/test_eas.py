"""An EAS host when Expo responds normally."""

import asyncio
import json

import pytest

from simmux.v1.action_pb2 import APPEARANCE_DARK, COLOR_FILTER_GRAYSCALE, TEXT_SIZE_EXTRA_LARGE, Settings
from simmux.v1.device_pb2 import Capability, DeviceState
from simmux.v1.errors_pb2 import Reason
from simmux.v1.host_pb2 import HostState
from simmux.v1.screen_pb2 import BUTTON_HOME, InputEvent
from tests.fakes.eas import PROJECT
from tests.fakes.eas_tunnel import Tunnel
from tests.harness import wait_until_async
from tests.rented.harness import boot_pool, expect_safe_error, list_rented, read_ledger, supervise_eas_host

APP = "dev.simmux.demo"


async def test_create_request_has_limits_and_is_recorded_first(tmp_path, expo):
    (tmp_path / "app.json").write_text(json.dumps({"extra": {"eas": {"projectId": PROJECT}}}))
    create, steps = expo.script.add_fault("create", "hold"), []
    async with supervise_eas_host(
        tmp_path, expo, project_id=None, project_dir="~", run_minutes=20, tags=["Team"]
    ) as supervisor:
        assert {pool.name: list(pool.models) for pool in supervisor.devices if pool.billed} == {
            "eas/ios": ["iPhone 17 Pro", "iPad Air"],
            "eas/android": ["Pixel 9"],
        }
        booting = asyncio.create_task(
            supervisor.host.boot("android", "pixel 9", lambda step: steps.append(step.message))
        )
        await wait_until_async(lambda: create.reached)
        (entry,) = read_ledger(tmp_path)
        create.release()
        device = await booting

        assert expo.get_session(device).order == {
            "appId": PROJECT,
            "platform": "ANDROID",
            "type": "AGENT_DEVICE",
            "name": f"simmux-eas-{entry['key']}",
            "tags": ["simmux", f"simmux-{entry['key']}", "Team"],
            "maxRunTimeMinutes": 20,
            "maxIdleTimeMinutes": 10,
            "android": {"deviceIdentifier": "pixel_9"},
        }
        assert [step.split()[0] for step in steps] == ["Creating", "Waiting", "Starting", "Connecting"]
        (listed,) = list_rented(supervisor)
        assert (listed.display_name, listed.state, listed.billed) == ("Pixel 9", DeviceState.DEVICE_STATE_RUNNING, True)
        assert listed.expire_time.seconds - listed.start_time.seconds == 20 * 60
        assert [(entry["id"], entry["account"]) for entry in read_ledger(tmp_path)] == [(device, "ada")]
        assert [check.finding for check in await supervisor.host.run_checks()] == [
            f"ada, by the host's `token`; acme pays for {PROJECT}",
            "1 of 2 rented",
        ]
        assert device in (await expect_safe_error(supervisor.host.shutdown("android"))).remedy


async def test_run_minutes_above_the_account_limit_names_the_setting(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo, run_minutes=60) as supervisor:
        error = await expect_safe_error(boot_pool(supervisor))
    assert "run_minutes is 60, and Expo allows more than 40 only" in error.remedy and not expo.own_sessions


async def test_model_is_validated_only_if_expo_lists_models(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        assert "iPad Air" in (await expect_safe_error(boot_pool(supervisor, "ios", "Nokia"))).remedy
    expo.script.add_fault("models", (400, {"errors": [{"message": 'Cannot query field "profiles"'}]}))
    async with supervise_eas_host(tmp_path, expo, ios_model="iPhone 18", ios_build_id=PROJECT) as supervisor:
        await boot_pool(supervisor)
    assert [(session.order["ios"], session.order["buildId"]) for session in expo.own_sessions] == [
        ({"deviceIdentifier": "iPhone 18"}, PROJECT)
    ]


@pytest.mark.parametrize(
    ("settings", "expected_text"),
    [
        ({"token": "canary-wrong"}, "does not accept the credential from the host's `token`"),
        ({"token": None}, "no Expo credential"),
        ({"project_id": "00000000-1111-4222-8333-444444444444"}, "does not exist"),
        ({}, "not enabled for the account acme"),
    ],
)
async def test_host_reports_why_it_cannot_rent(tmp_path, expo, settings, expected_text):
    expo.is_enabled = bool(settings)
    async with supervise_eas_host(tmp_path, expo, **settings) as supervisor:
        assert supervisor.state == HostState.HOST_STATE_FAILING and expected_text in supervisor.problem.message
        assert expected_text in (await expect_safe_error(boot_pool(supervisor))).message
        assert expected_text in (await supervisor.host.run_checks())[0].error.message
    assert not expo.sessions and not read_ledger(tmp_path)


async def test_sessions_with_same_udid_stay_separate(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        devices = await asyncio.gather(boot_pool(supervisor), boot_pool(supervisor))
        first, second = (expo.get_session(device).tunnel for device in devices)
        assert first.worker.id == second.worker.id
        sink = supervisor.host.create_backend(devices[1]).input
        await sink.send(InputEvent(button=BUTTON_HOME))
        await sink.flush()
        assert (len(first.worker.phone.inputs), len(second.worker.phone.inputs)) == (0, 1)

        # Only input triggers the keep-alive command.
        await wait_until_async(lambda: second.agent_device.commands)
        assert not first.agent_device.commands
        await sink.close()


async def test_failed_job_is_reported_and_stopped(tmp_path, expo):
    expo.final_status = "QUEUED"
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        booting = asyncio.create_task(boot_pool(supervisor))
        (session,) = await wait_until_async(lambda: expo.own_sessions)
        session.job_errors, session.job_status = ["No runner has that device."], "ERRORED"
        error = await expect_safe_error(booting)
        assert error.reason == Reason.REASON_BOOT_FAILED and "No runner has that device" in error.message
        assert not expo.live_sessions


async def test_session_without_preview_is_stopped(tmp_path, expo):
    expo.has_preview = False
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        assert "cors_origins" in (await expect_safe_error(boot_pool(supervisor))).remedy
        assert expo.own_sessions and not expo.live_sessions


@pytest.mark.parametrize("status", ["STOPPED", "ERRORED"])
async def test_session_ended_by_expo_is_removed_with_cause(tmp_path, expo, status):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        session = expo.get_session(device := await boot_pool(supervisor))
        if status == "ERRORED":
            session.job_errors = [f"Crashed: --token {session.tunnel.token} {session.tunnel.preview_token}"]
        expo.end_session(session, status)
        await wait_until_async(lambda: not list_rented(supervisor) and not read_ledger(tmp_path))
        expected_text = {"STOPPED": "idle for 10 minutes", "ERRORED": "Crashed: --token … …"}[status]
        assert expected_text in supervisor.host.get_end_cause(device).message


async def test_errors_omit_url_of_preview_without_token(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        device = await boot_pool(supervisor, "android")
        backend = supervisor.host.create_backend(device)
        expo.get_session(device).tunnel.is_dead = True
        errors = [
            await expect_safe_error(backend.input.send(InputEvent(button=BUTTON_HOME))),
            await expect_safe_error(backend.tree.read(0)),
        ]
        assert all("127.0.0.1" not in str(error) for error in errors)
        assert "tunnel that is down" in errors[1].message


@pytest.mark.parametrize("has_actions", [True, False], ids=["typed actions", "an old worker"])
async def test_ios_settings_are_written_and_read_back(tmp_path, expo, monkeypatch, has_actions):
    monkeypatch.setattr(Tunnel, "has_actions", has_actions)
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        device = await boot_pool(supervisor)
        driver, tunnel = supervisor.host.create_backend(device).driver, expo.get_session(device).tunnel
        change = Settings(appearance=APPEARANCE_DARK, text_size=TEXT_SIZE_EXTRA_LARGE)
        assert (Capability.CAPABILITY_COLOR_FILTER in list_rented(supervisor)[0].capabilities) == has_actions
        if has_actions:
            change.MergeFrom(Settings(color_filter=COLOR_FILTER_GRAYSCALE, increase_contrast=True, voice_over=True))
        await driver.write_settings(change)
        read_back = await driver.read_settings()
        assert all(getattr(read_back, field.name) == value for field, value in change.ListFields())
        assert tunnel.worker.phone.settings["appearance"] == "dark"
        assert bool(tunnel.agent_device.commands) != has_actions


async def test_ios_text_goes_to_foreground_app(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        device = await boot_pool(supervisor)
        driver, phone = supervisor.host.create_backend(device).driver, expo.get_session(device).tunnel.worker.phone
        await driver.open_url("https://example.test/")
        expo.background.call(phone.launch_app, phone.apps[APP])
        await driver.type_text("é")
        assert phone.foreground_id == APP


@pytest.mark.parametrize("platform", ["ios", "android"])
async def test_logs_have_only_new_app_lines_and_mark_crash(tmp_path, expo, platform):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        device = await boot_pool(supervisor, platform)
        phone = expo.get_session(device).tunnel.worker.phone
        expo.background.call(phone.log.write, phone.apps[APP], "info", "App", "earlier")
        async with supervisor.host.create_backend(device).driver.follow_logs(APP) as lines:
            expo.background.call(phone.log.write, None, "info", "System", "of the system")
            expo.background.call(phone.log.write, phone.apps[APP], "info", "App", "later")
            expo.background.call(phone.crash_app)
            first, second = await anext(lines), await anext(lines)
        assert (first.message, first.crash, second.crash) == ("later", False, True)
