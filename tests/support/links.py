"""A proxy on loopback between the nodes of a cluster, whose links a test can break."""

import contextlib
import os
import socket
import threading
from collections import Counter
from pathlib import Path

from support.front import read_frame

LOOPBACK = "127.0.0.1"


def inode_of(port, peer_port):
    """Of the socket that is connected from one loopback port to another, as /proc/PID/fd has it."""
    for table in ("tcp", "tcp6"):
        with contextlib.suppress(FileNotFoundError), open(f"/proc/net/{table}") as rows:
            for fields in map(str.split, rows):
                if (fields[1][-4:], fields[2][-4:]) == (f"{port:04X}", f"{peer_port:04X}"):
                    return f"socket:[{fields[9]}]"
    return None


def holds(node, inode):
    process = node.process
    with contextlib.suppress(OSError):
        for descriptor in Path(f"/proc/{process.pid}/fd").iterdir() if process else ():
            with contextlib.suppress(OSError):
                if os.readlink(descriptor) == inode:
                    return True
    return False


def owner(caller, cluster):
    """The id of the node at the far end of an accepted connection, or None if it has gone."""
    inode = inode_of(caller.getpeername()[1], caller.getsockname()[1])
    return next((node.node_id for node in cluster.nodes if holds(node, inode)), None)


def hang_up(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


def in_background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


class Links(contextlib.ExitStack):
    """Its `route` is for Cluster. Nodes advertise one address to all, so the proxy tells who has
    called by the process that holds the other end.

    Clients reach the brokers directly, a deposed leader too, unless `rewrite` is given: that takes
    each of their requests, and returns the one to pass on.
    """

    def __init__(self, rewrite=None):
        super().__init__()
        self.rewrite = rewrite
        self.held = Counter()  # how often bytes were held up, by (from, to)
        self._blocked = Counter()
        self._connections = {}
        self._changed = threading.Condition()
        self.callback(self._end)

    def route(self, node, listener):
        if listener == "CLIENT" and not self.rewrite:
            return node.ports[listener]
        server = self.enter_context(socket.create_server((LOOPBACK, 0)))
        self.callback(hang_up, server)
        in_background(self._accept, server, node, listener)
        return server.getsockname()[1]

    def block(self, directions):
        """Holds back the bytes that go in these directions, each a pair of node ids."""
        with self._changed:
            self._blocked.update(directions)

    def unblock(self, directions, deliver):
        """What was held back arrives late, or with `deliver` false, is lost with its connection."""
        with self._changed:
            self._blocked.subtract(directions)
            for sockets, ends in self._connections.items():
                if not deliver and {ends, ends[::-1]} & set(directions):
                    hang_up(*sockets)
            self._changed.notify_all()

    def _end(self):
        with self._changed:
            self._blocked.clear()
            for sockets in self._connections:
                hang_up(*sockets)
            self._changed.notify_all()

    def _accept(self, server, node, listener):
        with contextlib.suppress(OSError):
            while True:
                in_background(self._serve, server.accept()[0], node, listener)

    def _serve(self, caller, node, listener):
        target = (LOOPBACK, node.ports[listener])
        with contextlib.suppress(OSError), caller, socket.create_connection(target) as callee:
            for each in (caller, callee):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            ends = (None if listener == "CLIENT" else owner(caller, node.cluster), node.node_id)
            with self._changed:
                self._connections[caller, callee] = ends
            answers = threading.Thread(target=self._pump, args=(callee, caller, ends[::-1]))
            answers.start()
            self._pump(caller, callee, ends, self.rewrite if listener == "CLIENT" else None)
            answers.join()
            with self._changed:
                del self._connections[caller, callee]

    def _pump(self, source, sink, direction, rewrite=None):
        with contextlib.suppress(OSError):
            while data := read_frame(source) if rewrite else source.recv(1 << 16):
                self._wait_for(direction)
                sink.sendall(rewrite(data) if rewrite else data)
        # The end of a connection does not cross a broken link either.
        self._wait_for(direction)
        hang_up(source, sink)

    def _wait_for(self, direction):
        with self._changed:
            self.held[direction] += self._blocked[direction] > 0
            self._changed.wait_for(lambda: self._blocked[direction] <= 0)
