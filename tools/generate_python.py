"""A buf plugin around grpcio-tools, whose Python generators exist only inside its own protoc."""

import sys
import tempfile
from pathlib import Path

from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest, CodeGeneratorResponse
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc  # type: ignore[import-untyped]


def generate_stubs(request: CodeGeneratorRequest, output_directory: Path) -> CodeGeneratorResponse:
    image = output_directory / "image.binpb"
    image.write_bytes(FileDescriptorSet(file=request.proto_file).SerializeToString())
    flags = [
        f"--descriptor_set_in={image}",
        f"--python_out={output_directory}",
        f"--grpc_python_out={output_directory}",
    ]
    if protoc.main(["protoc", *flags, *request.file_to_generate]):
        return CodeGeneratorResponse(error="protoc failed")
    response = CodeGeneratorResponse(supported_features=CodeGeneratorResponse.FEATURE_PROTO3_OPTIONAL)
    for path in sorted(output_directory.rglob("*.py")):
        response.file.add(name=path.relative_to(output_directory).as_posix(), content=path.read_text(encoding="utf-8"))
    return response


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        generated = generate_stubs(CodeGeneratorRequest.FromString(sys.stdin.buffer.read()), Path(temporary_directory))
    sys.stdout.buffer.write(generated.SerializeToString())
