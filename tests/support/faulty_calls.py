"""A slow or faulty disk for a broker's process. faulty_calls.cpp says what it can do."""

import contextlib
import functools
import tempfile
from pathlib import Path

from support.command import run

BUILT = tempfile.TemporaryDirectory(prefix="beck-test-")


@functools.cache
def preloading(source):
    """The environment in which a process has that C++ file's functions in place of libc's."""
    library = Path(BUILT.name, source.stem + ".so")
    flags = ["-std=c++20", "-O1", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    run("c++", *flags, source, "-o", library)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def slow_disk(milliseconds):
    """The environment in which each sync takes so much longer."""
    source = Path(__file__).with_suffix(".cpp")
    return preloading(source) | {"FAULTY_SYNC_MICROSECONDS": str(milliseconds * 1000)}


class FaultyCalls:
    """Give `environment` to the broker."""

    def __init__(self, folder, sync_milliseconds=0):
        self.folder = Path(tempfile.mkdtemp(prefix="faults-", dir=folder))
        self.environment = slow_disk(sync_milliseconds) | {"FAULTY_CALLS": str(self.folder)}

    def switch_on(self, fault, paths_with=""):
        draft = self.folder / "draft"
        draft.write_text(paths_with)
        draft.rename(self.folder / fault)

    @contextlib.contextmanager
    def holding_syncs(self, paths_with):
        self.switch_on("hold", paths_with)
        try:
            yield
        finally:
            (self.folder / "hold").unlink()

    def syncs(self, containing=""):
        """The lines "CALL PATH" of those that have succeeded so far."""
        log = self.folder / "synced"
        lines = log.read_text().splitlines() if log.exists() else []
        return [line for line in lines if containing in line]
