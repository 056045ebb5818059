"""simmux's resident tree reader: one JSON object a line on standard input and output."""

import asyncio
import json
from contextlib import suppress

from simmux_daemon.demo.adbd.stream import run_until_first_exit
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.tools.android_shell import require_ui_automation
from simmux_daemon.demo.tools.console import Console
from simmux_daemon.demo.trees import format_all_windows_xml

UI_SERVER_CLASS = "simmux.UiServer"
_COALESCE_SECONDS = 0.05
_MAX_DEPTH, _MAX_NODES = 128, 5000


class UiServer:
    def __init__(self, registry: PhoneRegistry, phone: Phone, console: Console) -> None:
        self._registry, self._phone, self._console = registry, phone, console

    async def run(self) -> None:
        require_ui_automation(self._phone)
        self._phone.ui_automation_client = self
        try:
            self._send({"ready": True, "protocol": 1, "sdk": self._phone.spec.android_api_level})
            await run_until_first_exit(self._handle_requests(), self._report_changes())
        finally:
            if self._phone.ui_automation_client is self:
                self._phone.ui_automation_client = None

    def _send(self, message: dict[str, object]) -> None:
        self._console.print(json.dumps(message, ensure_ascii=False, separators=(",", ":")))

    async def _report_changes(self) -> None:
        def format_tree() -> str:
            return format_all_windows_xml(self._phone, self._phone.get_scene(), _MAX_DEPTH, _MAX_NODES)[0]

        reported_xml = format_tree()
        with self._phone.changes.subscribe() as changed:
            while await changed.wait():
                await asyncio.sleep(_COALESCE_SECONDS)
                changed.clear()
                if (xml := format_tree()) != reported_xml:
                    reported_xml = xml
                    self._send({"event": "changed"})

    async def _handle_requests(self) -> None:
        while line := await self._console.read_line():
            request = {}
            with suppress(ValueError):
                request = parsed if isinstance(parsed := json.loads(line), dict) else {}
            result = await self._handle_request(request)
            self._send({"id": request.get("id", 0), "ok": "error" not in result, **result})

    async def _handle_request(self, request: dict[str, object]) -> dict[str, object]:
        phone = self._phone
        match {"maxDepth": _MAX_DEPTH, "maxNodes": _MAX_NODES, **request}:
            case {"op": "dump", "maxDepth": int(max_depth), "maxNodes": int(max_nodes)}:
                xml, truncated = format_all_windows_xml(
                    phone, await self._registry.read_tree(phone), max_depth, max_nodes
                )
                return {"truncated": truncated, "xml": xml}
            case {"op": "setText", "text": str(text)}:
                if not (demo := phone.active_demo) or not demo.focus:
                    return {"error": "no_focus"}
                demo.all_selected = True
                demo.edit_field(text)
                phone.notify_change()
                return {}
        return {"error": "bad_request"}
