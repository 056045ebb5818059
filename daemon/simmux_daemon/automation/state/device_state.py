"""The automation state of one running device."""

from simmux.v1.device_pb2 import Capability
from simmux_daemon.actions.device import DeviceActions
from simmux_daemon.automation.state.app_monitor import AppMonitor
from simmux_daemon.automation.state.focus import FocusTracker
from simmux_daemon.automation.state.motion import MotionDetector
from simmux_daemon.automation.state.secret_fields import SecretFields
from simmux_daemon.automation.state.step_history import StepHistory
from simmux_daemon.automation.state.timeouts import AutomationTimeouts
from simmux_daemon.automation.state.tree_cache import TreeCache
from simmux_daemon.automation.state.verb_lock import VerbLock
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.device.running import RunningDevice
from simmux_daemon.screen.screen import Screen


class DeviceAutomation:
    """No attribute is reassigned: each mutable value belongs to one of the component objects."""

    def __init__(
        self,
        device: RunningDevice,
        screen: Screen,
        actions: DeviceActions,
        secret_fields: SecretFields,
        timeouts: AutomationTimeouts,
    ) -> None:
        self.device, self.screen, self.actions, self.timeouts = device, screen, actions, timeouts
        self.secrets, self.secret_fields = actions.secrets, secret_fields
        self.motion = MotionDetector(screen, timeouts)
        self.lock = VerbLock(timeouts)
        self.apps = AppMonitor(device, actions)
        self.focus = FocusTracker()
        self.history = StepHistory(lambda: screen.input.event_count)
        self.tree_cache = TreeCache(
            device, self.motion, secret_fields, lambda: (screen.input.event_count, actions.revision), timeouts
        )

    async def close(self, cause: SimmuxError) -> None:
        self.lock.close(cause)
        self.motion.close_stream()
        await self.tree_cache.close()

    def keep_stream_open(self) -> None:
        if not self.lock.close_error:
            self.motion.keep_stream_open()

    def has_capability(self, capability: Capability.ValueType) -> bool:
        return capability in self.device.info.capabilities
