import asyncio
import gzip
import io
import os
import plistlib
import shutil
import stat
import struct
import tarfile
import threading
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux.upload import Upload
from simmux.v1.device_pb2 import Platform
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.actions import archive, uploads
from simmux_daemon.actions.builds import open_build
from simmux_daemon.actions.manifest import read_manifest
from tests.fakes.demo_builds import build_binary_manifest, make_app
from tests.platforms.scripted_runner import APP, expect_error

IOS, ANDROID = Platform.PLATFORM_IOS, Platform.PLATFORM_ANDROID
INFO = {"CFBundleIdentifier": APP, "CFBundleExecutable": "A"}
BUNDLE = [("A.app/Info.plist", plistlib.dumps(INFO)), ("A.app/A", b"code")]


# An entry's content is bytes for a file, and a string for a link's target.
def build_zip(entries, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        for name, content in entries:
            info = zipfile.ZipInfo(name)
            info.external_attr = stat.S_IFLNK << 16 if isinstance(content, str) else 0
            file.writestr(info, content, method)
    return packed.getvalue()


def build_tar(entries, link_type=tarfile.SYMTYPE):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as file:
        for name, content in entries:
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname = link_type, content
                file.addfile(info)
            else:
                info.size = len(content)
                file.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def open_upload(directory, data, platform=IOS):
    (directory / "spool").mkdir(exist_ok=True)
    (directory / "spool/upload").write_bytes(data)
    return open_build(directory / "spool/upload", platform, threading.Event())


async def iterate_chunks(data):
    yield data


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("pack", [build_zip, build_tar])
@pytest.mark.parametrize(
    "entries",
    [
        [("../../escaped", b"x")],
        [("A.app/../../../escaped", b"x")],
        [("..\\..\\escaped", b"x")],
        [("{outside}/escaped", b"x")],
        [("A.app/link", "{outside}")],
        [("A.app/link", "../../..")],
        [("A.app/link", "missing/../../../..")],
        [("beside", b"x"), ("A.app/link", "../beside")],
        [("A.app/link", "../../.."), ("A.app/link/escaped", b"x")],
        [("A.app/here", "."), ("A.app/up", "here/here/../..")],
        [("A.app/here", "."), ("A.app/here/link", "x")],
        [("A.app/loop", "loop")],
        [("A.app/A", "Info.plist")],
        [("A.app/A/under-a-file", b"x")],
        [(".", b"x")],
    ],
    ids=str,
)
def test_escaping_or_conflicting_archive_is_rejected(tmp_path, pack, entries):
    def substitute_path(text):
        return text.format(outside=tmp_path) if isinstance(text, str) else text

    with expect_error("INVALID_ARGUMENT"):
        open_upload(
            tmp_path, pack([*BUNDLE, *((substitute_path(name), substitute_path(content)) for name, content in entries)])
        )
    assert list(tmp_path.iterdir()) == [tmp_path / "spool"] and not list(tmp_path.glob("spool/escaped"))


def test_tar_hard_links_are_confined_and_fifos_rejected(tmp_path):
    build = open_upload(tmp_path, build_tar([*BUNDLE, ("A.app/B", "A.app/A")], tarfile.LNKTYPE))
    assert (build.path / "B").read_bytes() == b"code"
    for kind in (tarfile.LNKTYPE, tarfile.FIFOTYPE):
        with expect_error("INVALID_ARGUMENT"):
            open_upload(tmp_path, build_tar([*BUNDLE, ("A.app/B", "../upload")], kind))


def test_archive_bombs_are_rejected_before_extraction(tmp_path, monkeypatch):
    huge = tarfile.TarInfo("A.app/huge")
    huge.size = 2**30
    with expect_error("LIMIT_EXCEEDED", "unpacked size"):
        open_upload(tmp_path, gzip.compress(huge.tobuf()))
    huge.type = tarfile.XHDTYPE
    with expect_error("LIMIT_EXCEEDED", "index"):
        open_upload(tmp_path, gzip.compress(huge.tobuf()))
    with expect_error("INVALID_ARGUMENT", "deflate"):
        open_upload(tmp_path, build_zip(BUNDLE, zipfile.ZIP_BZIP2))
    with expect_error("LIMIT_EXCEEDED", "directories"):
        open_upload(tmp_path, build_zip([("a/" * 100 + "x", b"")]))
    monkeypatch.setattr(archive, "EXPANSION_FLOOR_BYTES", 2**20)
    with expect_error("LIMIT_EXCEEDED", "unpacked size"):
        open_upload(tmp_path, build_zip([*BUNDLE, ("A.app/zeros", bytes(2**23))]))
    monkeypatch.setattr(archive, "MAX_ENTRIES", 1)
    with expect_error("LIMIT_EXCEEDED", "entries"):
        open_upload(tmp_path, build_zip(BUNDLE))
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["upload"]


@pytest.mark.parametrize(
    "data",
    [build_zip(BUNDLE)[:-10], build_tar(BUNDLE)[:2048], gzip.compress(build_tar(BUNDLE))[:-4]],
    ids=["zip", "tar", "gz"],
)
def test_truncated_archive_is_rejected(tmp_path, data):
    with expect_error("INVALID_ARGUMENT", "truncated"):
        open_upload(tmp_path, data)


@given(
    st.sampled_from([build_zip(BUNDLE), build_tar(BUNDLE)[:3072], gzip.compress(build_tar(BUNDLE), mtime=0)]), st.data()
)
def test_corrupt_archive_opens_or_is_rejected(tmp_path_factory, packed, data):
    damaged = bytearray(packed)
    for offset, byte in data.draw(
        st.dictionaries(st.integers(0, len(packed) - 1), st.integers(0, 255), max_size=4)
    ).items():
        damaged[offset] = byte
    try:
        assert open_upload(tmp_path_factory.mktemp("damaged"), damaged).path.is_dir()
    except SimmuxError as error:
        assert error.reason in (Reason.REASON_INVALID_ARGUMENT, Reason.REASON_LIMIT_EXCEEDED)


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_without_the_utf8_flag_are_decoded(tmp_path, encoding):
    name = "Zoë".encode(encoding)
    placeholder = "Q" * len(name)
    make_app(tmp_path / "source", name=placeholder).joinpath(placeholder).unlink()
    packed = Path(shutil.make_archive(tmp_path / "build", "zip", tmp_path / "source")).read_bytes()
    renamed = packed.replace(f"{placeholder}.app".encode(), name + b".app")
    assert open_upload(tmp_path, renamed).path.name == "Zoë.app"


@pytest.mark.parametrize("compress", [True, False])
def test_app_directory_survives_upload_unchanged(tmp_path, compress):
    app = make_app(tmp_path, name="Zoë")
    (app / "Frameworks/Empty").mkdir(parents=True)
    (app / "Frameworks/lib").write_bytes(os.urandom(2**21))
    (app / "Frameworks/lib").chmod(0o755)
    (app / "current").symlink_to("Frameworks/lib")
    os.utime(app / "Info.plist", (0, 0))

    def read_contents(root):
        return {
            path.relative_to(root): (path.is_symlink(), os.access(path, os.X_OK), path.is_file() and path.read_bytes())
            for path in root.rglob("*")
        }

    sent = b"".join(request.chunk for request in Upload("d", f"{app}/", compress=compress).generate_requests())
    assert read_contents(open_upload(tmp_path, sent).path) == read_contents(app)


def test_client_rejects_path_that_is_not_a_build(tmp_path):
    with expect_error("INVALID_ARGUMENT", "not a build"):
        Upload("d", tmp_path)
    with expect_error("INVALID_ARGUMENT", "No such file"):
        Upload("d", tmp_path / "missing.apk")


def test_finder_and_windows_zips_are_accepted(tmp_path):
    extras = [("__MACOSX/A.app/._A", b""), ("A.app/._A", b""), ("A.app/Watch/W.app/Info.plist", b"")]
    build = open_upload(tmp_path, build_zip([(name.replace("/", "\\"), content) for name, content in BUNDLE + extras]))
    assert build.app.id == APP and os.access(build.path / "A", os.X_OK) and not (build.path / "._A").exists()


@pytest.mark.parametrize(
    ("data", "platform", "cause"),
    [
        (b"", IOS, "empty"),
        (b"<html>Sign in</html>", ANDROID, "not a build"),
        (build_zip(BUNDLE), ANDROID, "not an APK"),
        (build_zip([("BundleConfig.pb", b"")]), ANDROID, "aab"),
        (build_zip([("AndroidManifest.xml", b"<manifest/>")]), ANDROID, "cannot be read"),
        (build_zip([("AndroidManifest.xml", build_binary_manifest("-x;y", "1"))]), ANDROID, "not an app id"),
        (build_zip([("Info.plist", b"")]), IOS, "no .app"),
        (build_zip([*BUNDLE, ("B.app/B", b"")]), IOS, "A.app, B.app"),
        (build_zip([("A.app/Contents/Info.plist", b"")]), IOS, "not an iOS app"),
        (build_zip([("A.app/Info.plist", b"<plist><dict>")]), IOS, "cannot be read"),
        (
            build_zip([("A.app/Info.plist", plistlib.dumps({**INFO, "CFBundleSupportedPlatforms": ["iPhoneOS"]}))]),
            IOS,
            "real device",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_file_type_error_names_the_cause(tmp_path, data, platform, cause):
    with expect_error("INVALID_ARGUMENT", cause):
        open_upload(tmp_path, data, platform)


@given(st.dictionaries(st.integers(0, 250), st.integers(0, 255), max_size=6), st.integers(0, 400))
def test_corrupt_manifest_parses_or_is_rejected(changes, length):
    damaged = bytearray(build_binary_manifest(APP, "1.0", ["android.permission.CAMERA"]))
    for offset, byte in changes.items():
        damaged[offset] = byte
    try:
        assert read_manifest(bytes(damaged[:length])).id
    except SimmuxError as error:
        assert error.reason == Reason.REASON_INVALID_ARGUMENT


def test_shrunk_manifest_with_utf8_strings_parses():
    package = "com." + "x" * 200
    strings = [b"\0\0\0", b"\x07\x07package\0", b"\x02\x032\xce\xb2\0", b"\x80\xcc\x80\xcc" + package.encode() + b"\0"]
    offsets = struct.pack("<4I", *(sum(map(len, strings[:index])) for index in range(4)))
    body = offsets + b"".join(strings)
    pool = struct.pack("<HHI5I", 1, 28, 28 + len(body), 4, 0, 0x100, 44, 0) + body
    resource_ids = struct.pack("<HHII", 0x180, 8, 12, 0x0101021C)
    element = struct.pack("<HHI16x6H", 0x102, 16, 76, 20, 20, 2, 0, 0, 0)
    element += b"".join(struct.pack("<iIiHBBI", -1, name, -1, 8, 0, 3, value) for name, value in ((0, 2), (1, 3)))
    app = read_manifest(struct.pack("<HHI", 3, 8, 0) + pool + resource_ids + element)
    assert (app.id, app.version) == (package, "2β")


async def test_stalled_upload_times_out_and_is_removed(tmp_path, monkeypatch):
    async def stall_upload():
        yield b"PK"
        await asyncio.Event().wait()

    monkeypatch.setattr(uploads, "UPLOAD_IDLE_TIMEOUT_SECONDS", 0.01)
    with expect_error("TIMED_OUT"):
        async with uploads.receive_build(stall_upload(), 0, IOS, tmp_path):
            pass
    assert not list(tmp_path.iterdir())


async def test_cancellation_stops_extraction_and_removes_files(tmp_path, monkeypatch):
    started, outcomes = threading.Event(), []

    def open_build_slowly(upload, platform, cancelled):
        started.set()
        cancelled.wait(45)
        try:
            return open_build(upload, platform, cancelled)
        except archive.UnpackCancelledError:
            outcomes.append("abandoned")
            raise

    monkeypatch.setattr(uploads, "open_build", open_build_slowly)
    task = asyncio.create_task(uploads.receive_build(iterate_chunks(build_zip(BUNDLE)), 0, IOS, tmp_path).__aenter__())
    await asyncio.to_thread(started.wait, 45)
    task.cancel()
    await asyncio.wait([task])
    assert outcomes == ["abandoned"] and not list(tmp_path.iterdir())


async def test_unwritable_directory_raises_storage_failed(tmp_path):
    (tmp_path / "file").touch()
    with expect_error("STORAGE_FAILED"):
        async with uploads.receive_build(iterate_chunks(b"PK"), 0, IOS, tmp_path / "file/uploads"):
            pass
