"""A consume-transform-produce loop in other people's clients.

A copier takes ADDRESS FROM TO NAME TIMEOUT_MS. It joins the group FROM, with NAME as its
transactional id, and copies the topic FROM to the same partitions of TO, ten records to a
transaction, with NAME as their key. Of every three transactions it fills the second with the value
"aborted", aborts it, and reads those records again. It runs until it is killed.
"""

import json
import sys

from support.command import ROOT
from support.process import Background
from support.witness import Witness

PARTITIONS = 4
LIBRDKAFKA_COPIER = [sys.executable, ROOT / "tests/interop/librdkafka/copier.py"]


class Copying:
    """Two new topics. Record n goes to partition n % PARTITIONS."""

    def __init__(self, broker, config=None):
        self.broker, self.witness = broker, Witness(broker)
        self.source = self.witness.create_topic(PARTITIONS)
        self.target = self.witness.create_topic(PARTITIONS, config=config)
        self.count = 0

    def add(self, count):
        numbers = range(self.count, self.count + count)
        lines = (json.dumps({"partition": n % PARTITIONS, "value": str(n)}) + "\n" for n in numbers)
        self.broker.beck("produce", self.source, "--json", "--keep-partition", stdin="".join(lines))
        self.count += count

    def start(self, command, name, timeout_ms=45_000):
        return Background(*command, self.broker.address, self.source, self.target, name, timeout_ms)

    def committed(self):
        """How many records the group's offsets say have been copied."""
        rows = self.broker.beck(
            "consumer-groups", "describe", self.source, "--json", code=None
        ).lines
        return sum(json.loads(row).get("offset") or 0 for row in rows)

    def expected(self):
        return [str(n) for start in range(PARTITIONS) for n in range(start, self.count, PARTITIONS)]

    def copies(self):
        """What librdkafka reads of the target, by partition and then offset."""
        return [message.value().decode() for message in self.witness.read(self.target)]

    def values(self, isolation):
        return self.broker.beck("consume", self.target, "-e", "--isolation-level", isolation).lines
