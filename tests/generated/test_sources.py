"""Generated files are current, and each language's code passes its linter."""

import json
import re
import shutil

import pytest

import simmux
from tests.generated.toolchains import build_java_classpath, make_with_maven, run_tool
from tests.harness import ROOT, install_npm_packages, require_tool

GENERATED = [
    "clients/go/v1",
    "clients/java/src/generated",
    "clients/python/simmux/v1",
    "clients/typescript/src/gen",
    "docs/api.md",
]


def read_generated_files(root, places):
    files = [file for place in places for file in (root / place, *(root / place).rglob("*")) if file.is_file()]
    return {
        file.relative_to(root).as_posix(): file.read_bytes()
        for file in files
        if file.suffix != ".pyc" and file.name not in ("__init__.py", ".DS_Store")
    }


def assert_current(committed, fresh):
    stale = sorted(name for name in committed | fresh if committed.get(name) != fresh.get(name))
    assert fresh
    assert not stale, "run `make generate`"


def test_regenerating_changes_nothing(tmp_path):
    require_tool("go")
    install_npm_packages(ROOT)
    make_with_maven("generators")
    run_tool("buf", "generate", "--output", tmp_path)
    assert_current(read_generated_files(ROOT, GENERATED), read_generated_files(tmp_path, ["."]))


def test_rebuilding_the_panel_changes_nothing(tmp_path):
    (tmp_path / "node_modules").symlink_to(install_npm_packages(ROOT))
    shutil.copytree(ROOT / "web-bridge/panel", tmp_path / "web-bridge/panel")
    shutil.copy(ROOT / "tsconfig.json", tmp_path)
    run_tool("npm", "run", "build", cwd=tmp_path / "web-bridge/panel")
    static = ["web-bridge/simmux_web/static"]
    assert_current(read_generated_files(ROOT, static), read_generated_files(tmp_path, static))


def test_each_reference_link_matches_one_heading():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    anchors = [title.lower().replace(".", "") for title in re.findall(r"^#+ (.+)", page, re.MULTILINE)]
    assert {anchors.count(link) for link in re.findall(r"\]\(#(\w+)\)", page)} == {1}


def test_packages_have_one_version():
    typescript = json.loads((ROOT / "clients/typescript/package.json").read_bytes())["version"]
    java = re.search(r"<version>(.+?)<", (ROOT / "clients/java/pom.xml").read_text(encoding="utf-8"))[1]
    assert typescript == java == simmux.__version__


def test_typescript_is_clean():
    install_npm_packages(ROOT)
    run_tool("npm", "run", "check")


def test_go_is_formatted():
    assert run_tool("gofmt", "-l", "clients/go") == ""


@pytest.mark.parametrize("command", ["vet", "test"])
def test_go_checks_pass(command):
    run_tool("go", command, "./...", cwd=ROOT / "clients/go")


def test_java_is_clean(tmp_path):
    sources = [*ROOT.glob("clients/java/src/main/**/*.java"), *ROOT.glob("clients/java/examples/*.java")]
    lints = ["-Xlint:all", "-Xdoclint:all,-missing", "-Werror"]
    run_tool("javac", "-J-XX:TieredStopAtLevel=1", *lints, "-cp", build_java_classpath(), "-d", tmp_path, *sources)
