"""In a group, records that are still in the pipe are not committed."""

import os
import select
import signal

import pytest

from support.command import BECK, run
from support.pipelines import MANY, create, piped, write
from support.waiting import PATIENCE_SECONDS


@pytest.mark.parametrize("taken", [0, 1, 2, 5, 6])
def test_only_records_that_were_read_whole_are_committed(broker, topic, group, taken):
    broker.beck("produce", topic, stdin="a\nb\nc")
    member = ["consume", topic, "-g", group, "-e"]
    with piped(broker, *member) as consumer:
        assert select.select([consumer.stdout], [], [], PATIENCE_SECONDS)[0]
        assert len(os.read(consumer.stdout.fileno(), taken)) == taken
        consumer.stdout.close()
        assert (consumer.wait(PATIENCE_SECONDS), consumer.stderr.read()) == (0, "")
    assert broker.beck(*member).lines == ["a", "b", "c"][taken // 2 :]


def test_a_loop_that_dies_leaves_the_rest_of_a_long_topic(broker, long_topic, group):
    member = ["consume", long_topic, "-g", group, "-e"]
    script = '"$@" | { read -r a; read -r b; read -r c; exit 1; }'
    run("sh", "-c", script, "sh", BECK, *member, "-b", broker.address, code=1)
    assert broker.beck(*member).lines == MANY[3:]


def test_each_partition_is_committed_as_far_as_it_was_read(broker, topic, group):
    create(broker, topic, 3)
    write(broker, topic, [{"partition": i % 3, "value": str(i)} for i in range(9)])
    member = ["consume", topic, "-g", group, "-e"]
    script = '"$@" | for _ in 1 2 3 4; do read -r line; echo "$line"; done'
    first = run("sh", "-c", script, "sh", BECK, *member, "-b", broker.address).lines
    assert sorted(first + broker.beck(*member).lines) == list("012345678")


def test_a_signal_ends_the_wait_for_the_reader(broker, topic, group):
    broker.beck("produce", topic, stdin="a\nb\nc")
    member = ["consume", topic, "-g", group, "-e"]
    with piped(broker, *member) as consumer:
        assert os.read(consumer.stdout.fileno(), 2) == b"a\n"
        consumer.terminate()
        assert consumer.wait(PATIENCE_SECONDS) == 128 + signal.SIGTERM
    assert broker.beck(*member).lines == ["b", "c"]
