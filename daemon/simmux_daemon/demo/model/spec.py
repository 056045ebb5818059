"""The hardware of the demo phones."""

import uuid
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

Platform = Literal["ios", "android"]
# In the order of Android's rotation numbers.
ORIENTATIONS = ("portrait", "landscape_left", "portrait_upside_down", "landscape_right")


@dataclass(frozen=True)
class PhoneSpec:
    platform: Platform
    id: str
    name: str
    pixels: tuple[int, int]
    density: float
    webrtc_only: bool = False
    # Reached only through adb, with `id` as its serial.
    is_physical: bool = False
    android_api_level: int = 36
    # Stock Android has no `cmd clipboard`; some vendors' builds do.
    has_clipboard_command: bool = False


IPHONE = PhoneSpec("ios", "DE300001-0000-4000-8000-000000000001", "iPhone Demo", (1206, 2622), 3)
PIXEL = PhoneSpec("android", "Pixel_Demo", "Pixel_Demo", (1080, 2400), 2.625)
WEBRTC = replace(IPHONE, id="DE300002-0000-4000-8000-000000000001", name="WebRTC Demo", webrtc_only=True)
USB = replace(PIXEL, id="USB_Demo", name="USB Demo", is_physical=True)
KINDS = {"iphone": IPHONE, "pixel": PIXEL, "webrtc": WEBRTC, "usb": USB}
NEVER_USED = (
    replace(IPHONE, id="DE300003-0000-4000-8000-000000000001", name="Spare iPhone"),
    replace(PIXEL, id="Spare_Pixel", name="Spare_Pixel"),
)


def create_specs(kinds: list[str]) -> list[PhoneSpec]:
    """Return one spec for each entry of `kinds`. Repeated kinds are numbered: `iPhone Demo 2`, `Pixel_Demo_2`."""
    counts: Counter[str] = Counter()
    specs = []
    for kind in kinds:
        counts[kind] += 1
        spec, number = KINDS[kind], counts[kind]
        if number > 1 and spec.platform == "ios":
            udid = str(uuid.UUID(int=uuid.UUID(spec.id).int + number - 1)).upper()
            spec = replace(spec, id=udid, name=f"{spec.name} {number}")
        elif number > 1:
            spec = replace(spec, id=f"{spec.id}_{number}", name=f"{spec.name}_{number}")
        specs.append(spec)
    return specs
