"""`transactions`, and the other tools among committed, aborted and open transactions."""

import json
import shutil

import pytest

from support.broker import BeckBroker
from support.command import run_beck
from support.directories import contents_of, logs_of, offline, overwrite, repaired, verify
from support.pipelines import create, write
from support.segments import TRANSACTIONAL, batch
from support.transactional_produce import (
    COMMITTED,
    abort,
    commit,
    committed,
    described,
    end_input,
    open_transaction,
    rows,
)

LONG = "-Xtransaction.timeout.ms=900000"


def test_read_committed_stops_and_starts_among_transactions(broker, topic, group):
    create(broker, topic)
    commit(broker, topic, topic, ["a", "b"])
    abort(broker, topic, topic, ["x"])
    with open_transaction(broker, topic, f"{topic}-outer", ["c"]) as outer:
        abort(broker, topic, topic, ["y"])
        write(broker, topic, [{"value": "plain"}])
        assert committed(broker, topic) == ["a", "b"]
        assert committed(broker, topic, "--tail", 1) == ["b"]
        assert committed(broker, topic, "--until", "0s") == ["a", "b"]
        assert committed(broker, topic, "-p", 0, "--offset", 7) == []
        assert committed(broker, topic, "-g", group) == ["a", "b"]
        assert end_input(outer) == 0
    assert committed(broker, topic) == ["a", "b", "c", "plain"]
    assert committed(broker, topic, "--tail", 3) == ["b", "c", "plain"]
    assert committed(broker, topic, "-g", group) == ["c", "plain"]


def test_an_open_transaction_is_listed_described_and_terminated(broker, topic):
    create(broker, topic)
    with open_transaction(broker, topic, topic, ["a", "b"]) as producer:
        found = described(broker, topic)
        assert (found["state"], found["timeout_ms"]) == ("Ongoing", 60000)
        assert found["partitions"] == [{"topic": topic, "partition": 0}]
        listed = rows(broker.beck("transactions", "--transactional-id-pattern", topic, "--json"))
        keys = ["transactional_id", "coordinator", "producer_id", "state"]
        assert listed == [{key: found[key] for key in keys}]
        (known,) = rows(broker.beck("transactions", "describe-producers", topic, "-p0", "--json"))
        assert (known["producer_id"], known["last_sequence"], known["start_offset"]) == (
            found["producer_id"],
            1,
            0,
        )
        search = ["find-hanging", topic, "--max-transaction-timeout=0", "--json"]
        assert broker.beck("transactions", *search).lines == []
        assert broker.beck("transactions", "terminate", topic).stdout == ""
        assert end_input(producer) == 1
    write(broker, topic, [{"value": "after"}])
    assert committed(broker, topic) == ["after"]


def test_what_is_not_there_is_named(broker, topic):
    create(broker, topic)
    for words, cause in [
        (["describe", topic], f"no transactional id '{topic}'"),
        (["describe-producers", topic, "-p", 1], "has no partition 1"),
        (["describe-producers", topic, "-p", 0, "--broker-id", 9], "no live broker 9"),
        (["find-hanging", f"{topic}-not"], f"{topic}-not"),
        (["abort", topic, "-p", 0, "--start-offset", 0], "no open transaction starts at offset 0"),
        (["--transactional-id-pattern", "("], "INVALID_REGULAR_EXPRESSION"),
    ]:
        failed = broker.beck("transactions", *words, code=1)
        assert (failed.stdout, failed.stderr.count("\n")) == ("", 1)
        assert cause in failed.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("describe", "needs a transactional id"),
        ("describe a --transactional-id b", "takes one name"),
        ("list a", "takes no name"),
        ("describe-producers t", "needs a topic and --partition"),
        ("find-hanging -p 0", "needs a topic and --partition"),
        ("abort t -p 0 --producer-id 1", "needs --start-offset, or else"),
        ("describe a --duration-filter 1", "--duration-filter needs --list"),
        ("abort t -p 0 --start-offset 0 --data-dir d", "--abort needs a running broker"),
        ("terminate a --data-dir d", "--terminate needs a running broker"),
    ],
)
def test_wrong_usage(words, cause):
    assert cause in run_beck("transactions", *words.split(), code=2).stderr


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A stopped broker's directory, in which `stuck` is open and producer 7 hangs."""
    settings = {"transaction.state.log.num.partitions": 2}
    with BeckBroker(tmp_path_factory.mktemp("history") / "data", settings) as node:
        small = "--config=internal.segment.bytes=200"
        create(node, "ledger", 1, small)
        for name in "balances", "hung":
            create(node, name, 1, small, "--config=cleanup.policy=compact")
        with open_transaction(node, "ledger", "outer", ["x"]) as outer:
            commit(node, "ledger", "inner", ["a", "b"], "--sync")
            abort(node, "ledger", "inner", ["y"])
            assert outer.stop() == 143
        commit(node, "ledger", "outer", ["c"])
        with open_transaction(node, "balances", "stuck", ["k:v"] * 6, "-K:", "--sync", LONG):
            pass
    folder = node.data_dir / "hung-0"
    for path in folder.glob("0*"):
        path.unlink()
    (folder / f"{0:020}.log").write_bytes(batch(0, [(b"k", b"v")], TRANSACTIONAL, base_sequence=0))
    (folder / f"{1:020}.log").touch()
    # The segment that was made by hand lacks its indexes, and nothing else is amiss.
    assert {path.parent for path in repaired(node.data_dir).files} == {folder}
    return node.data_dir


@pytest.fixture
def copy(history, tmp_path):
    return shutil.copytree(history, tmp_path / "data")


def test_the_files_give_what_the_broker_gives(history, copy, start_beck):
    node = start_beck()
    before = contents_of(history)
    for words, count in [
        ("list", 3),
        ("list --transactional-id-pattern .*er", 2),
        ("describe stuck", 1),
        ("describe outer", 1),
        ("describe-producers ledger -p 0", 2),
        ("describe-producers balances -p 0", 1),
        ("find-hanging --max-transaction-timeout 0", 1),
    ]:
        served, stored = (
            [row | {"duration_ms": None} for row in rows(outcome)]
            for outcome in (
                node.beck("transactions", *words.split(), "--json"),
                offline(history, "transactions", *words.split(), "--json"),
            )
        )
        assert (stored, len(stored)) == (served, count)
    assert contents_of(history) == before


def test_a_hanging_transaction_is_found_and_aborted(copy, start_beck):
    node = start_beck()
    node.beck("produce", "hung", "-K:", stdin="k:after\n")
    (found,) = rows(node.beck("transactions", "find-hanging", "--json"))
    assert (found["topic"], found["producer_id"], found["start_offset"]) == ("hung", 7, 0)
    assert committed(node, "hung") == []
    node.beck("transactions", "abort", "hung", "-p", 0, "--start-offset", 0)
    assert committed(node, "hung") == ["after"]
    assert node.beck("transactions", "find-hanging", "--json").lines == []


@pytest.mark.parametrize("missing", [[], ["txnindex"], ["snapshot"], ["txnindex", "snapshot"]])
def test_read_committed_needs_only_the_segments(copy, missing):
    assert len(logs_of(copy / "ledger-0")) > 3
    for suffix in missing:
        paths = list(copy.glob(f"*/*.{suffix}"))
        assert paths
        for path in paths:
            path.unlink()
    one_batch = "-Xmax.partition.fetch.bytes=1"
    for flags, expected in [
        ([], ["a", "b", "c"]),
        ([one_batch], ["a", "b", "c"]),
        (["--tail=2", one_batch], ["b", "c"]),
        (["-p0", "--offset=3"], ["c"]),
    ]:
        assert offline(copy, "consume", "ledger", COMMITTED, *flags).lines == expected
    assert offline(copy, "consume", "balances", COMMITTED).lines == []


def test_verify_and_repair_know_the_brokers_transaction_indexes(copy):
    assert verify(copy).findings == []
    indexes = {path: path.read_bytes() for path in copy.glob("ledger-0/*.txnindex")}
    indexes = {path: data for path, data in indexes.items() if data}
    for path in indexes:
        path.unlink()
    assert set(repaired(copy).files) == set(indexes) != set()
    assert {path: path.read_bytes() for path in indexes} == indexes


def test_verify_knows_the_stable_offset_that_kafkas_follower_indexes(tmp_path):
    """It is that of the end of a fetch, where only other producers' transactions count."""
    with BeckBroker(tmp_path / "data") as node:
        create(node, "ledger")
        for name, end in [("one", abort), ("one", commit), ("two", commit), ("two", abort)]:
            end(node, "ledger", name, ["v"])
    (index,) = node.data_dir.glob("ledger-0/*.txnindex")

    def accepts(entry, stable_offset):
        sound = index.read_bytes()
        overwrite(index, 34 * entry + 26, stable_offset.to_bytes(8, "big"))
        files = verify(node.data_dir, code=None).files
        index.write_bytes(sound)
        return index not in files

    assert [offset for offset in range(10) if accepts(0, offset)] == [2, 4]
    assert [offset for offset in range(10) if accepts(1, offset)] == [8]


def test_disk_usage_names_the_transaction_that_blocks_compaction(history):
    def hold_on(topic):
        (use,) = rows(run_beck("disk-usage", history, "--topic", topic, "--json"))
        return next(hold for hold in use["held"] if hold["reason"] == "compaction_blocked")

    (stuck,) = rows(offline(history, "transactions", "describe", "stuck", "--json"))
    known, hanging = hold_on("balances"), hold_on("hung")
    assert known["transaction"] == {
        "transactional_id": "stuck",
        "producer_id": stuck["producer_id"],
        "start_offset": 0,
        "start_time": stuck["start_time"],
    }
    assert known["explanation"].endswith("beck transactions terminate stuck")
    assert [hanging["transaction"][key] for key in ("transactional_id", "producer_id")] == [None, 7]
    assert hanging["explanation"].endswith("beck transactions abort hung -p 0 --start-offset 0")


def test_dump_log_decodes_the_transaction_log(history):
    folders = history.glob("__transaction_state-*")
    dumped = run_beck("dump-log", *folders, "--transaction-log-decoder")
    last = [line for line in dumped.lines if '{"transactionalId":"stuck"}' in line][-1]
    state = json.loads(last.split(" payload: ")[1])["data"]
    assert state["transactionPartitions"] == [{"topic": "balances", "partitionIds": [0]}]


def test_ids_are_completed(copy, start_beck):
    node = start_beck()
    node.beck("transactions", "list")
    line = ["beck", "transactions", "-b", node.address, "describe", "st"]
    assert run_beck("__complete", len(line) - 1, *line).stdout.split() == ["words", "stuck"]


def test_an_early_end_and_a_needless_or_partial_abort_are_pointed_out(broker, topic):
    create(broker, topic)
    commit(broker, topic, topic, ["a"])
    reading = ["consume", topic, "-e", COMMITTED]
    assert broker.beck(*reading).stderr == ""
    assert "it was CompleteCommit" in broker.beck("transactions", "terminate", topic).stderr
    assert "not a known id" in broker.beck("transactions", "terminate", topic + "-typo").stderr
    with open_transaction(broker, topic, topic, ["b"], LONG):
        early = f"{topic}-0 is read only up to offset 2 of 3"
        assert early in broker.beck(*reading).stderr
        assert early in run_beck(*reading, "--data-dir", broker.data_dir).stderr
        partial = broker.beck("transactions", "abort", topic, "-p", 0, "--start-offset", 2)
        assert f"'{topic}' has a transaction under way" in partial.stderr
        ended = broker.beck("transactions", "terminate", topic).stderr.splitlines()
        assert [line.split()[1] for line in ended] == ["aborted", "fenced"]
