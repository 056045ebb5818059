"""Detects an uploaded build's format, unpacks it and reads its app metadata. All functions block."""

import os
import plistlib
import secrets
import threading
from dataclasses import dataclass
from pathlib import Path

from simmux.v1.action_pb2 import App
from simmux.v1.device_pb2 import Platform
from simmux_daemon.actions import archive, validation
from simmux_daemon.actions.manifest import read_manifest
from simmux_daemon.core.errors import create_invalid_error, create_limit_error
from simmux_daemon.device.app_metadata import parse_app_info

MAX_MANIFEST_BYTES = 4 * 2**20

_MANIFEST = "AndroidManifest.xml"
_FORMATS_REMEDY = "Give an .apk for Android; for iOS, a simulator build as an .app, .ipa, .zip or .tar.gz."


@dataclass(frozen=True)
class Build:
    app: App
    # An `.apk` file or an `.app` directory.
    path: Path


def open_build(upload: Path, platform: Platform.ValueType, cancelled: threading.Event) -> Build:
    """Unpack or rename `upload` within its own directory. The original file is consumed."""
    with upload.open("rb") as file:
        header = file.read(512)
    is_zip, is_gzip = header.startswith(b"PK"), header.startswith(b"\x1f\x8b")
    if not (is_zip or is_gzip or header[257:262] == b"ustar"):
        raise create_invalid_error("The file is not a build." if header else "The file is empty.", _FORMATS_REMEDY)

    if is_zip and (app := _read_apk(upload)):
        if platform != Platform.PLATFORM_ANDROID:
            raise create_invalid_error("This is an Android build, and the device is not Android.", _FORMATS_REMEDY)
        # adb requires the `.apk` extension.
        return Build(app, upload.rename(upload.with_name("build.apk")))
    if platform == Platform.PLATFORM_ANDROID:
        raise create_invalid_error("This is not an APK, and the device is Android.", _FORMATS_REMEDY)

    # With a random name, no symlink in the archive can leave the directory and re-enter it.
    root = upload.with_name(secrets.token_hex(8))
    if is_zip:
        archive.unpack_zip(upload, root, cancelled)
    else:
        archive.unpack_tar(upload, root, cancelled, gzipped=is_gzip)
    upload.unlink()
    bundle = _find_bundle(root)
    return Build(_read_bundle(bundle), bundle)


def _read_apk(path: Path) -> App | None:
    with archive.open_zip(path) as package:
        names = package.namelist()
        if "BundleConfig.pb" in names:
            remedy = "Build an APK: `assembleDebug`."
            raise create_invalid_error("This is an app bundle (.aab), which no device installs.", remedy)
        if _MANIFEST not in names:
            return None
        if package.getinfo(_MANIFEST).file_size > MAX_MANIFEST_BYTES:
            raise create_limit_error(_MANIFEST, "4 MiB")
        with package.open(_MANIFEST) as manifest:
            app = read_manifest(manifest.read(MAX_MANIFEST_BYTES))
    app.id = validation.validate_app_id(app.id)
    return app


def _find_bundle(root: Path) -> Path:
    bundles = []
    for parent, names, _ in os.walk(root):
        directories = [Path(parent, name) for name in names if name != "__MACOSX"]
        bundles += [directory for directory in directories if directory.suffix == ".app" and not directory.is_symlink()]
        # Skip nested bundles, such as a watch app.
        names[:] = [directory.name for directory in directories if directory.suffix != ".app"]
    if not bundles:
        raise create_invalid_error("The archive contains no .app.", "Pack the .app directory itself, not its contents.")
    if len(bundles) > 1:
        bundle_names = ", ".join(sorted(bundle.name for bundle in bundles)[:5])
        remedy = "Install one of them at a time."
        raise create_invalid_error(f"The archive contains several apps: {bundle_names}.", remedy)
    return bundles[0]


def _read_bundle(bundle: Path) -> App:
    plist = bundle / "Info.plist"
    if not plist.is_file():
        message = f"{bundle.name} has no Info.plist at its top, so it is not an iOS app."
        raise create_invalid_error(message, _FORMATS_REMEDY)
    if plist.stat().st_size > MAX_MANIFEST_BYTES:
        raise create_limit_error("Info.plist", "4 MiB")
    content = plist.read_bytes()
    try:
        info = plistlib.loads(content)
    except Exception:  # plistlib propagates the exceptions of its underlying parsers.
        info = None
    if not isinstance(info, dict) or not isinstance(app_id := info.get("CFBundleIdentifier"), str):
        remedy = "Build the app again."
        raise create_invalid_error(f"{bundle.name}'s Info.plist cannot be read, or has no bundle id.", remedy)
    if info.get("CFBundleSupportedPlatforms") == ["iPhoneOS"]:
        raise create_invalid_error(
            f"{bundle.name} was built for a real device, and a simulator cannot run it.",
            "Build it with `-sdk iphonesimulator`, or with `ios.simulator: true` on EAS.",
        )
    # An archive created on Windows has no file modes.
    for entry in bundle.iterdir():
        if entry.name == info.get("CFBundleExecutable") and entry.is_file():
            entry.chmod(0o755)
    return parse_app_info(validation.validate_app_id(app_id), info)
