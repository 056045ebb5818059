"""Reads an app's metadata from a real `.app`, `.ipa` or `.apk`. Both readers raise ValueError for other files."""

import plistlib
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from xml.parsers.expat import ExpatError

from simmux_daemon.demo.model.system import App

MAX_MANIFEST_BYTES = 4 << 20
_STRING_POOL, _START_ELEMENT, _UTF8_FLAG, _NO_STRING = 0x0001, 0x0102, 0x100, 0xFFFFFFFF


def _read_member(archive_file: Path | BinaryIO, pattern: str) -> bytes:
    try:
        with zipfile.ZipFile(archive_file) as archive:
            for name in archive.namelist():
                if re.fullmatch(pattern, name):
                    with archive.open(name) as member:
                        return member.read(MAX_MANIFEST_BYTES)
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(str(error)) from error
    raise ValueError("the archive has no manifest")


def _derive_uid(app_id: str) -> int:
    return 10_300 + zlib.crc32(app_id.encode()) % 9000


def read_ios_app(path: Path) -> App:
    try:
        if path.is_dir():
            with (path / "Info.plist").open("rb") as file:
                info = plistlib.loads(file.read(MAX_MANIFEST_BYTES))
        else:
            info = plistlib.loads(_read_member(path, r"Payload/[^/]+\.app/Info\.plist"))
        app_id = str(info["CFBundleIdentifier"])
        executable = str(info.get("CFBundleExecutable", path.stem))
        schemes = (s.lower() for kind in info.get("CFBundleURLTypes", []) for s in kind.get("CFBundleURLSchemes", []))
        name = str(info.get("CFBundleDisplayName") or info.get("CFBundleName") or executable)
        version = str(info.get("CFBundleShortVersionString") or info.get("CFBundleVersion") or "1.0")
        return App(app_id, name, executable, _derive_uid(app_id), version, schemes=tuple(schemes))
    except (OSError, ExpatError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(str(error)) from error


def _parse_string_pool(pool: bytes) -> list[str]:
    header_size, _, count, _, flags, start = struct.unpack_from("<HIIIII", pool, 2)
    strings = []
    for offset in struct.unpack_from(f"<{count}I", pool, header_size):
        position = start + offset
        if flags & _UTF8_FLAG:
            position += 2 if pool[position] & 0x80 else 1
            position += 2 if pool[position] & 0x80 else 1
            strings.append(pool[position : pool.index(0, position)].decode(errors="replace"))
        else:
            (length,) = struct.unpack_from("<H", pool, position)
            strings.append(pool[position + 2 : position + 2 + 2 * length].decode("utf-16-le", errors="replace"))
    return strings


def _parse_elements(manifest: bytes) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each element of Android's binary XML, with its string attributes."""
    strings: list[str] = []
    position = 8
    while position < len(manifest):
        kind, header_size, size = struct.unpack_from("<HHI", manifest, position)
        chunk, position = manifest[position : position + size], position + max(size, 8)
        if kind == _STRING_POOL:
            strings = _parse_string_pool(chunk)
        elif kind == _START_ELEMENT:
            _, name, first, stride, count = struct.unpack_from("<IIHHH", chunk, header_size)
            attributes = {}
            for n in range(count):
                _, key, raw, _, value_type, data = struct.unpack_from(
                    "<III3sBI", chunk, header_size + first + n * stride
                )
                if raw != _NO_STRING or value_type == 3:
                    attributes[strings[key]] = strings[data if raw == _NO_STRING else raw]
            yield strings[name], attributes


def read_apk(file: Path | BinaryIO) -> App:
    try:
        elements = list(_parse_elements(_read_member(file, r"AndroidManifest\.xml")))
        app_id, version = elements[0][1]["package"], elements[0][1].get("versionName", "1.0")
    except (struct.error, LookupError) as error:
        raise ValueError("corrupt XML binary file") from error

    def list_attribute_values(tag: str, key: str) -> list[str]:
        return [attributes[key] for name, attributes in elements if name == tag and key in attributes]

    name = next(iter(list_attribute_values("application", "label")), app_id.rpartition(".")[2].title())
    schemes = tuple(list_attribute_values("data", "scheme"))
    declared = tuple(list_attribute_values("uses-permission", "name"))
    return App(app_id, name, name, _derive_uid(app_id), version, schemes=schemes, declared_permissions=declared)
