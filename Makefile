# Every dependency has a wheel for the version in .python-version. A later Python also needs a C compiler.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
VENV ?= .venv
BIN := $(CURDIR)/$(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PLATFORM := $(shell uname -sm | sed 's/Linux /linux-/; s/Darwin /osx-/; s/arm64/aarch_64/; s/aarch64/aarch_64/')
# These JVM flags suit short runs.
MVN := MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC $$MAVEN_OPTS" mvn --quiet --batch-mode
UI_SERVER := android/ui-server
export PATH := $(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: run test test-python lint pytest packaging bench soak generate generators java ui-server go-module api-baseline lock

run: $(VENV)/.runtime
	$(BIN)/simmux serve --demo $(ARGS)

# Each check that needs Node, Go or Java, linters included, is a pytest test, which skips if the tool is missing.
test: lint pytest

# For a second interpreter: make test-python PYTHON=python3.15 VENV=.tools/3.15
# To save time it runs the tests of parsers, files and processes. `make pytest` with the same variables runs all tests.
test-python: ARGS += $(addprefix tests/,actions core fleet media stored_formats ui client/test_client.py)
test-python: pytest
	$(BIN)/mypy

lint: $(VENV)/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy tools clients/python/examples
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	$(BIN)/buf breaking --against proto/baseline.binpb

pytest: $(VENV)/.development
	$(BIN)/python -m compileall -q daemon clients/python web-bridge/simmux_web tests/fakes
	$(BIN)/pytest --numprocesses 4 --dist loadfile $(ARGS)

# Installs a wheel, an sdist and the last commit with each of PYTHONS, and the oldest dependencies with the first.
PYTHONS ?= $(PYTHON)
packaging: $(VENV)/.development
	TEST_PYTHONS="$(PYTHONS)" $(BIN)/pytest tests/packaging $(ARGS)

bench: $(VENV)/.development
	$(BIN)/python -m tests.bench $(ARGS)

soak: $(VENV)/.development
	$(BIN)/python -m tests.soak $(ARGS)

# Needs Node, Go and Maven. The panel comes last, since its bundle holds the descriptors.
generate: $(VENV)/.development node_modules/.package-lock.json generators ui-server
	cp $(UI_SERVER)/target/ui-server.jar daemon/simmux_daemon/upstream/ui_server/
	$(BIN)/buf format --write
	rm -rf clients/java/src/generated
	$(BIN)/buf generate
	npm run build

generators: .tools/java/.fetched
	go -C tools mod download

java: clients/java/target/.built

ui-server: $(UI_SERVER)/target/.built

go-module:
	$(PYTHON) tools/pack_go_module.py dist/go

# What `buf breaking` compares with. Take it at each release, and to accept a break.
api-baseline: $(VENV)/.development
	$(BIN)/buf build --exclude-source-info --output proto/baseline.binpb

# Needs uv.
lock:
	uv pip compile --quiet --universal --upgrade --python-version 3.14 --no-header --no-annotate --strip-extras --extra dev \
		--output-file constraints.txt pyproject.toml

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "simmux needs Python 3.14 or later: make PYTHON=python3.14")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(PIP) --editable .
	touch $@

$(VENV)/.development: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(PIP) --editable '.[dev]'
	touch $@ $(VENV)/.runtime

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts

.tools/java/.fetched: tools/pom.xml
	$(MVN) --file $< -Dplatform=$(PLATFORM)
	chmod +x $(@D)/*.exe
	touch $@

clients/java/target/.built: clients/java/pom.xml $(shell find clients/java/src)
	rm -rf $(@D)
	$(MVN) --file $< package dependency:copy-dependencies
	touch $@

$(UI_SERVER)/target/.built: $(UI_SERVER)/pom.xml $(shell find $(UI_SERVER)/src)
	rm -rf $(@D)
	$(MVN) --file $<
	java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp $(@D)/r8.jar com.android.tools.r8.D8 --release --min-api 26 \
		--lib $(@D)/sdks/android-all-instrumented-8.*.jar --output $(@D)/ui-server.jar $(@D)/classes/simmux/*.class
	touch $@
