"""Detects the app id of an Expo, Gradle or Xcode project, for `init`."""

import re
from pathlib import Path

from simmux.errors import SimmuxError
from simmux.files import read_text

_APP_ID_PATTERN = r"([A-Za-z][\w-]*(?:\.[\w-]+)+)"
# Each source is (file globs, pattern of the id), in order of preference.
_IOS_SOURCES = (
    (("app.json", "app.config.*"), rf"""bundleIdentifier["']?\s*:\s*["']{_APP_ID_PATTERN}["']"""),
    (
        ("*.xcodeproj/project.pbxproj", "*/*.xcodeproj/project.pbxproj"),
        rf'PRODUCT_BUNDLE_IDENTIFIER = "?{_APP_ID_PATTERN}"?;',
    ),
)
_ANDROID_SOURCES = (
    (("app.json", "app.config.*"), rf"""\bpackage["']?\s*:\s*["']{_APP_ID_PATTERN}["']"""),
    (("app/build.gradle*", "*/app/build.gradle*"), rf"""applicationId[\s=(]+["']{_APP_ID_PATTERN}["']"""),
)


def guess_app_ids(root: Path) -> dict[str, str]:
    ios, android = _find_app_id(root, _IOS_SOURCES), _find_app_id(root, _ANDROID_SOURCES)
    return {"app": ios or android, "android_app": android if ios and android != ios else ""}


def _find_app_id(root: Path, sources: tuple[tuple[tuple[str, ...], str], ...]) -> str:
    """Return "" if there are several apps. Ids of tests and extensions start with the app's id."""
    for globs, pattern in sources:
        paths = [path for glob in globs for path in root.glob(glob) if "Pods" not in path.relative_to(root).parts]
        app_ids = {app for path in paths for app in re.findall(pattern, _read_optional_text(path))}
        if app_ids:
            shortest = min(app_ids, key=len)
            return shortest if all(app.startswith(shortest) for app in app_ids) else ""
    return ""


def _read_optional_text(path: Path) -> str:
    try:
        return read_text(path)
    except SimmuxError, OSError:
        return ""
