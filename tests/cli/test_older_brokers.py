"""The client against a broker that offers only the versions of Kafka 0.11."""

import socket
import socketserver
import struct
import threading

from support.command import run_beck

API_VERSIONS, UNSUPPORTED_VERSION = 18, 35
# By API key: Produce, Fetch, ListOffsets, Metadata, the seven of groups, and InitProducerId.
NEWEST = {0: 3, 1: 5, 2: 2, 3: 4, 8: 3, 9: 3, 10: 1, 11: 2, 12: 1, 13: 1, 14: 1, 22: 0}


def read_frame(connection):
    length = connection.recv(4, socket.MSG_WAITALL)
    return length and length + connection.recv(int.from_bytes(length, "big"), socket.MSG_WAITALL)


def versions_reply(version, correlation_id):
    error, apis = (UNSUPPORTED_VERSION, {}) if version > 0 else (0, NEWEST)
    body = struct.pack(">ihi", correlation_id, error, len(apis))
    body += b"".join(struct.pack(">hhh", key, 0, newest) for key, newest in apis.items())
    return struct.pack(">i", len(body)) + body


class OldFront(socketserver.BaseRequestHandler):
    """Answers ApiVersions itself, and passes the rest on to the broker."""

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.broker_port)) as broker:
            while frame := read_frame(self.request):
                key, version, correlation_id = struct.unpack_from(">hhi", frame, 4)
                if key == API_VERSIONS:
                    self.request.sendall(versions_reply(version, correlation_id))
                else:
                    self.server.seen.add((key, version))
                    broker.sendall(frame)
                    self.request.sendall(read_frame(broker))


def test_the_highest_common_versions_are_used(start_beck):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), OldFront) as front:
        address = f"127.0.0.1:{front.server_address[1]}"
        front.broker_port = start_beck(arguments=["--advertise", address]).port
        front.seen = set()
        threading.Thread(target=front.serve_forever, args=[0.01]).start()
        try:
            run_beck("produce", "t", "-b", address, stdin="1\n2\n3\n")
            member = ["consume", "t", "-b", address, "-g", "g", "-e"]
            assert run_beck(*member, "-n", 1).lines == ["1"]
            assert run_beck(*member).lines == ["2", "3"]
            static = run_beck(*member, "-X", "group.instance.id=i", code=1)
            assert "versions 0 to 2 of JoinGroupRequest" in static.stderr
        finally:
            front.shutdown()
    # A short run may end before its first heartbeat.
    assert front.seen | {(12, 1)} == set(NEWEST.items())
