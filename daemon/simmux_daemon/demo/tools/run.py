"""Dispatches an argv to a simulated tool."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.tools.adb import run_adb, run_emulator
from simmux_daemon.demo.tools.console import Console, Exit
from simmux_daemon.demo.tools.ios_permissions import run_permissions_cli
from simmux_daemon.demo.tools.plist import run_plutil
from simmux_daemon.demo.tools.simctl import run_simctl


async def run_tool(registry: PhoneRegistry, argv: Sequence[str], console: Console) -> int:
    """Return the exit status, which is 127 for a tool that the demo does not simulate."""
    return await console.run_for_status(_dispatch_command(registry, argv, console))


async def _dispatch_command(registry: PhoneRegistry, argv: Sequence[str], console: Console) -> None:
    match [PurePosixPath(argv[0]).name, *argv[1:]]:
        case ["env", assignment, *remainder] if remainder:
            await _dispatch_command(
                registry, ["env", *remainder] if "=" in assignment and "=" in remainder[0] else remainder, console
            )
        case ["xcrun", "simctl", *remainder]:
            await run_simctl(registry, remainder, console)
        case ["xcrun", "--find" | "-f", "simctl"]:
            console.print("/Applications/Xcode.app/Contents/Developer/usr/bin/simctl")
        case ["xcrun", utility, *_]:
            raise Exit(72, f'xcrun: error: unable to find utility "{utility}", not a developer tool or in PATH')
        case ["adb", *remainder]:
            await run_adb(registry, remainder, console)
        case ["emulator", *remainder]:
            await run_emulator(registry, remainder, console)
        case ["plutil", *remainder]:
            run_plutil(remainder, console)
        case ["node", script, "permissions", *remainder] if script.endswith("serve-sim.js"):
            run_permissions_cli(registry, remainder, console)
        case ["serve-sim", "permissions", *remainder]:
            run_permissions_cli(registry, remainder, console)
        case _:
            raise Exit(127, f"{argv[0]}: command not found")
