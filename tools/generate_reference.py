"""A buf plugin that writes docs/api.md from the protos and their comments."""

import sys
from collections.abc import Iterator, Sequence

from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest, CodeGeneratorResponse
from google.protobuf.descriptor_pb2 import DescriptorProto as Message
from google.protobuf.descriptor_pb2 import EnumDescriptorProto as Enum
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto as File
from google.protobuf.descriptor_pb2 import MethodDescriptorProto as Method
from google.protobuf.descriptor_pb2 import ServiceDescriptorProto as Service

from simmux.enums import get_enum_name
from simmux.v1 import options_pb2

PACKAGE = ".simmux.v1."
# A service that is not named here comes last.
READING_ORDER = ["device", "screen", "automation", "action", "host", "auth", "daemon"]

INTRODUCTION = """\
<!-- Generated from proto/ by `make generate`. Edit the comments there. -->

# API reference

The package `simmux.v1`, served by gRPC and by the [web bridge](web.md), with gRPC's health and reflection services.
[Clients](clients.md) has a first program in each language.

Every call needs a token of at least the RPC's [scope](#scope). A failed call carries an [Error](#error), and words in
capitals below are its [reasons](#reason). Any call can fail with UNAUTHENTICATED, PERMISSION_DENIED, INVALID_ARGUMENT,
LIMIT_EXCEEDED or DAEMON_UNAVAILABLE. A request is at most 4 MiB.
"""


class ProtoSource:
    """One proto file, and the comments on its declarations."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._comments = {tuple(each.path): each.leading_comments for each in file.source_code_info.location}

    def get_comment(self, *path: int) -> str:
        return "\n".join(line.strip() for line in self._comments[path].splitlines())

    def get_cell_comment(self, *path: int) -> str:
        return self.get_comment(*path).replace("\n", " ").replace("|", "\\|")


def generate_paragraphs(files: Sequence[File]) -> Iterator[str]:
    """Yield the page's paragraphs. Requests and responses follow their RPC, and other types come last."""
    sources = [ProtoSource(file) for file in sorted(files, key=_get_sort_key)]
    services = [(source, index, each) for source in sources for index, each in enumerate(source.file.service)]
    bodies = {
        f"{PACKAGE}{each.name}": _format_message(source, index, each)
        for source in sources
        for index, each in enumerate(source.file.message_type)
    } | {
        f"{PACKAGE}{each.name}": _format_enum(source, index, each)
        for source in sources
        for index, each in enumerate(source.file.enum_type)
    }
    yield INTRODUCTION
    rows = [
        [_format_link(each.name), ", ".join(_format_method_link(each, rpc) for rpc in each.method)]
        for *_, each in services
    ]
    yield _format_table(["Service", "RPCs"], rows)
    for source, index, service in services:
        path = (File.SERVICE_FIELD_NUMBER, index)
        yield f"## {service.name}"
        yield source.get_comment(*path)
        for number, method in enumerate(service.method):
            yield f"### {service.name}.{method.name}"
            yield _format_summary(method)
            yield source.get_comment(*path, Service.METHOD_FIELD_NUMBER, number)
            for name in (method.input_type, method.output_type):
                body = bodies.pop(name)
                yield f"#### {name.removeprefix(PACKAGE)}"
                yield from body
    yield "## Types"
    for name, body in sorted(bodies.items()):
        yield f"### {name.removeprefix(PACKAGE)}"
        yield from body


def _get_sort_key(file: File) -> int:
    stem = file.name.rpartition("/")[2].removesuffix(".proto")
    return READING_ORDER.index(stem) if stem in READING_ORDER else len(READING_ORDER)


def _format_summary(method: Method) -> str:
    scope = get_enum_name(options_pb2.Scope, method.options.Extensions[options_pb2.scope])
    sides = [("requests", method.client_streaming), ("responses", method.server_streaming)]
    streamed = " and ".join(side for side, streams in sides if streams)
    return f"Scope `{scope}`." + (f" Streams {streamed}." if streamed else "")


def _format_message(source: ProtoSource, index: int, message: Message) -> list[str]:
    path = (File.MESSAGE_TYPE_FIELD_NUMBER, index)
    rows = [
        [
            f"`{field.name}`",
            _format_field_type(message, field),
            source.get_cell_comment(*path, Message.FIELD_FIELD_NUMBER, number),
        ]
        for number, field in enumerate(message.field)
    ]
    return [source.get_comment(*path), _format_table(["Field", "Type", "Meaning"], rows) if rows else "No fields."]


def _format_enum(source: ProtoSource, index: int, enum: Enum) -> list[str]:
    path = (File.ENUM_TYPE_FIELD_NUMBER, index)
    rows = [
        [f"`{value.name}`", str(value.number), source.get_cell_comment(*path, Enum.VALUE_FIELD_NUMBER, number)]
        for number, value in enumerate(enum.value)
    ]
    return [source.get_comment(*path), _format_table(["Value", "Number", "Meaning"], rows)]


def _format_field_type(message: Message, field: Field) -> str:
    for entry in message.nested_type:
        if entry.options.map_entry and field.type_name == f"{PACKAGE}{message.name}.{entry.name}":
            return "map of " + " to ".join(map(_format_type, entry.field))
    if field.label == Field.LABEL_REPEATED:
        return f"repeated {_format_type(field)}"
    if field.proto3_optional:
        return f"optional {_format_type(field)}"
    if field.HasField("oneof_index"):
        return f"{_format_type(field)}, one of `{message.oneof_decl[field.oneof_index].name}`"
    return _format_type(field)


def _format_type(field: Field) -> str:
    if field.type_name.startswith(PACKAGE):
        return _format_link(field.type_name.removeprefix(PACKAGE))
    return field.type_name.removeprefix(".") or Field.Type.Name(field.type).removeprefix("TYPE_").lower()


def _format_link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def _format_method_link(service: Service, method: Method) -> str:
    return f"[{method.name}](#{service.name.lower()}{method.name.lower()})"


def _format_table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


if __name__ == "__main__":
    request = CodeGeneratorRequest.FromString(sys.stdin.buffer.read())
    paragraphs = generate_paragraphs([file for file in request.proto_file if file.name in request.file_to_generate])
    response = CodeGeneratorResponse(supported_features=CodeGeneratorResponse.FEATURE_PROTO3_OPTIONAL)
    response.file.add(name="api.md", content="\n\n".join(text.strip() for text in paragraphs if text) + "\n")
    sys.stdout.buffer.write(response.SerializeToString())
