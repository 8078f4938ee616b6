"""Makes a lone node's directory look like that of one broker among several."""

import base64
import shutil
import struct

from support.directories import batches_in, logs_of
from support.segments import batch


def replicate(folder, partition, in_sync=(1, 2)):
    """Adds to the metadata log that brokers 1 and 2 have this partition of `orders`."""
    text = (folder / f"orders-{partition}" / "partition.metadata").read_text()
    topic_id = base64.urlsafe_b64decode(text.split()[-1] + "==")

    def tagged(tag, nodes):
        return bytes([tag, 1 + 4 * len(nodes), len(nodes) + 1]) + struct.pack(
            f">{len(nodes)}i", *nodes
        )

    # A PartitionChangeRecord of version 0, in which tag 0 is the ISR and tag 2 the replicas.
    value = bytes([1, 5, 0]) + struct.pack(">i", partition) + topic_id
    value += bytes([2]) + tagged(0, in_sync) + tagged(2, (1, 2))
    log = logs_of(folder / "__cluster_metadata-0")[-1]
    last = batches_in(log)[-1]
    record = bytearray(batch(last.last + 1, [(None, value)]))
    record[12:16] = struct.pack(">i", last.epoch)
    log.write_bytes(log.read_bytes() + record)


def as_other_broker(folder, target):
    shutil.copytree(folder, target)
    identity = target / "meta.properties"
    identity.write_text(identity.read_text().replace("node.id=1", "node.id=2"))
    return target


def set_row(path, partition, offset):
    """In a checkpoint, for a partition of `orders`."""
    rows = path.read_text().splitlines()[2:] if path.exists() else []
    rows = [row for row in rows if not row.startswith(f"orders {partition} ")]
    rows.append(f"orders {partition} {offset}")
    path.write_text("".join(f"{line}\n" for line in [0, len(rows), *rows]))
