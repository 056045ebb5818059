"""Short connections to a device, which disconnect in every way that a client can."""

import asyncio
from contextlib import suppress

import aiohttp

from simmux import gestures
from simmux.errors import SimmuxError
from simmux.v1 import screen_pb2 as pb
from tests.web import wire

MAX_CONNECTION_SECONDS = 1.2
_LIMITS = [None] * 14 + [pb.VideoLimits(jpeg=True, max_fps=5), pb.VideoLimits(max_edge=160)]
_SHIFT = 225


class ShortConnection:
    """Counts the frames that it receives until it is cancelled."""

    def __init__(self, daemon, device, rng):
        self.daemon, self.frame_count, self.failure = daemon, 0, None
        self.start = pb.WatchRequest(device=device, limits=rng.choice(_LIMITS))
        self.seconds = rng.uniform(0, MAX_CONNECTION_SECONDS)
        self.connected = asyncio.Event()
        # Some disconnect with a touch and a key pressed.
        press_events = [
            gestures.touch(pb.TOUCH_PHASE_DOWN, (0.5, 0.5)),
            pb.InputEvent(key=pb.Key(usage=_SHIFT, down=True)),
        ]
        self.events = press_events if rng.random() < 0.1 else []
        client_methods = [
            self.watch_video,
            self.attach_viewer,
            self.record_video,
            self.attach_by_websocket,
            self.watch_by_grpc_web,
        ]
        self.client_method = rng.choices(client_methods, weights=[20, 26, 2, 48, 4])[0]

    async def run(self):
        stream_task = asyncio.create_task(self.client_method())
        connect_task = asyncio.create_task(self.connected.wait())
        await asyncio.wait([stream_task, connect_task], timeout=30, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([stream_task], timeout=self.seconds)
        for task in (stream_task, connect_task):
            task.cancel()
        try:
            with suppress(asyncio.CancelledError):
                await stream_task
        except SimmuxError as error:
            self.failure = error

    async def watch_video(self):
        async with (
            self.daemon.create_async_client() as client,
            client.stream(client.screen_service.Watch(self.start)) as responses,
        ):
            async for response in responses:
                self._record_response(response.HasField("frame"))

    async def attach_viewer(self):
        async with (
            self.daemon.create_async_client() as client,
            client.attach(self.start.device, self.start.limits) as attachment,
        ):
            attachment.send(*self.events)
            async for response in attachment:
                self._record_response(response.HasField("frame"))

    async def record_video(self):
        request = pb.RecordRequest(device=self.start.device)
        async with (
            self.daemon.create_async_client() as client,
            client.stream(client.screen_service.Record(request)) as responses,
        ):
            await client.channel.channel_ready()
            self.connected.set()
            async for _ in responses:
                self._record_response(True)

    async def attach_by_websocket(self):
        async with self._create_session() as session:
            # No close handshake: ending the session drops the socket, as closing a laptop would.
            socket = await session.ws_connect("/ws")
            await wire.send(socket, wire.OPEN, 1, b"/simmux.v1.ScreenService/Attach")
            for request in [
                pb.AttachRequest(start=self.start),
                *(pb.AttachRequest(input=event) for event in self.events),
            ]:
                await wire.send(socket, wire.MESSAGE, 1, request.SerializeToString())
            while True:
                kind, _, payload = await wire.receive_message(socket)
                if kind == wire.END:
                    raise SimmuxError.from_proto(wire.parse_error(wire.parse_trailers(payload)))
                if kind == wire.MESSAGE:
                    response = pb.AttachResponse.FromString(payload)
                    self._record_response(response.HasField("frame"))
                    if response.frame.wants_ack:
                        ack = pb.AttachRequest(ack=response.frame.sequence)
                        await wire.send(socket, wire.MESSAGE, 1, ack.SerializeToString())

    async def watch_by_grpc_web(self):
        body = wire.build_envelope(self.start.SerializeToString())
        async with (
            self._create_session() as session,
            session.post("/simmux.v1.ScreenService/Watch", data=body, headers=wire.GRPC_WEB) as response,
        ):
            while True:
                head = await response.content.readexactly(5)
                payload = await response.content.readexactly(int.from_bytes(head[1:]))
                if head[0]:
                    raise SimmuxError.from_proto(wire.parse_error(wire.parse_trailers(payload)))
                self._record_response(pb.WatchResponse.FromString(payload).HasField("frame"))

    def _record_response(self, is_frame):
        self.frame_count += is_frame
        self.connected.set()

    def _create_session(self):
        return aiohttp.ClientSession(self.daemon.web_url, headers={"Authorization": f"Bearer {self.daemon.token}"})
