"""An idempotent librdkafka producer that remembers every answer, to hold a broker to them."""

from support.waiting import PATIENCE_SECONDS
from support.witness import Witness

KEYS = 500


class Ledger:
    """Record n goes to partition n % partitions, so its offset is known before it is sent."""

    def __init__(self, broker, partitions, config, value_bytes=0, **settings):
        self.broker = broker
        self.partitions = partitions
        self.value_bytes = value_bytes
        witness = Witness(broker)
        self.topic = witness.create_topic(partitions, config=config)
        quick = {"reconnect_backoff_ms": 5, "reconnect_backoff_max_ms": 20, "linger_ms": 0}
        quick |= {"retry_backoff_ms": 5, "retry_backoff_max_ms": 20, "message_timeout_ms": 0}
        self.producer = witness.producer(**quick, **settings)
        self.sent = 0
        self.acknowledged = 0
        self.faults = []

    def record(self, number):
        """Its partition, offset, key and value."""
        offset, partition = divmod(number, self.partitions)
        value = f"{number:0{self.value_bytes + 1}}".encode()
        return partition, offset, str(offset % KEYS).encode(), value

    def _note(self, error, message):
        self.acknowledged += 1
        if error or self._fields(message) != self.record(int(message.value())):
            self.faults.append(error or self._fields(message))

    @staticmethod
    def _fields(message):
        return message.partition(), message.offset(), message.key(), message.value()

    def send(self, count):
        for number in range(self.sent, self.sent + count):
            partition, _, key, value = self.record(number)
            self.producer.produce(self.topic, value, key, partition, on_delivery=self._note)
        self.sent += count

    def poll(self):
        """Returns how many records are still unanswered."""
        self.producer.poll(0.001)
        assert not self.faults, self.faults[:5]
        return self.sent - self.acknowledged

    def settle(self):
        assert self.producer.flush(PATIENCE_SECONDS) == 0
        assert self.poll() == 0

    def stored(self):
        """The numbers of the records on the broker, each checked to be at its own offset."""
        messages = Witness(self.broker).read(self.topic)
        numbers = [int(message.value()) for message in messages]
        assert list(map(self._fields, messages)) == list(map(self.record, numbers))
        return sorted(numbers)
