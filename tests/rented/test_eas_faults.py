"""Each Expo response is lost, delayed or failed in turn. Every session is released, and the limit is enforced."""

import asyncio
import json
import math
import random
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import DEVICE_STATE_UNREACHABLE
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.hosts.eas import api, reclaim, session
from simmux_daemon.hosts.rental import ledger as ledger_module
from tests.fakes.eas import LOGIN, PROJECT, TOKEN, UNAUTHORIZED_TOKEN, Session, build_error_body
from tests.harness import wait_until_async
from tests.rented.harness import (
    CANARY,
    advance_wall_clock,
    boot_pool,
    expect_safe_error,
    list_rented,
    read_ledger,
    supervise_eas_host,
)

UNKNOWN_OUTCOMES = {
    "lost": "drop",
    "late": "hold",
    "502": (502, "<html>Bad Gateway</html>"),
    "408": (408, ""),
    "garbled": (200, "{not json"),
    "empty": (200, {"data": {}}),
    "transient": (200, build_error_body(f"Try again with {TOKEN}", isTransient=True)),
    "server error": (200, build_error_body("Oops", "SYSTEM")),
    "server error as 400": (400, build_error_body("Oops", errorCode="INTERNAL_SERVER_ERROR")),
    "errors beside data": (200, {**build_error_body("Partial"), "data": {"deviceRunSession": None}}),
}
every_unknown_outcome = pytest.mark.parametrize("outcome", UNKNOWN_OUTCOMES.values(), ids=UNKNOWN_OUTCOMES)


@pytest.fixture
def short_request_timeouts(monkeypatch, outcome):
    if outcome == "hold":
        monkeypatch.setattr(api, "REQUEST_SECONDS", 1.0)
        monkeypatch.setattr(api, "STOP_SECONDS", 1.0)


@every_unknown_outcome
@pytest.mark.usefixtures("short_request_timeouts")
async def test_create_with_unknown_outcome_is_found_and_not_repeated(tmp_path, expo, outcome):
    expo.script.add_fault("create", outcome, ran=True)
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        error = await expect_safe_error(boot_pool(supervisor))
        assert error.reason == Reason.REASON_HOST_UNAVAILABLE and "may have been created" in error.message
        assert len(expo.own_sessions) == expo.script.calls["create"] == 1
        assert not expo.live_sessions and not read_ledger(tmp_path)


@every_unknown_outcome
@pytest.mark.usefixtures("short_request_timeouts")
async def test_failed_poll_or_stop_is_retried(tmp_path, expo, outcome):
    expo.script.add_fault("poll", outcome)
    expo.script.add_fault("stop", outcome, ran=outcome == "drop")
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        await supervisor.host.shutdown(await boot_pool(supervisor))
        assert expo.script.calls["stop"] == 2
        assert not expo.live_sessions and not read_ledger(tmp_path)


@every_unknown_outcome
@pytest.mark.usefixtures("short_request_timeouts")
async def test_failed_listing_is_not_treated_as_empty(tmp_path, expo, outcome, monkeypatch):
    monkeypatch.setattr(
        reclaim, "RELEASE_POLICY", replace(reclaim.RELEASE_POLICY, unconfirmed_timeout=0, search_timeout=0)
    )
    expo.script.add_fault("create", "drop", ran=True)
    expo.script.add_fault("list", outcome)
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        await expect_safe_error(boot_pool(supervisor))
        await wait_until_async(lambda: not expo.live_sessions and not read_ledger(tmp_path))


async def test_lost_create_counts_until_unconfirmed_timeout(tmp_path, expo, monkeypatch):
    expo.script.add_fault("create", "drop")
    async with supervise_eas_host(tmp_path, expo, max_sessions=1) as supervisor:
        await expect_safe_error(boot_pool(supervisor))
        assert "still checking" in (await expect_safe_error(boot_pool(supervisor))).message
        advance_wall_clock(monkeypatch, 4 * 3600)
        await boot_pool(supervisor)
        # Sleep time counts towards the unconfirmed timeout. Only awake time ends the search.
        assert sorted(entry["state"] for entry in read_ledger(tmp_path)) == ["missing", "open"]
        monkeypatch.setattr(reclaim, "RELEASE_POLICY", replace(reclaim.RELEASE_POLICY, unconfirmed_timeout=0))
        await wait_until_async(lambda: len(read_ledger(tmp_path)) == 1)


@pytest.mark.parametrize(
    ("outcome", "expected_text"),
    [
        ((200, build_error_body("Concurrency limit reached")), "Concurrency limit reached"),
        ((403, ""), "does not accept the credential"),
        ((429, "Slow down"), "HTTP 429"),
        ((400, {"errors": [{"message": 'Cannot query field "id"'}]}), "Upgrade simmux"),
    ],
)
@pytest.mark.parametrize("ran", [False, True], ids=["truthful", "yet created"])
async def test_rejected_create_frees_capacity_and_is_checked_once(tmp_path, expo, outcome, expected_text, ran):
    expo.script.add_fault("create", outcome, ran=ran)
    async with supervise_eas_host(tmp_path, expo, max_sessions=1) as supervisor:
        error = await expect_safe_error(boot_pool(supervisor))
        assert error.reason == Reason.REASON_HOST_REFUSED and expected_text in str(error)
        assert not expo.live_sessions and not read_ledger(tmp_path)
        await boot_pool(supervisor)


async def test_late_session_that_fails_to_stop_counts_again(tmp_path, expo, monkeypatch):
    monkeypatch.setattr(reclaim, "RELEASE_POLICY", replace(reclaim.RELEASE_POLICY, unconfirmed_timeout=0))
    expo.script.add_fault("create", "drop")
    failing = expo.script.add_fault("stop", (502, "Bad Gateway"), times=10**6)
    async with supervise_eas_host(tmp_path, expo, max_sessions=1) as supervisor:
        await expect_safe_error(boot_pool(supervisor))
        (entry,) = read_ledger(tmp_path)
        assert entry["state"] == "missing"
        expo.sessions.append(late_session := Session(f"simmux-eas-{entry['key']}", [], order={"platform": "IOS"}))
        try:
            await wait_until_async(lambda: supervisor.problem)
            assert (await expect_safe_error(boot_pool(supervisor))).reason == Reason.REASON_NO_CAPACITY
            assert [entry["id"] for entry in read_ledger(tmp_path)] == [late_session.id]
            late_session.name = "renamed"
        finally:
            failing.release()
        await wait_until_async(lambda: not expo.live_sessions and not read_ledger(tmp_path))


async def test_concurrent_boots_never_exceed_limit(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo, max_sessions=3) as supervisor:
        outcomes = await asyncio.gather(*(boot_pool(supervisor, "android") for _ in range(12)), return_exceptions=True)
        reasons = [outcome.reason for outcome in outcomes if isinstance(outcome, SimmuxError)]
        assert reasons == [Reason.REASON_NO_CAPACITY] * 9
        assert len({device.name for device in list_rented(supervisor)}) == 3
    assert expo.max_live_count == 3 and not expo.live_sessions


async def test_two_hosts_of_one_project_are_independent(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo, "eas") as first:
        kept_id = await boot_pool(first)
        async with supervise_eas_host(tmp_path, expo, "eas_2") as second:
            await boot_pool(second)
        assert [live.id for live in expo.live_sessions] == [entry["id"] for entry in read_ledger(tmp_path)] == [kept_id]


async def test_boot_cancelled_during_create_waits_for_id(tmp_path, expo):
    create = expo.script.add_fault("create", "hold")
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        booting = asyncio.create_task(boot_pool(supervisor))
        await wait_until_async(lambda: create.reached)
        booting.cancel()
        await asyncio.wait([booting])
        create.release()
        await wait_until_async(lambda: expo.own_sessions and not expo.live_sessions and not read_ledger(tmp_path))
        assert expo.script.calls["list"] == 0


@pytest.mark.parametrize(
    "outcome",
    [
        "drop",
        (200, {"data": {"deviceRunSession": {"ensureDeviceRunSessionStopped": {"id": "x", "status": "IN_PROGRESS"}}}}),
    ],
)
async def test_failed_stop_is_reported_counted_and_retried(tmp_path, expo, outcome):
    async with supervise_eas_host(tmp_path, expo, max_sessions=1) as supervisor:
        device = await boot_pool(supervisor)
        failing = expo.script.add_fault("stop", outcome, times=math.inf)
        assert "may still run" in (await expect_safe_error(supervisor.host.shutdown(device))).message
        await wait_until_async(lambda: supervisor.problem and device in supervisor.problem.message)
        assert [(unreleased.name, unreleased.state) for unreleased in list_rented(supervisor)] == [
            (f"eas/{device}", DEVICE_STATE_UNREACHABLE)
        ]
        assert (await expect_safe_error(boot_pool(supervisor))).reason == Reason.REASON_NO_CAPACITY
        failing.release()
        await wait_until_async(lambda: not expo.live_sessions and not read_ledger(tmp_path) and not supervisor.problem)
        assert not list_rented(supervisor)


async def test_close_during_outage_retries_then_reports_failure(tmp_path, expo, monkeypatch):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        await boot_pool(supervisor)
        expo.script.add_fault("stop", "drop", times=6)
    assert not expo.live_sessions

    monkeypatch.setattr("simmux_daemon.hosts.rental.host.CLOSE_SECONDS", 0.3)
    with pytest.raises(SimmuxError, match="may still run"):
        async with supervise_eas_host(tmp_path, expo) as supervisor:
            await boot_pool(supervisor)
            expo.script.add_fault("stop", "drop", times=math.inf)
    assert [entry["id"] for entry in read_ledger(tmp_path)] == [live.id for live in expo.live_sessions]


async def test_close_retries_session_whose_earlier_stop_failed(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        device, outage = await boot_pool(supervisor), expo.script.add_fault("stop", "drop", times=math.inf)
        assert "may still run" in (await expect_safe_error(supervisor.host.shutdown(device))).message
        outage.times = 5
    assert not expo.live_sessions and not read_ledger(tmp_path)


async def test_start_tolerates_rate_limit_but_not_long_outage(tmp_path, expo, monkeypatch):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        expo.script.add_fault("poll", (429, "Slow down"), times=3)
        await supervisor.host.shutdown(await boot_pool(supervisor))
        monkeypatch.setattr(session, "OUTAGE_SECONDS", 0.05)
        expo.script.add_fault("poll", "drop", times=math.inf)
        assert (await expect_safe_error(boot_pool(supervisor))).reason == Reason.REASON_HOST_UNAVAILABLE
        assert len(expo.own_sessions) == 2 and not expo.live_sessions


async def test_outage_does_not_end_running_session(tmp_path, expo):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        await boot_pool(supervisor)
        outage = expo.script.add_fault("poll", (503, ""), times=math.inf)
        await wait_until_async(lambda: supervisor.problem)
        assert len(list_rented(supervisor)) == len(expo.live_sessions) == 1
        outage.release()
        await wait_until_async(lambda: not supervisor.problem)


@pytest.mark.parametrize(
    ("final_status", "reason"), [("QUEUED", Reason.REASON_NO_CAPACITY), ("STARTING", Reason.REASON_TIMED_OUT)]
)
async def test_start_that_times_out_is_stopped(tmp_path, expo, monkeypatch, final_status, reason):
    expo.final_status = final_status
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        booting = asyncio.create_task(boot_pool(supervisor))
        await wait_until_async(lambda: expo.script.calls["poll"] > 3)
        advance_wall_clock(monkeypatch, 31 * 60)
        assert (await expect_safe_error(booting)).reason == reason
        assert not expo.live_sessions


async def test_run_limit_is_enforced_across_sleep(tmp_path, expo, monkeypatch):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        device = await boot_pool(supervisor)
        advance_wall_clock(monkeypatch, 30 * 60)
        await wait_until_async(lambda: not expo.live_sessions and not list_rented(supervisor))
        assert "run limit of 30 minutes" in supervisor.host.get_end_cause(device).message


async def test_previous_login_still_stops_its_session(tmp_path, expo):
    state = tmp_path / ".expo/state.json"
    state.parent.mkdir()
    state.write_text(json.dumps({"auth": {"sessionSecret": LOGIN}}))
    async with supervise_eas_host(tmp_path, expo, token=None) as supervisor:
        await boot_pool(supervisor)
        assert CANARY not in (tmp_path / "ledger.json").read_text()
        state.write_text("{}")
    assert not expo.live_sessions


async def test_sweep_by_other_account_fails_and_names_original(tmp_path, expo, monkeypatch, caplog):
    monkeypatch.setenv("EXPO_TOKEN", TOKEN)
    async with supervise_eas_host(tmp_path, expo, token=None) as supervisor:
        await boot_pool(supervisor)
        stale_ledger = (tmp_path / "ledger.json").read_text()
    (tmp_path / "ledger.json").write_text(stale_ledger)
    monkeypatch.setenv("EXPO_TOKEN", UNAUTHORIZED_TOKEN)
    async with supervise_eas_host(tmp_path, expo, token=None) as supervisor:
        await wait_until_async(lambda: "started by the account ada" in str(supervisor.problem))
        assert len(read_ledger(tmp_path)) == 1
        advance_wall_clock(monkeypatch, 25 * 3600)
        await wait_until_async(lambda: not read_ledger(tmp_path))
    assert "its entry is removed" in caplog.text


@pytest.mark.parametrize("token", ["canary-new", None], ids=["by another", "by EXPO_TOKEN"])
async def test_replacement_token_stops_session_of_revoked_token(tmp_path, expo, monkeypatch, token):
    monkeypatch.setenv("EXPO_TOKEN", "" if token else "canary-new")
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        await boot_pool(supervisor)
        stale_ledger = (tmp_path / "ledger.json").read_text()
        assert (tmp_path / "ledger.json").stat().st_mode & 0o077 == 0
    (tmp_path / "ledger.json").write_text(stale_ledger)
    expo.own_sessions[0].status = "IN_PROGRESS"
    expo.accounts = {"Bearer canary-new": "ada"}
    async with supervise_eas_host(tmp_path, expo, token=token):
        await wait_until_async(lambda: not expo.live_sessions and not read_ledger(tmp_path))


FORMAT_1 = """{
  "version": 1,
  "entries": [
    {"key": "5d41402abc4b2a76b9719d911017c592", "kind": "eas", "host": "eas", "url": "URL", "recorded_at": WHEN,
     "state": "open", "id": "known", "project_id": "PROJECT", "account": "ada", "token": "TOKEN"},
    {"key": "7d793037a0760186574b0282f2f435e7", "kind": "eas", "host": "eas", "url": "URL", "recorded_at": WHEN,
     "state": "missing", "id": "", "project_id": "PROJECT", "account": "ada", "token": "TOKEN"}
  ]
}"""


def write_stale_ledger(home, expo, age):
    text = FORMAT_1
    for name, value in {"URL": expo.url, "WHEN": time.time() - age, "PROJECT": PROJECT, "TOKEN": TOKEN}.items():
        text = text.replace(name, str(value))
    (home / "ledger.json").write_text(text)
    expo.sessions += [
        Session("Renamed", [], "IN_PROGRESS", {"platform": "IOS"}, id="known"),
        Session("simmux-eas-7d793037a0760186574b0282f2f435e7", [], "QUEUED", {"platform": "IOS"}),
    ]
    return text


async def test_ledger_format_1_round_trips(tmp_path, expo):
    text, file = write_stale_ledger(tmp_path, expo, age=60), ledger_module.Ledger(tmp_path / "ledger.json")
    file.put_entry(file.read()[-1])
    assert json.loads(file.path.read_text()) == json.loads(text)
    async with supervise_eas_host(tmp_path, expo):
        await wait_until_async(lambda: not expo.live_sessions and not read_ledger(tmp_path))


async def test_rejected_stop_frees_capacity_only_for_deleted_session(tmp_path, expo):
    write_stale_ledger(tmp_path, expo, age=3600)
    for number in range(120):
        expo.add_foreign_session(f"other {number}")
    expo.script.add_fault("stop", (200, build_error_body("Not found")), times=math.inf)
    known, unnamed = expo.own_sessions
    expo.sessions.remove(unnamed)
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        assert "may still run" in (await expect_safe_error(supervisor.host.shutdown("known"))).message
        expo.sessions.remove(known)
        await supervisor.host.shutdown("known")
        assert [entry["state"] for entry in read_ledger(tmp_path)] == ["missing"]


async def test_entries_of_unresponsive_service_expire(tmp_path, expo, monkeypatch):
    write_stale_ledger(tmp_path, expo, age=25 * 3600)
    for operation in ("stop", "list"):
        expo.script.add_fault(operation, (502, ""), times=math.inf)
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        await wait_until_async(lambda: supervisor.problem and expo.script.calls["stop"] > 1)
        assert len(read_ledger(tmp_path)) == 2
        monkeypatch.setattr(reclaim, "RELEASE_POLICY", replace(reclaim.RELEASE_POLICY, search_timeout=0))
        await wait_until_async(lambda: not read_ledger(tmp_path))


async def test_close_reports_sessions_that_may_still_run(tmp_path, expo, monkeypatch):
    monkeypatch.setattr("simmux_daemon.hosts.rental.host.CLOSE_SECONDS", 0.1)
    create = expo.script.add_fault("create", "hold")
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        booting = asyncio.create_task(boot_pool(supervisor))
        await wait_until_async(lambda: create.reached)
        assert "may still run" in (await expect_safe_error(supervisor.stop())).message
        await expect_safe_error(booting)
    create.release()
    expo.script.add_fault("stop", (502, ""), times=math.inf)
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        await wait_until_async(lambda: supervisor.problem)
        assert "may still run" in (await expect_safe_error(supervisor.stop())).message


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"{",
        b"\xff\xfe",
        b'{"version": 2, "entries": []}',
        b'{"version": 1, "entries": [{"token": "canary"}]}',
        b"[" * 100_000,
    ],
    ids=["empty", "cut short", "not UTF-8", "newer", "incomplete entry", "deep"],
)
async def test_unreadable_ledger_blocks_create_but_not_stop(tmp_path, expo, content):
    async with supervise_eas_host(tmp_path, expo) as supervisor:
        device = await boot_pool(supervisor)
        (tmp_path / "ledger.json").write_bytes(content)
        error = await expect_safe_error(boot_pool(supervisor))
        assert error.reason == Reason.REASON_BAD_CONFIG and "ledger.json cannot be read" in error.message
        await wait_until_async(lambda: "ledger.json" in str(supervisor.problem))
        await supervisor.host.shutdown(device)
        assert len(expo.own_sessions) == 1 and not expo.live_sessions
        assert (tmp_path / "ledger.json").read_bytes() == content

        (tmp_path / "ledger.json").write_bytes(b'\xef\xbb\xbf{"version": 1,\r\n"entries": []}')
        await boot_pool(supervisor)


async def test_full_disk_blocks_create_but_not_stop(tmp_path, expo, monkeypatch):
    def raise_storage_error(*_):
        raise SimmuxError(Reason.REASON_STORAGE_FAILED, "No space left on device.")

    async with supervise_eas_host(tmp_path, expo) as supervisor:
        device = await boot_pool(supervisor)
        with monkeypatch.context() as full:
            full.setattr(ledger_module, "write_atomically", raise_storage_error)
            assert (await expect_safe_error(boot_pool(supervisor))).reason == Reason.REASON_STORAGE_FAILED
            await supervisor.host.shutdown(device)
            assert len(expo.own_sessions) == 1 and not expo.live_sessions
        await wait_until_async(lambda: not read_ledger(tmp_path))


@pytest.mark.parametrize("seed", range(3))
async def test_random_boots_stops_and_faults_leak_no_session(tmp_path, expo, seed):
    rng = random.Random(seed)
    outcomes = [outcome for outcome in UNKNOWN_OUTCOMES.values() if outcome != "hold"]

    async def boot_and_stop_randomly(supervisor):
        for _ in range(6):
            operation = rng.choice(["create", "poll", "list", "stop", "account"])
            expo.script.add_fault(operation, rng.choice(outcomes), ran=operation == "create" or rng.random() < 0.5)
            with suppress(SimmuxError, TimeoutError):
                async with asyncio.timeout(rng.choice([0.005, 0.02, 30])):
                    device = await boot_pool(supervisor, "android")
                    if rng.random() < 0.8:
                        await supervisor.host.shutdown(device)

    async with supervise_eas_host(tmp_path, expo, max_sessions=3) as supervisor:
        await asyncio.gather(*(boot_and_stop_randomly(supervisor) for _ in range(4)))
    async with supervise_eas_host(tmp_path, expo):
        await wait_until_async(lambda: not expo.live_sessions and not read_ledger(tmp_path))
    assert 0 < expo.max_live_count <= 3
