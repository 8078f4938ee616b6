"""Commands in namespaces of their own. A test is skipped where Linux allows none."""

import contextlib
import functools
import os
import shlex
import sys
from pathlib import Path

import pytest

from support.command import run
from support.process import Background

UNSHARE = ["unshare", "--user", "--map-root-user"]
# It brings the loopback interface up, with SIOCSIFFLAGS and IFF_UP.
HOLD_NETWORK = """
import fcntl, signal, socket, struct
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
print("up", flush=True)
signal.pause()
"""
# As process 1 it adopts daemons, and must not leave them as zombies.
HOLD_PROCESSES = """
import signal
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
print("up", flush=True)
signal.pause()
"""


@functools.cache
def has_namespaces():
    return run(*UNSHARE, "--mount", "--net", "true", code=None).code == 0


def need_namespaces():
    if not has_namespaces():
        pytest.skip("user namespaces are not allowed")


def with_own_mounts(mounts):
    """The words to put before a command that is to see each value at the path that is its key."""
    need_namespaces()
    steps = [f"mount --bind {shlex.quote(str(own))} {path}" for path, own in mounts.items()]
    return [*UNSHARE, "--mount", "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"]


@contextlib.contextmanager
def private_network():
    """Yields the words to put before a command that is to run there. It has only loopback."""
    need_namespaces()
    with Background(*UNSHARE, "--net", sys.executable, "-c", HOLD_NETWORK) as holder:
        holder.wait_until(lambda: holder.lines)
        yield ["nsenter", "--target", holder.pid, "--user", "--net", "--preserve-credentials"]


@contextlib.contextmanager
def private_processes():
    """Yields the words to put before a command that is to run in a new PID namespace.

    No process outside can be seen or signalled from there, and those inside end with the block.
    """
    need_namespaces()
    unshare = [*UNSHARE, "--pid", "--kill-child", "--mount-proc"]
    if run(*unshare, "true", code=None).code != 0:
        pytest.skip("PID namespaces are not allowed")
    with Background(*unshare, sys.executable, "-c", HOLD_PROCESSES) as holder:
        holder.wait_until(lambda: holder.lines)
        spaces = Path(f"/proc/{holder.pid}/ns")
        inside = ["nsenter", "--target", holder.pid, "--user", "--mount", "--preserve-credentials"]
        inside.append(f"--pid={spaces}/pid_for_children")
        seen = run(*inside, "readlink", "/proc/self/ns/pid", "/proc/1/ns/pid").lines
        assert seen[0] == seen[1] != os.readlink("/proc/self/ns/pid")
        yield inside
