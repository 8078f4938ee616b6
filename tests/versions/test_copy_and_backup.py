"""copy and backup between an older Kafka and beck, with librdkafka as the witness."""

import json

import pytest

from support.command import run_beck
from support.transfer_load import Observer, Source
from support.waiting import PATIENCE_SECONDS


def copy(origin, destination, *words):
    done = origin.beck("copy", *words, "--to", destination.address, "--groups", "--json")
    return json.loads(done.lines[-1])


@pytest.mark.parametrize("direction", ["from", "into"])
def test_a_copy_is_exact_and_goes_on_where_it_stopped(cluster, start_beck, direction):
    beck = start_beck()
    origin, destination = (cluster, beck) if direction == "from" else (beck, cluster)
    source = Source(origin, compacts=False)
    copy(origin, destination, "--include", source.pattern)
    source.write_history()
    status = copy(origin, destination, "--include", source.pattern)
    assert status["exactly_once"] and status["resumed"]
    source.contents(destination).assert_is_copy_of(source.contents())


def test_a_backup_is_brought_up_to_date(cluster, start_beck, tmp_path):
    source, backup = Source(cluster, compacts=False), tmp_path / "backup"
    cluster.beck("backup", backup, *source.topics)
    source.write_history()
    # Before Kafka 3.0 no coordinator can be asked about this transaction.
    producer = source.producer("none", transactional_id=source.name)
    producer.init_transactions(PATIENCE_SECONDS)
    producer.begin_transaction()
    source.send(producer, source.partitions, 3)
    assert producer.flush(PATIENCE_SECONDS) == 0
    assert "could not be told apart" not in cluster.beck("backup", backup, *source.topics).stderr
    served = start_beck(data_dir=backup)
    assert source.contents(served).records == source.observer.records(source.partitions)
    served.stop()
    producer.commit_transaction(PATIENCE_SECONDS)
    expected = source.contents()
    cluster.beck("backup", backup, *source.topics)
    run_beck("verify", backup)
    source.contents(served.start()).assert_is_backup_of(expected)


@pytest.mark.parametrize(("magic", "release"), [(0, "0.9.0"), (1, "0.10.2")])
def test_the_formats_before_kafka_0_11(
    cluster, start_beck, tmp_path, create, topic, group, magic, release
):
    if not cluster.zookeeper:
        pytest.skip("from Kafka 3.0 on, a broker writes only magic 2")
    create("1", f"message.format.version={release}")
    observer = Observer(cluster)
    for codec in ("none", "gzip", "snappy", "lz4"):
        records = [{"key": str(n), "value": f"{codec} {n} " * 20} for n in range(20)]
        observer.write(topic, records, compression_type=codec, enable_idempotence=False)
    assert (cluster.brokers[1].data_dir / f"{topic}-0" / f"{0:020}.log").read_bytes()[16] == magic
    observer.commit(group, {(topic, 0): 27})  # Inside a compressed message.
    expected = observer.contents([topic], [group])
    assert expected.count == 80

    beck, backup = start_beck(), tmp_path / "backup"
    copy(cluster, beck, topic)
    Observer(beck).contents([topic], [group]).assert_is_copy_of(expected)
    cluster.beck("backup", backup, topic)
    run_beck("verify", backup)
    beck.beck("restore", backup, "--prefix", "restored.")
    Observer(beck).contents([topic], [group], "restored.").assert_is_copy_of(expected)
    Observer(start_beck(data_dir=backup)).contents([topic], [group]).assert_is_backup_of(expected)


def test_a_copy_into_a_format_before_kafka_0_11(cluster, start_beck, create, topic, group):
    if not cluster.zookeeper:
        pytest.skip("from Kafka 3.0 on, a broker writes only magic 2")
    create("1", "message.format.version=0.10.2")
    beck = start_beck()
    observer = Observer(beck)
    observer.create_topic(name=topic)
    for codec in ("none", "gzip", "snappy", "lz4"):
        records = [{"key": str(n), "value": f"{codec} {n} " * 20} for n in range(20)]
        observer.write(topic, records, compression_type=codec)
    observer.commit(group, {(topic, 0): 27})
    refused = beck.beck("copy", topic, "--to", cluster.address, code=1)
    assert "enable.idempotence=false" in refused.stderr
    status = copy(beck, cluster, topic, "--to-property", "enable.idempotence=false")
    assert not status["exactly_once"]
    expected = observer.contents([topic], [group])
    Observer(cluster).contents([topic], [group]).assert_is_copy_of(expected)
