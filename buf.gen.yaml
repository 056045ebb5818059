# Run it with `make generate`, which fetches the plugins first.
version: v2
managed:
  enabled: true
  override:
    - file_option: go_package
      value: simmux.dev/simmux/v1;simmuxv1
    - file_option: java_package_prefix
      value: dev
  disable:
    - file_option: csharp_namespace
    - file_option: objc_class_prefix
    - file_option: php_metadata_namespace
    - file_option: php_namespace
    - file_option: ruby_package
plugins:
  - local: [.venv/bin/python, tools/generate_python.py]
    out: clients/python
  - local: .venv/bin/protoc-gen-mypy
    out: clients/python
    opt: quiet
  - local: .venv/bin/protoc-gen-mypy_grpc
    out: clients/python
    opt: quiet

  - local: node_modules/.bin/protoc-gen-es
    out: clients/typescript/src/gen
    opt: [target=ts, import_extension=js]

  - local: [go, -C, tools, tool, protoc-gen-go]
    out: clients/go
    opt: module=simmux.dev/simmux
  - local: [go, -C, tools, tool, protoc-gen-go-grpc]
    out: clients/go
    opt: module=simmux.dev/simmux

  - protoc_builtin: java
    protoc_path: .tools/java/protoc.exe
    out: clients/java/src/generated/java
  - local: .tools/java/protoc-gen-grpc-java.exe
    out: clients/java/src/generated/java

  - local: [.venv/bin/python, tools/generate_reference.py]
    out: docs
    strategy: all
