"""Cuts the power of a node's disk, by undoing the changes that no sync has covered.

A sync covers what was changed before it began, and only once it has returned. That of a file covers
its bytes and its length, and that of a directory the names in it. Of the rest, a cut keeps nothing,
or for each file and each directory the changes up to some moment of its own. The last write that
is kept may be torn, and a file may keep its length with zeros for what it lost.
"""

import contextlib
import os
import shutil
from collections import Counter, defaultdict, namedtuple
from pathlib import Path

from support.command import BECK, run

Data = namedtuple("Data", "place inode position length old_size old_bytes")
Name = namedtuple("Name", "place source old_name target new_name replaced")

# What changes a file or makes it durable, and disk_journal.cpp would not see.
UNJOURNALLED = {
    *("pwrite", "pwritev", "pwritev2", "pwritev64", "pwritev64v2", "ftruncate", "truncate64"),
    *("open", "openat", "openat64", "creat64", "renameat", "unlinkat", "mkdirat"),
    *("linkat", "rmdir", "sync", "msync", "copy_file_range", "posix_fallocate64"),
}


def build_library(folder):
    imported = {line.split()[-1].split("@")[0] for line in run("nm", "-uD", BECK).lines}
    assert not imported & UNJOURNALLED, f"teach disk_journal.cpp {imported & UNJOURNALLED}"
    source, library = Path(__file__).with_name("disk_journal.cpp"), folder / "disk_journal.so"
    flags = ["-std=c++20", "-O1", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    run("c++", *flags, source, "-o", library)
    return library


def unsynced_changes(journal):
    """Lists of them in their order, by the inode of the file or the directory."""
    entries, synced, place = [], defaultdict(int), 0
    for line in journal.split("\n"):
        if line.endswith(" ."):
            kind, inode, rest = line.split(" ", 2)
            if kind == "sync":
                synced[int(inode)] = max(synced[int(inode)], int(rest[:-2]))
            else:
                entries.append((place, kind, int(inode), rest))
        place += len(line) + 1
    changes = defaultdict(list)
    for place, kind, inode, rest in entries:
        if place < synced[0] or (inode and place < synced[inode]):
            continue
        if kind == "data":
            *numbers, old_bytes, _ = rest.split()
            old_bytes = bytes.fromhex(old_bytes[1:])
            changes[inode].append(Data(place, inode, *map(int, numbers), old_bytes))
            continue
        old_name, target, new_name, replaced, _ = rest.split()
        if place >= synced[int(target)]:
            change = Name(place, inode, old_name, int(target), new_name, int(replaced))
            changes[inode or change.target].append(change)
    return changes


class Disk:
    """The `roots` of a process that runs with `environment`. Its journal is in `folder`, on the
    same file system, and lasts through kills and restarts. `lost` counts what cuts have undone."""

    def __init__(self, library, folder, roots):
        self.folder, self.roots = folder, roots
        self.environment = {"LD_PRELOAD": str(library), "DISK_JOURNAL": str(folder)}
        self.lost = Counter()
        folder.mkdir()

    @classmethod
    def of(cls, node, library):
        """From the node's next start on."""
        disk = cls(library, node.folder / "journal", node.log_dirs)
        node.environment |= disk.environment
        return disk

    def cut_power(self, rng=None):
        """Once the process is dead. Without `rng`, nothing that is unsynced is kept."""
        journal = self.folder / "journal"
        journal.touch()
        paths = self._paths()
        names = []
        for inode, changes in unsynced_changes(journal.read_text("latin-1")).items():
            lost = changes[rng.randint(0, len(changes)) if rng else 0 :]
            if lost and inode in paths and isinstance(lost[0], Data):
                self._undo_data(paths[inode], lost, rng)
            elif inode in paths:
                names += lost
        with contextlib.ExitStack() as stack:
            directories = {}
            for inode in {each for name in names for each in (name.source, name.target)}:
                if inode in paths:
                    directories[inode] = os.open(paths[inode], os.O_RDONLY)
                    stack.callback(os.close, directories[inode])
            for name in sorted(names, reverse=True):
                self._undo_name(name, directories)
        shutil.rmtree(self.folder)
        self.folder.mkdir()

    def _paths(self):
        tops = (*self.roots, self.folder)
        return {path.stat().st_ino: path for top in tops for path in (top, *top.rglob("*"))}

    def _undo_data(self, path, changes, rng):
        with path.open("r+b", buffering=0) as file:
            size, first = path.stat().st_size, changes[0]
            for change in reversed(changes):
                is_torn = rng and change is first and change.length and rng.random() < 0.5
                kept = rng.randrange(change.length) if is_torn else 0
                os.pwrite(file.fileno(), change.old_bytes[kept:], change.position + kept)
                file.truncate(max(change.old_size, change.position + kept if kept else 0))
            lost = max(size - path.stat().st_size, 0)
            if lost and rng and rng.random() < 0.2:
                file.truncate(size)
        self.lost.update({"writes": len(changes), "bytes of logs": lost * (path.suffix == ".log")})

    def _undo_name(self, name, directories):
        target = directories[name.target]
        try:
            inode = os.stat(name.new_name, dir_fd=target).st_ino
        except FileNotFoundError:
            return
        if inode == name.replaced:
            return  # The process died before it made the change.
        old_name = name.old_name if name.source else self.folder / str(inode)
        source = directories.get(name.source)
        os.rename(name.new_name, old_name, src_dir_fd=target, dst_dir_fd=source)
        if name.replaced:
            os.rename(self.folder / str(name.replaced), name.new_name, dst_dir_fd=target)
        self.lost["names"] += 1
