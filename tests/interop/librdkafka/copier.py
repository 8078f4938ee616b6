"""Copies a topic exactly once. tests/support/copying.py has the contract."""

import itertools
import os
import sys
import threading

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

WAIT_SECONDS = 15


def start_afresh():
    """After a broker's restart, Kafka's too, send_offsets_to_transaction can ignore its timeout."""
    print("starting again after a hang", file=sys.stderr, flush=True)
    os.execv(sys.executable, [sys.executable, *sys.argv])


class Copier:
    def __init__(self, address, source, target, name, timeout_ms):
        self.source, self.target, self.name = source, target, name
        common = {"bootstrap.servers": address, "log_level": 0, "reconnect.backoff.max.ms": 500}
        common["metadata.recovery.strategy"] = "none"
        writing = {"transactional.id": name, "transaction.timeout.ms": timeout_ms}
        reading = {
            "group.id": source,
            "group.instance.id": name,
            "session.timeout.ms": timeout_ms,
            "heartbeat.interval.ms": 200,
            "enable.auto.commit": False,
            "auto.offset.reset": "earliest",
        }
        self.producer = Producer(common | writing)
        self.consumer = Consumer(common | reading)
        self.batch = []
        self.membership = None

    def on_rebalance(self, *_):
        self.batch.clear()
        self.membership = self.consumer.consumer_group_metadata()

    def fill_batch(self):
        self.batch.clear()
        while len(self.batch) < 10:
            message = self.consumer.poll(0 if self.batch else 0.1)
            if message is None and self.batch:
                return
            if message is not None and message.error():
                raise KafkaException(message.error())
            if message is not None:
                self.batch.append(message)

    def transact(self, commits):
        self.producer.begin_transaction()
        for message in self.batch:
            value = message.value() if commits else "aborted"
            self.producer.produce(self.target, value, self.name, message.partition())
        ends = {message.partition(): message.offset() + 1 for message in self.batch}
        offsets = [TopicPartition(self.source, *end) for end in ends.items()]
        watchdog = threading.Timer(WAIT_SECONDS + 5, start_afresh)
        watchdog.start()
        try:
            self.producer.send_offsets_to_transaction(offsets, self.membership, WAIT_SECONDS)
        finally:
            watchdog.cancel()
        if commits:
            self.producer.commit_transaction(WAIT_SECONDS)
            return
        self.producer.flush(WAIT_SECONDS)
        self.producer.abort_transaction(WAIT_SECONDS)
        starts = {message.partition(): message.offset() for message in reversed(self.batch)}
        for start in starts.items():
            self.consumer.seek(TopicPartition(self.source, *start))

    def run(self):
        self.producer.init_transactions(WAIT_SECONDS)
        self.producer.list_topics(self.target, WAIT_SECONDS)
        self.consumer.subscribe([self.source], self.on_rebalance, self.on_rebalance)
        for number in itertools.count(1):
            self.fill_batch()
            self.transact(commits=number % 3 != 2)


while True:
    copier = Copier(*sys.argv[1:])
    try:
        copier.run()
    except (KafkaException, SystemError) as failure:
        print("starting again after", failure, file=sys.stderr, flush=True)
        copier.consumer.close()
