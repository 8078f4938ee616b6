"""Transactional producers and read_committed readers, in raw requests."""

import struct

from support.segments import CONTROL, TRANSACTIONAL
from support.waiting import wait_until
from support.wire import make_batch, whole_batches

LOADING, NOT_AVAILABLE, NOT_COORDINATOR, CONCURRENT = 14, 15, 16, 51
TRANSACTION_KEY = 1
# The newest versions in which the producer adds its partitions itself, and those of KIP-890.
FLOWS = {
    "explicit": {"Produce": 10, "TxnOffsetCommit": 3, "EndTxn": 3},
    "abortable": {"Produce": 11, "TxnOffsetCommit": 4, "EndTxn": 4},
    "implicit": {"Produce": 12, "TxnOffsetCommit": 5, "EndTxn": 5},
}


class Transactor:
    """A producer of one of the FLOWS. Its methods return error codes."""

    def __init__(self, wire, name, flow="implicit", timeout_ms=600_000):
        self.wire, self.name, self.flow = wire, name, flow
        self.timeout_ms = timeout_ms
        self.identity = {"producerId": -1, "producerEpoch": -1}
        self.sequences = {}

    def ask(self, api, version=None, noted=True, **fields):
        usual = {"transactionalId": self.name} | self.identity
        return self.wire.ask(api, version, noted, **usual | fields)

    def _adopt(self, answer):
        if answer["errorCode"] == 0 and "producerEpoch" in answer:
            self.identity = {name: answer[name] for name in self.identity}
            self.sequences = {}
        return answer["errorCode"]

    def init(self, version=None, noted=True, **fields):
        fields = {"transactionTimeoutMs": self.timeout_ms} | fields
        return self._adopt(self.ask("InitProducerId", version, noted, **fields))

    def start(self):
        """Takes the id, once its coordinator is ready."""

        def has_started():
            keys = {"keyType": TRANSACTION_KEY, "coordinatorKeys": [self.name]}
            self.wire.ask("FindCoordinator", noted=False, **keys)
            # Producer id 0 would look like a field that is not set.
            self.wire.ask("InitProducerId", noted=False, transactionalId=None)
            code = self.init(noted=False)
            assert code in (0, LOADING, NOT_AVAILABLE, NOT_COORDINATOR, CONCURRENT)
            return code == 0

        wait_until(has_started, "the coordinator")
        return self

    def add(self, topic, *partitions, version=3):
        fields = {
            "TransactionalId": self.name,
            "Topics": [{"name": topic, "partitions": partitions}],
        }
        fields |= {name[0].upper() + name[1:]: value for name, value in self.identity.items()}
        self.wire.ask(
            "AddPartitionsToTxn", version, **{f"v3AndBelow{k}": v for k, v in fields.items()}
        )

    def write(self, topic, *values, partition=0, sequence=None, attributes=TRANSACTIONAL):
        """Sends a batch, whether or not its partition has been added."""
        sequence = self.sequences.get((topic, partition), 0) if sequence is None else sequence
        batch = make_batch(
            values, producer=(*self.identity.values(), sequence), attributes=attributes
        )
        version = FLOWS[self.flow]["Produce"]
        answer = self.wire.produce(
            topic, batch, partition, version, False, transactionalId=self.name
        )
        self.wire.note("Produce", {name: answer[name] for name in ("errorCode", "baseOffset")})
        if answer["errorCode"] == 0:
            self.sequences[topic, partition] = sequence + len(values)
        return answer["errorCode"]

    def send(self, topic, *values, partition=0):
        if self.flow != "implicit":
            self.add(topic, partition)
        assert self.write(topic, *values, partition=partition) == 0

    def commit_offset(self, group, topic, offset, adds=True, version=None, partition=0, **fields):
        if adds and self.flow != "implicit":
            self.ask("AddOffsetsToTxn", groupId=group)
        offsets = [{"partitionIndex": partition, "committedOffset": offset}]
        version = FLOWS[self.flow]["TxnOffsetCommit"] if version is None else version
        topics = [{"name": topic, "partitions": offsets}]
        answer = self.ask("TxnOffsetCommit", version, groupId=group, topics=topics, **fields)
        return answer["topics"][0]["partitions"][0]["errorCode"]

    def end(self, commits, version=None, **fields):
        """Also waits for the markers."""
        version = FLOWS[self.flow]["EndTxn"] if version is None else version
        code = self._adopt(self.ask("EndTxn", version, committed=commits, **fields))
        self.settle()
        return code

    def describe(self, noted=True):
        asked = self.wire.ask("DescribeTransactions", noted=False, transactionalIds=[self.name])
        (state,) = asked["transactionStates"]
        if noted:
            is_started = state["transactionStartTimeMs"] > 0
            topics = {each["topic"]: sorted(each["partitions"]) for each in state["topics"]}
            self.wire.note(
                "described", state | {"transactionStartTimeMs": is_started, "topics": topics}
            )
        return state["transactionState"]

    def settle(self):
        wait_until(lambda: not self.describe(noted=False).startswith("Prepare"), "the markers")


def read(wire, topic, offset=0, committed=True, partition=0):
    """What a consumer makes of a fetch: the offsets of the batches to show, and the stable end."""
    wanted = [{"partition": partition, "fetchOffset": offset, "partitionMaxBytes": 1 << 20}]
    topics = [{"topic": topic, "partitions": wanted}]
    answer = wire.ask("Fetch", 12, noted=False, isolationLevel=int(committed), topics=topics)
    (found,) = answer["responses"][0]["partitions"]
    waiting = list(found["abortedTransactions"] or [])
    aborted, shown, headers = set(), [], []
    for batch in whole_batches(found["records"]):
        (base,) = struct.unpack_from(">q", batch)
        attributes, last_delta = struct.unpack_from(">hi", batch, 21)
        producer, epoch, sequence = struct.unpack_from(">qhi", batch, 43)
        aborted |= {
            each["producerId"] for each in waiting if each["firstOffset"] <= base + last_delta
        }
        waiting = [each for each in waiting if each["firstOffset"] > base + last_delta]
        if attributes & CONTROL:
            aborted.discard(producer)
        elif producer not in aborted or not attributes & TRANSACTIONAL:
            shown.append(base)
        headers.append(
            {"producerId": producer, "rest": (base, attributes, epoch, sequence, batch[61:])}
        )
    # Kafka also lists transactions that start after the last batch.
    listed = found["abortedTransactions"] and [
        e for e in found["abortedTransactions"] if e not in waiting
    ]
    wire.note("read", found | {"records": None, "batches": headers, "abortedTransactions": listed})
    return shown, found["lastStableOffset"]


def committed_offset(wire, group, topic, stable=True):
    """The error code and the offset of partition 0."""
    groups = [{"groupId": group, "topics": [{"name": topic, "partitionIndexes": [0]}]}]
    answer = wire.ask("OffsetFetch", 9, requireStable=stable, groups=groups)
    (found,) = answer["groups"][0]["topics"][0]["partitions"]
    return found["errorCode"], found["committedOffset"]
