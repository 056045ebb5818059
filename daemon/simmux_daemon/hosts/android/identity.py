"""Identifies a phone independently of its adb serial, which over Wi-Fi is an address that changes."""

import re

# Values of `ro.serialno` that different devices share.
_PLACEHOLDER_SERIAL = re.compile(r"|unknown|0+|0123456789ABCDEF|EMULATOR.*", re.IGNORECASE)
SERIAL_PROPERTY = "ro.serialno"


def select_hardware_serial(property_value: str, adb_serial: str) -> str:
    """Return `property_value`, the value of SERIAL_PROPERTY, or `adb_serial` if that value is not unique."""
    return adb_serial if _PLACEHOLDER_SERIAL.fullmatch(property_value) else property_value
