"""Distributed Kafka Connect, with exactly-once sources, and Debezium on PostgreSQL."""

import json
import os

import pytest

from ecosystem.connect import Worker
from ecosystem.postgres import running_database
from ecosystem.software import SLOW_SECONDS, eventually
from ecosystem.topics import committed_offsets, offsets_after, read
from support.command import BECK, ROOT, run

STRING_CONVERTER = "org.apache.kafka.connect.storage.StringConverter"


@pytest.fixture
def database():
    with running_database() as running:
        yield running


def debezium(database, table):
    return {
        "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
        "exactly.once.support": "required",
        "database.hostname": "127.0.0.1",
        "database.port": database.port,
        "database.user": "postgres",
        "database.password": database.password,
        "database.dbname": "postgres",
        "plugin.name": "pgoutput",
        "topic.prefix": "shop",
        "table.include.list": f"public.{table}",
        "topic.creation.default.partitions": 1,
        "topic.creation.default.replication.factor": 1,
    }


def wait_until_streaming(worker, database):
    senders = "SELECT state FROM pg_stat_replication"
    eventually(worker.process, lambda: database.sql(senders), ["streaming"])


def changes(broker):
    """Each is (id, operation, the name after it). A tombstone has only its id."""
    found = []
    for message in read(broker, "shop.public.customers"):
        event = json.loads(message.value() or "{}")
        name = (event.get("after") or {}).get("name")
        found.append((json.loads(message.key())["id"], event.get("op"), name))
    return found


def test_each_change_is_captured_once_though_its_worker_is_killed(broker, database, tmp_path):
    database.sql("""
        CREATE TABLE customers (id integer PRIMARY KEY, name text);
        INSERT INTO customers VALUES (1, 'ada'), (2, 'bob');
    """)
    with Worker(broker, tmp_path) as one, Worker(broker, tmp_path) as other:
        one.wait_until_ready()
        other.wait_until_ready()
        one.add_connector("customers", debezium(database, "customers"))
        wait_until_streaming(one, database)
        database.sql("""
            INSERT INTO customers VALUES (3, 'cy');
            UPDATE customers SET name = 'Ada' WHERE id = 1;
            DELETE FROM customers WHERE id = 2;
            BEGIN; INSERT INTO customers VALUES (4, 'never'); ROLLBACK;
            INSERT INTO customers VALUES (5, 'di');
        """)
        expected = [(1, "r", "ada"), (2, "r", "bob"), (3, "c", "cy"), (1, "u", "Ada")]
        expected += [(2, "d", None), (2, None, None), (5, "c", "di")]
        eventually(one.process, lambda: changes(broker), expected)

        (task,) = one.tasks("customers")
        owner, survivor = (one, other) if task["worker_id"] == one.address else (other, one)
        assert task["worker_id"] == owner.address
        owner.process.kill()
        database.sql("INSERT INTO customers SELECT n, 'no. ' || n FROM generate_series(10, 99) n")
        expected += [(n, "c", f"no. {n}") for n in range(10, 100)]
        eventually(survivor.process, lambda: changes(broker), expected)

        file = tmp_path / "changes.txt"
        file.touch()
        sink = {
            "connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector",
            "topics": "shop.public.customers",
            "file": str(file),
            "value.converter": STRING_CONVERTER,
            "consumer.override.isolation.level": "read_committed",
        }
        survivor.add_connector("file", sink)
        messages = read(broker, "shop.public.customers")
        lines = [(message.value() or b"null").decode() for message in messages]
        eventually(survivor.process, lambda: file.read_text().splitlines(), lines)
        eventually(
            survivor.process,
            lambda: committed_offsets(broker, "connect-file", "shop.public.customers"),
            offsets_after(messages),
        )
    assert changes(broker) == expected


def test_the_outbox_routes_the_events_of_committed_transactions(broker, database, tmp_path):
    database.sql("""
        CREATE TABLE outbox
          (id text PRIMARY KEY, aggregatetype text, aggregateid text, payload text)
    """)
    router = {
        "transforms": "outbox",
        "transforms.outbox.type": "io.debezium.transforms.outbox.EventRouter",
        "key.converter": STRING_CONVERTER,
        "value.converter": STRING_CONVERTER,
    }

    def events(kind):
        messages = read(broker, f"outbox.event.{kind}")
        return [(dict(each.headers())["id"], each.key(), each.value()) for each in messages]

    with Worker(broker, tmp_path) as worker:
        worker.wait_until_ready()
        worker.add_connector("outbox", debezium(database, "outbox") | router)
        wait_until_streaming(worker, database)
        database.sql("""
            BEGIN;
            INSERT INTO outbox VALUES ('e1', 'order', '7', 'placed'), ('e2', 'invoice', '9', 'due');
            DELETE FROM outbox;
            COMMIT;
            BEGIN; INSERT INTO outbox VALUES ('e3', 'order', '7', 'cancelled'); ROLLBACK;
            INSERT INTO outbox VALUES ('e4', 'order', '7', 'shipped');
        """)
        orders = [(b"e1", b"7", b"placed"), (b"e4", b"7", b"shipped")]
        eventually(worker.process, lambda: events("order"), orders)
        assert events("invoice") == [(b"e2", b"9", b"due")]


def test_the_outbox_example(kind, start_kafka, tmp_path_factory):
    command = [ROOT / "examples" / "outbox.sh"]
    env = {"PATH": f"{BECK.parent}:{os.environ['PATH']}"}
    if kind == "kafka":  # Otherwise it starts beck itself.
        command.append("--inside")
        env["BECK_BOOTSTRAP_SERVER"] = start_kafka().address
    folder = tmp_path_factory.mktemp("example")
    assert run(*command, cwd=folder, env=env, timeout=SLOW_SECONDS).lines == [
        'order 1: {"item": "tea", "event": "placed"}',
        'order 3: {"item": "jam", "event": "placed"}',
        "orders in the database: 1 3",
    ]
    assert not list(folder.iterdir())
