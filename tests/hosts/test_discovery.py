import plistlib
import re
import sys

import pytest

from simmux.v1.device_pb2 import Platform
from simmux_daemon.core import process
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.hosts.machine.connection import connect
from simmux_daemon.hosts.machine.settings import MachineSettings
from simmux_daemon.hosts.sdk.discovery import Toolchain, build_discovery_script
from tests.fakes.system_path import get_system_path

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="discovery would find this Mac's own Xcode")


def write_tool(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


async def discover_toolchain(workstation, **settings):
    environment = {**workstation.environment, "PATH": f"{workstation.home}/bin:{get_system_path()}"}
    # Redirect the fixed search locations, where this machine may have its own Node.
    script = re.sub(r"/(opt/homebrew|usr/local)/bin", r"$HOME\g<0>", build_discovery_script(**settings))
    result = await process.run(["/bin/sh"], stdin=script.encode(), env=environment)
    assert result.stderr == b""
    return Toolchain.from_report(result.text.split("\n"))


@pytest.mark.parametrize(
    "path_pattern",
    [
        ".nvm/versions/node/{}/bin",
        ".local/share/fnm/node-versions/{}/installation/bin",
        "Library/Application Support/fnm/node-versions/{}/installation/bin",
        ".local/share/nvm/{}/bin",
        ".volta/tools/image/node/{}/bin",
        ".local/share/mise/installs/node/{}/bin",
        ".asdf/installs/nodejs/{}/bin",
    ],
)
async def test_version_manager_node_is_preferred_to_old_path_node(workstation_without_sdks, path_pattern):
    write_tool(workstation_without_sdks.home / "bin/node", "echo v18.20.0")
    for version in ("v9.11.2", "v22.11.0", "v22.12.0"):
        preferred_node = write_tool(
            workstation_without_sdks.home / path_pattern.format(version) / "node", f"echo {version}"
        )
    npm = write_tool(preferred_node.with_name("npm"), "")
    toolchain = await discover_toolchain(workstation_without_sdks)
    assert (toolchain.node, toolchain.node_version, toolchain.npm) == (str(preferred_node), "22.12.0", str(npm))


async def test_supported_node_on_path_is_preferred(workstation_without_sdks):
    chosen = write_tool(workstation_without_sdks.home / "bin/node", "echo v22.14.0")
    write_tool(workstation_without_sdks.home / ".nvm/versions/node/v24.0.0/bin/node", "echo v24.0.0")
    assert (await discover_toolchain(workstation_without_sdks)).node == str(chosen)


@pytest.mark.parametrize(
    ("body", "expected_text"), [("echo v18.19.1", "newest there is 18.19.1"), ("exit 1", "none was found")]
)
async def test_old_or_broken_node_is_reported_with_remedy(workstation_without_sdks, machine, body, expected_text):
    write_tool(workstation_without_sdks.home / "old/node", body)
    async with connect(machine, MachineSettings(node="~/old/node")) as connection:
        with pytest.raises(SimmuxError) as caught:
            await connection.run(["true"])
    assert caught.value.reason == Reason.REASON_SETUP_NEEDED
    assert expected_text in caught.value.message
    assert "nvm install" in caught.value.remedy


async def test_one_sdk_suffices_and_none_is_one_problem(workstation_without_sdks):
    empty_toolchain = await discover_toolchain(workstation_without_sdks)
    assert empty_toolchain.check_platforms("mini").message == "Neither Xcode nor the Android SDK is on mini."
    assert [check.name for check in empty_toolchain.list_checks("mini") if check.HasField("error")] == ["platforms"]

    write_tool(workstation_without_sdks.home / "elsewhere/platform-tools/adb", "")
    android = await discover_toolchain(workstation_without_sdks, android_sdk="~/elsewhere")
    assert android.platforms == {Platform.PLATFORM_ANDROID}
    assert android.environment["ANDROID_HOME"] == str(workstation_without_sdks.home / "elsewhere")
    assert not any(check.HasField("error") for check in android.list_checks("mini"))


async def test_xcode_is_found_when_command_line_tools_are_selected(workstation_without_sdks):
    write_tool(workstation_without_sdks.home / "bin/xcode-select", "echo /Library/Developer/CommandLineTools")
    write_tool(workstation_without_sdks.home / "bin/xcrun", "")
    assert not (await discover_toolchain(workstation_without_sdks)).platforms

    developer = workstation_without_sdks.home / "Applications/Xcode-27.0.app/Contents/Developer"
    developer.mkdir(parents=True)
    toolchain = await discover_toolchain(workstation_without_sdks)
    assert toolchain.platforms == {Platform.PLATFORM_IOS}
    assert toolchain.environment["DEVELOPER_DIR"] == str(developer)


@pytest.mark.parametrize(
    ("version", "is_supported"), [("16.4", False), ("26.0.1", True), ("27.1", True), ("28.0", False)]
)
async def test_only_supported_xcode_versions_are_used(workstation_without_sdks, version, is_supported):
    (developer := workstation_without_sdks.home / "Xcode.app/Contents/Developer").mkdir(parents=True)
    manifest = {"BuildVersion": "2", "CFBundleShortVersionString": version, "CFBundleVersion": "24553"}
    developer.with_name("version.plist").write_bytes(plistlib.dumps(manifest))
    write_tool(workstation_without_sdks.home / "bin/xcode-select", 'echo "$HOME/Xcode.app/Contents/Developer"')
    write_tool(workstation_without_sdks.home / "Android/Sdk/platform-tools/adb", "")
    toolchain = await discover_toolchain(workstation_without_sdks)
    assert (Platform.PLATFORM_IOS in toolchain.platforms) == is_supported
    xcode = next(check for check in toolchain.list_checks("mini") if check.name == "xcode")
    assert version in xcode.finding and xcode.HasField("error") != is_supported

    toolchain.uses_pinned_hub = False
    assert (Platform.PLATFORM_IOS in toolchain.platforms) == (version != "16.4")


async def test_xcrun_is_not_run_without_developer_directory(workstation_without_sdks):
    write_tool(workstation_without_sdks.home / "bin/xcode-select", "exit 2")
    write_tool(workstation_without_sdks.home / "bin/xcrun", 'touch "$HOME/dialog"')
    assert not (await discover_toolchain(workstation_without_sdks)).platforms
    assert not (workstation_without_sdks.home / "dialog").exists()


async def test_intel_node_is_skipped_on_apple_silicon(workstation_without_sdks):
    write_tool(workstation_without_sdks.home / "bin/uname", '[ "$1" = -s ] && echo Darwin || echo x86_64')
    write_tool(workstation_without_sdks.home / "bin/sysctl", "echo 1")
    intel = write_tool(workstation_without_sdks.home / "bin/node", '[ "$1" = -p ] && echo x64 || echo v22.14.0')
    assert (
        f"{intel} is built for Intel"
        in (await discover_toolchain(workstation_without_sdks, node=str(intel))).check_node_version("mini").message
    )

    native = write_tool(
        workstation_without_sdks.home / ".nvm/versions/node/v22.12.0/bin/node",
        '[ "$1" = -p ] && echo arm64 || echo v22.12.0',
    )
    toolchain = await discover_toolchain(workstation_without_sdks)
    assert toolchain.arch == "arm64"
    assert toolchain.node in (str(native), "/opt/homebrew/bin/node", "/usr/local/bin/node")


def test_intel_mac_reports_why_ios_is_unavailable():
    intel = Toolchain(system="Darwin", arch="x86_64", xcode="/Applications/Xcode.app/Contents/Developer")
    assert "Apple silicon" in intel.check_platforms("mini").message


async def test_invalid_path_setting_is_named_in_error(workstation_without_sdks):
    toolchain = await discover_toolchain(workstation_without_sdks, node="~/bin/", android_sdk="~/Android/sdk")
    assert "`node` in config.toml is ~/bin/" in toolchain.check_node_version("mini").message
    assert "`android_sdk` in config.toml is ~/Android/sdk" in toolchain.check_platforms("mini").message
    assert next(check for check in toolchain.list_checks("mini") if check.name == "android sdk").HasField("error")
