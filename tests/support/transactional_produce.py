"""Transactions made with `produce --transactional-id`, for tests on either broker."""

import contextlib
import json
import subprocess

from support.pipelines import send, start

COMMITTED = "--isolation-level=read_committed"
UNCOMMITTED = "--isolation-level=read_uncommitted"


def committed(broker, topic, *flags):
    return broker.beck("consume", topic, "-e", COMMITTED, *flags).lines


def written(broker, topic):
    return broker.beck("consume", topic, "-e", UNCOMMITTED).lines


def rows(outcome):
    return [json.loads(line) for line in outcome.lines]


def described(broker, name):
    return rows(broker.beck("transactions", "describe", name, "--json"))[0]


def commit(broker, topic, name, lines, *flags):
    broker.beck("produce", topic, "--transactional-id", name, *flags, stdin="\n".join(lines))


@contextlib.contextmanager
def open_transaction(broker, topic, name, lines, *flags):
    """Yields the producer once its lines are in the topic, which must exist."""
    count = len(written(broker, topic)) + len(lines)
    arguments = ["produce", topic, "--transactional-id", name, *flags]
    with start(broker, *arguments, stdin=subprocess.PIPE) as producer:
        send(producer, lines)
        producer.wait_until(lambda: len(written(broker, topic)) == count, "its records")
        yield producer


def end_input(producer):
    """Returns the exit status."""
    producer.process.stdin.close()
    return producer.wait()


def abort(broker, topic, name, lines, *flags):
    with open_transaction(broker, topic, name, lines, *flags) as producer:
        assert producer.stop() == 143


def without_duration(outcome):
    """The cells of `describe`, less the one that the clock decides, which must be a number."""
    titles, cells = (line.split("\t") for line in outcome.lines)
    duration = cells.pop(titles.index("TransactionDurationMs")).strip()
    return titles, cells, duration.isdigit()
