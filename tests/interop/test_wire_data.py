"""Produce, Fetch and the offset lookups answer as Kafka does, at every version."""

import struct

import pytest

from support.segments import legacy_batch
from support.waiting import wait_until
from support.wire import NOW, all_versions, make_batch, whole_batches

GZIP, ZSTD, APPEND_TIME, TRANSACTIONAL, CONTROL = 1, 4, 8, 16, 32
NO_SUCH_ID = bytes(range(16))


def fetch_request(name, topic_id, *partitions, **fields):
    """Each partition is (index, offset) or (index, offset, further fields)."""
    wanted = [
        {"partition": index, "fetchOffset": offset, "partitionMaxBytes": 1 << 20, **dict(*more)}
        for index, offset, *more in partitions
    ]
    topics = [{"topic": name, "topicId": topic_id, "partitions": wanted}] if wanted else []
    return {"topics": topics} | fields


def batch_counts(answer):
    parts = [part for topic in answer["responses"] for part in topic["partitions"]]
    return {part["partitionIndex"]: len(whole_batches(part["records"])) for part in parts}


def test_every_version_of_produce_and_fetch(alike, topic):
    def scenario(wire):
        topic_id = wire.create_topic(topic, 2)
        for count, version in enumerate(all_versions("Produce")):
            name, missing = (topic_id, NO_SUCH_ID) if version >= 13 else (topic, "missing")
            answer = wire.produce(name, make_batch([b"a", None]), version=version, acks=1)
            assert answer["baseOffset"] == 2 * count
            wire.produce(name, make_batch([b"a"]), partition=2, version=version)
            wire.produce(missing, make_batch([b"a"]), version=version)
        for version in all_versions("Fetch"):
            for level in (0, 1):
                request = fetch_request(topic, topic_id, (0, 3), (1, 0), isolationLevel=level)
                assert batch_counts(wire.ask("Fetch", version, **request)) == {0: 10, 1: 0}
            wire.ask("Fetch", version, **fetch_request(topic, topic_id, (0, 23), (1, -1), (2, 0)))
            wire.ask("Fetch", version, **fetch_request("missing", NO_SUCH_ID, (0, 0)))

    alike(scenario)


BAD_BATCHES = {
    "no batch": b"",
    "cut short": make_batch([b"a"])[:-1],
    "two batches": make_batch([b"a"]) * 2,
    "bad checksum": make_batch([b"a"], crc=1),
    "impossible length": struct.pack(">qi", 0, 3) + bytes(60),
    "base offset": make_batch([b"a"], base_offset=5),
    "old magic": legacy_batch(0, 1, b"a"),
    "future magic": make_batch([b"a"], magic=3),
    "no records": make_batch([]),
    "count and offsets differ": make_batch([b"a", b"b"], last_offset_delta=5),
    "too few records": make_batch([b"a"], count=2, last_offset_delta=1),
    "too many records": make_batch([b"a", b"b"], count=1, last_offset_delta=0),
    "too few compressed": make_batch([b"a"], count=2, last_offset_delta=1, attributes=GZIP),
    "record longer than batch": make_batch([b"a"], payload=b"\x7e\0\0\0"),
    "control": make_batch([b"a"], attributes=CONTROL),
    "transactional": make_batch([b"a"], attributes=TRANSACTIONAL, producer=(7, 0, 0)),
    "no sequence": make_batch([b"a"], producer=(7, 0, -1)),
    "too large": make_batch([bytes(3000)]),
    "no key": make_batch([b"a", b"b"], key=None),
    "far future": make_batch([b"a", b"b"], timestamps=[NOW, NOW + 10**9]),
    "far past": make_batch([b"a"], timestamps=[5], attributes=GZIP),
}


def test_a_bad_batch_gets_kafkas_code_and_writes_nothing(alike, topic):
    def scenario(wire):
        limits = {"max_message_bytes": 2000, "message_timestamp_before_max_ms": 10**9}
        wire.create_topic(topic, cleanup_policy="compact", **limits)
        for flaw, records in BAD_BATCHES.items():
            answer = wire.produce(topic, records, noted=False)
            assert answer["errorCode"] != 0, flaw
            wire.note(flaw, [answer[key] for key in ("errorCode", "baseOffset", "recordErrors")])
        assert wire.produce(topic, make_batch([b"a"]), acks=2)["errorCode"] == 21
        zstd = make_batch([b"a"], attributes=ZSTD)
        assert wire.produce(topic, zstd, version=6)["errorCode"] == 76
        assert wire.produce(topic, make_batch([b"a"]))["baseOffset"] == 0

    alike(scenario)


def test_what_a_careless_client_sends_is_put_right(alike, topic):
    def scenario(wire):
        topic_id = wire.create_topic(topic)
        times = [NOW - 5, NOW, NOW - 9]
        wire.produce(topic, make_batch([b"a"] * 3, timestamps=times, max_timestamp=-1))
        wire.produce(topic, make_batch([b"b"] * 3, timestamps=times, max_timestamp=7, attributes=1))
        wire.produce(topic, make_batch([b"c"], timestamps=[-1]))
        wire.produce(topic, make_batch([b"d"]) + b"stray")
        assert batch_counts(wire.ask("Fetch", **fetch_request(topic, topic_id, (0, 0)))) == {0: 4}

    alike(scenario)


def test_a_topic_can_stamp_and_recompress(alike, topic):
    def scenario(wire):
        settings = {"message_timestamp_type": "LogAppendTime", "compression_type": "uncompressed"}
        topic_id = wire.create_topic(topic, **settings)
        sent = make_batch([b"a", b"b"], timestamps=[5, 6], attributes=GZIP, offset_step=3)
        stamp = wire.produce(topic, sent)["logAppendTimeMs"]
        answer = wire.ask("Fetch", noted=False, **fetch_request(topic, topic_id, (0, 0)))
        stored = answer["responses"][0]["partitions"][0]["records"]
        assert struct.unpack_from(">hi8xq", stored, 21) == (APPEND_TIME, 1, stamp)
        assert stamp >= NOW
        wire.note("size", len(stored))

    alike(scenario)


def test_sequences_and_epochs_of_an_idempotent_producer(alike, topic):
    def scenario(wire):
        wire.create_topic(topic)

        def send(epoch, sequence, count=1, producer_id=900):
            records = make_batch([b"a"] * count, producer=(producer_id, epoch, sequence))
            answer = wire.produce(topic, records, noted=False)
            wire.note(f"{epoch} {sequence}", [answer["errorCode"], answer["baseOffset"]])
            return answer["errorCode"] or answer["baseOffset"]

        assert [send(0, 10 + 2 * i, 2) for i in range(6)] == [0, 2, 4, 6, 8, 10]
        assert [send(0, 10 + 2 * i, 2) for i in range(6)] == [45, 2, 4, 6, 8, 10]
        assert [send(0, 20), send(0, 23), send(1, 22), send(1, 0), send(0, 22)] == [
            45,
            45,
            45,
            12,
            47,
        ]
        assert [send(0, 2**31 - 2, 3, 901), send(0, 1, 1, 901)] == [13, 16]

    alike(scenario)


def test_producer_ids(alike):
    def scenario(wire):
        def init(version, **fields):
            fields = {"transactionalId": None} | fields
            return wire.ask("InitProducerId", version, noted=False, **fields)

        ids = set()
        for version in all_versions("InitProducerId"):
            answer = wait_until(lambda v=version: (a := init(v))["errorCode"] == 0 and a)
            ids.add(answer.pop("producerId"))
            wire.note("fresh", answer)
        assert len(ids) == 6
        assert init(4, producerId=min(ids), producerEpoch=0)["producerId"] not in ids
        wire.note("half an identity", init(4, producerId=5))
        wire.note("empty transactional id", init(4, transactionalId=""))

    alike(scenario)


def test_acks_0_gets_no_answer_and_a_failure_closes_the_connection(alike, topic):
    def scenario(wire):
        wire.create_topic(topic)
        silent = wire.connect()
        for index in (0, 5):
            data = [
                {"name": topic, "partitionData": [{"index": index, "records": make_batch([b"a"])}]}
            ]
            silent.send("Produce", 9, answered=False, acks=0, topicData=data)
        assert silent.read_frame() is None
        assert wire.produce(topic, make_batch([b"b"]))["baseOffset"] == 1

    alike(scenario)


def test_byte_limits(alike, topic):
    def scenario(wire):
        topic_id = wire.create_topic(topic, 3, index_interval_bytes=100)
        size = len(make_batch([bytes(500)]))
        for partition in (1, 2):
            for _ in range(40):
                wire.produce(topic, make_batch([bytes(500)]), partition, noted=False)

        def counts(each, **fields):
            limit = {"partitionMaxBytes": each}
            wanted = [(index, min(index, 1) * 2, limit) for index in range(3)]
            answer = wire.ask("Fetch", **fetch_request(topic, topic_id, *wanted, **fields))
            return list(batch_counts(answer).values())

        assert counts(1) == counts(10**6, maxBytes=1) == counts(0, maxBytes=0) == [0, 1, 0]
        assert counts(3 * size) == counts(4 * size - 1) == [0, 3, 3]
        assert counts(3 * size, maxBytes=5 * size) == [0, 3, 2]
        assert counts(2 * size, minBytes=size, maxWaitMs=10**6) == [0, 2, 2]

    alike(scenario)


def test_a_fetch_waits_for_enough_and_holds_up_its_connection(alike, topic):
    def scenario(wire):
        topic_id = wire.create_topic(topic, 2)
        reader = wire.connect()
        request = fetch_request(topic, topic_id, (0, 0), (1, 0), maxWaitMs=10**6, minBytes=1000)
        reader.send("Fetch", **request)
        reader.send("Metadata", topics=[])
        for partition in (0, 1):
            wire.produce(topic, make_batch([bytes(600)]), partition)
        assert batch_counts(reader.receive()) == {0: 1, 1: 1}
        reader.receive()
        request = fetch_request(topic, topic_id, (0, 0), maxWaitMs=50, minBytes=10**5)
        assert batch_counts(reader.ask("Fetch", **request)) == {0: 1}

    alike(scenario)


@pytest.mark.parametrize("version", [7, 12, 18])
def test_a_session_hears_only_of_changes(alike, topic, version):
    def scenario(wire):
        topic_id = wire.create_topic(topic, 3)

        def fetch(epoch, *partitions, session=0, at=version, **fields):
            fields |= {"sessionId": session, "sessionEpoch": epoch}
            return wire.ask("Fetch", at, **fetch_request(topic, topic_id, *partitions, **fields))

        session = fetch(0, (0, 0), (1, 0))["sessionId"]
        assert batch_counts(fetch(1, session=session)) == {}
        wire.produce(topic, make_batch([b"a"]), 1)
        assert batch_counts(fetch(2, session=session)) == {1: 1}
        assert batch_counts(fetch(3, (1, 1), (2, 0), session=session)) == {2: 0}
        assert fetch(3, session=session)["errorCode"] == 71
        assert fetch(4, session=session, at=13 if version < 13 else 12)["errorCode"] == 106
        forgotten = [{"topic": topic, "topicId": topic_id, "partitions": [0]}]
        wire.produce(topic, make_batch([b"a"]), 0)
        assert batch_counts(fetch(4, session=session, forgottenTopicsData=forgotten)) == {}
        assert fetch(-1, (0, 1), session=session)["sessionId"] == 0
        assert fetch(5, session=session)["errorCode"] == 70

    alike(scenario)


def test_leader_epochs(alike, topic):
    def scenario(wire):
        topic_id = wire.create_topic(topic)
        wire.produce(topic, make_batch([b"a", b"b"]))
        for offset, more in [
            (0, {"currentLeaderEpoch": 0}),
            (0, {"currentLeaderEpoch": 1}),
            (2, {"lastFetchedEpoch": 0}),
            (5, {"lastFetchedEpoch": 0}),
            (1, {"lastFetchedEpoch": 3}),
        ]:
            wire.ask("Fetch", 12, **fetch_request(topic, topic_id, (0, offset, more)))
        wire.ask("Fetch", 12, **fetch_request(topic, topic_id, (0, 0), replicaId=7))
        for version in all_versions("OffsetForLeaderEpoch"):
            for index, current, epoch in [(0, -1, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0), (4, 0, 0)]:
                wanted = {"partition": index, "currentLeaderEpoch": current, "leaderEpoch": epoch}
                topics = [{"topic": topic, "partitions": [wanted]}]
                wire.ask("OffsetForLeaderEpoch", version, replicaId=-1, topics=topics)

    alike(scenario)


def test_offsets_by_time_across_segments(alike, topic):
    def scenario(wire):
        wire.create_topic(topic, 2, segment_ms=25, index_interval_bytes=1)
        for times in [[10, 30, 20], [15], [50, 40], [70, 90, 90], [60], [85]]:
            stamps = [NOW - 1000 + each for each in times]
            wire.produce(topic, make_batch([b"a"] * len(times), timestamps=stamps, attributes=GZIP))

        def look_up(version, *wanted):
            partitions = [{"partitionIndex": index, "timestamp": time} for index, time in wanted]
            topics = [{"name": topic, "partitions": partitions}]
            return wire.ask("ListOffsets", version, replicaId=-1, topics=topics)["topics"][0]

        for version in all_versions("ListOffsets"):
            for query in range(-7, 1):
                look_up(version, (0, query), (1, query), (2, query))
        found = [look_up(11, (0, NOW - 1000 + time)) for time in (11, 30, 31, 51, 71, 91)]
        assert [each["partitions"][0]["offset"] for each in found] == [1, 1, 4, 6, 7, -1]

    alike(scenario)
