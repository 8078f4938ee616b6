"""What the tests of produce and consume share.

Those that take the `broker` fixture run on beck in tests/cli, and on Kafka in tests/interop.
"""

import contextlib
import json
import os
import select
import subprocess

import pytest

from support.command import BECK, environment
from support.names import unique_name
from support.process import Background
from support.waiting import PATIENCE_SECONDS

BROKER_SETTINGS = {
    "group.min.session.timeout.ms": 1,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
}

# Far more than a pipe and consume's buffers hold.
MANY = [f"{i:099}" for i in range(50_000)]


@pytest.fixture
def topic():
    return unique_name()


@pytest.fixture
def group():
    return unique_name("g")


@pytest.fixture(scope="module")
def long_topic(broker):
    name = unique_name()
    broker.beck("produce", name, stdin="\n".join(MANY))
    return name


def create(broker, topic, partitions=1, *flags):
    broker.beck("topics", "create", topic, "--partitions", partitions, *flags)


def write(broker, topic, given):
    """Each record is a dictionary in the form of `produce --json`, of any age."""
    lines = "\n".join(map(json.dumps, given))
    broker.beck("produce", topic, "--json", "--keep-partition", "--allow-expired", stdin=lines)


def records(broker, topic):
    return [json.loads(line) for line in broker.beck("consume", topic, "-e", "--json").lines]


def values(broker, topic):
    return [record["value"] for record in records(broker, topic)]


def group_state(broker, group):
    return broker.beck("consumer-groups", "describe", group, "--state", code=None).stdout


def lag(broker, group):
    """The group's total, or None while it has no offsets."""
    lines = broker.beck("consumer-groups", "describe", group, "--json", code=None).lines
    lags = [json.loads(line)["lag"] for line in lines]
    return sum(lags) if lags and None not in lags else None


def start(broker, *arguments, **options):
    return Background(BECK, *arguments, "-b", broker.address, **options)


@contextlib.contextmanager
def piped(
    broker, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, variables=None, **options
):
    command = [BECK, *map(str, arguments), "-b", broker.address]
    with subprocess.Popen(
        command, stdout=stdout, stderr=stderr, env=environment(variables), text=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def send(producer, lines):
    producer.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
    producer.process.stdin.flush()


class Screen:
    """A pseudo-terminal. A program is given `device`, and `seen` is what has been read of it."""

    def __enter__(self):
        self._ours, self.device = os.openpty()
        self.seen = b""
        return self

    def __exit__(self, *_):
        os.close(self._ours)
        os.close(self.device)

    def read_until(self, wanted):
        while wanted not in self.seen:
            assert select.select([self._ours], [], [], PATIENCE_SECONDS)[0], self.seen
            self.seen += os.read(self._ours, 65536)

    def read_all(self):
        """All that the program, which has ended, wrote."""
        os.write(self.device, b"<end>")
        self.read_until(b"<end>")
        return self.seen.removesuffix(b"<end>").replace(b"\r\n", b"\n")
