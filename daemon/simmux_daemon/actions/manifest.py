"""Parses the package name and version from a compiled AndroidManifest.xml, without I/O.

The file is a sequence of chunks: a string pool, a resource id table for those strings, and then the elements.
"""

import struct
from collections.abc import Iterator

from simmux.v1.action_pb2 import App
from simmux_daemon.core.errors import create_invalid_error
from simmux_daemon.device.app_metadata import MAX_LABEL_CHARACTERS

_DOCUMENT, _STRING_POOL, _RESOURCE_IDS, _START_ELEMENT = 0x0003, 0x0001, 0x0180, 0x0102
_UTF8_FLAG = 0x100
_STRING_VALUE = 3
# Resource shrinkers remove the names of Android's attributes and keep their ids.
_VERSION_NAME_ID = 0x0101021C
# Real files have three or four chunks before the first element.
_MAX_LEADING_CHUNKS = 64
_MAX_ATTRIBUTES = 256


def read_manifest(data: bytes) -> App:
    try:
        return _parse_manifest(data)
    except struct.error, ValueError, IndexError:
        raise create_invalid_error("The APK's AndroidManifest.xml cannot be read.", "Build the app again.") from None


def _parse_manifest(data: bytes) -> App:
    pool = resource_ids = b""
    for kind, header_size, chunk in _iterate_chunks(data):
        if kind == _STRING_POOL:
            pool = chunk
        elif kind == _RESOURCE_IDS:
            resource_ids = chunk[header_size:]
        elif kind == _START_ELEMENT:
            return _parse_root_element(chunk[header_size:], pool, resource_ids)
    raise ValueError("no element")


def _iterate_chunks(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    kind, offset = struct.unpack_from("<HH", data)
    if kind != _DOCUMENT:
        raise ValueError("not compiled XML")
    for _ in range(_MAX_LEADING_CHUNKS):
        kind, header_size, size = struct.unpack_from("<HHI", data, offset)
        yield kind, header_size, data[offset : offset + size]
        offset += size


def _parse_root_element(element: bytes, pool: bytes, resource_ids: bytes) -> App:
    app = App()
    start, stride, count = struct.unpack_from("<HHH", element, 8)
    for index in range(min(count, _MAX_ATTRIBUTES)):
        name, value_type, value = struct.unpack_from("<4xI7xBI", element, start + index * stride)
        if value_type != _STRING_VALUE:
            continue
        resource_id = int.from_bytes(resource_ids[name * 4 : name * 4 + 4], "little")
        if resource_id == _VERSION_NAME_ID or _read_pool_string(pool, name) == "versionName":
            app.version = _read_pool_string(pool, value)[:MAX_LABEL_CHARACTERS]
        elif _read_pool_string(pool, name) == "package":
            app.id = _read_pool_string(pool, value)
    if not app.id:
        raise ValueError("no package")
    return app


def _read_pool_string(pool: bytes, index: int) -> str:
    header_size, flags, strings_start = struct.unpack_from("<2xH12xII", pool)
    offset = strings_start + struct.unpack_from("<I", pool, header_size + index * 4)[0]
    if not flags & _UTF8_FLAG:
        (length,) = struct.unpack_from("<H", pool, offset)
        return pool[offset + 2 : offset + 2 + length * 2].decode("utf-16-le", errors="replace")
    # The length in characters, then in bytes. Each is two bytes long if its top bit is set.
    offset += 2 if pool[offset] & 0x80 else 1
    length = pool[offset]
    if length & 0x80:
        offset += 1
        length = (length & 0x7F) << 8 | pool[offset]
    return pool[offset + 1 : offset + 1 + length].decode(errors="replace")
