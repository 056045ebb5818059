"""Writes the last commit of `clients/go` to a directory that Go reads as a module proxy (`GOPROXY=file://…`)."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

MODULE_PATH = "simmux.dev/simmux"
SOURCE_DIRECTORY = "clients/go"


def run_git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", *arguments], cwd=Path(__file__).parent.parent)


def pack_module(output_directory: Path) -> str:
    """Return the pseudo-version. It names the commit, because Go rejects a version whose content changes."""
    timestamp, commit = run_git("log", "-1", "--format=%ct %H").decode().split()
    committed_at = datetime.fromtimestamp(int(timestamp), UTC)
    version = f"v0.0.0-{committed_at:%Y%m%d%H%M%S}-{commit[:12]}"
    info = json.dumps({"Version": version, "Time": committed_at.isoformat()}).encode()
    tree = f"{commit}:{SOURCE_DIRECTORY}"
    files = {
        "@latest": info,
        "@v/list": b"",
        f"@v/{version}.info": info,
        f"@v/{version}.mod": run_git("show", f"{tree}/go.mod"),
        f"@v/{version}.zip": run_git("archive", "--format=zip", f"--prefix={MODULE_PATH}@{version}/", tree),
    }
    (output_directory / MODULE_PATH / "@v").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (output_directory / MODULE_PATH / name).write_bytes(content)
    return version


if __name__ == "__main__":
    print(f"{MODULE_PATH}@{pack_module(Path(sys.argv[1]))}")
