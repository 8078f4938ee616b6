"""Writes transactions across topics. tests/support/transfer_load.py has the contract."""

import itertools
import random
import select
import sys
import time

from confluent_kafka import KafkaException, Producer

WAIT_SECONDS = 30


class TransactionWriter:
    def __init__(self, address, name, codec, longest_pause_ms, partitions):
        self.name, self.longest_pause = name, int(longest_pause_ms) / 1000
        self.partitions = [each.split(":") for each in partitions.split(",")]
        self.rng, self.numbers = random.Random(name), itertools.count(1)
        self.settings = {
            "bootstrap.servers": address,
            "transactional.id": name,
            "compression.type": codec,
            "linger.ms": 0,
            "retry.backoff.ms": 10,
            "reconnect.backoff.max.ms": 200,
            "metadata.recovery.strategy": "none",
            "log_level": 0,
        }

    def transact(self, producer):
        transaction = f"{self.name}/{next(self.numbers)}"
        size, commits = self.rng.randint(2, 8), self.rng.randrange(4) > 0
        value = f"{transaction} {size} {'commit' if commits else 'abort'}"
        producer.begin_transaction()
        for index in range(size):
            topic, partition = self.rng.choice(self.partitions)
            key = f"{transaction}/{index}"
            producer.produce(topic, value, key, int(partition), headers={"writer": self.name})
            if self.rng.randrange(8) == 0:
                producer.flush(WAIT_SECONDS)
                time.sleep(self.rng.uniform(0, self.longest_pause))
        if commits:
            producer.commit_transaction(WAIT_SECONDS)
            print(transaction, flush=True)
        else:
            producer.flush(WAIT_SECONDS)
            producer.abort_transaction(WAIT_SECONDS)

    def run(self):
        producer = Producer(self.settings)
        producer.init_transactions(WAIT_SECONDS)
        for topic in {topic for topic, _ in self.partitions}:
            producer.list_topics(topic, WAIT_SECONDS)
        while not select.select([sys.stdin], [], [], self.rng.uniform(0, self.longest_pause))[0]:
            self.transact(producer)


writer = TransactionWriter(*sys.argv[1:])
while True:
    try:
        writer.run()
        break
    except (KafkaException, SystemError) as failure:
        print("starting again after", failure, file=sys.stderr, flush=True)
