"""A server on loopback that stands in front of a broker, to change or delay what clients hear."""

import contextlib
import socket
import socketserver
import struct
import threading

API_VERSIONS, UNSUPPORTED_VERSION = 18, 35


def read_frame(connection):
    length = connection.recv(4, socket.MSG_WAITALL)
    return length and length + connection.recv(int.from_bytes(length, "big"), socket.MSG_WAITALL)


class Client(socketserver.BaseRequestHandler):
    """One connection. `key` and `version` are those of the request that is to be answered."""

    def handle(self):
        self._broker = None
        with contextlib.suppress(ConnectionError), contextlib.ExitStack() as self._held:
            while frame := read_frame(self.request):
                self._frame = frame
                self.key, self.version = struct.unpack_from(">hh", frame, 4)
                self.request.sendall(self.server.answer(self))

    def reply(self, body):
        correlation_id = self._frame[8:12]
        return struct.pack(">i", len(body) + 4) + correlation_id + body

    def reply_with_versions(self, newest):
        """For ApiVersions, as an old broker. `newest` has a version for each API key."""
        error, apis = (UNSUPPORTED_VERSION, {}) if self.version > 0 else (0, newest)
        ranges = b"".join(struct.pack(">hhh", key, 0, version) for key, version in apis.items())
        return self.reply(struct.pack(">hi", error, len(apis)) + ranges)

    def ask(self, broker):
        if not self._broker:
            connection = socket.create_connection(("127.0.0.1", broker.port))
            self._broker = self._held.enter_context(connection)
        self._broker.sendall(self._frame)
        return read_frame(self._broker)


@contextlib.contextmanager
def front(answer):
    """Yields its address. `answer` takes a Client, and returns the frame to send back."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Client) as server:
        server.answer = answer
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
