"""Raw requests about one partition of a cluster, for tests of replication."""

from support.waiting import wait_until
from support.wire import make_batch

TOPIC, BROKER = 2, 4


def produce(broker, topic, *values, partition=0, **fields):
    """The partition's answer to one batch."""
    with broker.wire() as wire:
        return wire.produce(topic, make_batch(list(values)), partition, noted=False, **fields)


def write(broker, topic, *values, **fields):
    """Returns the offset that the batch got."""
    answer = produce(broker, topic, *values, **fields)
    assert answer["errorCode"] == 0, answer
    return answer["baseOffset"]


def fill(cluster, topic, megabytes):
    cluster.beck("produce", "--topic", topic, stdin=("x" * 999 + "\n") * 1000 * megabytes)


def read(cluster, topic):
    return cluster.beck("consume", "--topic", topic, "--from-beginning", "--exit-at-end").lines


def fetch(broker, topic, offset=0, version=12, partition=0, **fields):
    wanted = [{"partition": partition, "fetchOffset": offset, "partitionMaxBytes": 1 << 20}]
    answer = broker.ask("Fetch", version, topics=[{"topic": topic, "partitions": wanted}], **fields)
    return answer["responses"][0]["partitions"][0]


def configure(broker, resource_type, name, settings):
    """A value of None takes the setting out."""
    configs = [
        {"name": key, "configOperation": int(value is None), "value": str(value)}
        for key, value in settings.items()
    ]
    resources = [{"resourceType": resource_type, "resourceName": str(name), "configs": configs}]
    (answer,) = broker.ask("IncrementalAlterConfigs", resources=resources)["responses"]
    assert answer["errorCode"] == 0, answer


def reassign(broker, topic, replicas):
    topics = [{"name": topic, "partitions": [{"partitionIndex": 0, "replicas": replicas}]}]
    answer = broker.ask("AlterPartitionReassignments", topics=topics)
    assert answer["responses"][0]["partitions"][0]["errorCode"] == 0, answer


def identical_replicas(cluster, topic, count=3):
    """Waits until so many replicas have the same bytes, and returns those."""

    def agreed():
        copies = list(cluster.replica_bytes(topic).values())
        return len(copies) == count and len(set(copies)) == 1 and copies

    return wait_until(agreed, f"identical replicas of {topic}")[0]
