"""Produce requests that a test sends without waiting, and whose answers it reads when it likes."""

import select
import struct

from support.metrics import connect, string
from support.wire import make_batch

PRODUCE, LIST_OFFSETS, OFFSET_COMMIT = 0, 2, 8
ALL, LEADER, NONE = -1, 1, 0


class RawProducer:
    def __init__(self, broker, topic):
        self.socket, self.topic = connect(broker.address), string(topic.encode())
        self.sent = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def _send(self, key, version, body):
        self.sent += 1
        frame = struct.pack(">hhih", key, version, self.sent, -1) + body
        self.socket.sendall(struct.pack(">i", len(frame)) + frame)

    def send(self, acks=ALL, partitions=(0,), value=b"value"):
        """One record for each partition."""
        batch = make_batch([value])
        body = struct.pack(">hhii", -1, acks, 60_000, 1) + self.topic
        body += struct.pack(">i", len(partitions))
        body += b"".join(struct.pack(">ii", each, len(batch)) + batch for each in partitions)
        self._send(PRODUCE, 4, body)

    def ask_for_the_end(self):
        """Its answer has the shape of a Produce's."""
        body = struct.pack(">ii", -1, 1) + self.topic + struct.pack(">iiq", 1, 0, -1)
        self._send(LIST_OFFSETS, 1, body)

    def commit(self, group, offset):
        body = string(group.encode()) + struct.pack(">ihqi", -1, 0, -1, 1) + self.topic
        self._send(OFFSET_COMMIT, 2, body + struct.pack(">iiqh", 1, 0, offset, 0))

    def has_answer(self):
        return bool(select.select([self.socket], [], [], 0)[0])

    def _receive(self, count):
        data = b""
        while len(data) < count:
            data += (part := self.socket.recv(count - len(data)))
            assert part, "the broker has closed the connection"
        return data

    def answer(self):
        """The number of its request, and the first partition's error code and later numbers."""
        frame = self._receive(int.from_bytes(self._receive(4), "big"))
        rest = frame[4 + 4 + len(self.topic) + 4 + 4 :]
        numbers = struct.unpack_from(">hqq" if len(rest) > 2 else ">h", rest)
        return int.from_bytes(frame[:4], "big"), *numbers

    def produce(self, *arguments, **options):
        """The error code and the offset."""
        self.send(*arguments, **options)
        return self.answer()[1:3]
