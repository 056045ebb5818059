"""The panel in Chromium, decoding in software"""

import base64
import gzip
import statistics
import tempfile

from simmux_daemon.media import h264
from tests.bench.harness.sample_clip import LIGHT
from tests.bench.report import Row, get_percentile, get_run_count
from tests.fakes.demo_hub import IPHONE, PIXEL, DemoHub
from tests.harness import ROOT, Daemon
from tests.web.browser import Screen, create_panel_url, launch_chromium

CLICKS_PER_RUN = 6
FRAMES = 60
CLICK_POINT = (0.5, 0.72)
# The demo shows a touch marker until 150 ms after the release.
BETWEEN_CLICKS_MS = 400
# With no VUI, the standard lets a decoder assume reordering. Chromium's software decoder assumes none, so the second
# case declares what a strict decoder would assume: only bitstream_restriction, with 4 frames reordered and buffered.
VUIS = {"no VUI": "0", "4 reordered frames declared": "1" + "00000000" + "11" + "11" + "0001011" * 2 + "00101" * 2}

# From the pointer event to the first paint in which the touch marker has changed the pixel under it.
MEASURE_CLICK_SCRIPT = """(element, [x, y]) => {
  const { canvas } = element;
  const readRed = () => canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data[0];
  const before = readRed();
  window.clickToPixel = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("The mark never appeared.")), 10000);
    canvas.addEventListener("pointerdown", ({ timeStamp }) => {
      element.addEventListener("paint", function checkPixel({ detail }) {
        if (Math.abs(readRed() - before) < 15) return;
        element.removeEventListener("paint", checkPixel);
        resolve(detail.paintedAt - timeStamp);
      });
    }, { once: true });
  });
}"""

# The daemon always rewrites the SPS, so here the element gets its frames from a script.
MEASURE_CLIP_SCRIPT = """async ({ units, format, fps }) => {
  const frames = units.map((unit) => Uint8Array.from(atob(unit), (character) => character.charCodeAt(0)));
  const element = document.createElement("simmux-device");
  element.style.height = "100%";
  const delays = [];
  element.addEventListener("paint", ({ detail }) => delays.push(detail.paintedAt - detail.receivedAt));
  document.body.replaceChildren(element);
  await new Promise((finished) => {
    element.client = {
      auth: { whoAmI: async () => ({}) },
      async *attach() {
        yield { case: "format", value: format };
        const startedAt = performance.now();
        for (const [index, data] of frames.entries()) {
          yield { case: "frame", value: { data, keyframe: index === 0 } };
          const dueAt = startedAt + ((index + 1) * 1000) / fps;
          await new Promise((resolve) => setTimeout(resolve, dueAt - performance.now()));
        }
        setTimeout(finished, 200);
        await new Promise(() => {});
      },
    };
  });
  element.remove();
  return delays;
}"""


def replace_vui(access_unit, vui):
    """Replace the SPS bits that follow the frame size. This parses only the fields of x264's High profile."""

    def rewrite_sps(sps):
        bits = "".join(f"{byte:08b}" for byte in sps.replace(b"\0\0\3", b"\0\0"))
        offset = 32

        def read_golomb():
            nonlocal offset
            width = bits.index("1", offset) - offset
            offset += 2 * width + 1
            return int(bits[offset - width - 1 : offset], 2) - 1

        def read_flags(count):
            nonlocal offset
            offset += count
            return bits[offset - 1] == "1"

        for _ in range(4):  # The id, chroma format and two bit depths.
            read_golomb()
        read_flags(2)
        read_golomb()
        assert read_golomb() == 2  # No fields of the picture order follow.
        read_golomb(), read_flags(1), read_golomb(), read_golomb()
        if read_flags(3):
            read_golomb(), read_golomb(), read_golomb(), read_golomb()
        kept = bits[:offset] + vui + "1"
        kept += "0" * (-len(kept) % 8)
        return int(kept, 2).to_bytes(len(kept) // 8)

    return h264.to_annex_b(
        *(rewrite_sps(unit) if unit[0] & 31 == h264.SPS else unit for unit in h264.split_nal_units(access_unit))
    )


def read_access_units():
    data, units = LIGHT.ensure_files()[0].read_bytes(), []
    while len(units) < FRAMES:
        end = 4 + int.from_bytes(data[:4])
        units.append(data[4:end])
        data = data[end:]
    return units


def measure_paint_delay(page, units):
    sps = h264.find_sps(units[0])
    video = {
        "units": [base64.b64encode(unit).decode() for unit in units],
        "format": {"codec": sps.codec, "width": sps.width, "height": sps.height, "rotationDegrees": 0},
        "fps": LIGHT.fps,
    }
    delays = page.evaluate(MEASURE_CLIP_SCRIPT, video)
    return statistics.median(delays), len(units) - len(delays)


def compare_rewrite(page, name, keyframe, deltas):
    rewritten = h264.declare_zero_reorder(keyframe)
    assert h264.find_sps(rewritten).zero_reorder and not h264.find_sps(keyframe).zero_reorder
    samples = [
        (*measure_paint_delay(page, [rewritten, *deltas]), *measure_paint_delay(page, [keyframe, *deltas]))
        for _ in range(get_run_count())
    ]
    delay, unpainted, baseline_delay, baseline_unpainted = map(statistics.median, zip(*samples, strict=True))
    return [
        Row(f"Received to painted at 30 fps, {name}, SPS rewritten (baseline: not)", delay, "ms", baseline_delay),
        Row(
            f"Frames never shown once the screen is stable, {name} (baseline: not)",
            unpainted,
            "",
            baseline_unpainted,
            maximum=0,
        ),
    ]


def measure_click_to_pixel(page, screen):
    for _ in range(CLICKS_PER_RUN * get_run_count()):
        page.wait_for_timeout(BETWEEN_CLICKS_MS)
        screen.element.evaluate(MEASURE_CLICK_SCRIPT, CLICK_POINT)
        page.mouse.move(*screen.get_point(*CLICK_POINT))
        page.mouse.down()
        yield page.evaluate("window.clickToPixel")
        page.mouse.up()


def run():
    rows = []
    config = "[daemon]\nallowed_hosts = ['plain.test']\n[hosts.demo]\nkind = 'demo'"
    with tempfile.TemporaryDirectory() as home, Daemon(home, config) as daemon, launch_chromium() as browser:
        page = browser.new_page()
        for name, phone, host in (
            ("iPhone, JPEG", IPHONE, "plain.test"),
            ("iPhone", IPHONE, "127.0.0.1"),
            ("Pixel", PIXEL, "127.0.0.1"),
        ):
            page.goto(create_panel_url(daemon, f"device=demo/{phone}", host=host))
            screen = Screen(page).wait_until_interactive()
            DemoHub.find_under(home).reset(phone)
            times = list(measure_click_to_pixel(page, screen))
            rows.append(Row(f"Click to pixel, demo {name}, median", statistics.median(times), "ms"))
            rows.append(Row(f"Click to pixel, demo {name}, p90", get_percentile(times, 0.9), "ms"))

        keyframe, *deltas = read_access_units()
        for name, vui in VUIS.items():
            rows += compare_rewrite(page, name, replace_vui(keyframe, vui), deltas)
    files = (ROOT / "web-bridge/simmux_web/static").iterdir()
    kilobytes = sum(len(gzip.compress(file.read_bytes())) for file in files) / 1000
    return [*rows, Row("The panel, gzipped", kilobytes, "kB", maximum=150)]
