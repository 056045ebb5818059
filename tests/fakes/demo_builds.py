"""Builds that the demo phones can install. The id `dev.simmux.demo` selects the demo app."""

import plistlib
import struct
import zipfile

_NO_INDEX = 0xFFFFFFFF


def make_app(directory, bundle_id="dev.simmux.demo", name="SimmuxDemo", version="2.0", schemes=()):
    """Write `NAME.app` in `directory`, and return its path."""
    app = directory / f"{name}.app"
    app.mkdir(parents=True)
    info = {
        "CFBundleIdentifier": bundle_id,
        "CFBundleExecutable": name,
        "CFBundleName": name,
        "CFBundleShortVersionString": version,
        "CFBundleSupportedPlatforms": ["iPhoneSimulator"],
        "CFBundleURLTypes": [{"CFBundleURLSchemes": list(schemes)}],
    }
    (app / "Info.plist").write_bytes(plistlib.dumps(info, fmt=plistlib.FMT_BINARY))
    (app / name).write_bytes(b"\xcf\xfa\xed\xfe")
    (app / name).chmod(0o755)
    return app


def _build_chunk(kind, header, body):
    return struct.pack("<HHI", kind, 8 + len(header), 8 + len(header) + len(body)) + header + body


def build_binary_manifest(package, version, permissions=()):
    """Return AndroidManifest.xml as aapt compiles it, with a UTF-16 string pool."""
    strings = []

    def intern_string(text):
        if text not in strings:
            strings.append(text)
        return strings.index(text)

    def build_element(name, attributes, inner=b""):
        position, tag = struct.pack("<II", 1, _NO_INDEX), struct.pack("<II", _NO_INDEX, intern_string(name))
        start = tag + struct.pack("<6H", 20, 20, len(attributes), 0, 0, 0)
        for key, value in attributes.items():
            start += struct.pack(
                "<IIIHBBI", _NO_INDEX, intern_string(key), intern_string(value), 8, 0, 3, intern_string(value)
            )
        return _build_chunk(0x0102, position, start) + inner + _build_chunk(0x0103, position, tag)

    permission_elements = b"".join(build_element("uses-permission", {"name": name}) for name in permissions)
    document = build_element("manifest", {"versionName": version, "package": package}, permission_elements)
    offsets, data = b"", b""
    for text in strings:
        offsets += struct.pack("<I", len(data))
        data += struct.pack("<H", len(text)) + text.encode("utf-16-le") + b"\0\0"
    header = struct.pack("<5I", len(strings), 0, 0, 28 + len(offsets), 0)
    return _build_chunk(0x0003, b"", _build_chunk(0x0001, header, offsets + data + bytes(-len(data) % 4)) + document)


def make_apk(directory, package="dev.simmux.demo", version="2.0", permissions=()):
    """Write `PACKAGE.apk` in `directory`, and return its path."""
    path = directory / f"{package}.apk"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("AndroidManifest.xml", build_binary_manifest(package, version, permissions))
        archive.writestr("classes.dex", b"dex\n035\0")
    return path
