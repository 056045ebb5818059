"""A TCP proxy on loopback that injects faults."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

_CHUNK_BYTES = 64 * 1024


@dataclass(eq=False)
class _Connection:
    client: asyncio.StreamWriter
    server: asyncio.StreamWriter | None = None
    # Data is dropped and neither end is notified, as after a network change.
    is_lost: bool = False
    is_muted: bool = False
    is_starved: bool = False
    # Applied to the server's next bytes.
    damage: object = None

    def abort(self):
        for writer in filter(None, (self.client, self.server)):
            writer.transport.abort()


class FaultProxy:
    """Runs on a `BackgroundLoop`. The fault methods are thread-safe, and their effect lasts until `clear_faults`."""

    def __init__(self, background, target, header_only_marker=None):
        """A request that contains `header_only_marker` receives the response headers, and no body."""
        self._background, self._header_only_marker = background, header_only_marker
        self._connections = set()
        self._is_rejecting = False
        self.corruption_count = 0
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._port = urlsplit(target if "//" in target else f"//{target}").port
        self._listener = background.call(asyncio.start_server, self._handle_connection, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        self.url = f"http://{self.address}"

    def close(self):
        self._background.call(self._listener.close)
        self.reset_connections()

    def reset_connections(self):
        """Reset every open connection, and each new one."""
        self._is_rejecting = True
        self._apply_to_connections(_Connection.abort)

    def delay_traffic(self):
        """Delay all data until `clear_faults`."""
        self._background.call(self._flowing.clear)

    def drop_traffic(self):
        """Drop all data of the open connections permanently. New connections work."""
        self._apply_to_connections(lambda connection: setattr(connection, "is_lost", True))

    def half_close(self):
        """Send EOF in the server's direction of every connection, and keep the client's direction open."""

        def send_eof(connection):
            connection.is_muted = True
            with suppress(OSError):
                connection.client.write_eof()

        self._apply_to_connections(send_eof)

    def corrupt_responses(self, rng):
        """Insert random bytes into the next data from the server, on every connection."""

        def insert_noise(data):
            self.corruption_count += 1
            offset = rng.randrange(len(data))
            return data[:offset] + rng.randbytes(rng.randint(1, 64)) + data[offset:]

        self._apply_to_connections(lambda connection: setattr(connection, "damage", insert_noise))

    def inject_bytes(self, data):
        """Send `data` to the client of every connection, as if from the server."""
        self._apply_to_connections(lambda connection: connection.client.write(data))

    def clear_faults(self):
        self._is_rejecting = False
        self._background.call(self._flowing.set)
        self._apply_to_connections(lambda connection: setattr(connection, "damage", None))

    def close_dropped_connections(self):
        """Close the server side of dropped connections, as the server's own timeouts would."""
        self._apply_to_connections(
            lambda connection: connection.is_lost and connection.server and connection.server.transport.abort()
        )

    def _apply_to_connections(self, change):
        self._background.call(lambda: [change(connection) for connection in list(self._connections)])

    async def _handle_connection(self, from_client, to_client):
        connection = _Connection(to_client)
        self._connections.add(connection)
        try:
            if not self._is_rejecting:
                from_server, connection.server = await asyncio.open_connection("127.0.0.1", self._port)
                async with asyncio.TaskGroup() as group:
                    group.create_task(
                        self._relay_data(connection, from_client, connection.server, self._filter_request)
                    )
                    group.create_task(self._relay_data(connection, from_server, to_client, self._filter_response))
        except* OSError, asyncio.CancelledError:
            pass
        finally:
            self._connections.discard(connection)
            connection.abort()

    async def _relay_data(self, connection, reader, writer, filter_data):
        with suppress(OSError):
            while data := await reader.read(_CHUNK_BYTES):
                await self._flowing.wait()
                if not connection.is_lost and (data := filter_data(connection, data)):
                    writer.write(data)
                    await writer.drain()
        await self._flowing.wait()
        if not connection.is_lost:
            writer.close()

    def _filter_request(self, connection, data):
        connection.is_starved |= bool(self._header_only_marker) and self._header_only_marker in data
        return data

    def _filter_response(self, connection, data):
        if connection.is_muted:
            return b""
        if connection.is_starved:
            connection.is_muted = True
            return b"".join(data.partition(b"\r\n\r\n")[:2])
        damage, connection.damage = connection.damage, None
        return damage(data) if damage else data
