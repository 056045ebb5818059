"""Aligns an Android UI tree with video that is captured from the emulator's panel.

scrcpy captures Android's display, so its frames and the UI tree share one coordinate space. serve-emu's other stream
modes capture the panel: frames and touches rotate with the emulator, while the tree of an orientation-locked app
does not.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from simmux_daemon.transport.endpoint import Endpoint
from simmux_daemon.ui.tree import Tree, TreeReader, create_tree_error, walk_nodes
from simmux_daemon.upstream.serve_emu.socket import require_streaming_api


class PanelAlignedTreeReader:
    """`read_offset` returns the clockwise degrees from the display's rotation to the panel's. It requires adb."""

    def __init__(
        self, reader: TreeReader, endpoint: Endpoint, serial: str, read_offset: Callable[[], Awaitable[int]] | None
    ) -> None:
        self._reader, self._endpoint, self._serial, self._read_offset = reader, endpoint, serial, read_offset

    async def read(self, rotation_degrees: int) -> Tree:
        tree = await self._reader.read(rotation_degrees)
        api = await require_streaming_api(self._endpoint, {"device": self._serial})
        if api.stream_mode == "scrcpy":
            return tree
        if self._read_offset:
            return _rotate_tree(tree, await self._read_offset())
        if api.size and (api.size.width > api.size.height) != (tree.width > tree.height):
            raise create_tree_error(
                "the emulator is rotated and the app is not, so taps would miss their targets.",
                "Rotate the emulator back, or start the server with `--stream-source scrcpy`.",
            )
        return tree


def _rotate_tree(tree: Tree, degrees: int) -> Tree:
    for node in walk_nodes(tree.roots):
        node.rect = node.rect.rotate_clockwise(degrees, tree.width, tree.height)
    screen = tree.screen.rotate_clockwise(degrees, tree.width, tree.height)
    return replace(tree, width=screen.width, height=screen.height)
