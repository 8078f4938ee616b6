"""`transactions` beside kafka-transactions.sh, on both brokers."""

import pytest

from support.comparing import ToolPair
from support.names import unique_name
from support.pipelines import create
from support.transactional_produce import (
    COMMITTED,
    abort,
    commit,
    committed,
    described,
    end_input,
    open_transaction,
    rows,
    without_duration,
)


@pytest.fixture
def pair(tools, broker):
    return ToolPair(tools, broker, "transactions")


@pytest.fixture
def topic(broker):
    name = unique_name()
    create(broker, name)
    return name


def test_the_tables_are_the_scripts(pair, broker, tools, topic):
    names = [f"{topic}-{state}" for state in ("empty", "committed", "aborted", "open-é")]
    commit(broker, topic, names[0], [])
    commit(broker, topic, names[1], ["a", "b"])
    abort(broker, topic, names[2], ["x"])
    broker.beck("produce", topic, stdin="plain\n")
    with open_transaction(broker, topic, names[3], ["c"]) as producer:
        listing = ["list", "--transactional-id-pattern", f"{topic}-.*"]
        assert len(pair.same_rows(*listing)) == 5
        assert len(pair.same_rows(*listing, "--duration-filter", 3_600_000)) < 5
        for name in names:
            flags = ["describe", "--transactional-id", name]
            assert without_duration(pair.ours(*flags)) == without_duration(pair.theirs(*flags))
        for broker_id in [], ["--broker-id", 1]:
            flags = ["describe-producers", "--topic", topic, "--partition", 0, *broker_id]
            assert len(pair.same_rows(*flags)) == 5
        pair.same("find-hanging", "--topic", topic, "--max-transaction-timeout", 0)
        assert end_input(producer) == 0
    flags = ["--topic", topic, "--partition", 0, "--offset", 0, COMMITTED, "--max-messages", 4]
    assert tools.on(broker, "kafka-console-consumer", *flags).lines == ["a", "b", "plain", "c"]


@pytest.mark.parametrize("way", ["by id", "by offset", "by producer"])
def test_both_end_a_transaction_alike(pair, broker, topic, way):
    for count, run in enumerate([pair.ours, pair.theirs], 1):
        name = unique_name()
        with open_transaction(broker, topic, name, ["x"]):
            open_one = rows(pair.ours("describe-producers", topic, "-p", 0, "--json"))
            (found,) = [each for each in open_one if each["start_offset"] is not None]
            place = ["abort", "--topic", topic, "--partition", 0]
            keys = ["producer_id", "producer_epoch", "coordinator_epoch"]
            flags = {
                "by id": ["forceTerminateTransaction", "--transactionalId", name],
                "by offset": [*place, "--start-offset", found["start_offset"]],
                "by producer": place + [f"--{key.replace('_', '-')}={found[key]}" for key in keys],
            }
            assert run(*flags[way]).stdout == ""
        assert described(broker, name)["state"] == ("Empty" if way == "by id" else "Ongoing")
        broker.beck("produce", topic, stdin="after\n")
        assert committed(broker, topic) == ["after"] * count


def test_both_refuse_what_is_not_there(pair, topic):
    pair.both_refuse("describe", "--transactional-id", topic)
    pair.both_refuse("abort", "--topic", topic, "--partition", 0, "--start-offset", 0)
    pair.both_refuse("list", "--transactional-id-pattern", "(")
