"""The bridge's two framings, implemented independently from their descriptions."""

import base64
import struct

from google.rpc.status_pb2 import Status

from simmux.v1.errors_pb2 import Error

OPEN, MESSAGE, END, CANCEL, CREDIT, PING = range(1, 7)
GRPC_WEB = {"Content-Type": "application/grpc-web+proto"}


def build_envelope(payload=b"", flags=0):
    return struct.pack(">BI", flags, len(payload)) + payload


def parse_trailers(block):
    return dict(line.split(": ", 1) for line in block.decode("ascii").splitlines())


def parse_response(body):
    """Return the messages and trailers of a gRPC-Web response."""
    messages = []
    while body[0] == 0:
        end = 5 + int.from_bytes(body[1:5])
        messages.append(body[5:end])
        body = body[end:]
    assert (body[0], int.from_bytes(body[1:5])) == (0x80, len(body) - 5)
    return messages, parse_trailers(body[5:])


def parse_error(trailers):
    error = Error()
    assert Status.FromString(base64.b64decode(trailers["grpc-status-details-bin"] + "==")).details[0].Unpack(error)
    return error


async def send(socket, kind, stream, payload=b""):
    await socket.send_bytes(struct.pack(">BI", kind, stream) + payload)


async def receive_message(socket):
    data = await socket.receive_bytes()
    return data[0], int.from_bytes(data[1:5]), data[5:]
