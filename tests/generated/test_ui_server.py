"""The UI server's jar matches its source, and its Java code runs under Robolectric."""

import os
import zipfile
from pathlib import Path

import pytest

from simmux_daemon.platforms.android.uiautomator import Display, parse_hierarchy
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.tree import Kind, Layer, TreeFeature
from simmux_daemon.upstream.ui_server import protocol
from tests.automation.trees import create_view
from tests.generated.toolchains import make_with_maven, run_tool
from tests.harness import ROOT, require_tool

TARGET = ROOT / "android/ui-server/target"
API_LEVELS = [26, 37]
JVM_FLAGS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/jdk.internal.access=ALL-UNNAMED",
    "--enable-native-access=ALL-UNNAMED",
    "-Drobolectric.offline=true",
    f"-Drobolectric.dependency.dir={TARGET}/sdks",
    # The tests draw nothing and use no TLS, and these native libraries are slow to load.
    "-Drobolectric.graphicsMode=LEGACY",
    "-Drobolectric.sqliteMode=LEGACY",
    "-Drobolectric.conscryptMode=OFF",
]


@pytest.fixture(scope="module", autouse=True)
def build_server():
    require_tool("java")
    make_with_maven("ui-server")


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    """Runs UiServerTest.java, which saves the server's output for each API level."""
    directory = tmp_path_factory.mktemp("ui-server")
    classpath = [TARGET / "classes", TARGET / "test-classes"]
    for path in map(Path, (TARGET / "classpath.txt").read_text().split(os.pathsep)):
        if path.suffix == ".aar":
            # A JVM cannot load an AAR, only the jar in it.
            with zipfile.ZipFile(path) as archive:
                path = archive.extract("classes.jar", directory / path.stem)
        classpath.append(path)
    flags = [*JVM_FLAGS, f"-Dsimmux.outputDirectory={directory}", "-cp", os.pathsep.join(map(str, classpath))]
    run_tool("java", *flags, "org.junit.runner.JUnitCore", "simmux.UiServerTest", cwd=directory)
    return directory


def read_entries(jar_path):
    with zipfile.ZipFile(jar_path) as jar:
        return {name: jar.read(name) for name in jar.namelist()}


def test_committed_jar_matches_its_source():
    committed = read_entries(ROOT / "daemon/simmux_daemon/upstream/ui_server/ui-server.jar")
    assert b"Lsimmux/UiServer;" in committed["classes.dex"]
    is_current = committed == read_entries(TARGET / "ui-server.jar")
    assert is_current, "run `make generate`"


@pytest.mark.parametrize("api_level", API_LEVELS)
def test_daemon_parses_the_output_under_robolectric(output_directory, api_level):
    greeting, reply = map(protocol.parse_message, (output_directory / f"{api_level}.jsonl").read_bytes().splitlines())
    assert greeting == protocol.Greeting(is_compatible=True)

    tree = parse_hierarchy(reply.xml, Display(1080, 2400, 480))
    assert (tree.app, tree.width, tree.height) == ("dev.app", 360, 800)
    assert tree.features == set(TreeFeature) - {TreeFeature.UNCLIPPED}
    _, dialog, keyboard, status_bar = tree.roots
    assert dialog.kind is Kind.DIALOG
    assert (keyboard.kind, keyboard.rect) == (Kind.KEYBOARD, Rect(0, 500, 360, 300))
    assert status_bar.layer is Layer.SYSTEM

    name, password, button, toast = dialog.children
    assert (name.value, name.focused) == ('Zoë 日本語 🙂 <&">\n\ufffd\ufffd', True)
    assert (password.identifier, password.password, password.hint, password.value) == ("password", True, "Password", "")
    assert (toast.identifier, toast.label) == ("toast", "Saved")
    assert {button, toast} <= {element.node for element in create_view(tree).layout.listed_elements}
