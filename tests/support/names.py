"""Names and ports that no other test uses, so that tests can share a broker."""

import contextlib
import socket
import uuid


def unique_name(prefix="t"):
    """A legal name for a topic, a group or a user."""
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def free_ports(count):
    """Distinct loopback ports that were free a moment ago."""
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


@contextlib.contextmanager
def reserved_port():
    """A loopback port that a server can bind, and that nobody is given while that one is down."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        yield holder.getsockname()[1]


@contextlib.contextmanager
def refusing_address():
    """A loopback address that refuses connections: its port is held, but nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"
