"""All the phones of one demo process."""

import asyncio
import itertools
from collections.abc import Iterable
from pathlib import Path

from simmux_daemon.demo.graphics.view import Scene
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.spec import NEVER_USED, PhoneSpec, Platform
from simmux_daemon.demo.model.system import ChangeNotifier


class PhoneRegistry:
    """Boots a phone for each of `specs`. App data containers are created in `directory` when simctl requests one."""

    def __init__(self, specs: Iterable[PhoneSpec], directory: Path, tree_delay: float = 0) -> None:
        self.directory, self.tree_delay = directory, tree_delay
        self.power_changes = ChangeNotifier()
        phones = [Phone(spec) for spec in specs]
        # The hub and the simulated SDK tools have only `phones`.
        self.phones = [phone for phone in phones if not phone.spec.is_physical]
        self.physical_phones = [phone for phone in phones if phone.spec.is_physical]
        for phone in phones:
            self.boot_phone(phone)
        self.phones += [Phone(spec) for spec in NEVER_USED]

    def list_phones(self, platform: Platform) -> list[Phone]:
        return [phone for phone in self.phones if phone.spec.platform == platform]

    def find_by_id(self, platform: Platform, id: object) -> Phone | None:
        """`id` is a UDID or an AVD name."""
        return next((phone for phone in self.list_phones(platform) if phone.spec.id == id), None)

    def find_by_serial(self, serial: object) -> Phone | None:
        return next((phone for phone in self.phones if phone.serial and phone.serial == serial), None)

    def boot_phone(self, phone: Phone, port: int | None = None) -> None:
        """An emulator gets `port` or the lowest free port, so different AVDs reuse a serial."""
        if phone.booted:
            return
        if phone.spec.is_physical:
            phone.serial = phone.spec.id
        elif phone.spec.platform == "android":
            serials = (f"emulator-{number}" for number in itertools.count(port or 5554, 2))
            phone.serial = next(serial for serial in serials if not self.find_by_serial(serial))
        phone.boot()
        self.power_changes.notify_all()

    def shut_down_phone(self, phone: Phone) -> None:
        phone.shut_down()
        self.power_changes.notify_all()

    async def read_tree(self, phone: Phone) -> Scene:
        """Return the scene after `tree_delay` seconds, which simulates a slow tree read."""
        phone.tree_reads += 1
        await asyncio.sleep(self.tree_delay)
        return phone.get_scene()
