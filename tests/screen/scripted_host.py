"""A host whose devices have scripted video and input, for use behind the real daemon."""

import asyncio
from contextlib import asynccontextmanager

import av
from PIL import Image, ImageDraw

from simmux.v1 import screen_pb2
from simmux.v1.device_pb2 import Capability, Device, DeviceState, Platform
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.device.running import RunningDevice
from simmux_daemon.hosts.base import Host
from tests.harness import DEFAULT_TIMEOUT

SIZE = (192, 384)
BITS = 12
RED = (220, 30, 40)


def draw_image(number, size=SIZE, noise=0):
    """Draw `number` as binary stripes across the middle, and a red top left corner."""
    width, height = size
    image = Image.effect_noise(size, noise).convert("RGB") if noise else Image.new("RGB", size, (128, 128, 128))
    canvas = ImageDraw.Draw(image)
    canvas.rectangle((0, 0, width // 2, height // 4), RED)
    for bit in range(BITS):
        box = (width * bit // BITS, height * 3 // 8, width * (bit + 1) // BITS, height * 5 // 8)
        canvas.rectangle(box, "white" if number >> bit & 1 else "black")
    return image


def read_frame_number(image):
    grey = image.convert("L")
    return sum(
        (grey.getpixel((int(grey.width * (bit + 0.5) / BITS), grey.height // 2)) > 128) << bit for bit in range(BITS)
    )


def find_red_corner(image):
    """Return 0 for the top left corner, counting clockwise."""
    positions = [(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)]
    pixels = [image.convert("RGB").getpixel((int(x * image.width), int(y * image.height))) for x, y in positions]
    (corner,) = [index for index, (red, green, _) in enumerate(pixels) if red - green > 100]
    return corner


class FrameGenerator:
    """Encodes numbered frames with x264 directly, not with the daemon's encoder."""

    def __init__(self, size=SIZE, noise=0, matrix="bt709", full_range=False):
        self.size, self.noise, self.number = size, noise, 0
        self._colors = {"dst_colorspace": {"bt709": "ITU709", "smpte170m": "ITU601"}[matrix]}
        self._colors["dst_color_range"] = "JPEG" if full_range else "MPEG"
        self._encoder = av.CodecContext.create("libx264", "w")
        self._encoder.width, self._encoder.height, self._encoder.pix_fmt = *size, "yuv420p"
        self._encoder.thread_count = 1
        params = f"keyint=infinite:scenecut=0:colormatrix={matrix}:fullrange={'on' if full_range else 'off'}"
        self._encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "forced-idr": "1", "x264-params": params}

    def encode_frame(self, keyframe=False):
        self.number += 1
        frame = av.VideoFrame.from_image(draw_image(self.number, self.size, self.noise))
        frame = frame.reformat(format="yuv420p", threads=1, **self._colors)
        frame.pts, frame.pict_type = self.number, av.video.frame.PictureType.I if keyframe else 0
        (packet,) = self._encoder.encode(frame)
        return bytes(packet), packet.is_keyframe


class ScriptedSource:
    def __init__(self):
        self.generator = FrameGenerator()
        self.sink = None
        self.connections = self.keyframe_requests = 0
        self.sent = []
        self.connect_error = self.liveness_error = self.png = None
        # Whether it sends a keyframe on connection and on request.
        self.sends_keyframes = True

    async def stream(self, sink):
        assert self.sink is None, "a second connection"
        self.connections += 1
        if self.connect_error:
            raise self.connect_error
        self.sink, self._disconnected = sink, asyncio.get_running_loop().create_future()
        try:
            if self.sends_keyframes:
                self.send_frames(keyframe=True)
            await self._disconnected
        finally:
            self.sink = None

    def send_frames(self, count=1, keyframe=False, provisional=False):
        """Send `count` new frames, and return the number of the last."""
        for index in range(count):
            data, is_key = self.generator.encode_frame(keyframe and not index)
            self.sent.append(data)
            self.sink.push_frame(data, is_key, provisional)
        return self.generator.number

    def repeat_frame(self):
        """Send the same image again, as iOS does on a still screen."""
        self.generator.number -= 1
        self.send_frames()

    def resize_video(self, size):
        number, self.generator = self.generator.number, FrameGenerator(size)
        self.generator.number = number
        return self.send_frames()

    def disconnect(self, reason=Reason.REASON_SOURCE_STALLED, stay_down=False):
        error = SimmuxError(reason, "The cable was disconnected.")
        self.connect_error = error if stay_down else None
        self._disconnected.set_exception(error)

    def request_keyframe(self):
        self.keyframe_requests += 1
        if self.sends_keyframes:
            asyncio.get_running_loop().call_soon(lambda: self.sink and self.send_frames(keyframe=True))

    async def check_liveness(self):
        if self.liveness_error:
            raise self.liveness_error

    async def capture_screenshot(self):
        return self.png


class ScriptedSink:
    def __init__(self):
        self.events, self.down = [], set()
        self.get_error = lambda event: None
        self.flush_error = None
        self.unblocked = asyncio.Event()
        self.unblocked.set()

    async def send(self, event):
        await self.unblocked.wait()
        if error := self.get_error(event):
            raise error
        self.events.append(event)
        if event.HasField("touch"):
            is_release = event.touch.phase == screen_pb2.TOUCH_PHASE_UP
            (self.down.discard if is_release else self.down.add)(("finger", event.touch.finger))
        elif event.HasField("key"):
            (self.down.add if event.key.down else self.down.discard)(("key", event.key.usage))

    async def flush(self):
        if error := self.flush_error:
            self.flush_error = None
            raise error

    async def close(self):
        pass


class ScriptedHost(Host):
    """Has two running devices, "a" and "b". Only "a" has all capabilities."""

    def __init__(self):
        self.sources = {name: ScriptedSource() for name in "ab"}
        self.sinks = {name: ScriptedSink() for name in "ab"}
        self._running = {"a": Capability.values()[1:], "b": [Capability.CAPABILITY_VIDEO, Capability.CAPABILITY_TOUCH]}

    async def run(self, report):
        self._report = report
        self._report_devices()
        await asyncio.Future()

    def _report_devices(self):
        state, platform = DeviceState.DEVICE_STATE_RUNNING, Platform.PLATFORM_IOS
        self._report(
            [
                Device(name=name, state=state, platform=platform, capabilities=capabilities)
                for name, capabilities in self._running.items()
            ]
        )

    async def boot(self, device_id, model, on_progress):
        return device_id

    async def shutdown(self, device_id):
        del self._running[device_id]
        self._report_devices()

    def create_running_device(self, name):
        return RunningDevice(Device(name=name, capabilities=self._running[name]), self.create_backend(name))

    def create_backend(self, device_id):
        return DeviceBackend(self.sources[device_id], self.sinks[device_id])


class StreamVerifier:
    """Reads a Watch or Attach stream, and asserts that every frame decodes and matches its format."""

    def __init__(self, responses, write=None):
        self._responses, self.write = responses, write
        self._decoder = av.CodecContext.create("h264", "r")
        self._decoder.thread_count = 1
        self.acknowledges = write is not None
        self.format = self.status = self.image = self.number = None
        self.frames, self.numbers, self.states, self.errors, self.flushed = [], [], [], [], []

    async def wait_until(self, condition):
        async with asyncio.timeout(DEFAULT_TIMEOUT):
            while not condition():
                await self._handle_response(await anext(self._responses))

    async def wait_for_frame(self, number):
        await self.wait_until(lambda: self.number == number)

    async def wait_for_state(self, state):
        await self.wait_until(lambda: self.status is not None and self.status.state == state)

    async def send(self, *events, **request):
        for each in [{"input": event} for event in events] or [request]:
            await self.write(screen_pb2.AttachRequest(**each))

    async def flush(self):
        number = len(self.flushed) + 1
        await self.send(flush=number)
        await self.wait_until(lambda: number in self.flushed)

    async def _handle_response(self, response):
        match response.WhichOneof("event"):
            case "format":
                self.format = response.format
            case "status":
                self.status = response.status
                self.states.append(response.status.state)
            case "input_error":
                self.errors.append(response.input_error)
            case "flushed":
                self.flushed.append(response.flushed)
            case "frame":
                self._decode_frame(response.frame)
                if self.acknowledges and response.frame.wants_ack:
                    await self.send(ack=response.frame.sequence)

    def _decode_frame(self, frame):
        assert frame.sequence > self.frames[-1].sequence if self.frames else frame.keyframe
        decoder = av.CodecContext.create("mjpeg", "r") if self.format.codec == "jpeg" else self._decoder
        (decoded,) = decoder.decode(av.Packet(frame.data))
        assert not decoded.is_corrupt
        assert (decoded.width, decoded.height) == (self.format.width, self.format.height)
        self.frames.append(frame)
        if not frame.catch_up:
            self.image = decoded.to_image(threads=1)
            self.number = read_frame_number(self.image)
            self.numbers.append(self.number)


@asynccontextmanager
async def open_watch(client, device="scripted/a", **limits):
    request = screen_pb2.WatchRequest(device=device, limits=limits)
    async with client.stream(client.screen_service.Watch(request)) as responses:
        yield StreamVerifier(responses)


@asynccontextmanager
async def open_attach(client, device="scripted/a", **limits):
    requests = asyncio.Queue()
    requests.put_nowait(screen_pb2.AttachRequest(start={"device": device, "limits": limits}))

    async def read_requests():
        while (request := await requests.get()) is not None:
            yield request

    async with client.exchange(client.screen_service.Attach, read_requests()) as responses:
        yield StreamVerifier(responses, requests.put)


async def get_feed(client, device="scripted/a"):
    feeds = (await client.screen_service.ListFeeds(screen_pb2.ListFeedsRequest())).feeds
    return next(feed for feed in feeds if feed.device == device)
