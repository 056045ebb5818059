"""An iOS app's permissions, through `simctl privacy` and serve-sim's command line."""

import json
import time

from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.model.system import App
from simmux_daemon.demo.tools.console import Console, Exit, create_simctl_error, get_option

_VERBS = ("grant", "revoke", "reset")
_TCC = ("calendar", "contacts", "photos-add", "photos", "media-library", "microphone", "motion", "reminders", "siri")
_SIMCTL_SERVICES = (*_TCC, "all", "contacts-limited", "location", "location-always")
_CLI_SERVICES = (*_TCC, "all", "location", "notifications", "camera", "faceid", "speech", "user-tracking", "homekit")
# locationd writes the file that the CLI reads some time after a change.
_LOCATION_WRITE_DELAY_SECONDS = 0.3
_AUTHORIZATION_STATUSES = {None: 0, "denied": 1, "granted": 2}
_GRANTS = {"location-always": ("location", "always"), "contacts-limited": ("contacts", "limited")}


def _read_location_file(app: App) -> str | None:
    previous, written_at = app.stale_location
    return previous if time.monotonic() < written_at else app.permissions.get("location")


def _set_permission(phone: Phone, app: App, verb: str, service: str) -> None:
    name, granted = _GRANTS.get(service, (service, "granted"))
    for permission in {*_TCC, "location", *app.permissions} if name == "all" else [name]:
        if permission == "location":
            app.stale_location = _read_location_file(app), time.monotonic() + _LOCATION_WRITE_DELAY_SECONDS
        app.has_notification_entry |= permission == "notifications" and verb != "reset"
        if verb == "reset":
            app.permissions.pop(permission, None)
        else:
            app.permissions[permission] = granted if verb == "grant" else "denied"
    if verb == "revoke" and name in _TCC:
        phone.terminate_app(app)


def run_privacy(phone: Phone, verb: str, service: str, bundle_id: str | None) -> None:
    if verb not in _VERBS or (bundle_id is None and verb != "reset"):
        raise Exit(117, "Usage: simctl privacy <device> <action> <service> [<bundle identifier>]")
    if service not in _SIMCTL_SERVICES:
        raise create_simctl_error("NSPOSIXErrorDomain", 1, f"Failed to {verb} access", "Operation not permitted")
    for app in phone.apps.values():
        if bundle_id in (None, app.id):
            _set_permission(phone, app, verb, service)


def run_permissions_cli(registry: PhoneRegistry, arguments: list[str], console: Console) -> None:
    phone = registry.find_by_id("ios", get_option(arguments, "-d", "--device"))
    if phone is None or not phone.booted:
        raise Exit(1, "No booted simulator matches that device.")
    match arguments:
        case ["list", bundle_id, *_]:
            app = phone.apps.get(bundle_id)
            states = dict(app.permissions) if app else {}
            states.pop("location", None)
            location, alerts = _read_location_file(app) if app else None, states.pop("notifications", None)
            notifications = {
                "allowsNotifications": alerts == "granted",
                "authorizationStatus": _AUTHORIZATION_STATUSES[alerts],
                "critical": False,
            }
            listing = {
                "udid": phone.spec.id,
                "bundleId": bundle_id,
                "tcc": {name: {"denied": 0, "granted": 2, "limited": 3}[state] for name, state in states.items()},
                "location": location and {"Authorization": {"denied": 1, "granted": 2, "always": 4}[location]},
                "notifications": notifications if alerts or (app and app.has_notification_entry) else None,
            }
            console.print(json.dumps(listing, indent=2))
        case [verb, service, bundle_id, *_] if verb in _VERBS and service in _CLI_SERVICES:
            if bundle_id in phone.apps:
                always = service == "location" and get_option(arguments, "--value") == "always"
                _set_permission(phone, phone.apps[bundle_id], verb, "location-always" if always else service)
            console.print(f"{verb} {service} for {bundle_id} on {phone.spec.id}")
        case _:
            raise Exit(1, f"Unknown permission or action: {' '.join(arguments[:2])}")
