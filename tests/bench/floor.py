"""The bare loops of floor/floor.cpp, as a contender that the load generator can talk to."""

import contextlib
import tempfile
from pathlib import Path
from types import SimpleNamespace

from bench.contenders import load
from support.process import Background


@contextlib.contextmanager
def running(bench, mode, folder):
    with Background(bench.options.build / "bench-floor", mode, folder) as process:
        [port] = process.wait_until(lambda: process.lines, "the floor's port")
        yield SimpleNamespace(process=process, address=f"127.0.0.1:{port}")


@contextlib.contextmanager
def appended(bench, records, value_bytes):
    """Gives a folder of files that hold as many bytes as those records, and what that took."""
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        with running(bench, "append", folder) as floor:
            measured = load(floor, "floor-append", "none", records=records, value_bytes=value_bytes)
        assert sum(file.stat().st_size for file in Path(folder).iterdir()) >= records * value_bytes
        yield folder, measured


@contextlib.contextmanager
def sending(bench, records, value_bytes):
    """Gives a function that fetches as many bytes as those records, and returns what that took."""
    sizes = {"records": records, "value_bytes": value_bytes}
    with appended(bench, **sizes) as (folder, _), running(bench, "send", folder) as floor:
        yield lambda: load(floor, "floor-fetch", "none", **sizes)
