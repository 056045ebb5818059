"""Resolves the device for commands that change one and are not verbs."""

import os
from typing import NamedTuple

from simmux.client import Client
from simmux.v1.automation_pb2 import DevicesRequest
from simmux.v1.device_pb2 import DEVICE_STATE_RUNNING


class Selection(NamedTuple):
    # The full name, or the query itself if it selects no device: the command's own RPC then reports why.
    device: str
    has_several_running: bool


def select_device(client: Client, query: str) -> Selection:
    """Resolve `query`. An empty one must not select a device that another project opened."""
    listing = client.automation_service.Devices(DevicesRequest(device=query))
    if listing.selected and not query:
        from simmux.project.settings import Project
        from simmux.verbs.open_devices import OpenDevices, create_other_project_error, find_directories

        project = Project.find(os.environ.get("SIMMUX_PROJECT", ""))
        other_projects = OpenDevices("").find_other_projects(find_directories(project))
        if listing.selected in other_projects:
            raise create_other_project_error(
                listing.selected, other_projects[listing.selected], "Name a device with -d."
            )
    running_count = sum(device.state == DEVICE_STATE_RUNNING and not device.pool for device in listing.devices)
    return Selection(listing.selected or query, running_count > 1)
