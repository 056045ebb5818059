"""Device claims: one agent controls a device at a time. A claim blocks neither viewers nor users."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from simmux.v1.device_pb2 import Device
from simmux_daemon.auth.caller import Caller
from simmux_daemon.core.errors import Reason, SimmuxError

IDLE_SECONDS = 300.0


@dataclass
class _Claim:
    holder: str
    is_takeover: bool
    # A claim does not expire while this is above zero.
    active_verb_count: int = 0
    expiry_timer: asyncio.TimerHandle | None = field(default=None, repr=False)

    def belongs_to(self, caller: Caller) -> bool:
        # An agent can have the same actor and token name as the user who took over.
        return self.holder == caller.name and not (self.is_takeover and caller.is_agent)


class Claims:
    def __init__(self, on_change: Callable[[], None], idle_seconds: float = IDLE_SECONDS) -> None:
        self._on_change = on_change
        self._idle_seconds = idle_seconds
        self._claims: dict[str, _Claim] = {}

    def get_holder(self, device: str) -> str:
        return claim.holder if (claim := self._claims.get(device)) else ""

    def list_claimed(self) -> list[str]:
        return list(self._claims)

    def check_access(self, device: str, caller: Caller) -> None:
        """Reject an agent that is not the holder, and renew the holder's claim. Call before changing a device."""
        if (claim := self._claims.get(device)) is None:
            return
        if claim.belongs_to(caller):
            self._renew_claim(device, claim)
        elif caller.is_agent:
            raise self._create_claimed_error(device, claim)

    def check_listed_access(self, device: Device, caller: Caller) -> None:
        """`check_access` for an RPC that is not forwarded: a claim on a peer's device is only in `device.holder`."""
        self.check_access(device.name, caller)
        if caller.is_agent and (holder := device.holder) not in ("", caller.name):
            message = f"{holder} has the claim on {device.name} at its own daemon."
            remedy = "Use another device, or wait."
            raise SimmuxError(Reason.REASON_DEVICE_CLAIMED, message, remedy, holder=holder)

    def claim(self, device: str, caller: Caller) -> None:
        """Claim a free device, or renew the caller's claim. Raise if another caller has the claim."""
        claim = self._claims.get(device)
        if claim is None:
            self._grant_claim(device, _Claim(caller.name, is_takeover=False))
        elif claim.belongs_to(caller):
            self._renew_claim(device, claim)
        else:
            raise self._create_claimed_error(device, claim)

    @contextmanager
    def hold_claim(self, device: str, caller: Caller) -> Iterator[None]:
        """Wrap a verb that changes the device. An agent implicitly claims a free device."""
        (self.claim if caller.is_agent else self.check_access)(device, caller)
        claim = self._claims.get(device)
        if claim is None or claim.holder != caller.name:
            yield
            return
        claim.active_verb_count += 1
        try:
            yield
        finally:
            claim.active_verb_count -= 1
            if self._claims.get(device) is claim:
                self._renew_claim(device, claim)

    def take_over(self, device: str, caller: Caller) -> None:
        self.drop_claim(device)
        self._grant_claim(device, _Claim(caller.name, is_takeover=True))

    def release(self, device: str, caller: Caller) -> None:
        """Release the claim. An agent may release only its own, and a user any."""
        self.check_access(device, caller)
        self.drop_claim(device)

    def drop_claim(self, device: str) -> None:
        if claim := self._claims.pop(device, None):
            if claim.expiry_timer:
                claim.expiry_timer.cancel()
            self._on_change()

    def _grant_claim(self, device: str, claim: _Claim) -> None:
        self._claims[device] = claim
        self._renew_claim(device, claim)
        self._on_change()

    def _renew_claim(self, device: str, claim: _Claim) -> None:
        if claim.expiry_timer:
            claim.expiry_timer.cancel()
        loop = asyncio.get_running_loop()
        claim.expiry_timer = loop.call_later(self._idle_seconds, self._expire_claim, device, claim)

    def _expire_claim(self, device: str, claim: _Claim) -> None:
        if not claim.active_verb_count:
            self.drop_claim(device)

    def _create_claimed_error(self, device: str, claim: _Claim) -> SimmuxError:
        idle_text = f"{self._idle_seconds:g} s without use"
        if claim.is_takeover:
            message = f"A user, {claim.holder}, took over {device}."
            remedy = f"Wait until they release it (or {idle_text}), then take a snapshot: the screen may have changed."
        else:
            message = f"{claim.holder} is driving {device}."
            remedy = f"Use another device, or wait: the claim ends with device_close, or after {idle_text}."
        return SimmuxError(Reason.REASON_DEVICE_CLAIMED, message, remedy, holder=claim.holder)
