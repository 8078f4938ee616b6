"""The disk's own limit: how often it can append to some files and sync them all."""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

SECONDS = 0.4


def rounds_a_second(folder, files, bytes_each, delay_ms):
    """The better of syncing them in turn and side by side. `delay_ms` is added to each sync."""
    data = os.urandom(bytes_each)

    def keep_syncing(descriptors):
        start, rounds = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < SECONDS:
            for descriptor in descriptors:
                os.write(descriptor, data)
                if delay_ms:
                    time.sleep(delay_ms / 1000)
                os.fdatasync(descriptor)
            rounds += 1
        return rounds / seconds

    with tempfile.TemporaryDirectory(dir=folder) as place, ThreadPoolExecutor(files) as pool:
        descriptors = [os.open(f"{place}/{n}", os.O_WRONLY | os.O_CREAT) for n in range(files)]
        try:
            in_turn = keep_syncing(descriptors)
            side_by_side = sum(pool.map(keep_syncing, ([each] for each in descriptors))) / files
        finally:
            for descriptor in descriptors:
                os.close(descriptor)
    return max(in_turn, side_by_side)
