"""Raw requests to a broker, and a transcript of its answers to hold against another broker's."""

import contextlib
import io
import socket
import struct
import time
import zlib

from support.schemas import Schema, definitions, versions
from support.segments import crc32c, sized, varint
from support.waiting import PATIENCE_SECONDS, wait_until

# Wording is each broker's own, and these two count things that differ between them.
UNCOMPARED = (
    "errorMessage",
    "acknowledgeErrorMessage",
    "batchIndexErrorMessage",
    "statusDetail",
    "documentation",
    "finalizedFeaturesEpoch",
)
# Chosen at random or by the clock. They compare by where they recur.
ALIASED = ("topicId", "clusterId", "port", "memberId", "leader", "sessionId", "logAppendTimeMs")
# Kafka's order of these follows its hash tables.
SORT_KEYS = (
    "name",
    "topicName",
    "topic",
    "topicId",
    "subtopologyId",
    "userEndpoint",
    "groupId",
    "transactionalId",
    "resourceName",
    "partitionIndex",
    "index",
)

NOW = int(time.time()) * 1000


def all_versions(api):
    request = definitions()[api + "Request"]
    valid = versions(request["validVersions"])
    return valid[:-1] if request.get("latestVersionUnstable") else valid


def make_batch(values, key=b"k", timestamps=None, producer=(-1, -1, -1), **header):
    """A batch as a producer sends it. `header` can set fields wrongly, or `payload` outright."""
    timestamps = timestamps or [NOW] * len(values)
    records = b""
    for i, (value, timestamp) in enumerate(zip(values, timestamps, strict=True)):
        delta = i * header.get("offset_step", 1)
        body = b"\0" + varint(timestamp - timestamps[0]) + varint(delta)
        records += sized(body + sized(key) + sized(value) + varint(0))
    attributes = header.get("attributes", 0)
    if attributes & 7 == 1:
        records = zlib.compress(records, wbits=31)
    covered = struct.pack(
        ">hiqqqhii",
        attributes,
        header.get("last_offset_delta", len(values) - 1),
        timestamps[0] if timestamps else -1,
        header.get("max_timestamp", max(timestamps, default=-1)),
        *producer,
        header.get("count", len(values)),
    ) + header.get("payload", records)
    crc = header.get("crc", crc32c(covered))
    framing = (header.get("base_offset", 0), len(covered) + 9, -1, header.get("magic", 2), crc)
    return struct.pack(">qiibI", *framing) + covered


def whole_batches(records):
    """Kafka may end a fetch with part of a batch, which a client drops."""
    batches = []
    while len(records) >= 12 and len(records) >= (
        size := 12 + int.from_bytes(records[8:12], "big")
    ):
        batches.append(records[:size])
        records = records[size:]
    return batches


def differences(theirs, ours, path=""):
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs | ours:
            yield from differences(theirs.get(key, "-"), ours.get(key, "-"), f"{path}.{key}")
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for index, pair in enumerate(zip(theirs, ours, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif theirs != ours:
        yield f"{path} is {str(theirs)[:300]} on Kafka and {str(ours)[:300]} on beck"


class Connection:
    def __init__(self, wire, port=None):
        self.wire = wire
        address = ("127.0.0.1", port or wire.broker.port)
        self.socket = socket.create_connection(address, PATIENCE_SECONDS)
        self.stream = self.socket.makefile("rb")
        self.unanswered = []
        self.sent = 0

    def send_frame(self, frame):
        self.socket.sendall(struct.pack(">i", len(frame)) + frame)

    def read_frame(self):
        """None once the broker has closed the connection."""
        try:
            length = self.stream.read(4)
        except ConnectionResetError:
            return None
        return self.stream.read(int.from_bytes(length, "big")) if length else None

    def send(self, api, version=None, answered=True, **fields):
        version = all_versions(api)[-1] if version is None else version
        schema = Schema(api + "Request", version)
        self.sent += 1
        fields = {"timeoutMs": 30000} | fields
        header = struct.pack(">hhih", schema.definition["apiKey"], version, self.sent, 4) + b"wire"
        self.send_frame(header + (b"\0" if schema.flexible else b"") + schema.encode(fields))
        if answered:
            self.unanswered.append((api, version, self.sent))

    def receive(self, noted=True):
        api, version, correlation_id = self.unanswered.pop(0)
        schema = Schema(api + "Response", version)
        frame = self.read_frame()
        assert frame is not None, f"the connection was closed on {api} {version}"
        stream = io.BytesIO(frame)
        assert stream.read(4) == struct.pack(">i", correlation_id)
        if schema.flexible and api != "ApiVersions":
            assert stream.read(1) == b"\0"
        response = schema.decode(stream)
        assert not stream.read(), f"{api} {version} has bytes left over"
        if noted:
            self.wire.note(f"{api} {version}", response)
        return response

    def ask(self, api, version=None, noted=True, **fields):
        """One request, at the newest version unless told. `noted=False` keeps it off the record."""
        self.send(api, version, **fields)
        return self.receive(noted)

    def log_in(self, user, password, noted=False):
        """With PLAIN. Returns the answer."""
        assert self.ask("SaslHandshake", noted=noted, mechanism="PLAIN")["errorCode"] == 0
        return self.ask("SaslAuthenticate", noted=noted, authBytes=f"\0{user}\0{password}")


class Wire(Connection):
    """A first connection to a broker, and the transcript of all its connections."""

    def __init__(self, broker):
        self.broker = broker
        self.transcript = []
        self._aliases = {}
        self._connections = [self]
        super().__init__(self)

    def connect(self, port=None):
        self._connections.append(Connection(self, port))
        return self._connections[-1]

    def close(self):
        for connection in self._connections:
            connection.stream.close()
            connection.socket.close()

    def note(self, label, value):
        self.transcript.append((label, self._comparable(value)))

    def _comparable(self, value, key=None):
        if isinstance(value, dict):
            return {k: self._comparable(v, k) for k, v in value.items() if k not in UNCOMPARED}
        if isinstance(value, list):
            items = [self._comparable(item, key) for item in value]
            if items and isinstance(items[0], dict):
                order = [k for k in (*SORT_KEYS, "partition", "memberId") if k in items[0]]
                items.sort(key=lambda item: [str(item[k]) for k in order])
            return items
        if key in ALIASED and value not in (None, "", 0, -1, bytes(16)):
            return self._aliases.setdefault(value, f"<{len(self._aliases)}>")
        if key == "producerId" and value > 0:
            return self._aliases.setdefault((key, value), f"<{len(self._aliases)}>")
        return whole_batches(value) if key == "records" and value is not None else value

    def create_topic(self, name, partitions=1, **configs):
        """Returns its id once every partition can be written. `_` in a setting's name is a dot."""
        settings = [{"name": k.replace("_", "."), "value": str(v)} for k, v in configs.items()]
        topic = {"name": name, "numPartitions": partitions, "replicationFactor": 1}
        answer = self.ask("CreateTopics", noted=False, topics=[topic | {"configs": settings}])
        assert answer["topics"][0]["errorCode"] == 0, answer
        self.await_partitions(name, partitions)
        self._comparable(answer["topics"][0]["topicId"], "topicId")
        return answer["topics"][0]["topicId"]

    def await_partitions(self, name, count):
        """Waits until the topic has this many partitions that work; none, for a deleted one."""
        wanted = [{"partitionIndex": i, "timestamp": -1} for i in range(count or 1)]

        def is_ready():
            topics = [{"name": name, "partitions": wanted}]
            (answer,) = self.ask("ListOffsets", noted=False, replicaId=-1, topics=topics)["topics"]
            return {each["errorCode"] for each in answer["partitions"]} == {0 if count else 3}

        wait_until(is_ready, f"the partitions of {name}")

    def produce(self, topic, records, partition=0, version=12, noted=True, **fields):
        """Returns the partition's answer. `topic` is a name, or from version 13 an id."""
        data = [{"index": partition, "records": records}]
        topics = [{"name": topic, "topicId": topic, "partitionData": data}]
        fields = {"acks": -1} | fields
        answer = self.ask("Produce", version, noted, topicData=topics, **fields)
        return answer["responses"][0]["partitionResponses"][0]


def compare(kafka, beck, scenario):
    """Runs `scenario(wire)` on Kafka and then on beck, and fails unless their answers agree."""
    transcripts = []
    for broker in (kafka, beck):
        with contextlib.closing(Wire(broker)) as wire:
            scenario(wire)
        transcripts.append(wire.transcript)
    assert transcripts[0]
    pairs = enumerate(zip(*transcripts, strict=True))
    found = [
        f"answer {number}, {label}: {difference}"
        for number, ((label, theirs), (_, ours)) in pairs
        for difference in differences(theirs, ours)
    ]
    assert not found, "\n".join(found[:40])
