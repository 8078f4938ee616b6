"""What a process costs: its CPU time, its memory and its reads, and a command's time to its end."""

import contextlib
import os
import re
import select
import subprocess
import tempfile
import time
from pathlib import Path

from support.command import environment

GLANCE_SECONDS = 0.02
PATIENCE_SECONDS = 600


def proc_number(pid, file, field):
    found = re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE)
    return int(found[1]) if found else 0


def resident_mb(pid, field="VmRSS"):
    return proc_number(pid, "status", field) * 1024 / 1e6


def bytes_read_from_disk(pid):
    return proc_number(pid, "io", "read_bytes")


def cpu_seconds(pid):
    """The user and system time of all its threads, past and present."""
    scheduler_clock = 2  # the clock id that clock_getcpuclockid(3) would give
    return time.clock_gettime(~pid << 3 | scheduler_clock)


def time_command(command, stdin, stdout, env=None):
    """Runs a command that must succeed, and returns its seconds and its peak memory in MB.

    The peak is the kernel's high-water mark at the last glance, or None without one. That of wait4
    would be no lower than this process's own, which a child has until its exec.
    """
    with tempfile.TemporaryFile() as errors, contextlib.ExitStack() as stack:
        words, env = [str(word) for word in command], environment(env)
        start, peak = time.perf_counter(), 0
        child = subprocess.Popen(words, stdin=stdin, stdout=stdout, stderr=errors, env=env)
        stack.callback(child.kill)
        ended = os.pidfd_open(child.pid)
        stack.callback(os.close, ended)
        while not select.select([ended], [], [], GLANCE_SECONDS)[0]:
            peak = max(peak, resident_mb(child.pid, "VmHWM"))
            if time.perf_counter() - start > PATIENCE_SECONDS:
                child.kill()
        seconds = time.perf_counter() - start
        if child.wait() != 0:
            errors.seek(0)
            raise RuntimeError(f"{words} exited with {child.returncode}: {errors.read()[-4000:]}")
    return seconds, peak or None
