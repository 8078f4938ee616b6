"""Apache Kafka and beck take turns on one data directory."""

import contextlib
import json

import pytest

from support.broker import BeckBroker
from support.kafka import KafkaBroker
from support.waiting import wait_until
from support.wire import Wire

SETTINGS = {
    "offsets.topic.num.partitions": 2,
    "log.cleaner.backoff.ms": 50,
    # Any sooner, and Kafka's retention races with its own start and logs an error.
    "log.initial.task.delay.ms": 2000,
    "metadata.log.max.record.bytes.between.snapshots": 1500,
    # So that Kafka does not wait long for a killed broker's session to end.
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 1000,
}
COMPACTED = ["cleanup.policy=compact", "internal.segment.bytes=4000", "min.cleanable.dirty.ratio=0"]


def take_turn(broker, turn):
    """Adds a topic, records and commits, and checks that those of earlier turns are there."""
    broker.beck("topics", "create", f"t{turn}", "--config", f"retention.bytes={10**9 + turn}")
    described = broker.beck("topics", "describe").stdout
    assert all(f"retention.bytes={10**9 + each}" in described for each in range(turn + 1))

    lines = [f"{each}-{i}" for each in range(turn + 1) for i in range(1000)]
    broker.beck("produce", "t0", "-z", "lz4", stdin="\n".join(lines[-1000:]))
    assert broker.beck("consume", "t0", "--from-beginning", "-e").lines == lines
    assert broker.beck("consume", "t0", "-g", "g", "--from-beginning", "-e").lines == lines[-1000:]

    if turn == 0:
        broker.beck("topics", "create", "latest", *(f"--config={each}" for each in COMPACTED))
    keyed = "".join(f"{i % 10}:{turn}-{i}\n" for i in range(1000)) + f"only-{turn}:x\n"
    broker.beck("produce", "latest", "-K:", "-X", "batch.size=500", stdin=keyed)

    def compacted():
        records = broker.beck("consume", "latest", "-e", "--json").lines
        return len(records) < 300 and {r["key"]: r["value"] for r in map(json.loads, records)}

    expected = {str(i): f"{turn}-{990 + i}" for i in range(10)}
    assert wait_until(compacted) == expected | {f"only-{each}": "x" for each in range(turn + 1)}


def end_turn(broker, ending):
    process = broker.process
    getattr(broker, ending)()
    assert "error" not in process.stderr.lower(), process.stderr[-4000:]
    broker.process = None


def make_history(broker):
    """Enough for the metadata log to be snapshotted and trimmed."""
    for _ in range(12):
        broker.beck("topics", "create", "brief", "--partitions", 8)
        broker.beck("topics", "delete", "brief")
    assert not (broker.data_dir / "__cluster_metadata-0" / f"{0:020}.log").exists()


@pytest.mark.parametrize(
    ("formatter", "ending"), [("kafka", "stop"), ("kafka", "kill"), ("beck", "kill")]
)
def test_each_opens_what_the_other_left(tmp_path, formatter, ending):
    beck = BeckBroker(tmp_path / "data", SETTINGS)
    kafka = KafkaBroker(tmp_path / "data", SETTINGS)
    turns = [beck, kafka, beck] if formatter == "beck" else [kafka, beck, kafka, beck]
    for turn, broker in enumerate(turns):
        with broker:
            take_turn(broker, turn)
            if broker is beck:
                make_history(broker)
            end_turn(broker, ending)


def test_several_directories_go_back_and_forth(tmp_path):
    folders = f"{tmp_path}/a,{tmp_path}/b"
    beck = BeckBroker(folders, SETTINGS)
    kafka = KafkaBroker(tmp_path / "a", SETTINGS | {"log.dirs": folders})
    for turn, broker in enumerate([beck, kafka, beck]):
        with broker:
            take_turn(broker, turn)
            end_turn(broker, "stop")
    assert all(any((tmp_path / folder).glob("*t*-0")) for folder in "ab")


def test_kafkas_acls_credentials_and_quotas_survive_becks_snapshots(tmp_path, tools):
    guarded = {"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer"}
    kafka = KafkaBroker(tmp_path / "data", SETTINGS | guarded | {"super.users": "User:ANONYMOUS"})
    acl = {"resourceType": 2, "resourcePatternType": 3, "principal": "User:u", "host": "*"}
    acl |= {"operation": 3, "permissionType": 3}
    any_acl = {"resourceTypeFilter": 1, "patternTypeFilter": 1, "operation": 1, "permissionType": 1}
    any_acl |= {"principalFilter": None, "hostFilter": None}
    entities = [["--user", "u"], ["--group", "g"]]

    def state():
        with contextlib.closing(Wire(kafka)) as wire:
            acls = wire.ask("DescribeAcls", resourceNameFilter=None, **any_acl)["resources"]
        described = [tools.on(kafka, "kafka-configs", "--describe", *each) for each in entities]
        return [each["resourceName"] for each in acls], "".join(each.stdout for each in described)

    changes = [
        (entities[0], "producer_byte_rate=4242"),
        (entities[0], "SCRAM-SHA-256=[password=secret]"),
        (entities[1], "consumer.session.timeout.ms=51000"),
    ]
    with kafka, contextlib.closing(Wire(kafka)) as wire:
        wire.ask("CreateAcls", creations=[acl | {"resourceName": n} for n in ("kept", "gone")])
        wire.ask("DeleteAcls", filters=[any_acl | {"resourceNameFilter": "gone"}])
        for entity, setting in changes:
            tools.on(kafka, "kafka-configs", "--alter", *entity, "--add-config", setting)
        wait_until(lambda: "51000" in state()[1])
        before = state()
        end_turn(kafka, "stop")
    assert before[0] == ["kept"]
    assert "4242" in before[1] and "SCRAM-SHA-256" in before[1]

    with BeckBroker(tmp_path / "data", SETTINGS) as beck:
        make_history(beck)
    with kafka:
        assert state() == before
